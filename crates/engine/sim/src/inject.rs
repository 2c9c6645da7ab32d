//! The hook through which faults are injected: one static, which `memory` and `stream` read. Until a fault is armed,
//! each use is one load and one branch.

use std::sync::OnceLock;
use std::time::Duration;

use crate::call::Call;
use crate::id::DeviceId;

/// Decides which faults happen. The scheduler's lock may be held.
pub trait FaultSource: Sync {
    /// What goes wrong with a task that `call` is queueing.
    fn task(&self, call: &Call, device: Option<DeviceId>) -> Option<TaskFault>;

    /// The limit that the device would exceed with `bytes` in use.
    fn memory_limit(&self, device: DeviceId, bytes: u64) -> Option<u64>;

    fn is_lost(&self, device: DeviceId) -> bool;
}

/// A fault for one task.
pub enum TaskFault {
    Fail(Injected),
    /// The stream starts nothing for this long, or for ever.
    Stall(Option<Duration>),
}

/// The cause of an injected failure, inside a [`crate::stream::ExecutionError::Work`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Injected {
    /// With the status that the user asked for.
    #[error("a fault was injected into it")]
    Task(Option<i32>),
    #[error("the device was lost, by an injected fault")]
    DeviceLost,
}

static SOURCE: OnceLock<&'static dyn FaultSource> = OnceLock::new();

/// Sets the process's one source of faults.
pub fn install(source: &'static dyn FaultSource) {
    _ = SOURCE.set(source);
}

pub fn is_lost(device: DeviceId) -> bool {
    fault_source().is_some_and(|source| source.is_lost(device))
}

#[inline]
pub(crate) fn fault_source() -> Option<&'static dyn FaultSource> {
    SOURCE.get().copied()
}
