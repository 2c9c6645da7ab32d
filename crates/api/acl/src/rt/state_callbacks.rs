//! Named callbacks that hear of devices and streams coming and going.

use std::collections::BTreeMap;

use crate::callback::Callback;
use crate::prelude::*;

struct Named<F>(Mutex<BTreeMap<Vec<u8>, Callback<F>>>);

impl<F: Copy> Named<F> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn set(&self, name: Text, function: Option<F>, user_data: *mut c_void) -> Reply {
        let (name, mut all) = (name.bytes()?, self.0.lock());
        match function {
            Some(function) => all.insert(name.to_vec(), Callback::new(function, user_data)),
            None => all.remove(name),
        };
        Ok(())
    }

    fn all(&self) -> Vec<Callback<F>> {
        self.0.lock().values().copied().collect()
    }
}

static ON_DEVICE: Named<unsafe extern "C" fn(i32, aclrtDeviceState, *mut c_void)> = Named::new();
static ON_STREAM: Named<unsafe extern "C" fn(aclrtStream, aclrtStreamState, *mut c_void)> = Named::new();
static ON_ABORT: Named<unsafe extern "C" fn(i32, aclrtDeviceTaskAbortStage, u32, *mut c_void) -> i32> = Named::new();

pub(super) fn tell_of_device(device: Device, state: aclrtDeviceState) {
    for callback in ON_DEVICE.all() {
        // SAFETY: the program gave us this function for this pointer.
        callback.call(|function, user_data| unsafe { function(device.user as i32, state, user_data) });
    }
}

pub(super) fn tell_of_stream(stream: &Stream, state: aclrtStreamState) {
    for callback in ON_STREAM.all() {
        // SAFETY: the program gave us this function for this pointer.
        callback.call(|function, user_data| unsafe { function(stream.key.handle(), state, user_data) });
    }
}

pub(super) fn tell_of_abort(device: Device, stage: aclrtDeviceTaskAbortStage, timeout: u32) -> Reply {
    for callback in ON_ABORT.all() {
        // SAFETY: the program gave us this function for this pointer.
        let code =
            callback.call(|function, user_data| unsafe { function(device.user as i32, stage, timeout, user_data) });
        ensure!(code == 0, code ACL_ERROR_RT_INTERNAL_ERROR, "an abort callback returned {code}");
    }
    Ok(())
}

/// Has `callback` called around the opening and the reset of each device. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtRegDeviceStateCallback(regName: Text, callback: aclrtDeviceStateCallback, args: *mut c_void) -> Reply {
    ON_DEVICE.set(regName, callback, args)
}

/// Has `callback` called after a stream is created and before one is destroyed. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtRegStreamStateCallback(regName: Text, callback: aclrtStreamStateCallback, args: *mut c_void) -> Reply {
    ON_STREAM.set(regName, callback, args)
}

/// Has `callback` called around `aclrtDeviceTaskAbort`. NULL removes the one of that name.
#[entry(ascendcl)]
pub fn aclrtSetDeviceTaskAbortCallback(
    regName: Text,
    callback: aclrtDeviceTaskAbortCallback,
    args: *mut c_void,
) -> Reply {
    ON_ABORT.set(regName, callback, args)
}
