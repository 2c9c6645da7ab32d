//! Streams, on which modules queue their runs.

use std::sync::atomic::{AtomicU32, Ordering};

use ffi::{Rejection, Reply, current_call, process};
use houmo::Device;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::sabotage::Injected;
use sim::stream::{Fault, Group, Op, Point, Scheduler, StreamId, WaitError};

use crate::api::tcim_status;
use crate::log::{self, Level};
use crate::objects::Object;
use crate::status::bad_access;
use crate::tensor::Tensor;

/// Why a run failed, and the status that reports it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct RunError {
    pub status: tcim_status,
    pub reason: String,
}

impl RunError {
    pub fn of(fault: &Fault) -> Self {
        let status = match fault {
            Fault::Work(cause) => match (cause.downcast_ref::<Self>(), cause.downcast_ref()) {
                (Some(ours), _) => ours.status,
                (_, Some(Injected::Task(code))) => code.map_or(tcim_status::TCIM_ERR_KERNEL, tcim_status),
                // A lost device, or a bug of ours. Clients do not retry this status.
                _ => tcim_status::TCIM_ERR_FATAL,
            },
            _ => tcim_status::TCIM_INVALID_ARGUMENT,
        };
        Self { status, reason: fault.to_string() }
    }
}

impl From<RunError> for Rejection {
    fn from(error: RunError) -> Self {
        error.status.because(error.reason)
    }
}

impl From<RunError> for Fault {
    fn from(error: RunError) -> Self {
        Self::Work(Box::new(error))
    }
}

#[derive(Default)]
pub struct Stream {
    /// Made for the first run.
    real: OnceCell<(&'static Scheduler, StreamId)>,
    pending: Mutex<Pending>,
}

/// What the host has not yet seen complete.
#[derive(Default)]
struct Pending {
    last: Option<Point>,
    /// Tensors that were unbound while work up to some task used them.
    retired: Vec<(u64, Tensor)>,
}

impl Object for Stream {
    const KIND: &str = "stream";
}

impl Stream {
    /// The stream belongs to the `device` of its first work.
    pub fn submit(&self, op: Op, device: Device) -> Reply {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let (scheduler, device) = (process::sim()?.streams, device.sim_id()?);
        let &(_, id) = self.real.get_or_init(|| {
            let id = scheduler.create(Group::new(|_| {}));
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
    pub fn retire(&self, tensor: Tensor) {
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

impl Drop for Stream {
    fn drop(&mut self) {
        if let Err(rejection) = self.synchronize() {
            log::write(Level::Error, &format!("nothing waited for a run that failed: {}", rejection.message()));
        }
        self.real.get().inspect(|(scheduler, id)| scheduler.destroy(*id));
    }
}

/// Does what a synchronous call asks, beside all streams.
pub fn perform(op: &Op) -> Reply {
    process::sim()?.streams.perform_now(op, current_call()).map_err(|failure| match failure.fault {
        Fault::Memory(error) => bad_access(error),
        fault => RunError::of(&fault).into(),
    })
}

fn failure(error: WaitError) -> Rejection {
    let WaitError::Failed(failure) = &error else { return tcim_status::TCIM_ERR_FATAL.because(error) };
    RunError::of(&failure.fault).into()
}
