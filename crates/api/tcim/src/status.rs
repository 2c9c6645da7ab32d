//! TCIM's statuses, and the rejections that carry them.

use ffi::{Code, Rejection, current_call, process};
use houmo::NoSuchDevice;
use model::ModelError;
use sim::memory::AccessError;

use crate::abi::tcim_status;
use crate::text;

impl tcim_status {
    pub(crate) const fn number(self) -> i32 {
        self.0
    }

    pub(crate) fn name(self) -> String {
        text::enumerator(self, "TCIM_")
    }

    #[cold]
    pub(crate) fn because(self, reason: impl ToString) -> Rejection {
        Rejection::new(self.number(), reason.to_string())
    }
}

impl ffi::Returned for tcim_status {
    fn failure(number: i32) -> Self {
        Self(number)
    }
}

impl ffi::Status for tcim_status {
    const SUCCESS: Self = Self::TCIM_OK;
}

/// None of those that we choose is a status that clients retry without limit.
pub fn of(code: Code) -> tcim_status {
    match code {
        Code::Null | Code::TooLong => tcim_status::TCIM_INVALID_ARGUMENT,
        Code::Unsupported => tcim_status::TCIM_UNSUPPORTED,
        Code::Setup | Code::NoVendor => tcim_status::TCIM_UNINITIALIZED,
        Code::Forked => tcim_status::TCIM_SESSION_EXPIRED,
        Code::Internal => tcim_status::TCIM_ERR_UNDEFINED,
        Code::Vendor(number) => tcim_status(number),
    }
}

pub fn invalid(reason: impl ToString) -> Rejection {
    tcim_status::TCIM_INVALID_ARGUMENT.because(reason)
}

pub fn absent(cause: NoSuchDevice) -> Rejection {
    match cause {
        NoSuchDevice::All => tcim_status::TCIM_UNAVAILABLE.because(cause),
        NoSuchDevice::Id { .. } => invalid(cause),
    }
}

pub fn unsupported(reason: impl ToString) -> Rejection {
    tcim_status::TCIM_UNSUPPORTED.because(reason)
}

pub fn out_of_range(reason: impl ToString) -> Rejection {
    tcim_status::TCIM_OUT_OF_RANGE.because(reason)
}

pub fn of_model(error: &ModelError) -> tcim_status {
    match error {
        ModelError::Invalid(_) => tcim_status::TCIM_INVALID_ARGUMENT,
        ModelError::OutOfRange(_) => tcim_status::TCIM_OUT_OF_RANGE,
        ModelError::Unsupported(_) => tcim_status::TCIM_UNSUPPORTED,
        ModelError::Exists(_) => tcim_status::TCIM_ALREADY_EXISTS,
    }
}

pub fn refusal(error: ModelError) -> Rejection {
    of_model(&error).because(error)
}

pub fn no_memory(error: impl std::fmt::Display) -> Rejection {
    tcim_status::TCIM_RESOURCE_EXHAUSTED.because(error)
}

/// Also reports the mistake as a finding, if it is one.
pub fn bad_access(error: AccessError) -> Rejection {
    process::report_access(&error, current_call());
    match error {
        AccessError::Memory(error) => no_memory(error),
        AccessError::Overrun { .. } => out_of_range(error),
        _ => invalid(error),
    }
}
