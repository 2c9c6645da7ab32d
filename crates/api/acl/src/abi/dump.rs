//! The types and constants of `acl_dump.h`.

use std::ffi::{c_char, c_int};

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub const ACL_DUMP_MAX_FILE_PATH_LENGTH: c_int = 4096;
pub const ACL_DUMP_MAX_SHAPE_NUM: c_int = 25;
pub const ACL_OP_DUMP_OP_AICORE_ARGS: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct acldumpChunk {
    pub fileName: [c_char; 4096],
    pub bufLen: u32,
    pub isLastChunk: u32,
    pub offset: i64,
    pub flag: i32,
    pub dataBuf: [u8; 0],
}

pub type acldumpCallback = Option<unsafe extern "C" fn(chunk: *const acldumpChunk, len: i32) -> i32>;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acldumpType {
    AIC_ERR_BRIEF_DUMP = 1,
    AIC_ERR_NORM_DUMP = 2,
    AIC_ERR_DETAIL_DUMP = 3,
    DATA_DUMP = 4,
    OVERFLOW_DUMP = 5,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acldumpTensorType {
    ACL_DUMP_TENSOR_INPUT = 0,
    ACL_DUMP_TENSOR_OUTPUT = 1,
    ACL_DUMP_TENSOR_WORKSPACE = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acldumpTensorAddressType {
    ACL_DUMP_ADDR_PTR = 0,
    ACL_DUMP_ADDR_PTR_PTR = 1,
    ACL_DUMP_ADDR_RAW = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum acldumpTensorPlacement {
    ACL_DUMP_PLACEMENT_DEVICE = 0,
    ACL_DUMP_PLACEMENT_HOST = 1,
    ACL_DUMP_PLACEMENT_END = 2,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct acldumpTensorInfo {
    pub r#type: acldumpTensorType,
    pub tensorSize: usize,
    pub format: i32,
    pub dataType: i32,
    pub tensorAddr: *mut i64,
    pub addrType: acldumpTensorAddressType,
    pub placement: acldumpTensorPlacement,
    pub argsOffset: u32,
    pub shapeNum: u32,
    pub originShapeNum: u32,
    pub shape: [u64; 25],
    pub originShape: [u64; 25],
}
