//! The calls by which a test framework learns which findings are a case's.

use std::ffi::{CString, c_char, c_void};

use check::TestFailure;
use ffi::pointer::Text;
use ffi::{Reply, entry, process, test_case};
use sim::host::sanitizer;

use super::ranges::{npushim_range_pop, npushim_range_push};
use crate::Api;

/// Gets a finding that fails a test, with the user's line. Without debug information, `file` is NULL.
#[allow(non_camel_case_types)]
pub type npushim_failure_handler =
    Option<unsafe extern "C" fn(text: *const c_char, file: *const c_char, line: u32, user_data: *mut c_void)>;

/// Begins a test case: findings carry its name from now on, on every thread. `npushim/gtest.h` calls this.
#[entry]
pub fn npushim_test_begin(name: Text) -> Reply {
    test_case::begin(name.lossy()?)?;
    npushim_range_push(name)
}

/// Ends the test case. What it has not released is a leak now, and work that it has not waited for is a finding and
/// runs. `handler`, which may be NULL, gets each finding of the case but those that `npushim_finding_count` has counted.
#[entry]
pub fn npushim_test_end(handler: npushim_failure_handler, user_data: *mut c_void) -> Reply {
    let failures = test_case::end()?;
    // The case may have closed its range itself.
    _ = npushim_range_pop();
    let Some(handler) = handler else { return Ok(()) };
    for TestFailure { text, file, line } in failures {
        let text = CString::new(text).unwrap_or_default();
        let file = file.and_then(|file| CString::new(file).ok());
        let file = file.as_ref().map_or(std::ptr::null(), |file| file.as_ptr());
        // SAFETY: the program's own function, with its own data and terminated texts that outlive the call.
        sanitizer::visible(|| unsafe { handler(text.as_ptr(), file, line, user_data) });
    }
    Ok(())
}

/// Runs the queued work that can run, so that its mistakes are found now. It stays pending until it is waited for.
#[entry]
pub fn npushim_test_run_pending() -> Reply {
    if let Some((checker, sim)) = process::checker() {
        checker.run_pending(sim.streams, sim.memory);
    }
    Ok(())
}

/// Gives `npushim run` what the HTML page shows of this process, for a run that ends before the process does.
#[entry]
pub fn npushim_test_suite_end() -> Reply {
    process::send_recording(true);
    Ok(())
}
