//! Streams, on which modules queue their runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ffi::{Reply, current_call, process};
use houmo::HoumoDevice;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rangemap::RangeMap;
use sim::memory::Region;
use sim::stream::{FailureDomain, Point, Scheduler, StreamId, WaitError, Work};

use crate::abi::tcim_status;
use crate::log::{self, Level};
use crate::outcomes::Outcomes;
use crate::run_error::RunError;
use crate::tensor::TcimTensor;
use crate::transfer::Transfer;
use crate::uploads;
use crate::view::{Footprint, View, addresses};

#[derive(Default)]
pub struct TcimStream {
    /// Made for the first run.
    real: OnceCell<(&'static Scheduler, StreamId)>,
    /// The number of the latest task. Held while a task is queued, so that the numbers are in the stream's order.
    numbering: Mutex<u64>,
    outcomes: Arc<Outcomes>,
    pending: Mutex<Pending>,
}

/// What the host has not yet seen complete, with the numbers of the tasks.
#[derive(Default)]
struct Pending {
    last: Option<u64>,
    /// The last task that uses each address.
    users: RangeMap<usize, u64>,
    /// Tensors that were unbound while work up to some task used them.
    retired: Vec<(u64, TcimTensor)>,
    uploads: Vec<(u64, View, Point)>,
}

impl TcimStream {
    /// Queues `work`, whose failure spoils `results`. The stream belongs to the `device` of its first work.
    pub fn submit(&self, work: impl Work + 'static, results: Vec<View>, device: HoumoDevice) -> Reply {
        self.queue(work, results, device, None)
    }

    /// Does `upload` at once, unless queued work must first be done with its target.
    pub fn upload(&self, upload: Transfer, device: HoumoDevice) -> Reply {
        if !self.uses(&upload.target) {
            return upload.perform();
        }
        let target = upload.target.clone();
        self.queue(upload, vec![target.clone()], device, Some(target))
    }

    fn queue(&self, work: impl Work + 'static, results: Vec<View>, device: HoumoDevice, upload: Option<View>) -> Reply {
        let (scheduler, id) = self.real(device)?;
        let regions: Vec<Region> = work.accesses().into_iter().map(|access| access.region()).collect();
        uploads::wait(scheduler, &regions, Some(id));

        let mut numbering = self.numbering.lock();
        *numbering += 1;
        let number = *numbering;
        let op = self.outcomes.follow(number, work, results);
        let point = scheduler.submit(id, op, current_call()).map_err(failure);
        let point = point.inspect_err(|cause| self.outcomes.dropped(number, Some(cause.clone())))?;
        let mut pending = self.pending.lock();
        pending.last = Some(number);
        regions.iter().for_each(|region| pending.users.insert(addresses(region), number));
        if let Some(target) = upload {
            uploads::queued(target.regions(), point);
            pending.uploads.push((number, target, point));
        }
        Ok(())
    }

    fn real(&self, device: HoumoDevice) -> Reply<(&'static Scheduler, StreamId)> {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let scheduler = process::sim()?.streams;
        let device = device.sim_id()?;
        Ok(*self.real.get_or_init(|| {
            let outcomes = self.outcomes.clone();
            let id = scheduler.create(FailureDomain::new(move |failure| outcomes.failed(RunError::of(&failure.error))));
            scheduler.label(id, device, CREATED.fetch_add(1, Ordering::Relaxed));
            (scheduler, id)
        }))
    }

    /// Spoils the `results` of a run that could not be queued, in its turn.
    pub fn refuse(&self, results: Vec<View>, cause: RunError) {
        self.outcomes.refused(results, cause);
    }

    /// Whether work that the host has not waited for uses `memory`.
    pub fn uses(&self, memory: &View) -> bool {
        let pending = self.pending.lock();
        memory.regions().iter().any(|region| pending.users.overlaps(&addresses(region)))
    }

    /// Keeps `tensor` alive until the host has waited for the work that is queued now.
    pub fn retire(&self, tensor: TcimTensor) {
        let pending = &mut *self.pending.lock();
        pending.retired.extend(pending.last.map(|last| (last, tensor)));
    }

    /// Reports the first run that failed since the last call.
    pub fn synchronize(&self) -> Reply {
        let Some(&(scheduler, id)) = self.real.get() else { return Ok(()) };
        let seen = self.pending.lock().last.unwrap_or(0);
        let outcome = scheduler.synchronize(id, None).map_err(failure);
        self.outcomes.dropped(seen, outcome.as_ref().err().cloned());
        self.pending.lock().forget(seen);
        Ok(outcome?)
    }
}

impl Pending {
    /// The host has seen the tasks up to `seen` end.
    fn forget(&mut self, seen: u64) {
        self.last.take_if(|last| *last <= seen);
        self.users = std::mem::take(&mut self.users).into_iter().filter(|&(_, task)| task > seen).collect();
        for (_, target, point) in self.uploads.extract_if(.., |(task, ..)| *task <= seen) {
            uploads::seen(target.regions(), point);
        }
        self.retired.retain(|&(task, _)| task > seen);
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

fn failure(error: WaitError) -> RunError {
    match &error {
        WaitError::Failed(failure) => RunError::of(&failure.error),
        _ => RunError { status: tcim_status::TCIM_ERR_FATAL, reason: error.to_string() },
    }
}
