//! A forked child has our state but none of our threads, and locks that nobody will release.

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
    extern "C" fn mark_child() {
        IN_CHILD.store(true, Ordering::Relaxed);
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the handler is async-signal-safe, and this library is never unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(mark_child)) });
}
