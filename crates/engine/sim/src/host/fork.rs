//! Detects that this process is a forked child, and closes our sockets there. A child has our state but none of our
//! threads, and locks that nobody will release, so this file uses only atomics.

use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

static IN_CHILD: AtomicBool = AtomicBool::new(false);
/// A bit for each descriptor that a child must close. Bits need no lock, which a child could not take.
static TO_CLOSE: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; 1024];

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
    for (index, word) in TO_CLOSE.iter().enumerate().filter(|(_, word)| word.load(Ordering::Relaxed) != 0) {
        let bits = word.swap(0, Ordering::Relaxed);
        for bit in (0..64).filter(|bit| bits >> bit & 1 == 1) {
            // SAFETY: the descriptor is ours, and a child never uses or drops its owner.
            unsafe { libc::close((index * 64 + bit) as i32) };
        }
    }
}

/// A socket that a forked child does not keep: its copy would hide this process's death from the other end.
pub struct ClosedInChild<T: AsRawFd>(T);

impl<T: AsRawFd> ClosedInChild<T> {
    pub fn new(socket: T) -> Self {
        let owner = Self(socket);
        if let Some((word, bit)) = owner.bit() {
            word.fetch_or(bit, Ordering::SeqCst);
        }
        owner
    }

    fn bit(&self) -> Option<(&'static AtomicU64, u64)> {
        let fd = self.0.as_raw_fd() as usize;
        Some((TO_CLOSE.get(fd / 64)?, 1 << (fd % 64)))
    }
}

impl<T: AsRawFd> Deref for ClosedInChild<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: AsRawFd> Drop for ClosedInChild<T> {
    fn drop(&mut self) {
        if let Some((word, bit)) = self.bit() {
            word.fetch_and(!bit, Ordering::SeqCst);
        }
    }
}
