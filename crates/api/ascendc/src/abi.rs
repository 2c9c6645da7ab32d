//! `npushim/kernel_abi.h`. Compiled kernels are kept in files, so a change of a struct, or of the operands and numbers
//! of an instruction, needs a new version.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_void};

pub const NPUSHIM_KERNEL_ABI: u32 = 1;

/// A tensor, as an instruction gets it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct npushim_operand {
    pub address: u64,
    /// A local tensor's buffer. For a global one, `start` is the pointer that it was made from.
    pub start: u64,
    pub end: u64,
    /// A `TPosition`.
    pub position: u8,
    pub element: u8,
    /// Which buffer of a queue it is: 0 for none, and 65535 for a tensor that the kernel has placed itself.
    pub slot: u16,
}

#[repr(C)]
pub struct npushim_instruction {
    /// The name of the call, and perhaps a dot and its form.
    pub name: *const c_char,
    pub operands: *const npushim_operand,
    /// A floating-point number is the bits of a `double`.
    pub numbers: *const i64,
    pub operand_count: u32,
    pub number_count: u32,
    pub results: [i64; 4],
}

/// The core that a kernel's code runs on.
#[repr(C)]
pub struct npushim_core {
    pub issue: unsafe extern "C" fn(port: *const c_void, instruction: *mut npushim_instruction, frame: *const c_void),
    pub port: *const c_void,
    pub stack_start: usize,
    pub stack_size: usize,
}

/// A `__global__` function.
#[repr(C)]
#[derive(Clone, Copy, ffi::pointer::AnyBits)]
pub struct npushim_device_kernel {
    pub version: u32,
    /// How many cores of each kind a block has.
    pub cubes: u8,
    pub vectors: u8,
    pub auto_sync: u8,
    /// Whether this is the cube cores' code of a source that was compiled for each kind.
    pub is_cube_half: u8,
    pub name: *const c_char,
    /// Equal in the two halves of a kernel, and in no other.
    pub source: u64,
    pub signature: *const c_char,
    /// The offset and the size of each parameter.
    pub layout: *const u32,
    pub parameter_count: u32,
    /// The parameter that starts with the system's workspace, or -1.
    pub workspace: i32,
    pub body: Option<unsafe extern "C" fn(arguments: *const c_void)>,
    /// Runs the body on `core`. With no core, it only notes that the thread is back in host code.
    pub enter: Option<
        unsafe extern "C" fn(kernel: *const npushim_device_kernel, core: *const npushim_core, arguments: *const c_void),
    >,
}
