//! What the dispatcher must know of the ACL runtime: its libraries, its codes, and what a failed call returns.

use ffi::vendor::Sdk;
use ffi::{Code, Rejection};

use crate::abi::*;
use crate::error_state;
use crate::vendor::RUNTIME;

/// The conventions of the ACL runtime.
pub struct Api;

/// Defines `Api`: the runtime's conventions, with other libraries of the vendor's behind them. After a semicolon comes
/// the function that numbers their errors, if they have codes of their own, and after another their advice.
#[macro_export]
macro_rules! api_of_libraries {
    ($($file:literal),*) => {
        $crate::api_of_libraries!($($file),*; <$crate::Api as ffi::Api>::number);
    };
    ($($file:literal),*; $number:expr) => {
        $crate::api_of_libraries!($($file),*; $number; $crate::ADVICE);
    };
    ($($file:literal),*; $number:expr; $advice:expr) => {
        pub struct Api;

        impl ffi::Api for Api {
            type Status = $crate::abi::aclError;

            const ADVICE: &'static ffi::Advice = &$advice;

            fn sdk() -> &'static ffi::vendor::Sdk {
                static SDK: ffi::vendor::Sdk = ffi::vendor::Sdk::new(&[$($file),*], &ffi::vendor::SdkPlaces::ASCEND);
                &SDK
            }

            fn number(code: ffi::Code) -> i32 {
                $number(code)
            }

            fn remember(call: &'static str, number: i32, rejection: &ffi::Rejection) {
                $crate::error_state::remember(call, number, rejection);
            }
        }
    };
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
