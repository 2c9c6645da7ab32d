//! The types of `npushim/tcim.h` that are used beyond its entry points.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_int, c_void};

use dtype::DType;
use ffi::pointer::AnyBits;
use houmo::model::{Format, element};
use open_enum::open_enum;

/// The values of `tcim::Status`.
#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum tcim_status {
    TCIM_ERR_UNDEFINED = -1,
    TCIM_OK = 0,
    TCIM_UNINITIALIZED = 1,
    TCIM_OUT_OF_RANGE = 2,
    TCIM_UNSUPPORTED = 3,
    TCIM_INVALID_ARGUMENT = 4,
    TCIM_ALREADY_EXISTS = 5,
    TCIM_PERMISSION_DENIED = 6,
    TCIM_UNAVAILABLE = 7,
    TCIM_UNAUTHENTICATED = 8,
    TCIM_RESOURCE_EXHAUSTED = 9,
    TCIM_TIMEOUT = 10,
    TCIM_ERR_KERNEL = 11,
    TCIM_ERR_FATAL = 12,
    TCIM_SESSION_EXPIRED = 13,
    TCIM_RECOVERING = 14,
}

/// The values of `tcim::DataType`.
#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum tcim_data_type {
    TCIM_INT8 = 0,
    TCIM_UINT8 = 1,
    TCIM_INT16 = 2,
    TCIM_UINT16 = 3,
    TCIM_INT32 = 4,
    TCIM_UINT32 = 5,
    TCIM_FLOAT16 = 6,
    TCIM_FLOAT32 = 7,
}

/// The values of `tcim::DataFmt`.
#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum tcim_format {
    TCIM_YUV420SP = 0,
    TCIM_YUV422SP = 1,
    TCIM_YUV444SP = 2,
    TCIM_ND = 5,
}

impl From<DType> for tcim_data_type {
    fn from(element: DType) -> Self {
        let number = element::ALL.iter().position(|&known| known == element);
        Self(number.expect("a tensor's description has one of TCIM's types") as _)
    }
}

impl From<Format> for tcim_format {
    fn from(format: Format) -> Self {
        Self(format as _)
    }
}

/// Receives the runtime's log. Several threads may call it at once.
#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_log_handler {
    pub user: *mut c_void,
    /// Takes `length` bytes of one formatted line. Levels go from 0 (trace) to 5 (critical).
    pub on_log: Option<unsafe extern "C" fn(user: *mut c_void, line: *const c_char, length: usize, level: c_int)>,
    /// May be NULL.
    pub flush: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// The last call: when another handler takes over, or at exit. May be NULL.
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// One of a model's tensors, whole and with no padding, in memory that the host can use during the call.
#[repr(C)]
pub struct npushim_model_tensor {
    pub name: *const c_char,
    pub data_type: tcim_data_type,
    pub format: tcim_format,
    pub rank: usize,
    pub shape: *const i64,
    /// Only outputs and inputs that hold state may be written.
    pub data: *mut c_void,
    pub size: usize,
}

/// The tensors of one run, in the manifest's order.
#[repr(C)]
pub struct npushim_model_run {
    pub inputs: *const npushim_model_tensor,
    pub input_count: usize,
    pub outputs: *const npushim_model_tensor,
    pub output_count: usize,
    /// As registered; NULL for a function from a library.
    pub user: *mut c_void,
}
