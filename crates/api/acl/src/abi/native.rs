//! Types whose C definitions are hand-written, in `native/`.

use ffi::pointer::AnyBits;

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// Only passed on, by pointer.
pub struct aclmdlRITaskParams;
