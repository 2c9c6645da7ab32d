//! Running the graph engine's single operators.

use std::ffi::c_int;

use super::single::{constant, execute};
use crate::base::buffer_contents;
use crate::blas::{HANDLES, note_models};
use crate::prelude::*;

/// Checks that the directory of operators' models exists. The simulator reads none of them.
#[entry(ascendcl)]
pub fn aclopSetModelDir(modelDir: Text) -> Reply {
    let path = modelDir.path()?;
    ensure!(path.is_dir(), Rejection::with_code(ACL_ERROR_READ_MODEL_FAILURE), "{path:?} is no directory");
    note_models();
    Ok(())
}

/// Queues a product from `aclblasCreateHandleFor*`. Its inputs are A, B, C, alpha and beta, and its output is C.
#[entry(ascendcl)]
pub fn aclopExecWithHandle(
    handle: *mut aclopHandle,
    numInputs: c_int,
    #[count(numInputs)] inputs: InArray<*const aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputs: InArray<*mut aclDataBuffer>,
    stream: aclrtStream,
) -> Reply {
    let product = HANDLES.get(handle)?;
    ensure!(numInputs == 5, Rejection::with_code(ACL_ERROR_OP_INPUT_NOT_MATCH), "numInputs is {numInputs}, not 5");
    ensure!(numOutputs == 1, Rejection::with_code(ACL_ERROR_OP_OUTPUT_NOT_MATCH), "numOutputs is {numOutputs}, not 1");
    let mut addresses = [Addr::default(); 6];
    let buffers = inputs.to_vec()?.into_iter().chain([outputs.to_vec()?[0].cast_const()]);
    for ((address, buffer), (name, needed)) in addresses.iter_mut().zip(buffers).zip(product.operands()) {
        let size;
        (*address, size) = buffer_contents(buffer)?;
        ensure!(size >= needed, invalid, "the buffer of {name} has {size} bytes, and needs {needed}");
    }
    product.queue(addresses, stream)
}

/// Destroys the handle, which may be NULL.
#[entry(ascendcl)]
pub fn aclopDestroyHandle(handle: *mut aclopHandle) {
    _ = HANDLES.remove(handle).inspect_err(ffi::process::report_rejected);
}

/// Checks the size of the engine's cache of operators, which the simulator lacks.
#[entry(ascendcl)]
pub fn aclopSetMaxOpQueueNum(maxOpNum: u64) -> Reply {
    ensure!(maxOpNum > 0, invalid, "maxOpNum is 0");
    Ok(())
}

/// Queues one of the few operators that PyTorch needs here. The refusal of any other names it.
#[deprecated = "use aclopExecuteV2"]
#[entry(ascendcl)]
pub fn aclopExecute(
    opType: Text,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: InArray<*const aclTensorDesc>,
    #[count(numInputs)] inputs: InArray<*const aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: InArray<*const aclTensorDesc>,
    #[count(numOutputs)] outputs: InArray<*mut aclDataBuffer>,
    attr: *const aclopAttr,
    stream: aclrtStream,
) -> Reply {
    let sides = || Ok([(inputDesc.to_vec()?, inputs.to_vec()?), (outputDesc.to_vec()?, constant(outputs.to_vec()?))]);
    execute(opType, sides, attr, stream)
}

/// Queues one of the few operators that PyTorch needs here. The refusal of any other names it.
#[entry(ascendcl)]
pub fn aclopExecuteV2(
    opType: Text,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: MutInArray<*mut aclTensorDesc>,
    #[count(numInputs)] inputs: MutInArray<*mut aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: MutInArray<*mut aclTensorDesc>,
    #[count(numOutputs)] outputs: MutInArray<*mut aclDataBuffer>,
    attr: *mut aclopAttr,
    stream: aclrtStream,
) -> Reply {
    let sides = || {
        Ok([
            (constant(inputDesc.to_vec()?), constant(inputs.to_vec()?)),
            (constant(outputDesc.to_vec()?), constant(outputs.to_vec()?)),
        ])
    };
    execute(opType, sides, attr, stream)
}

#[entry(ascendcl, unsupported)]
pub fn aclopLoad(model: *const c_void, modelSize: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopCreateHandle(
    opType: *const c_char,
    numInputs: c_int,
    inputDesc: *const *const aclTensorDesc,
    numOutputs: c_int,
    outputDesc: *const *const aclTensorDesc,
    opAttr: *const aclopAttr,
    handle: *mut *mut aclopHandle,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopCast(
    srcDesc: *const aclTensorDesc,
    srcBuffer: *const aclDataBuffer,
    dstDesc: *const aclTensorDesc,
    dstBuffer: *mut aclDataBuffer,
    truncate: u8,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopCreateHandleForCast(
    srcDesc: *mut aclTensorDesc,
    dstDesc: *mut aclTensorDesc,
    truncate: u8,
    handle: *mut *mut aclopHandle,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopCreateKernel(
    opType: *const c_char,
    kernelId: *const c_char,
    kernelName: *const c_char,
    binData: *mut c_void,
    binSize: c_int,
    enginetype: aclopEngineType,
    deallocator: aclDataDeallocator,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopRegisterCompileFunc(opType: *const c_char, func: aclopCompileFunc) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopUnregisterCompileFunc(opType: *const c_char) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopSetKernelArgs(
    kernelDesc: *mut aclopKernelDesc,
    kernelId: *const c_char,
    blockDim: u32,
    args: *const c_void,
    argSize: u32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopSetKernelWorkspaceSizes(
    kernelDesc: *mut aclopKernelDesc,
    numWorkspaces: c_int,
    workspaceSizes: *mut usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopUpdateParams(
    opType: *const c_char,
    numInputs: c_int,
    inputDesc: *const *const aclTensorDesc,
    numOutputs: c_int,
    outputDesc: *const *const aclTensorDesc,
    attr: *const aclopAttr,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclopInferShape(
    opType: *const c_char,
    numInputs: c_int,
    inputDesc: *mut *mut aclTensorDesc,
    inputs: *mut *mut aclDataBuffer,
    numOutputs: c_int,
    outputDesc: *mut *mut aclTensorDesc,
    attr: *mut aclopAttr,
) -> Reply;
