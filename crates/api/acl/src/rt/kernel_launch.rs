//! The launch calls, which differ in where the arguments are.

use ascend::hardware;
use ascendc::Parameter;

use super::kernel_arguments;
use crate::kernel::{
    ArgumentsBuilder, FUNCTIONS, KernelArguments, KernelFunction, KernelLaunch, LaunchShape, stand_in,
};
use crate::prelude::*;
use crate::transfer::device_region;

const MAX_HOST_BYTES: usize = 16 << 20;

/// Launch attributes tune the hardware, so they are only checked.
fn check_config(config: MutIn<aclrtLaunchKernelCfg>) -> Reply {
    let Some(aclrtLaunchKernelCfg { attrs, numAttrs }) = config.optional() else { return Ok(()) };
    // SAFETY: the caller vouches for the pointers in its structures as for its arguments.
    for attr in unsafe { InArray::new(attrs, numAttrs as i128, "attrs") }.to_vec()? {
        ensure!((1..=9).contains(&attr.id.0), bad_value, "a launch attribute's id is {}, not 1 to 9", attr.id.0);
    }
    Ok(())
}

fn linear_shape(blocks: u32, refusal: fn(String) -> Rejection) -> Reply<LaunchShape> {
    ensure!(blocks > 0, refusal, "numBlocks is 0");
    Ok(LaunchShape::linear(blocks))
}

fn simt_shape(grid: dim3, block: dim3, buffer: usize) -> Reply<LaunchShape> {
    let product = hardware()?.soc.product;
    let limits = product.simt.as_ref().ok_or_else(|| not_supported(format!("{} has no SIMT mode", product.title)))?;
    let grid = [grid.x, grid.y, grid.z];
    let threads = [block.x, block.y, block.z];
    for (name, axes, limit) in [("gridDim", grid, limits.max_blocks), ("blockDim", threads, limits.max_threads)] {
        let count = axes.into_iter().fold(1, u32::saturating_mul);
        ensure!((1..=limit).contains(&count), bad_value, "{name} is {axes:?}, whose product is not 1 to {limit}");
    }
    ensure!(
        buffer as u64 <= limits.buffer_bytes,
        bad_value,
        "dynUbufSize is {buffer}, and the limit {}",
        limits.buffer_bytes
    );
    Ok(LaunchShape { grid, threads })
}

fn host_block(args: InArray<u8>, size: usize, placeholders: InArray<aclrtPlaceHolderInfo>) -> Reply<KernelArguments> {
    non_null(args.is_null(), "hostArgs")?;
    ensure!((1..=MAX_HOST_BYTES).contains(&size), bad_value, "argsSize is {size}, not 1 to {MAX_HOST_BYTES}");
    KernelArguments::from_host(args.to_vec()?, &placeholders.to_vec()?)
}

fn parameter_sizes(function: &KernelFunction) -> Reply<Vec<usize>> {
    let name = &function.name;
    let unknown = || {
        not_supported(format!(
            "the sizes of kernel {name:?}'s parameters are not known; call npushim_set_kernel_params"
        ))
    };
    if let Some(kernel) = &function.compiled {
        return Ok(kernel.parameters.iter().map(|parameter| parameter.size).collect());
    }
    // Loads the stand-ins' libraries, whose constructors may give the sizes.
    stand_in::find(name)?;
    stand_in::PARAMETERS.lock().get(name).cloned().ok_or_else(unknown)
}

/// The length of the array of pointers that a launch of `function` takes. It is 0 for a bad handle or unknown
/// sizes, which the launch then refuses.
fn parameter_count(function: aclrtFuncHandle) -> usize {
    FUNCTIONS.get(function).and_then(|function| parameter_sizes(&function)).map_or(0, |sizes| sizes.len())
}

/// Lays out the values that `pointers` point to.
fn gather(function: &KernelFunction, pointers: InArray<*mut c_void>) -> Reply<KernelArguments> {
    let sizes = parameter_sizes(function)?;
    if let Some(kernel) = &function.compiled {
        let mut bytes = vec![0; kernel.argument_bytes()];
        for (pointer, &Parameter { offset, size }) in pointers.to_vec()?.into_iter().zip(&kernel.parameters) {
            // SAFETY: the caller vouches for the pointers in its arrays as for its arguments.
            let value = unsafe { InArray::new(pointer.cast::<u8>(), size as i128, "an entry of args") };
            bytes[offset..][..size].copy_from_slice(&value.to_vec()?);
        }
        return Ok(KernelArguments::Host(bytes));
    }
    let mut builder = ArgumentsBuilder::new(function.is_for_ai_cpu);
    for (pointer, size) in pointers.to_vec()?.into_iter().zip(sizes) {
        builder.check_room(size)?;
        // SAFETY: the caller vouches for the pointers in its arrays as for its arguments.
        let value = unsafe { InArray::new(pointer.cast::<u8>(), size as i128, "an entry of args") };
        builder.append(Some(&value.to_vec()?))?;
    }
    builder.finalize();
    builder.build()
}

/// Queues a kernel whose arguments are in device memory.
#[entry(ascendcl)]
pub fn aclrtLaunchKernel(
    funcHandle: aclrtFuncHandle,
    numBlocks: u32,
    argsData: ConstAddr,
    argsSize: usize,
    stream: aclrtStream,
) -> Reply {
    non_null(argsData.is_null(), "argsData")?;
    KernelLaunch::submit(FUNCTIONS.get(funcHandle)?, linear_shape(numBlocks, bad_value)?, stream, || {
        ensure!(argsSize <= MAX_HOST_BYTES, bad_value, "argsSize is {argsSize}, and the limit {MAX_HOST_BYTES}");
        device_region(runtime()?, "argsData", argsData, argsSize).map(KernelArguments::Device)
    })
}

