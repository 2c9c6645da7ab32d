//! Whether a simulated kernel is at work. A card would long be done, so that time hardly counts against a timeout.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A card is faster still. But a kernel that never ends must run into the timeout some time.
const SLOWNESS: u32 = 100;

static AT_WORK: AtomicUsize = AtomicUsize::new(0);

/// While this lives, its thread computes and waits for nothing.
pub struct Computing(());

impl Computing {
    pub fn begin() -> Self {
        AT_WORK.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Computing {
    fn drop(&mut self) {
        AT_WORK.fetch_sub(1, Relaxed);
    }
}

/// How much of a sleep that has just ended is not held against its timeout.
pub(super) fn excused(slept: Duration) -> Duration {
    if AT_WORK.load(Relaxed) > 0 { slept - slept / SLOWNESS } else { Duration::ZERO }
}
