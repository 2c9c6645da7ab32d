//! A futex in shared memory. Ringing costs no system call unless someone sleeps.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

#[repr(C)]
pub struct Bell {
    rings: AtomicU32,
    sleepers: AtomicU32,
}

impl Bell {
    /// Call it after a sequentially consistent store of what the sleepers wait for.
    #[inline]
    pub fn ring(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            self.rings.fetch_add(1, SeqCst);
            self.futex(libc::FUTEX_WAKE, i32::MAX as u32, None);
        }
    }

    /// Gives the news if there is any, and otherwise sleeps until a ring, a signal or the end of `timeout`.
    pub fn sleep_unless<T>(&self, news: impl FnOnce() -> Option<T>, timeout: Duration) -> Option<T> {
        self.sleepers.fetch_add(1, SeqCst);
        let rings = self.rings.load(SeqCst);
        let news = news();
        if news.is_none() {
            let timeout = libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos().into() };
            self.futex(libc::FUTEX_WAIT, rings, Some(&timeout));
        }
        self.sleepers.fetch_sub(1, SeqCst);
        news
    }

    fn futex(&self, operation: i32, value: u32, timeout: Option<&libc::timespec>) {
        let timeout = timeout.map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the word and the timeout outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, self.rings.as_ptr(), operation, value, timeout, 0usize, 0usize) };
    }
}

/// The monotonic clock in microseconds, which unlike an `Instant` can be compared between processes.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000 + time.tv_nsec as u64 / 1000
}
