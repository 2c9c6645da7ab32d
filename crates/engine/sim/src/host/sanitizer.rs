//! Working under ThreadSanitizer and Valgrind. It only looks for them, and calls the sanitizer's annotations.
//!
//! ThreadSanitizer intercepts our `malloc` and `memcpy` but cannot see our locks, so it would report
//! races that do not exist. We hide our own accesses from it, and tell it that control passing
//! through us orders the program's.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

type Synchronize = unsafe extern "C" fn(*const u8);
type Annotate = unsafe extern "C" fn(*const c_char, c_int);

struct ThreadSanitizer {
    acquire: Synchronize,
    release: Synchronize,
    ignore_begin: Annotate,
    ignore_end: Annotate,
}

static SANITIZER: OnceLock<ThreadSanitizer> = OnceLock::new();
static ORDER: u8 = 0;

#[used]
#[unsafe(link_section = ".init_array")]
static FIND_AT_LOAD: extern "C" fn() = find;

/// A function of the program's, or of a tool that it runs under.
pub(super) fn symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `name` is terminated.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    if address.is_null() {
        // SAFETY: always safe. It clears the failed lookup, which the program's `dlerror` would report.
        unsafe { libc::dlerror() };
        return None;
    }
    Some(address)
}

extern "C" fn find() {
    let lookup = || {
        // SAFETY: these are the sanitizer's documented signatures.
        unsafe {
            Some(ThreadSanitizer {
                acquire: transmute::<*mut c_void, Synchronize>(symbol(c"__tsan_acquire")?),
                release: transmute::<*mut c_void, Synchronize>(symbol(c"__tsan_release")?),
                ignore_begin: transmute::<*mut c_void, Annotate>(symbol(c"AnnotateIgnoreWritesBegin")?),
                ignore_end: transmute::<*mut c_void, Annotate>(symbol(c"AnnotateIgnoreWritesEnd")?),
            })
        }
    };
    if let Some(sanitizer) = lookup() {
        _ = SANITIZER.set(sanitizer);
    }
}

#[inline]
fn enter_ours() {
    if let Some(sanitizer) = SANITIZER.get() {
        // SAFETY: the sanitizer only uses these arguments as labels.
        unsafe {
            (sanitizer.release)(&ORDER);
            (sanitizer.ignore_begin)(c"".as_ptr(), 0);
        }
    }
}

#[inline]
fn leave_ours() {
    if let Some(sanitizer) = SANITIZER.get() {
        // SAFETY: the sanitizer only uses these arguments as labels.
        unsafe {
            (sanitizer.ignore_end)(c"".as_ptr(), 0);
            (sanitizer.acquire)(&ORDER);
        }
    }
}

/// Runs our code on behalf of the program. `ours` must not unwind.
#[inline]
pub fn hidden<T>(ours: impl FnOnce() -> T) -> T {
    enter_ours();
    let result = ours();
    leave_ours();
    result
}

/// Runs a callback of the program from inside [`hidden`].
#[inline]
pub fn visible<T>(theirs: impl FnOnce() -> T) -> T {
    leave_ours();
    let result = theirs();
    enter_ours();
    result
}

/// Valgrind always preloads a library of its own.
pub fn under_valgrind() -> bool {
    std::env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("vgpreload"))
}
