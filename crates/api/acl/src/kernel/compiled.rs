//! The launch of a kernel that `bisheng` has compiled into the program.

use std::sync::atomic::AtomicU64;

use ascendc::Kernel;
use ascendc::abi::npushim_device_kernel;
use ffi::process;
use sim::stream::Work;

use super::arguments::KernelArguments;
use super::binary::KernelFunction;
use super::launch::{KernelLaunch, LaunchShape};
use crate::prelude::*;

/// A function that is on every device, and has no handle.
fn unlisted(kernel: Kernel) -> Arc<KernelFunction> {
    let none = Key::of(std::ptr::null_mut());
    let (name, devices) = (kernel.name.clone(), AtomicU64::new(u64::MAX));
    Arc::new(KernelFunction { key: none, binary: none, name, is_for_ai_cpu: false, devices, compiled: Some(kernel) })
}

/// A launch that the caller queues on `stream` itself, as a part of its own work.
pub fn kernel_work(kernel: Kernel, blocks: u32, stream: &Stream, arguments: Vec<u8>) -> Reply<Box<dyn Work>> {
    let arguments = || Ok(KernelArguments::Host(arguments));
    Ok(Box::new(KernelLaunch::new(unlisted(kernel), LaunchShape::linear(blocks), stream, arguments)?))
}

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
    KernelLaunch::submit(unlisted(kernel), LaunchShape::linear(blocks), stream, || {
        Ok(KernelArguments::Host(if size == 0 { Vec::new() } else { arguments.to_vec()? }))
    })
}
