//! The types of `npushim.h` that the stand-ins of kernels and of offline models see.

use std::ffi::{c_char, c_void};

use ascend::abi::{aclDataType, aclError};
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

/// An input or an output of an offline model, with no padding, in memory that the host can use during the call.
#[repr(C)]
pub struct npushim_om_tensor {
    pub name: *const c_char,
    pub data_type: aclDataType,
    pub rank: usize,
    /// The function replaces each -1 in an output's shape. An image for AIPP is a list of bytes.
    pub shape: *mut i64,
    pub data: *mut c_void,
    pub size: usize,
}

/// The tensors of one run, in the model's order. The input that holds the gear is left out.
#[repr(C)]
pub struct npushim_om_run {
    pub inputs: *const npushim_om_tensor,
    pub input_count: usize,
    pub outputs: *const npushim_om_tensor,
    pub output_count: usize,
    /// As registered; NULL for a function from a library.
    pub user_data: *mut c_void,
}

/// Computes a model's outputs, on any thread. Anything but 0 fails the run with 507011.
pub type npushim_om_function = Option<unsafe extern "C" fn(run: *const npushim_om_run) -> aclError>;
