//! A process whose main thread calls `pthread_exit` ends with its last thread. Ours must not keep it alive.

use std::ffi::c_void;
use std::time::Duration;

use super::{fork, sleepers, threads};

const LOOK_INTERVAL: Duration = Duration::from_millis(50);

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = watch_main_thread;

extern "C" fn watch_main_thread() {
    if nix::unistd::gettid() != nix::unistd::getpid() {
        return;
    }
    let mut key = 0;
    // SAFETY: this library is never unloaded, and the value is never read. It only must not be null.
    unsafe {
        if libc::pthread_key_create(&mut key, Some(main_thread_ends)) == 0 {
            libc::pthread_setspecific(key, std::ptr::dangling());
        }
    }
}

/// `exit` does not call this, and neither does a return from `main`.
extern "C" fn main_thread_ends(_: *mut c_void) {
    if !fork::in_child() {
        threads::uncancellable(|| _ = threads::spawn("npushim-last", || {}, exit_after_the_program));
    }
}

fn exit_after_the_program() {
    while !threads::exiting() {
        if sleepers::live_threads().is_some_and(|live| live.into_iter().all(threads::is_own)) {
            // SAFETY: it is what the C library does when the last thread ends.
            unsafe { libc::exit(0) };
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
}
