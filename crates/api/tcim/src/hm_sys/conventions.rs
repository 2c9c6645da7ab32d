//! How the driver library answers a refused call.

use ffi::vendor::Sdk;
use ffi::{Code, Rejection, Returned};

const FAILURE: i32 = -1;

/// The conventions of the driver library.
pub struct Api;

impl ffi::Api for Api {
    type Status = i32;

    const ADVICE: &'static ffi::Advice = &houmo::ADVICE;

    fn sdk() -> &'static Sdk {
        &houmo::DRIVER
    }

    fn number(_: Code) -> i32 {
        FAILURE
    }

    /// The API has no call that asks why.
    fn remember(_: &'static str, _: i32, _: &Rejection) {}

    /// Not every function returns the number.
    fn announce(call: &'static str, _: i32, rejection: &Rejection) {
        check::stderr::say_once(call, &format!("{call} failed: {}", rejection.message()));
    }
}

pub fn failure(reason: impl ToString) -> Rejection {
    Rejection::new(FAILURE, reason.to_string())
}

// Results with failure values of their own. They have the C types' names, which the header shows.

/// A count, which is 0 on failure.
#[repr(transparent)]
pub struct uint32_t(pub u32);

/// A rate, which is negative on failure.
#[repr(transparent)]
pub struct c_float(pub f32);

impl Returned for uint32_t {
    fn failure(_: i32) -> Self {
        Self(0)
    }
}

impl Returned for c_float {
    fn failure(number: i32) -> Self {
        Self(number as f32)
    }
}
