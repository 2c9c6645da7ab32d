//! The last error code, and the text that `aclGetRecentErrMsg` hands out.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicBool, Ordering};

use ffi::{Code, Rejection};
use parking_lot::Mutex;
use sim::host::fork;

use crate::abi::*;
use crate::vendor;

/// A program that never reads the text must not grow for ever.
const MAX_TEXT: usize = 16 << 10;

static PER_PROCESS: AtomicBool = AtomicBool::new(false);
static PROCESS_TEXT: Mutex<String> = Mutex::new(String::new());

thread_local! {
    static LAST_CODE: Cell<aclError> = const { Cell::new(ACL_SUCCESS) };
    static THREAD_TEXT: RefCell<String> = const { RefCell::new(String::new()) };
    /// On the vendor backend: what the vendor had to say before our latest line.
    static VENDORS_OLDER: RefCell<Option<String>> = const { RefCell::new(None) };
    static HANDED_OUT: RefCell<CString> = RefCell::default();
}

/// Chooses between one text for each thread and one for the process.
pub fn share_text(per_process: bool) {
    PER_PROCESS.store(per_process, Ordering::Relaxed);
}

/// Exit handlers run after the main thread's own text is gone, so they use the process's text.
fn with_text<T>(access: impl Fn(&mut String) -> T) -> Option<T> {
    let shared = PER_PROCESS.load(Ordering::Relaxed) && !fork::in_child();
    let own = if shared { None } else { THREAD_TEXT.try_with(|text| access(&mut text.borrow_mut())).ok() };
    own.or_else(|| (!fork::in_child()).then(|| access(&mut PROCESS_TEXT.lock())))
}

/// Codes such as 107002 come from the runtime proper, and codes such as 100000 from its front layer.
fn is_from_runtime(number: aclError) -> bool {
    number / 1000 % 100 == 7
}

pub fn remember(call: &str, number: aclError, rejection: &Rejection) {
    if is_from_runtime(number) {
        LAST_CODE.set(number);
    }
    let id = match rejection.code() {
        Code::Null => "EH0008",
        _ if number == ACL_ERROR_INVALID_PARAM => "EH0007",
        _ if is_from_runtime(number) => "EE1001",
        _ => "EH9999",
    };
    append(id, &format!("{call} returned {number}: {}", rejection.message()));
}

/// Adds a line to the text, under an error id such as `EH9999`.
pub fn append(id: &str, message: &str) {
    let entry = format!("{id}: {message}\n");
    if let Some(older) = vendor::take_error_text() {
        _ = VENDORS_OLDER.try_with(|kept| kept.replace(Some(older)));
    }
    with_text(|text| {
        while text.len() + entry.len() > MAX_TEXT && !text.is_empty() {
            text.drain(..text.find('\n').map_or(text.len(), |end| end + 1));
        }
        text.push_str(&entry);
    });
}

pub fn last_code() -> aclError {
    LAST_CODE.get()
}

pub fn take_last_code() -> aclError {
    LAST_CODE.replace(ACL_SUCCESS)
}

/// On the vendor backend, ours says why a call could not be forwarded. It stands unless the vendor has failed since.
fn newest(ours: String) -> String {
    let older = VENDORS_OLDER.try_with(RefCell::take).ok().flatten();
    match (vendor::take_error_text(), older) {
        (Some(newer), older) if older.as_ref() != Some(&newer) => newer,
        (_, Some(older)) => format!("{}\n{ours}", older.trim_end()),
        (_, None) => ours,
    }
}

/// Takes the text so far. The pointer is valid until this thread's next call of this function.
pub fn take_text() -> Option<*const c_char> {
    static HANDED_OUT_LATE: Mutex<Option<CString>> = Mutex::new(None);
    let text = with_text(std::mem::take).filter(|text| !text.is_empty()).map(newest)?;
    let text = CString::new(text.replace('\0', "\\0")).ok()?;
    let own = HANDED_OUT.try_with(|kept| {
        kept.replace(text.clone());
        kept.borrow().as_ptr()
    });
    own.ok().or_else(|| Some(HANDED_OUT_LATE.try_lock()?.insert(text).as_ptr()))
}
