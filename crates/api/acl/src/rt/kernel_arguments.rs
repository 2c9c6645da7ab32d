//! Building a kernel's arguments one at a time.

use std::collections::BTreeMap;

use sim::host::threads;

use crate::kernel::{ArgumentsBuilder, FUNCTIONS, KernelArguments};
use crate::prelude::*;

/// The top byte of the handle of a thread's own argument list. No pointer and no other handle has it.
const THREAD_TAG: usize = 0xFE << 56;
/// Likewise for a parameter's handle, whose other bytes are its index.
const PARAMETER_TAG: usize = 0xFD << 56;
/// What `aclrtKernelArgsInitByUserMem` asks for. Only its address is used.
const HANDLE_BYTES: usize = 64;

/// By handle: a thread's own, or an address in the program's memory.
static BUILDERS: Mutex<BTreeMap<Key, ArgumentsBuilder>> = Mutex::new(BTreeMap::new());

fn start(function: aclrtFuncHandle, key: Key) -> Reply {
    let builder = ArgumentsBuilder::new(FUNCTIONS.get(function)?.is_for_ai_cpu);
    BUILDERS.lock().insert(key, builder);
    Ok(())
}

fn with_builder<T>(handle: aclrtArgsHandle, access: impl FnOnce(&mut ArgumentsBuilder) -> Reply<T>) -> Reply<T> {
    non_null(handle.is_null(), "argsHandle")?;
    let unknown = || {
        Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, format!("argsHandle {handle:p} is not from aclrtKernelArgsInit"))
    };
    access(BUILDERS.lock().get_mut(&Key::of(handle)).ok_or_else(unknown)?)
}

pub(super) fn build(handle: aclrtArgsHandle) -> Reply<KernelArguments> {
    with_builder(handle, |builder| builder.build())
}

fn index_of(builder: &ArgumentsBuilder, handle: aclrtParamHandle) -> Reply<usize> {
    non_null(handle.is_null(), "paramHandle")?;
    let index = Key::of(handle).0 ^ PARAMETER_TAG;
    ensure!(
        builder.has(index),
        Rejection::with_code(ACL_ERROR_RT_INVALID_HANDLE),
        "paramHandle {handle:p} is not one of these arguments"
    );
    Ok(index)
}

/// Gives this thread's one argument list, emptied. It is never destroyed.
#[entry(ascendcl)]
pub fn aclrtKernelArgsInit(funcHandle: aclrtFuncHandle, argsHandle: Out<aclrtArgsHandle>) -> Reply {
    let out = argsHandle.required()?;
    let key = Key(THREAD_TAG | threads::current_id() as usize);
    start(funcHandle, key)?;
    out.set(key.handle());
    Ok(())
}

/// The bytes that an argument list in the program's memory needs.
#[entry(ascendcl)]
pub fn aclrtKernelArgsGetHandleMemSize(funcHandle: aclrtFuncHandle, memSize: Out<usize>) -> Reply {
    let out = memSize.required()?;
    FUNCTIONS.get(funcHandle)?;
    out.set(HANDLE_BYTES);
    Ok(())
}

/// The bytes that `userArgsSize` bytes of arguments need.
#[entry(ascendcl)]
pub fn aclrtKernelArgsGetMemSize(
    funcHandle: aclrtFuncHandle,
    userArgsSize: usize,
    actualArgsSize: Out<usize>,
) -> Reply {
    let out = actualArgsSize.required()?;
    ArgumentsBuilder::new(FUNCTIONS.get(funcHandle)?.is_for_ai_cpu).check_room(userArgsSize)?;
    out.set(userArgsSize.max(1).next_multiple_of(8));
    Ok(())
}

/// Starts an argument list in the program's own memory, sized by the two calls above.
#[entry(ascendcl)]
pub fn aclrtKernelArgsInitByUserMem(
    funcHandle: aclrtFuncHandle,
    argsHandle: aclrtArgsHandle,
    userHostMem: *mut c_void,
    actualArgsSize: usize,
) -> Reply {
    non_null(argsHandle.is_null(), "argsHandle")?;
    non_null(userHostMem.is_null(), "userHostMem")?;
    ensure!(actualArgsSize > 0, invalid, "actualArgsSize is 0");
    start(funcHandle, Key::of(argsHandle))
}

/// Copies a value to the next 8-byte boundary. An AI CPU kernel's arguments are packed.
#[entry(ascendcl)]
pub fn aclrtKernelArgsAppend(
    argsHandle: aclrtArgsHandle,
    #[count(paramSize)] param: MutInArray<Void<u8>>,
    paramSize: usize,
    paramHandle: Out<aclrtParamHandle>,
) -> Reply {
    let out = paramHandle.required()?;
    non_null(param.is_null(), "param")?;
    ensure!(paramSize > 0, invalid, "paramSize is 0");
    let index = with_builder(argsHandle, |builder| {
        builder.check_room(paramSize)?;
        builder.append(Some(&param.to_vec()?))
    })?;
    out.set(Key(PARAMETER_TAG | index).handle());
    Ok(())
}

/// Adds a pointer to data that travels with the arguments. The launch points it at the device's copy.
#[entry(ascendcl)]
pub fn aclrtKernelArgsAppendPlaceHolder(argsHandle: aclrtArgsHandle, paramHandle: Out<aclrtParamHandle>) -> Reply {
    paramHandle
        .required()?
        .set(Key(PARAMETER_TAG | with_builder(argsHandle, |builder| builder.append(None))?).handle());
    Ok(())
}

/// Gives the host buffer for a placeholder's data. No argument can be added afterwards.
#[entry(ascendcl)]
pub fn aclrtKernelArgsGetPlaceHolderBuffer(
    argsHandle: aclrtArgsHandle,
    paramHandle: aclrtParamHandle,
    dataSize: usize,
    bufferAddr: Out<*mut c_void>,
) -> Reply {
    let out = bufferAddr.required()?;
    ensure!(dataSize > 0, invalid, "dataSize is 0");
    out.set(
        with_builder(argsHandle, |builder| builder.placeholder_buffer(index_of(builder, paramHandle)?, dataSize))?
            .cast(),
    );
    Ok(())
}

/// Replaces a value with one of the same size. Finalize again before the next launch.
#[entry(ascendcl)]
pub fn aclrtKernelArgsParaUpdate(
    argsHandle: aclrtArgsHandle,
    paramHandle: aclrtParamHandle,
    #[count(paramSize)] param: MutInArray<Void<u8>>,
    paramSize: usize,
) -> Reply {
    non_null(param.is_null(), "param")?;
    ensure!(paramSize > 0, invalid, "paramSize is 0");
    with_builder(argsHandle, |builder| builder.update(index_of(builder, paramHandle)?, paramSize, || param.to_vec()))
}

/// Ends the list, so that it can be launched.
#[entry(ascendcl)]
pub fn aclrtKernelArgsFinalize(argsHandle: aclrtArgsHandle) -> Reply {
    with_builder(argsHandle, |builder| {
        builder.finalize();
        Ok(())
    })
}
