//! The vendor's libraries beside the runtime's. Each module has the `Api` for the entry points of one.

use ffi::{Api as _, Code};

use crate::abi::*;

pub mod compiler {
    ascend::api_of_libraries!("libascendcl.so", "libge_runner.so", "libacl_op_compiler.so");
}

pub mod blas {
    ascend::api_of_libraries!("libacl_cblas.so");
}

pub mod dvpp {
    const OWN_ADVICE: ffi::Advice = ffi::Advice { free: "acldvppFree", ..ascend::ADVICE };

    ascend::api_of_libraries!("libacl_dvpp.so"; <ascend::Api as ffi::Api>::number; OWN_ADVICE);
}

pub mod profiler {
    ascend::api_of_libraries!("libprofapi.so", "libmsprofiler.so");
}

pub mod mstx {
    ascend::api_of_libraries!("libms_tools_ext.so");
}

pub mod dump {
    ascend::api_of_libraries!("libascend_dump.so", "libascendcl.so");
}

pub mod channels {
    ascend::api_of_libraries!("libacl_tdt_channel.so");
}

pub mod queues {
    ascend::api_of_libraries!("libacl_tdt_queue.so");
}

pub mod log {
    ascend::api_of_libraries!("libunified_dlog.so", "libascendalog.so", "libslog.so"; super::log_number);
}

pub mod lower_runtime {
    ascend::api_of_libraries!("libruntime.so"; super::lower_runtime_number);
}

pub mod hal {
    ascend::api_of_libraries!("libascend_hal.so"; super::hal_number);
}

pub mod dcmi {
    ascend::api_of_libraries!("libdcmi.so"; super::dcmi_number);
}

fn log_number(_: Code) -> i32 {
    -1
}

/// The layer below ACL has none of the front layer's codes.
fn lower_runtime_number(code: Code) -> i32 {
    match ascend::Api::number(code) {
        ACL_ERROR_INVALID_PARAM => ACL_ERROR_RT_PARAM_INVALID,
        ACL_ERROR_INTERNAL_ERROR => ACL_ERROR_RT_INTERNAL_ERROR,
        number => number,
    }
}

fn hal_number(code: Code) -> i32 {
    match ascend::Api::number(code) {
        ACL_ERROR_RT_NO_DEVICE => DRV_ERROR_NO_DEVICE,
        ACL_ERROR_RT_INVALID_DEVICEID => DRV_ERROR_INVALID_DEVICE,
        ACL_ERROR_RT_MEMORY_ALLOCATION => DRV_ERROR_OUT_OF_MEMORY,
        ACL_ERROR_RT_FEATURE_NOT_SUPPORT => DRV_ERROR_NOT_SUPPORT,
        ACL_ERROR_INTERNAL_ERROR | ACL_ERROR_RT_DRV_INTERNAL_ERROR => DRV_ERROR_INNER_ERR,
        _ => DRV_ERROR_INVALID_VALUE,
    }
}

fn dcmi_number(code: Code) -> i32 {
    match ascend::Api::number(code) {
        ACL_ERROR_INVALID_PARAM => DCMI_ERR_CODE_INVALID_PARAMETER,
        ACL_ERROR_RT_INVALID_DEVICEID => DCMI_ERR_CODE_INVALID_DEVICE_ID,
        ACL_ERROR_RT_FEATURE_NOT_SUPPORT => DCMI_ERR_CODE_NOT_SUPPORT,
        _ => DCMI_ERR_CODE_INNER_ERR,
    }
}
