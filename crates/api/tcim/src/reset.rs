//! Resetting a chip, and the callbacks around that.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ffi::{Key, Reply};
use houmo::HoumoDevice;
use parking_lot::Mutex;
use sim::host::sanitizer;

use crate::buffer::memory;
use crate::last_error;
use crate::status::invalid;

pub struct ResetCallback {
    pub device: HoumoDevice,
    pub after: bool,
    pub call: unsafe extern "C" fn(user: *mut c_void, device_id: c_int),
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void)>,
    pub user: Key,
}

impl Drop for ResetCallback {
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy {
            // SAFETY: the program's own callback, with its own data, which nothing uses afterwards.
            last_error::kept(|| sanitizer::visible(|| unsafe { destroy(self.user.handle()) }));
        }
    }
}

static CALLBACKS: Mutex<BTreeMap<u64, Arc<ResetCallback>>> = Mutex::new(BTreeMap::new());

/// Returns its id, which is never 0 and never reused.
pub fn register(callback: ResetCallback) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let id = NEXT.fetch_add(1, Ordering::Relaxed);
    CALLBACKS.lock().insert(id, Arc::new(callback));
    id
}

pub fn unregister(id: u64) {
    let callback = CALLBACKS.lock().remove(&id);
    drop(callback);
}

pub fn reset(device: HoumoDevice) -> Reply {
    notify(device, false);
    if let Some((process, bytes)) = memory()?.ledger.users(device.sim_id()?).first() {
        let advice = "destroy its modules and buffers first, in a pre-reset callback if need be";
        return Err(invalid(format!("process {process} still holds {bytes} bytes on device {}; {advice}", device.id)));
    }
    notify(device, true);
    Ok(())
}

fn notify(device: HoumoDevice, after: bool) {
    let is_due = |callback: &&Arc<ResetCallback>| callback.device == device && callback.after == after;
    let due: Vec<_> = CALLBACKS.lock().values().filter(is_due).cloned().collect();
    for callback in due {
        // SAFETY: the program's own callback, with its own data.
        let call = || unsafe { (callback.call)(callback.user.handle(), device.id as c_int) };
        last_error::kept(|| sanitizer::visible(call));
    }
}