/// As `aclrtLaunchKernel`. `cfg` may be NULL, here and below.
#[entry(ascendcl)]
pub fn aclrtLaunchKernelV2(
    funcHandle: aclrtFuncHandle,
    numBlocks: u32,
    argsData: ConstAddr,
    argsSize: usize,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    stream: aclrtStream,
) -> Reply {
    check_config(cfg)?;
    aclrtLaunchKernel(funcHandle, numBlocks, argsData, argsSize, stream)
}

/// Queues a kernel with a copy of arguments in host memory.
#[entry(ascendcl)]
pub fn aclrtLaunchKernelWithHostArgs(
    funcHandle: aclrtFuncHandle,
    numBlocks: u32,
    stream: aclrtStream,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    #[count(argsSize)] hostArgs: MutInArray<Void<u8>>,
    argsSize: usize,
    #[count(placeHolderNum)] placeHolderArray: MutInArray<aclrtPlaceHolderInfo>,
    placeHolderNum: usize,
) -> Reply {
    non_null(hostArgs.is_null(), "hostArgs")?;
    check_config(cfg)?;
    let arguments = || host_block(hostArgs, argsSize, placeHolderArray);
    KernelLaunch::submit(FUNCTIONS.get(funcHandle)?, linear_shape(numBlocks, bad_value)?, stream, arguments)
}

/// Queues a kernel with a copy of a finalized argument list.
#[entry(ascendcl)]
pub fn aclrtLaunchKernelWithConfig(
    funcHandle: aclrtFuncHandle,
    numBlocks: u32,
    stream: aclrtStream,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    argsHandle: aclrtArgsHandle,
    reserve: *mut c_void,
) -> Reply {
    non_null(argsHandle.is_null(), "argsHandle")?;
    ensure!(reserve.is_null(), invalid, "reserve must be null");
    check_config(cfg)?;
    KernelLaunch::submit(FUNCTIONS.get(funcHandle)?, linear_shape(numBlocks, invalid)?, stream, || {
        kernel_arguments::build(argsHandle)
    })
}

/// Queues a kernel with a copy of the values that `args` points to.
#[entry(ascendcl)]
pub fn aclrtLaunchKernelWithArgsArray(
    func: *mut c_void,
    numBlocks: u32,
    stream: aclrtStream,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    #[count(parameter_count(func))] args: MutInArray<*mut c_void>,
) -> Reply {
    check_config(cfg)?;
    let function = FUNCTIONS.get(func)?;
    KernelLaunch::submit(function.clone(), linear_shape(numBlocks, invalid)?, stream, || gather(&function, args))
}

/// As `aclrtLaunchKernelWithArgsArray`, over a grid of blocks of threads. A stand-in is called once a block.
#[entry(ascendcl)]
pub fn aclrtLaunchSIMTKernelWithArgsArray(
    func: *mut c_void,
    gridDim: dim3,
    blockDim: dim3,
    dynUbufSize: usize,
    stream: aclrtStream,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    #[count(parameter_count(func))] args: MutInArray<*mut c_void>,
) -> Reply {
    check_config(cfg)?;
    let function = FUNCTIONS.get(func)?;
    KernelLaunch::submit(function.clone(), simt_shape(gridDim, blockDim, dynUbufSize)?, stream, || {
        gather(&function, args)
    })
}

/// As `aclrtLaunchKernelWithHostArgs`, over a grid of blocks of threads.
#[entry(ascendcl)]
pub fn aclrtLaunchSIMTKernelWithHostArgs(
    func: *mut c_void,
    gridDim: dim3,
    blockDim: dim3,
    dynUbufSize: usize,
    stream: aclrtStream,
    cfg: MutIn<aclrtLaunchKernelCfg>,
    #[count(argsSize)] hostArgs: MutInArray<Void<u8>>,
    argsSize: usize,
    #[count(placeHolderNum)] placeHolderArray: MutInArray<aclrtPlaceHolderInfo>,
    placeHolderNum: usize,
) -> Reply {
    check_config(cfg)?;
    let arguments = || host_block(hostArgs, argsSize, placeHolderArray);
    KernelLaunch::submit(FUNCTIONS.get(func)?, simt_shape(gridDim, blockDim, dynUbufSize)?, stream, arguments)
}

/// How many parameters the kernel was compiled with, or `npushim_set_kernel_params` gave it.
#[entry(ascendcl)]
pub fn aclrtFunctionGetParamCount(func: *const c_void, paramCount: Out<usize>) -> Reply {
    paramCount.required()?.set(parameter_sizes(&*FUNCTIONS.get(func.cast_mut())?)?.len());
    Ok(())
}

/// Where a parameter lies in the argument block. One of the two may be NULL.
#[entry(ascendcl)]
pub fn aclrtFunctionGetParamInfo(
    func: *const c_void,
    paramIndex: usize,
    paramOffset: Out<usize>,
    paramSize: Out<usize>,
) -> Reply {
    ensure!(!paramOffset.is_null() || !paramSize.is_null(), invalid, "paramOffset and paramSize are both null");
    let function = FUNCTIONS.get(func.cast_mut())?;
    let sizes = parameter_sizes(&function)?;
    ensure!(
        paramIndex < sizes.len(),
        bad_value,
        "paramIndex is {paramIndex}, and the kernel has {} parameters",
        sizes.len()
    );
    let alignment = ArgumentsBuilder::alignment(function.is_for_ai_cpu);
    let packed = sizes[..paramIndex].iter().map(|size| size.next_multiple_of(alignment)).sum();
    paramOffset.set_optional(function.compiled.as_ref().map_or(packed, |kernel| kernel.parameters[paramIndex].offset));
    paramSize.set_optional(sizes[paramIndex]);
    Ok(())
}
