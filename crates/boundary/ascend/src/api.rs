//! What the dispatcher must know of the ACL runtime: its libraries, its codes, and what a failed call returns.

use ffi::vendor::Sdk;
use ffi::{Code, Rejection};

use crate::abi::*;
use crate::error_state;

/// The conventions of the ACL runtime.
pub struct Api;

static RUNTIME: Sdk = Sdk::new(&["libacl_rt.so", "libascendcl.so"], Api::SDK_VARIABLES, Api::SDK_ROOTS);

impl Api {
    pub const SDK_VARIABLES: &[&str] = &["ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH"];
    pub const SDK_ROOTS: &[&str] = &[
        "/usr/local/Ascend/cann",
        "/usr/local/Ascend/ascend-toolkit/latest",
        "~/Ascend/cann",
        "~/Ascend/ascend-toolkit/latest",
    ];
}

impl ffi::Returned for hccl::HcclResult {
    fn failure(number: i32) -> Self {
        Self(number)
    }
}

impl ffi::Status for hccl::HcclResult {
    const SUCCESS: Self = Self::HCCL_SUCCESS;
}

impl ffi::Api for Api {
    type Status = aclError;

    const ADVICE: &'static ffi::Advice = &crate::ADVICE;

    fn sdk() -> &'static Sdk {
        &RUNTIME
    }

    fn number(code: Code) -> i32 {
        match code {
            Code::Null | Code::TooLong => ACL_ERROR_INVALID_PARAM,
            Code::Unsupported => ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            Code::Setup | Code::NoVendor | Code::Internal => ACL_ERROR_INTERNAL_ERROR,
            Code::Forked => ACL_ERROR_RT_DRV_INTERNAL_ERROR,
            Code::Vendor(number) => number,
        }
    }

    fn remember(call: &'static str, number: i32, rejection: &Rejection) {
        error_state::remember(call, number, rejection);
    }
}

impl ffi::Returned for aclDataType {
    fn failure(_: i32) -> Self {
        Self::ACL_DT_UNDEFINED
    }
}

impl ffi::Returned for aclFormat {
    fn failure(_: i32) -> Self {
        Self::ACL_FORMAT_UNDEFINED
    }
}
