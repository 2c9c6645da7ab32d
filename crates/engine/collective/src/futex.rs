//! Sleeping and waking across processes: a futex in shared memory, and a clock that all of them share.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

/// The longest sleep, and so how often a waiter looks for dead peers.
pub const TICK: Duration = Duration::from_millis(100);

/// Waking costs no system call unless someone sleeps.
#[repr(C)]
pub struct Futex {
    wakes: AtomicU32,
    sleepers: AtomicU32,
}

impl Futex {
    /// The caller must first make a sequentially consistent store of what the sleepers wait for.
    #[inline]
    pub fn wake(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            self.wakes.fetch_add(1, SeqCst);
            self.syscall(libc::FUTEX_WAKE, i32::MAX as u32, None);
        }
    }

    /// Gives what `poll` finds. If that is nothing, it first sleeps until a wake, a signal or the end of `timeout`.
    pub fn sleep_unless<T>(&self, poll: impl FnOnce() -> Option<T>, timeout: Duration) -> Option<T> {
        self.sleepers.fetch_add(1, SeqCst);
        let wakes = self.wakes.load(SeqCst);
        let found = poll();
        if found.is_none() {
            let timeout = libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos().into() };
            self.syscall(libc::FUTEX_WAIT, wakes, Some(&timeout));
        }
        self.sleepers.fetch_sub(1, SeqCst);
        found
    }

    fn syscall(&self, operation: i32, value: u32, timeout: Option<&libc::timespec>) {
        let timeout = timeout.map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the word and the timeout outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, self.wakes.as_ptr(), operation, value, timeout, 0usize, 0usize) };
    }
}

/// The monotonic clock in microseconds, which unlike an `Instant` can be compared between processes.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000 + time.tv_nsec as u64 / 1000
}
