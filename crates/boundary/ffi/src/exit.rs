//! The end of the process: the last findings, the summary, and the exit status.

use std::ffi::{c_int, c_void};

use input::options::CheckLevel;
use sim::Call;
use sim::host::fork;

use crate::guard::guarded;
use crate::leaks;
use crate::process::{self, Settings};

unsafe extern "C" {
    /// As `atexit`, with the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Runs after the exit handlers and destructors of everything that links to us.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = at_exit;

fn settings() -> Option<&'static Settings> {
    process::has_settings().then(process::settings)?.ok()
}

extern "C" fn at_exit() {
    let Some(settings) = settings() else { return };
    // Inside a call, `exit` may come from a signal handler, while this thread holds any of our locks or `malloc`'s.
    if Call::current().site == 0 {
        _ = guarded(|| {
            sum_up(settings);
            Ok(())
        });
    }
    // SAFETY: this library is never unloaded. A handler that is added now runs once all destructors have.
    unsafe { on_exit(choose_status, std::ptr::null_mut()) };
}

fn sum_up(settings: &Settings) {
    // A forked child has its parent's blocks and objects, and locks that nobody will release.
    if !fork::in_child() {
        process::send_recording(true);
        process::report_at_exit();
        if settings.options.check == CheckLevel::All {
            leaks::report_at_exit();
        }
        settings.injector.disarm();
    }
    settings.reporter.sum_up();
}

extern "C" fn choose_status(status: c_int, _: *mut c_void) {
    // The parent sees only the low byte.
    if status as u8 == 0 && settings().is_some_and(|settings| settings.reporter.fails_the_process()) {
        // SAFETY: glibc lets a handler call `exit`. It goes on with the remaining handlers, and flushes the streams.
        unsafe { libc::exit(check::FAILED_STATUS.into()) };
    }
}
