//! Injected faults, as streams suffer them.

use std::sync::Arc;
use std::time::Instant;

use super::state::State;
use super::{Access, Failure, Fault, Op, Point, Scheduler, StreamId, Work};
use crate::memory::{Memory, Place};
use crate::sabotage::{Injected, Sabotage, saboteur};
use crate::{Call, DeviceId};

impl Work for Injected {
    fn run(&self, _: &Memory) -> Result<(), Fault> {
        Err(Fault::Work(Box::new(*self)))
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }
}

impl Scheduler {
    /// Applies any fault that is due to the task that `call` is about to queue. Without `op`, that is a graph.
    #[inline]
    pub(super) fn sabotage(&self, state: &mut State, id: StreamId, op: Option<&mut Op>, call: &Call) {
        let Some(saboteur) = saboteur() else { return };
        match (saboteur.task(call, state.streams[id].label.device), op) {
            (None, _) => {}
            (Some(Sabotage::Stall(time)), _) => {
                state.streams[id].stalled_until = Some(time.and_then(|time| Instant::now().checked_add(time)));
            }
            (Some(Sabotage::Fail(cause)), Some(op @ (Op::Copy { .. } | Op::Fill { .. } | Op::Work(_)))) => {
                *op = Op::Work(Arc::new(cause));
            }
            // Others may be waiting for these, so they still happen.
            (Some(Sabotage::Fail(cause)), _) => _ = state.push(id, Op::Work(Arc::new(cause)), *call),
        }
    }

    /// Drops the pending work of the device's streams, which fail from now on.
    pub fn lose(&self, device: DeviceId) {
        let mut state = self.state.lock();
        let lost: Vec<_> = state.streams.iter().filter(|(_, stream)| stream.label.device == Some(device)).collect();
        lost.iter().for_each(|(id, stream)| stream.group.stop(loss(*id)));
        state.drop_pending(|_, stream| stream.label.device == Some(device));
        self.announce(&state);
    }
}

pub(super) fn is_lost(device: DeviceId) -> bool {
    saboteur().is_some_and(|saboteur| saboteur.is_lost(device))
}

pub(super) fn loss(stream: StreamId) -> Failure {
    Failure {
        fault: Fault::Work(Box::new(Injected::DeviceLost)),
        call: Call::current(),
        point: Point { stream, task: 0 },
    }
}

/// Fails work that the host does itself, if it touches a lost device.
#[inline]
pub(super) fn check_devices(op: &Op) -> Result<(), Fault> {
    let mut lost = false;
    if saboteur().is_some() {
        op.for_each_access(|access| lost |= matches!(access.region().place(), Place::Device(id) if is_lost(id)));
    }
    if lost { Err(Fault::Work(Box::new(Injected::DeviceLost))) } else { Ok(()) }
}
