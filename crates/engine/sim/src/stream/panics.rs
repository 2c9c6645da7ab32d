//! Turns a panic into the failure of the task that it belongs to.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::failure::ExecutionError;

/// How many panics the entry points have caught.
static CAUGHT_IN_CALLS: AtomicU64 = AtomicU64::new(0);

/// Says that a call of the program has panicked. A stand-in may have made it, on any thread, and need not look at
/// what it returns. So every stand-in that is running fails.
pub fn note_panic_in_call() {
    CAUGHT_IN_CALLS.fetch_add(1, SeqCst);
}

#[cold]
pub(super) fn panicked() -> ExecutionError {
    ExecutionError::Work("it panicked, which is a bug in npushim".into())
}

#[inline]
pub(super) fn guarded<T>(body: impl FnOnce() -> Result<T, ExecutionError>) -> Result<T, ExecutionError> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(panicked()))
}

/// Runs `body`, and says whether it returned.
#[inline]
pub(super) fn survives(body: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(body)).is_ok()
}

/// Runs work that calls the program, which may call us.
pub(super) fn with_calls(body: impl FnOnce() -> Result<(), ExecutionError>) -> Result<(), ExecutionError> {
    let before = CAUGHT_IN_CALLS.load(SeqCst);
    body()?;
    if CAUGHT_IN_CALLS.load(SeqCst) == before { Ok(()) } else { Err(panicked()) }
}
