//! Building a kernel's arguments one at a time.

use std::collections::BTreeMap;

use sim::host::threads;

use crate::kernel::{Arguments, Builder, FUNCTIONS};
use crate::prelude::*;

/// Top bytes that no pointer and no other handle has.
const OF_A_THREAD: usize = 0xFE << 56;
const PARAMETER: usize = 0xFD << 56;
/// What `aclrtKernelArgsInitByUserMem` asks for. Only its address is used.
const HANDLE_BYTES: usize = 64;

/// By handle: a thread's own, or an address in the program's memory.
static BUILDERS: Mutex<BTreeMap<Key, Builder>> = Mutex::new(BTreeMap::new());

fn start(function: aclrtFuncHandle, key: Key) -> Reply {
    let builder = Builder::new(FUNCTIONS.get(function)?.is_for_ai_cpu);
    BUILDERS.lock().insert(key, builder);
    Ok(())
}

fn with<T>(handle: aclrtArgsHandle, access: impl FnOnce(&mut Builder) -> Reply<T>) -> Reply<T> {
    non_null(handle.is_null(), "argsHandle")?;
    let unknown = || {
        Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, format!("argsHandle {handle:p} is not from aclrtKernelArgsInit"))
    };
    access(BUILDERS.lock().get_mut(&Key::of(handle)).ok_or_else(unknown)?)
}

pub(super) fn build(handle: aclrtArgsHandle) -> Reply<Arguments> {
    with(handle, |builder| builder.build())
}

fn index_of(builder: &Builder, handle: aclrtParamHandle) -> Reply<usize> {
    non_null(handle.is_null(), "paramHandle")?;
    let index = Key::of(handle).0 ^ PARAMETER;
    ensure!(builder.has(index), code ACL_ERROR_RT_INVALID_HANDLE, "paramHandle {handle:p} is not one of these arguments");
    Ok(index)
}

/// Gives this thread's one argument list, emptied. It is never destroyed.
#[entry(ascendcl)]
pub fn aclrtKernelArgsInit(funcHandle: aclrtFuncHandle, argsHandle: Out<aclrtArgsHandle>) -> Reply {
    let (out, key) = (argsHandle.required()?, Key(OF_A_THREAD | threads::current_id() as usize));
    start(funcHandle, key).map(|()| out.set(key.handle()))
}

/// The bytes that an argument list in the program's memory needs.
#[entry(ascendcl)]
pub fn aclrtKernelArgsGetHandleMemSize(funcHandle: aclrtFuncHandle, memSize: Out<usize>) -> Reply {
    let out = memSize.required()?;
    FUNCTIONS.get(funcHandle).map(|_| out.set(HANDLE_BYTES))
}

/// The bytes that `userArgsSize` bytes of arguments need.
#[entry(ascendcl)]
pub fn aclrtKernelArgsGetMemSize(
    funcHandle: aclrtFuncHandle,
    userArgsSize: usize,
    actualArgsSize: Out<usize>,
) -> Reply {
    let out = actualArgsSize.required()?;
    Builder::new(FUNCTIONS.get(funcHandle)?.is_for_ai_cpu).check_room(userArgsSize)?;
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
    non_null(argsHandle.is_null(), "argsHandle").and(non_null(userHostMem.is_null(), "userHostMem"))?;
    ensure!(actualArgsSize > 0, invalid, "actualArgsSize is 0");
    start(funcHandle, Key::of(argsHandle))
}

/// Copies a value to the next 8-byte boundary. An AI CPU kernel's arguments are packed.
#[entry(ascendcl)]
pub fn aclrtKernelArgsAppend(
    argsHandle: aclrtArgsHandle,
    param: Out<c_void>,
    paramSize: usize,
    paramHandle: Out<aclrtParamHandle>,
) -> Reply {
    let (out, _) = (paramHandle.required()?, param.required()?);
    ensure!(paramSize > 0, invalid, "paramSize is 0");
    let index = with(argsHandle, |builder| {
        builder.check_room(paramSize)?;
        builder.append(Some(&param.input().cast().to_vec(paramSize)?))
    })?;
    out.set(Key(PARAMETER | index).handle());
    Ok(())
}

/// Adds a pointer to data that travels with the arguments. The launch points it at the device's copy.
#[entry(ascendcl)]
pub fn aclrtKernelArgsAppendPlaceHolder(argsHandle: aclrtArgsHandle, paramHandle: Out<aclrtParamHandle>) -> Reply {
    paramHandle.required()?.set(Key(PARAMETER | with(argsHandle, |builder| builder.append(None))?).handle());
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
    out.set(with(argsHandle, |builder| builder.placeholder_buffer(index_of(builder, paramHandle)?, dataSize))?.cast());
    Ok(())
}

/// Replaces a value with one of the same size. Finalize again before the next launch.
#[entry(ascendcl)]
pub fn aclrtKernelArgsParaUpdate(
    argsHandle: aclrtArgsHandle,
    paramHandle: aclrtParamHandle,
    param: Out<c_void>,
    paramSize: usize,
) -> Reply {
    param.required()?;
    ensure!(paramSize > 0, invalid, "paramSize is 0");
    with(argsHandle, |builder| {
        builder.update(index_of(builder, paramHandle)?, paramSize, || param.input().cast().to_vec(paramSize))
    })
}

/// Ends the list, so that it can be launched.
#[entry(ascendcl)]
pub fn aclrtKernelArgsFinalize(argsHandle: aclrtArgsHandle) -> Reply {
    with(argsHandle, |builder| {
        builder.finalize();
        Ok(())
    })
}
