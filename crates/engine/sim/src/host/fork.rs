//! Detects that this process is a forked child. A child has our state but none of our threads, and locks that nobody
//! will release, so this file uses only atomics.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IN_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process was forked from one whose simulator had started. Costs no system call.
#[inline]
pub fn in_child() -> bool {
    IN_CHILD.load(Ordering::Relaxed)
}

/// From now on, children cannot use the simulator.
pub fn watch() {
    static WATCHING: Once = Once::new();
    // SAFETY: the handler is async-signal-safe, and this library is never unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(enter_child)) });
}

extern "C" fn enter_child() {
    IN_CHILD.store(true, Ordering::Relaxed);
}
