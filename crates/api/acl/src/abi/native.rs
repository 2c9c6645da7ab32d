//! Types whose C definitions are hand-written, in `native/`.

#[repr(C)]
#[derive(Clone, Copy)]
pub struct dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// Only passed on, by pointer.
pub struct aclmdlRITaskParams;
