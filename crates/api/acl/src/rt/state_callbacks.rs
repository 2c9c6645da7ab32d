//! Named callbacks that are called when a device opens, resets or aborts, and when a stream is made or destroyed.

use std::collections::BTreeMap;

use crate::callback::UserCallback;
use crate::prelude::*;

struct NamedCallbacks<F>(Mutex<BTreeMap<Vec<u8>, UserCallback<F>>>);

impl<F: Copy> NamedCallbacks<F> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// `None` removes the callback of that name.
    fn set(&self, name: Text, callback: Option<UserCallback<F>>) -> Reply {
        let name = name.bytes()?;
        let mut all = self.0.lock();
        match callback {
            Some(callback) => all.insert(name.to_vec(), callback),
            None => all.remove(name),
        };
        Ok(())
    }

    fn all(&self) -> Vec<UserCallback<F>> {
        self.0.lock().values().copied().collect()
    }
}

static ON_DEVICE: NamedCallbacks<unsafe extern "C" fn(i32, aclrtDeviceState, *mut c_void)> = NamedCallbacks::new();
static ON_STREAM: NamedCallbacks<unsafe extern "C" fn(aclrtStream, aclrtStreamState, *mut c_void)> =
    NamedCallbacks::new();
static ON_ABORT: NamedCallbacks<unsafe extern "C" fn(i32, aclrtDeviceTaskAbortStage, u32, *mut c_void) -> i32> =
    NamedCallbacks::new();

pub(super) fn run_device_callbacks(device: Device, state: aclrtDeviceState) {
    for callback in ON_DEVICE.all() {
        // SAFETY: the program gave us this function for this pointer.
        callback.call(|function, user_data| unsafe { function(device.user as i32, state, user_data) });
    }
}

pub(super) fn run_stream_callbacks(stream: &Stream, state: aclrtStreamState) {
    for callback in ON_STREAM.all() {
        // SAFETY: the program gave us this function for this pointer.
        callback.call(|function, user_data| unsafe { function(stream.key.handle(), state, user_data) });
    }
}

pub(super) fn run_abort_callbacks(device: Device, stage: aclrtDeviceTaskAbortStage, timeout: u32) -> Reply {
    for callback in ON_ABORT.all() {
        // SAFETY: the program gave us this function for this pointer.
        let code =
            callback.call(|function, user_data| unsafe { function(device.user as i32, stage, timeout, user_data) });
        ensure!(code == 0, Rejection::with_code(ACL_ERROR_RT_INTERNAL_ERROR), "an abort callback returned {code}");
    }
    Ok(())
}

/// Has `callback` called around the opening and the reset of each device. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtRegDeviceStateCallback(regName: Text, callback: aclrtDeviceStateCallback, args: *mut c_void) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    ON_DEVICE.set(regName, unsafe { UserCallback::new(callback, args) })
}

/// Has `callback` called after a stream is created and before one is destroyed. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtRegStreamStateCallback(regName: Text, callback: aclrtStreamStateCallback, args: *mut c_void) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    ON_STREAM.set(regName, unsafe { UserCallback::new(callback, args) })
}

/// Has `callback` called around `aclrtDeviceTaskAbort`. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtSetDeviceTaskAbortCallback(
    regName: Text,
    callback: aclrtDeviceTaskAbortCallback,
    args: *mut c_void,
) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    ON_ABORT.set(regName, unsafe { UserCallback::new(callback, args) })
}
