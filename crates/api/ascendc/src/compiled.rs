//! A kernel that `bisheng` has compiled, as its own description tells of it.

use std::ffi::CStr;

use crate::abi::{NPUSHIM_KERNEL_ABI, npushim_device_kernel};

/// The architecture that kernels are compiled for.
pub const NPU_ARCH: u32 = 2201;

/// Where a parameter lies in the block of arguments.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone)]
pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub(crate) vector_half: npushim_device_kernel,
    pub(crate) cube_half: npushim_device_kernel,
}

// SAFETY: the pointers are to constants and code, which any thread may use.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// # Safety
    /// The descriptions are the compiler's, and their module stays loaded while the kernel is used.
    pub unsafe fn new(whole: npushim_device_kernel, cube_half: Option<npushim_device_kernel>) -> Result<Self, String> {
        if whole.version != NPUSHIM_KERNEL_ABI {
            let version = whole.version;
            return Err(format!("the kernel is for version {version} of npushim's interface; compile it again"));
        }
        // SAFETY: the caller's promise.
        let (name, layout) = unsafe {
            let layout = std::slice::from_raw_parts(whole.layout.cast::<[u32; 2]>(), whole.parameter_count as usize);
            (CStr::from_ptr(whole.name).to_string_lossy().into_owned(), layout)
        };
        let parameters =
            layout.iter().map(|&[offset, size]| Parameter { offset: offset as usize, size: size as usize });
        Ok(Self { name, parameters: parameters.collect(), vector_half: whole, cube_half: cube_half.unwrap_or(whole) })
    }

    pub fn is_for_vector_cores(&self) -> bool {
        self.vector_half.cubes == 0
    }

    /// The least that a block of its arguments holds.
    pub fn argument_bytes(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.offset + last.size)
    }
}
