//! Which threads may make synchronous copies and fills while a capture is open.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use ffi::{Key, Rejection, Reply};
use parking_lot::Mutex;
use sim::host::threads;

use crate::abi::*;
use crate::runtime::Runtime;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptureMode {
    Global,
    ThreadLocal,
    Relaxed,
}

/// What an open capture forbids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Restriction {
    pub context: Key,
    pub thread: u32,
    pub mode: CaptureMode,
}

static OPEN: Mutex<Vec<Restriction>> = Mutex::new(Vec::new());
/// The length of `OPEN`, which spares copies the lock.
static OPEN_COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static THREAD_MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::Global) };
}

impl Restriction {
    pub fn impose(self) {
        OPEN.lock().push(self);
        OPEN_COUNT.fetch_add(1, Ordering::SeqCst);
    }

    pub fn lift(self) {
        let mut open = OPEN.lock();
        if let Some(position) = open.iter().position(|&other| other == self) {
            open.swap_remove(position);
            OPEN_COUNT.fetch_sub(1, Ordering::SeqCst);
        }
    }

    fn applies_to_this_thread(self) -> bool {
        match (self.mode, THREAD_MODE.get()) {
            (CaptureMode::Relaxed, _) | (_, CaptureMode::Relaxed) => false,
            (CaptureMode::Global, CaptureMode::Global) => true,
            _ => self.thread == threads::current_id(),
        }
    }
}

pub fn is_any_open() -> bool {
    OPEN_COUNT.load(Ordering::SeqCst) > 0
}

pub fn exchange_thread_mode(mode: CaptureMode) -> CaptureMode {
    THREAD_MODE.replace(mode)
}

/// Refuses, with `code`, a call that moves data at once while a capture in this context forbids that.
#[inline]
pub fn check_synchronous_call(runtime: &'static Runtime, code: aclError) -> Reply {
    if OPEN_COUNT.load(Ordering::SeqCst) == 0 {
        return Ok(());
    }
    let context = runtime.context()?.key;
    if OPEN.lock().iter().any(|open| open.context == context && open.applies_to_this_thread()) {
        let message = "a capture is open, and this call would run now and not be part of the graph; make it before the \
                       capture, use the asynchronous form with pinned memory, or use the relaxed capture mode";
        return Err(Rejection::new(code, message));
    }
    Ok(())
}
