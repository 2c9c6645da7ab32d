//! How TCIM answers a refused call.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use ffi::vendor::Sdk;
use ffi::{Code, Rejection, current_call, process};
use houmo::NoSuchDevice;
use sim::memory::{AccessError, MemoryError};

use crate::abi::tcim_status;
use crate::log::{self, Level};
use crate::{text, vendor};

/// The conventions of the TCIM runtime.
pub struct Api;

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

impl ffi::Api for Api {
    type Status = tcim_status;

    const ADVICE: &'static ffi::Advice = &houmo::ADVICE;

    fn sdk() -> &'static Sdk {
        &vendor::SDK
    }

    /// None of these is a status that clients retry without limit.
    fn number(code: Code) -> i32 {
        let status = match code {
            Code::Null | Code::TooLong => tcim_status::TCIM_INVALID_ARGUMENT,
            Code::Unsupported => tcim_status::TCIM_UNSUPPORTED,
            Code::Setup | Code::NoVendor => tcim_status::TCIM_UNINITIALIZED,
            Code::Forked => tcim_status::TCIM_SESSION_EXPIRED,
            Code::Internal => tcim_status::TCIM_ERR_UNDEFINED,
            Code::Vendor(number) => return number,
        };
        status.number()
    }

    fn remember(_: &'static str, _: i32, rejection: &Rejection) {
        _ = LAST_ERROR.try_with(|last| last.replace(text::terminated(rejection.message())));
    }

    fn announce(call: &'static str, number: i32, rejection: &Rejection) {
        let status = tcim_status(number).name();
        log::write(Level::Error, &format!("{call} failed with {status}: {}", rejection.message()));
    }
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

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

pub fn refusal(error: houmo::model::ModelError) -> Rejection {
    match error {
        houmo::model::ModelError::Invalid(reason) => invalid(reason),
        houmo::model::ModelError::OutOfRange(reason) => out_of_range(reason),
        houmo::model::ModelError::Unsupported(reason) => unsupported(reason),
    }
}

pub fn no_memory(error: MemoryError) -> Rejection {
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
