//! The types of `npushim.h` that a kernel's stand-in sees.

use std::ffi::{c_char, c_void};

use ffi::pointer::AnyBits;

/// One block of a kernel's launch. It is valid until the stand-in returns. Later releases may add members.
#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct npushim_launch {
    /// The kernel's name.
    pub name: *const c_char,
    /// A host copy of the argument block. Pointers in it are device addresses: ask for views of them.
    pub args: *const c_void,
    pub args_size: usize,
    pub block_index: u32,
    pub block_count: u32,
    /// Blocks along x, y and z. `block_index` runs along x first.
    pub grid: [u32; 3],
    /// A SIMT block's threads along x, y and z, else 1, 1, 1.
    pub threads: [u32; 3],
    pub device: i32,
    /// For the view functions.
    pub views: *mut c_void,
}

/// Does the work of one block. Anything but 0 fails the launch: the next synchronize returns 507015, or the
/// value itself if it is a code from 507000 to 507999.
pub type npushim_kernel = Option<unsafe extern "C" fn(launch: *const npushim_launch, user_data: *mut c_void) -> i32>;
