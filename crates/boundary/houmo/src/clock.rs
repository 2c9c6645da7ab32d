//! The time of day, as logs and tools print it.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::time::{SystemTime, UNIX_EPOCH};

/// `time` in the local zone, laid out by a `strftime` format.
pub fn local(time: SystemTime, format: &CStr) -> String {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as libc::time_t;
    let mut fields = MaybeUninit::<libc::tm>::zeroed();
    let mut text = [0u8; 64];
    // SAFETY: `fields` is valid even if left zero, and `strftime` writes at most `text.len()` bytes.
    let length = unsafe {
        libc::localtime_r(&seconds, fields.as_mut_ptr());
        libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), fields.as_ptr())
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
