//! The thread's last error.

use ascend::error_state;
use ffi::process;
use input::options::Backend;

use crate::prelude::*;

/// Takes the text of the errors so far, or gives NULL. It is valid until this thread calls this again.
#[entry(ascendcl, local)]
pub fn aclGetRecentErrMsg() -> Reply<*const c_char> {
    // On the vendor backend our text says why a call could not be forwarded.
    match error_state::take_text() {
        Some(text) => Ok(text),
        None if process::backend() == Some(Backend::Vendor) => {
            // SAFETY: the function takes no arguments.
            Ok(aclGetRecentErrMsg::vendor().map_or(std::ptr::null(), |vendor| unsafe { vendor() }))
        }
        None => Ok(std::ptr::null()),
    }
}

fn check_level(level: aclrtLastErrLevel) -> Reply {
    ensure!(level == aclrtLastErrLevel::ACL_RT_THREAD_LEVEL, invalid, "level is {}, not ACL_RT_THREAD_LEVEL", level.0);
    Ok(())
}

/// The last code that the runtime proper gave this thread. Codes such as 100000 do not count.
#[entry(ascendcl, pure)]
pub fn aclrtPeekAtLastError(level: aclrtLastErrLevel) -> Reply<aclError> {
    check_level(level)?;
    Ok(error_state::last_code())
}

/// As `aclrtPeekAtLastError`, and clears the code.
#[entry(ascendcl, pure)]
pub fn aclrtGetLastError(level: aclrtLastErrLevel) -> Reply<aclError> {
    check_level(level)?;
    Ok(error_state::take_last_code())
}
