//! `libacl_op_compiler.so`, which PyTorch falls back on for an operator that `libopapi.so` lacks.

mod abi;
mod compiler;

use ffi::vendor::Sdk;
use ffi::{Code, Rejection};

/// The runtime's conventions, with other libraries behind them.
struct Api;

static COMPILER: Sdk = Sdk::new(
    &["libascendcl.so", "libge_runner.so", "libacl_op_compiler.so"],
    ascend::Api::SDK_VARIABLES,
    ascend::Api::SDK_ROOTS,
);

impl ffi::Api for Api {
    type Status = <ascend::Api as ffi::Api>::Status;

    const ADVICE: &'static ffi::Advice = &ascend::ADVICE;

    fn sdk() -> &'static Sdk {
        &COMPILER
    }

    fn number(code: Code) -> i32 {
        ascend::Api::number(code)
    }

    fn remember(call: &'static str, number: i32, rejection: &Rejection) {
        ascend::Api::remember(call, number, rejection);
    }
}
