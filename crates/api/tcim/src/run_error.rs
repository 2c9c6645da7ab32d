//! The status that a failed run gets.

use ffi::Rejection;
use model::ModelError;
use sim::inject::Injected;
use sim::stream::ExecutionError;

use crate::abi::tcim_status;
use crate::status;

/// Why a run failed, and the status that reports it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct RunError {
    pub status: tcim_status,
    pub reason: String,
}

impl RunError {
    pub fn of(cause: &ExecutionError) -> Self {
        let status = match cause {
            ExecutionError::Work(cause) => match (cause.downcast_ref::<Self>(), cause.downcast_ref()) {
                (Some(ours), _) => ours.status,
                (_, Some(Injected::Task(code))) => code.map_or(tcim_status::TCIM_ERR_KERNEL, tcim_status),
                // A lost device, or a bug of ours. Clients do not retry this status.
                _ => tcim_status::TCIM_ERR_FATAL,
            },
            _ => tcim_status::TCIM_INVALID_ARGUMENT,
        };
        Self { status, reason: cause.to_string() }
    }
}

impl From<ModelError> for RunError {
    fn from(error: ModelError) -> Self {
        Self { status: status::of_model(&error), reason: error.to_string() }
    }
}

impl From<RunError> for Rejection {
    fn from(error: RunError) -> Self {
        error.status.because(error.reason)
    }
}

impl From<RunError> for ExecutionError {
    fn from(error: RunError) -> Self {
        Self::Work(Box::new(error))
    }
}
