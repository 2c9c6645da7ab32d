//! Runs the destructors of our thread-local values without the dynamic loader's lock.
//!
//! Rust registers them with glibc's `__cxa_thread_atexit_impl`, which takes that lock. `dlopen` holds it while a
//! library's constructors run, so a constructor that waits for one of our threads would wait for ever. We give that
//! name a definition which only this library sees. glibc needs the lock to keep a library loaded, and ours always is.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

type Destructor = unsafe extern "C" fn(*mut c_void);

/// A thread's destructors are a list, newest first.
struct Registered {
    destructor: Destructor,
    value: *mut c_void,
    earlier: *mut c_void,
}

macro_rules! define_hidden {
    ($jump:literal) => {
        std::arch::global_asm!(
            ".pushsection .text",
            ".balign 4",
            ".globl __cxa_thread_atexit_impl",
            ".hidden __cxa_thread_atexit_impl",
            ".type __cxa_thread_atexit_impl, %function",
            "__cxa_thread_atexit_impl:",
            concat!($jump, " {}"),
            ".popsection",
            sym register,
        );
    };
}

#[cfg(target_arch = "x86_64")]
define_hidden!("jmp");
#[cfg(target_arch = "aarch64")]
define_hidden!("b");

/// Also makes the linker take this file, which Rust's weak reference to the name would not.
#[used]
#[unsafe(link_section = ".init_array")]
static MAKE_KEY_AT_LOAD: extern "C" fn() = make_key;

extern "C" fn make_key() {
    key();
}

fn key() -> Option<libc::pthread_key_t> {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `run_all` takes the values that `register` stores.
        let status = unsafe { libc::pthread_key_create(&mut key, Some(run_all)) };
        (status == 0).then_some(key)
    })
}

/// Without a key the value is never destroyed, which only costs its memory.
unsafe extern "C" fn register(destructor: Destructor, value: *mut c_void, _library: *mut c_void) -> c_int {
    let Some(key) = key() else { return -1 };
    // SAFETY: the key is valid, and its value is a list that only this thread uses.
    unsafe {
        let newest = Box::new(Registered { destructor, value, earlier: libc::pthread_getspecific(key) });
        libc::pthread_setspecific(key, Box::into_raw(newest).cast())
    }
}

/// A destructor that registers another starts a new list, for which glibc calls this again.
unsafe extern "C" fn run_all(mut list: *mut c_void) {
    while !list.is_null() {
        // SAFETY: `register` made each link from a box, for a destructor that is due when this thread ends.
        unsafe {
            let Registered { destructor, value, earlier } = *Box::from_raw(list.cast());
            destructor(value);
            list = earlier;
        }
    }
}
