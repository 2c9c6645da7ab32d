//! Keeps a panic, or a thread's cancellation, from crossing the ABI.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use sim::host::{sanitizer, threads};

use crate::rejection::{Code, Rejection, Reply};

#[inline(always)]
pub(crate) fn guarded<T>(body: impl FnOnce() -> Reply<T>) -> Reply<T> {
    let caught = || catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(internal_error(&*panic)));
    threads::uncancellable(|| sanitizer::hidden(caught))
}

#[cold]
fn internal_error(panic: &(dyn Any + Send)) -> Rejection {
    sim::stream::note_panic_in_call();
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Rejection::because(Code::Internal, format!("this is a bug in npushim: {}", text.unwrap_or("a panic")))
}
