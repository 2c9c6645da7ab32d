//! Applies injected faults to streams. Which faults happen is decided outside this crate.

use std::sync::Arc;
use std::time::Instant;

use super::failure::{ExecutionError, Failure};
use super::queue::InjectedStall;
use super::scheduler::Scheduler;
use super::state::SchedulerState;
use super::task::{Blocking, Op, Work};
use crate::call::Call;
use crate::id::{DeviceId, Point, StreamId};
pub(super) use crate::inject::is_lost;
use crate::inject::{Injected, TaskFault, fault_source};
use crate::memory::{Access, Memory, Place};

impl Work for Injected {
    fn run(&self, _: &Memory) -> Result<(), ExecutionError> {
        Err(ExecutionError::Work(Box::new(*self)))
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }
}

/// Work with peers that a fault fails. It keeps its turn among the ranks' calls.
struct Withdrawn {
    work: Arc<dyn Work>,
    cause: Injected,
}

impl Work for Withdrawn {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        self.work.withdraw();
        self.cause.run(memory)
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }

    fn blocking(&self) -> Blocking {
        Blocking::Peers
    }
}

/// Applies any fault that is due to the task that `call` is about to queue. Without `op`, that is a graph.
#[inline]
pub(super) fn inject(state: &mut SchedulerState, id: StreamId, op: Option<&mut Op>, call: &Call) {
    let Some(source) = fault_source() else { return };
    match source.task(call, state.streams[id].label.device) {
        None => {}
        Some(TaskFault::Stall(time)) => {
            let end = time.and_then(|time| Instant::now().checked_add(time));
            state.streams[id].hold.injected = Some(end.map_or(InjectedStall::Forever, InjectedStall::Until));
        }
        Some(TaskFault::Fail(cause)) => match op {
            Some(Op::Work(work)) if work.blocking() == Blocking::Peers => {
                *work = Arc::new(Withdrawn { work: work.clone(), cause });
            }
            Some(op @ (Op::Copy { .. } | Op::Fill { .. } | Op::Work(_))) => *op = Op::Work(Arc::new(cause)),
            // Others may be waiting for a signal or a milestone, so it still happens, after a task that fails.
            _ => _ = state.push(id, Op::Work(Arc::new(cause)), *call),
        },
    }
}

impl Scheduler {
    /// Drops the pending work of the device's streams, which fail from now on.
    pub fn lose_device(&self, device: DeviceId) {
        let mut state = self.state.lock();
        for (id, stream) in &state.streams {
            if stream.label.device == Some(device) {
                stream.domain.stop(device_lost(id));
            }
        }
        state.drop_pending(|stream| stream.label.device == Some(device));
        self.notify_change(&state);
    }
}

pub(super) fn device_lost(stream: StreamId) -> Failure {
    let error = ExecutionError::Work(Box::new(Injected::DeviceLost));
    Failure { error, call: Call::current(), point: Point { stream, task: 0 } }
}

/// Fails work that the host does itself, if it touches a lost device.
#[inline]
pub(super) fn check_devices(op: &Op) -> Result<(), ExecutionError> {
    let mut lost = false;
    if fault_source().is_some() {
        op.for_each_access(|access| lost |= matches!(access.region().place(), Place::Device(id) if is_lost(id)));
    }
    if lost { Err(ExecutionError::Work(Box::new(Injected::DeviceLost))) } else { Ok(()) }
}
