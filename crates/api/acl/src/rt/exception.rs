//! Callbacks that hear of failed tasks.

use std::ptr::{fn_addr_eq, null_mut};

use ascend::failure::Exception;

use crate::callback::Callback;
use crate::kernel::{BINARIES, FailedLaunch};
use crate::prelude::*;

type OnException = unsafe extern "C" fn(*mut aclrtExceptionInfo);

static SINGLE: Mutex<Option<OnException>> = Mutex::new(None);
static REGISTERED: Mutex<Vec<OnException>> = Mutex::new(Vec::new());
/// Those that callbacks are looking at now.
static EXCEPTIONS: Objects<Exception> = Objects::new("info");

fn failed_launch(exception: &Exception) -> Option<Arc<FailedLaunch>> {
    exception.details.clone()?.downcast().ok()
}

fn tell_callbacks(exception: Exception) {
    let binary = failed_launch(&exception).and_then(|launch| BINARIES.get(launch.function.binary.handle()).ok());
    let of_binary = binary.and_then(|binary| *binary.on_exception.lock());
    let mut general = REGISTERED.lock().clone();
    general.extend(*SINGLE.lock());

    let info = EXCEPTIONS.insert(exception);
    for function in general {
        // SAFETY: the program gave us this function, and `info` is live.
        Callback::new(function, null_mut()).call(|function, _| unsafe { function(info.cast()) });
    }
    // SAFETY: as above.
    of_binary.inspect(|callback| callback.call(|function, user_data| unsafe { function(info.cast(), user_data) }));
    _ = EXCEPTIONS.remove(info);
}

/// Sets the one callback of this kind. NULL clears it.
#[deprecated = "use aclrtExceptionInfoCallbackRegister"]
#[entry(ascendcl)]
pub fn aclrtSetExceptionInfoCallback(callback: aclrtExceptionInfoCallback) -> Reply {
    failure::listen(tell_callbacks);
    *SINGLE.lock() = callback;
    Ok(())
}

/// Has `callback` called for each failed task. Its argument is valid during that call only.
#[entry(ascendcl)]
pub fn aclrtExceptionInfoCallbackRegister(callback: aclrtExceptionInfoCallback) -> Reply {
    let callback = callback.ok_or_else(|| bad_value("callback is null"))?;
    failure::listen(tell_callbacks);
    let mut registered = REGISTERED.lock();
    if !registered.iter().any(|&other| fn_addr_eq(other, callback)) {
        registered.push(callback);
    }
    Ok(())
}

/// Undoes `aclrtExceptionInfoCallbackRegister`.
#[entry(ascendcl)]
pub fn aclrtExceptionInfoCallbackUnregister(callback: aclrtExceptionInfoCallback) -> Reply {
    let callback = callback.ok_or_else(|| bad_value("callback is null"))?;
    REGISTERED.lock().retain(|&other| !fn_addr_eq(other, callback));
    Ok(())
}

/// Has `callback` called when a kernel of this binary fails.
#[entry(ascendcl)]
pub fn aclrtBinarySetExceptionCallback(
    binHandle: aclrtBinHandle,
    callback: aclrtOpExceptionCallback,
    userData: *mut c_void,
) -> Reply {
    let (binary, callback) = (BINARIES.get(binHandle)?, callback.ok_or_else(|| Rejection::null("callback"))?);
    failure::listen(tell_callbacks);
    *binary.on_exception.lock() = Some(Callback::new(callback, userData));
    Ok(())
}

fn field(info: *const aclrtExceptionInfo, read: fn(&mut Exception) -> u32) -> u32 {
    EXCEPTIONS.with(info.cast_mut().cast(), read).unwrap_or(u32::MAX)
}

/// The failed task's id. This and the next four give 0xFFFFFFFF for a bad `info`.
#[entry(ascendcl)]
pub fn aclrtGetTaskIdFromExceptionInfo(info: *const aclrtExceptionInfo) -> u32 {
    field(info, |exception| exception.task)
}

/// The id of the failed task's stream.
#[entry(ascendcl)]
pub fn aclrtGetStreamIdFromExceptionInfo(info: *const aclrtExceptionInfo) -> u32 {
    field(info, |exception| exception.stream)
}

/// The id of the thread that queued the failed task.
#[entry(ascendcl)]
pub fn aclrtGetThreadIdFromExceptionInfo(info: *const aclrtExceptionInfo) -> u32 {
    field(info, |exception| exception.thread)
}

/// The id of the failed task's device.
#[entry(ascendcl)]
pub fn aclrtGetDeviceIdFromExceptionInfo(info: *const aclrtExceptionInfo) -> u32 {
    field(info, |exception| exception.device)
}

/// The code that the next synchronize returns.
#[entry(ascendcl)]
pub fn aclrtGetErrorCodeFromExceptionInfo(info: *const aclrtExceptionInfo) -> u32 {
    field(info, |exception| exception.code as u32)
}

fn launch_of(info: *const aclrtExceptionInfo) -> Reply<Arc<FailedLaunch>> {
    let launch = EXCEPTIONS.with(info.cast_mut().cast(), |exception| failed_launch(exception))?;
    launch.ok_or_else(|| bad_value("the task that failed is not a kernel"))
}

/// The failed kernel's arguments, in device memory.
#[entry(ascendcl)]
pub fn aclrtGetArgsFromExceptionInfo(
    info: *const aclrtExceptionInfo,
    devArgsPtr: Out<Addr>,
    devArgsLen: Out<u32>,
) -> Reply {
    let (pointer, len) = (devArgsPtr.required()?, devArgsLen.required()?);
    let arguments = launch_of(info)?.arguments_on_device()?;
    pointer.set(arguments.addr());
    len.set(arguments.size() as u32);
    Ok(())
}

/// The failed kernel's function.
#[entry(ascendcl)]
pub fn aclrtGetFuncHandleFromExceptionInfo(info: *const aclrtExceptionInfo, func: Out<aclrtFuncHandle>) -> Reply {
    func.required()?.set(launch_of(info)?.function.key.handle());
    Ok(())
}
