//! The callbacks for failed tasks, and what they may ask about one.

use std::ptr::fn_addr_eq;

use ascend::exception::{Exception, set_listener};
use sim::host::sanitizer;

use crate::callback::UserCallback;
use crate::kernel::{BINARIES, FailedLaunch};
use crate::prelude::*;

type OnException = unsafe extern "C" fn(*mut aclrtExceptionInfo);

struct ExceptionCallbacks {
    /// From `aclrtExceptionInfoCallbackRegister`.
    registered: Vec<OnException>,
    /// From `aclrtSetExceptionInfoCallback`.
    single: Option<OnException>,
}

static CALLBACKS: Mutex<ExceptionCallbacks> = Mutex::new(ExceptionCallbacks { registered: Vec::new(), single: None });
/// The exceptions that callbacks are looking at now.
static EXCEPTIONS: Objects<Exception, aclrtExceptionInfo> = Objects::new("info", ACL_ERROR_RT_INVALID_HANDLE);

fn failed_launch(exception: &Exception) -> Option<Arc<FailedLaunch>> {
    exception.details.clone()?.downcast().ok()
}

fn run_callbacks(exception: Exception) {
    let binary = failed_launch(&exception).and_then(|launch| BINARIES.get(launch.function.binary.handle()).ok());
    let of_binary = binary.and_then(|binary| *binary.on_exception.lock());
    let general: Vec<_> = {
        let callbacks = CALLBACKS.lock();
        callbacks.registered.iter().copied().chain(callbacks.single).collect()
    };

    let info = EXCEPTIONS.insert(exception);
    for function in general {
        // SAFETY: the program gave us this function, and `info` is live.
        sanitizer::visible(|| unsafe { function(info) });
    }
    if let Some(callback) = of_binary {
        // SAFETY: as above.
        callback.call(|function, user_data| unsafe { function(info, user_data) });
    }
    _ = EXCEPTIONS.remove(info);
}

/// Sets the one callback of this kind. NULL clears it.
#[deprecated = "use aclrtExceptionInfoCallbackRegister"]
#[entry(ascendcl)]
pub fn aclrtSetExceptionInfoCallback(callback: aclrtExceptionInfoCallback) -> Reply {
    set_listener(run_callbacks);
    CALLBACKS.lock().single = callback;
    Ok(())
}

/// Has `callback` called for each failed task. Its argument is valid during that call only.
#[entry(ascendcl)]
pub fn aclrtExceptionInfoCallbackRegister(callback: aclrtExceptionInfoCallback) -> Reply {
    let callback = callback.ok_or_else(|| bad_value("callback is null"))?;
    set_listener(run_callbacks);
    let registered = &mut CALLBACKS.lock().registered;
    if !registered.iter().any(|&other| fn_addr_eq(other, callback)) {
        registered.push(callback);
    }
    Ok(())
}

/// Undoes `aclrtExceptionInfoCallbackRegister`.
#[entry(ascendcl)]
pub fn aclrtExceptionInfoCallbackUnregister(callback: aclrtExceptionInfoCallback) -> Reply {
    let callback = callback.ok_or_else(|| bad_value("callback is null"))?;
    CALLBACKS.lock().registered.retain(|&other| !fn_addr_eq(other, callback));
    Ok(())
}

/// Has `callback` called when a kernel of this binary fails.
#[entry(ascendcl)]
pub fn aclrtBinarySetExceptionCallback(
    binHandle: aclrtBinHandle,
    callback: aclrtOpExceptionCallback,
    userData: *mut c_void,
) -> Reply {
    let binary = BINARIES.get(binHandle)?;
    // SAFETY: the program gives us this function for this pointer.
    let callback = unsafe { UserCallback::new(callback, userData) }.ok_or_else(|| Rejection::null("callback"))?;
    set_listener(run_callbacks);
    *binary.on_exception.lock() = Some(callback);
    Ok(())
}

fn field(info: *const aclrtExceptionInfo, read: fn(&mut Exception) -> u32) -> u32 {
    EXCEPTIONS.with(info, read).unwrap_or(u32::MAX)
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
    let launch = EXCEPTIONS.with(info, |exception| failed_launch(exception))?;
    launch.ok_or_else(|| bad_value("the task that failed is not a kernel"))
}

/// The failed kernel's arguments, in device memory.
#[entry(ascendcl)]
pub fn aclrtGetArgsFromExceptionInfo(
    info: *const aclrtExceptionInfo,
    devArgsPtr: Out<Addr>,
    devArgsLen: Out<u32>,
) -> Reply {
    let pointer = devArgsPtr.required()?;
    let len = devArgsLen.required()?;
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
