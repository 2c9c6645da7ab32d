//! How aclnn reports errors, and where the vendor's libraries are.

use ascend::error_state;
use ffi::vendor::{Sdk, SdkPlaces};
use ffi::{Code, Rejection};

use crate::abi::aclnnStatus;
use crate::codes::*;

/// The conventions of aclnn.
pub struct Api;

static OPERATORS: Sdk = Sdk::new(
    &[
        "libnnopbase.so",
        "libopapi_math.so",
        "libopapi_nn.so",
        "libopapi_cv.so",
        "libopapi_transformer.so",
        "libopapi.so",
    ],
    &SdkPlaces::ASCEND,
);

impl ffi::Api for Api {
    type Status = aclnnStatus;

    const ADVICE: &'static ffi::Advice = &ascend::ADVICE;

    fn sdk() -> &'static Sdk {
        &OPERATORS
    }

    fn number(code: Code) -> i32 {
        match code {
            Code::Null => ACLNN_ERR_PARAM_NULLPTR,
            Code::TooLong => ACLNN_ERR_PARAM_INVALID,
            Code::Unsupported => ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
            Code::Setup | Code::NoVendor | Code::Internal => ACLNN_ERR_INNER,
            Code::Vendor(
                own @ (ACLNN_ERR_PARAM_INVALID
                | ACLNN_ERR_INNER..=ACLNN_ERR_INNER_FIND_KERNEL_ERROR
                | ACLNN_ERR_INNER_NULLPTR),
            ) => own,
            // Any other code is the runtime's.
            Code::Forked | Code::Vendor(_) => ACLNN_ERR_RUNTIME_ERROR,
        }
    }

    fn remember(call: &'static str, number: i32, rejection: &Rejection) {
        let id = if matches!(number, ACLNN_ERR_PARAM_NULLPTR | ACLNN_ERR_PARAM_INVALID) { "EZ1001" } else { "EZ9999" };
        error_state::append(id, &format!("{call} returned {number}: {}", rejection.message()));
    }
}
