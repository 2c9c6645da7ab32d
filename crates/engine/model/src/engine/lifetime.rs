//! Keeps calls out of the engine once its static objects may be gone: at exit, and in a forked child.

use std::process;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::{RwLock, RwLockReadGuard};

use crate::error::ModelError;

/// Each call holds it for reading.
static IS_CLOSED: RwLock<bool> = RwLock::new(false);
/// The process that opened the engine.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Makes exit wait for the calls under way, before it destroys the static objects that the engine has made so far.
pub fn guard_exit() {
    /// The engine makes some at their first use, so a later session registers again. A process has few kinds of model.
    const MAX_HANDLERS: u32 = 64;
    static HANDLERS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn close() {
        if OWNER.load(Ordering::Relaxed) == process::id() {
            *IS_CLOSED.write() = true;
        }
    }
    OWNER.store(process::id(), Ordering::Relaxed);
    if HANDLERS.fetch_add(1, Ordering::Relaxed) < MAX_HANDLERS {
        // SAFETY: this code is never unloaded.
        unsafe { libc::atexit(close) };
    }
}

/// The engine can be called while the result lives.
pub fn enter() -> Result<RwLockReadGuard<'static, bool>, ModelError> {
    let is_owner = OWNER.load(Ordering::Relaxed) == process::id();
    let guard = is_owner.then(|| IS_CLOSED.read()).filter(|is_closed| !**is_closed);
    guard.ok_or_else(|| ModelError::Unsupported("ONNX Runtime runs no model during exit, or in a forked child".into()))
}
