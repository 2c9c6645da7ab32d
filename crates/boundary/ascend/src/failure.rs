//! The vendor's codes for what goes wrong in the simulator.

use std::any::Any;
use std::sync::Arc;

use ffi::{Rejection, current_call, process};
use sim::inject::Injected;
use sim::memory::{AccessError, MemoryError};
use sim::stream::{ExecutionError, Failure, WaitError};

use crate::abi::*;

/// A failure of queued work, with the code that the next synchronize returns.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TaskError {
    pub code: aclError,
    pub message: String,
    /// What the exception callbacks may ask about the task.
    pub details: Option<Arc<dyn Any + Send + Sync>>,
}

impl TaskError {
    pub fn new(code: aclError, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: None }
    }
}

impl From<TaskError> for ExecutionError {
    fn from(error: TaskError) -> Self {
        Self::Work(Box::new(error))
    }
}

pub(crate) fn task_error(cause: &ExecutionError) -> Option<&TaskError> {
    if let ExecutionError::Work(error) = cause { error.downcast_ref() } else { None }
}

pub(crate) fn code(cause: &ExecutionError) -> aclError {
    match cause {
        ExecutionError::Memory(_) => ACL_ERROR_RT_SYS_DMA,
        ExecutionError::Timeout(_) => ACL_ERROR_RT_TASK_TIMEOUT,
        ExecutionError::Work(error) => match error.downcast_ref() {
            Some(Injected::Task(code)) => code.unwrap_or(ACL_ERROR_RT_AICORE_EXCEPTION),
            Some(Injected::DeviceLost) => ACL_ERROR_RT_LOST_HEARTBEAT,
            None => task_error(cause).map_or(ACL_ERROR_RT_INTERNAL_ERROR, |error| error.code),
        },
    }
}

/// The answer to a wait that failed. Each kind of wait has its own code for running out of time.
#[cold]
pub fn rejection(error: &WaitError, timed_out: aclError) -> Rejection {
    match error {
        WaitError::TimedOut => Rejection::new(timed_out, error.to_string()),
        WaitError::Aborted => Rejection::new(ACL_ERROR_RT_STREAM_ABORT, error.to_string()),
        WaitError::Failed(failure) => Rejection::new(code(&failure.error), error.to_string()),
    }
}

/// The answer to a synchronous call whose work failed.
#[cold]
pub(crate) fn of_call(failure: Failure) -> Rejection {
    match failure.error {
        ExecutionError::Memory(error) => access("a buffer", error),
        cause => Rejection::new(code(&cause), cause.to_string()),
    }
}

#[cold]
pub fn memory(error: MemoryError) -> Rejection {
    use MemoryError::*;
    let code = match error {
        Full { .. } | Limited { .. } | HostFull { .. } | System { .. } => ACL_ERROR_RT_MEMORY_ALLOCATION,
        Unknown(_) | AlreadyFreed(_) | Interior { .. } | WrongKind(_) | NotReserved(_) => ACL_ERROR_RT_PARAM_INVALID,
        OutsideReservation { .. } | Overlap(_) | MixedReservation => ACL_ERROR_RT_PARAM_INVALID,
        NotMapped(_) | StillMapped(_) => ACL_ERROR_RT_DRV_INTERNAL_ERROR,
        NotRegistered(_) => ACL_ERROR_HOST_MEMORY_NOT_REGISTERED,
    };
    Rejection::new(code, format!("{error}{}", process::holders(&error)))
}

/// The answer to a bad range in the parameter `name`, which is also a finding.
#[cold]
pub fn access(name: &str, error: AccessError) -> Rejection {
    process::report_access(&error, current_call());
    match error {
        AccessError::Memory(error) => memory(error),
        error => Rejection::new(ACL_ERROR_RT_PARAM_INVALID, format!("{name}: {error}")),
    }
}
