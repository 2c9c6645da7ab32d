//! Streams, on which modules queue their runs.

use std::sync::atomic::{AtomicU32, Ordering};

use ffi::{Rejection, Reply, current_call, process};
use houmo::HoumoDevice;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::stream::{FailureDomain, Op, Point, Scheduler, StreamId, WaitError};

use crate::abi::tcim_status;
use crate::log::{self, Level};
use crate::run_error::RunError;
use crate::tensor::TcimTensor;

#[derive(Default)]
pub struct TcimStream {
    /// Made for the first run.
    real: OnceCell<(&'static Scheduler, StreamId)>,
    pending: Mutex<Pending>,
}

/// What the host has not yet seen complete.
#[derive(Default)]
struct Pending {
    last: Option<Point>,
    /// Tensors that were unbound while work up to some task used them.
    retired: Vec<(u64, TcimTensor)>,
}

impl TcimStream {
    /// The stream belongs to the `device` of its first work.
    pub fn submit(&self, op: Op, device: HoumoDevice) -> Reply {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let scheduler = process::sim()?.streams;
        let device = device.sim_id()?;
        let &(_, id) = self.real.get_or_init(|| {
            let id = scheduler.create(FailureDomain::new(|_| {}));
            scheduler.label(id, device, CREATED.fetch_add(1, Ordering::Relaxed));
            (scheduler, id)
        });
        let point = scheduler.submit(id, op, current_call()).map_err(failure)?;
        let last = &mut self.pending.lock().last;
        *last = Some(last.filter(|last| last.task > point.task).unwrap_or(point));
        Ok(())
    }

    pub fn has_pending_work(&self) -> bool {
        self.pending.lock().last.is_some()
    }

    /// Keeps `tensor` alive until the host has waited for the work that is queued now.
    pub fn retire(&self, tensor: TcimTensor) {
        let pending = &mut *self.pending.lock();
        pending.retired.extend(pending.last.map(|last| (last.task, tensor)));
    }

    /// Reports the first run that failed since the last call.
    pub fn synchronize(&self) -> Reply {
        let Some(&(scheduler, id)) = self.real.get() else { return Ok(()) };
        let seen = self.pending.lock().last.map_or(0, |last| last.task);
        let outcome = scheduler.synchronize(id, None);
        let mut pending = self.pending.lock();
        pending.last.take_if(|last| last.task <= seen);
        pending.retired.retain(|&(task, _)| task > seen);
        outcome.map_err(failure)
    }
}

impl Drop for TcimStream {
    fn drop(&mut self) {
        if let Err(rejection) = self.synchronize() {
            log::write(Level::Error, &format!("nothing waited for a run that failed: {}", rejection.message()));
        }
        if let Some((scheduler, id)) = self.real.get() {
            scheduler.destroy(*id);
        }
    }
}

fn failure(error: WaitError) -> Rejection {
    let WaitError::Failed(failure) = &error else { return tcim_status::TCIM_ERR_FATAL.because(error) };
    RunError::of(&failure.error).into()
}
