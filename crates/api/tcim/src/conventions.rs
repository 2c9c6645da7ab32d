//! How TCIM answers a refused call.

use ffi::vendor::Sdk;
use ffi::{Code, Handle, Rejection};

use crate::abi::tcim_status;
use crate::log::{self, Level};
use crate::model::Module;
use crate::{last_error, objects, status, vendor};

/// The conventions of the TCIM runtime.
pub struct Api;

impl ffi::Api for Api {
    type Status = tcim_status;

    const ADVICE: &'static ffi::Advice = &houmo::ADVICE;
    const HAS_FACADE: bool = true;

    fn sdk() -> &'static Sdk {
        &vendor::SDK
    }

    fn number(code: Code) -> i32 {
        status::of(code).number()
    }

    fn remember(_: &'static str, _: i32, rejection: &Rejection) {
        last_error::set(rejection.message());
    }

    fn injected(call: &'static str, subject: Option<Handle>, rejection: &Rejection) {
        if call == "tcim_module_run"
            && let Some(module) = subject.and_then(objects::peek::<Module>)
        {
            module.refuse_run(rejection);
        }
    }

    fn announce(call: &'static str, number: i32, rejection: &Rejection) {
        let status = tcim_status(number).name();
        log::write(Level::Error, &format!("{call} failed with {status}: {}", rejection.message()));
    }
}
