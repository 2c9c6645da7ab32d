//! The reason for each thread's latest failure.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use crate::text;

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

pub fn set(reason: &str) {
    _ = LAST_ERROR.try_with(|last| last.replace(text::terminated(reason)));
}

pub fn get() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs a callback of the program. What fails inside it leaves the caller's reason as it was, at its address.
pub fn kept<T>(callback: impl FnOnce() -> T) -> T {
    let callers = LAST_ERROR.try_with(|last| last.replace_with(|reason| reason.clone()));
    let result = callback();
    if let Ok(callers) = callers {
        _ = LAST_ERROR.try_with(|last| last.replace(callers));
    }
    result
}
