//! The types and constants of `runtime/rt.h`.

use std::ffi::c_void;

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub type rtError_t = i32;
pub type rtStream_t = *mut c_void;
pub type rtMemType_t = u32;

pub const RT_ERROR_NONE: i32 = 0;

pub const RT_MEMORY_DEFAULT: u32 = 0;
pub const RT_MEMORY_HBM: u32 = 2;
pub const RT_MEMORY_DDR: u32 = 4;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum rtMemcpyKind_t {
    RT_MEMCPY_HOST_TO_HOST = 0,
    RT_MEMCPY_HOST_TO_DEVICE = 1,
    RT_MEMCPY_DEVICE_TO_HOST = 2,
    RT_MEMCPY_DEVICE_TO_DEVICE = 3,
    RT_MEMCPY_MANAGED = 4,
    RT_MEMCPY_ADDR_DEVICE_TO_DEVICE = 5,
    RT_MEMCPY_HOST_TO_DEVICE_EX = 6,
    RT_MEMCPY_DEVICE_TO_HOST_EX = 7,
    RT_MEMCPY_DEFAULT = 8,
    RT_MEMCPY_RESERVED = 9,
}
