//! What the `#[entry]` attribute needs to know of HCCL: its status codes, and the vendor's libraries.

use ffi::vendor::{Sdk, SdkPlaces};
use ffi::{Code, Rejection};

use crate::abi::HcclResult;

/// The conventions of HCCL.
pub struct Api;

static HCCL: Sdk = Sdk::new(&["libhcomm.so", "libhccl.so"], &SdkPlaces::ASCEND);

impl ffi::Api for Api {
    type Status = HcclResult;

    const ADVICE: &'static ffi::Advice = &ascend::ADVICE;

    fn sdk() -> &'static Sdk {
        &HCCL
    }

    fn number(code: Code) -> i32 {
        let result = match code {
            Code::Null => HcclResult::HCCL_E_PTR,
            Code::TooLong => HcclResult::HCCL_E_PARA,
            Code::Unsupported => HcclResult::HCCL_E_NOT_SUPPORT,
            Code::Setup | Code::NoVendor | Code::Internal => HcclResult::HCCL_E_INTERNAL,
            Code::Forked => HcclResult::HCCL_E_RUNTIME,
            Code::Vendor(number) => return number,
        };
        result.0
    }

    fn remember(call: &'static str, number: i32, rejection: &Rejection) {
        ascend::error_state::remember(call, number, rejection);
    }
}
