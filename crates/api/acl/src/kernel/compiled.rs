//! The launch of a kernel that `bisheng` has compiled into the program.

use std::sync::atomic::AtomicU64;

use ascendc::Kernel;
use ascendc::abi::npushim_device_kernel;
use ffi::process;

use super::arguments::KernelArguments;
use super::binary::KernelFunction;
use super::launch::{KernelLaunch, LaunchShape};
use crate::prelude::*;

/// What `kernel<<<blocks, 0, stream>>>(...)` calls. `cube_half` is NULL unless the source was compiled for each kind of core.
#[entry]
pub fn npushim_launch_kernel(
    kernel: In<npushim_device_kernel>,
    cube_half: In<npushim_device_kernel>,
    blocks: u32,
    stream: *mut c_void,
    #[count(size)] arguments: InArray<Void<u8>>,
    size: usize,
) -> Reply {
    process::ready()?;
    // SAFETY: only the code that the compiler writes calls this. A module must outlive its launches, as on a card.
    let kernel = unsafe { Kernel::new(kernel.read()?, cube_half.optional()) }.map_err(not_supported)?;
    ensure!(blocks > 0, bad_value, "kernel {:?} is launched with 0 blocks", kernel.name);
    let none = Key::of(std::ptr::null_mut());
    let (name, devices) = (kernel.name.clone(), AtomicU64::new(u64::MAX));
    let function =
        KernelFunction { key: none, binary: none, name, is_for_ai_cpu: false, devices, compiled: Some(kernel) };
    KernelLaunch::submit(Arc::new(function), LaunchShape::linear(blocks), stream, || {
        Ok(KernelArguments::Host(if size == 0 { Vec::new() } else { arguments.to_vec()? }))
    })
}
