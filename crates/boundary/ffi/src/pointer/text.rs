//! Pointers to terminated strings.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::value::In;
use crate::rejection::Reply;

/// `const char *`, terminated.
#[derive(Clone, Copy)]
pub struct Text<'call>(In<'call, c_char>);

impl<'call> Text<'call> {
    /// # Safety
    /// For as long as `'call`, `pointer` is null or a terminated string that does not change.
    pub unsafe fn new(pointer: *const c_char, name: &'static str) -> Self {
        // SAFETY: a string has at least its terminator.
        Self(unsafe { In::new(pointer, name) })
    }

    pub fn as_ptr(self) -> *const c_char {
        self.0.as_ptr()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn c_str(self) -> Reply<&'call CStr> {
        // SAFETY: not null, so terminated by the contract of `new`.
        Ok(unsafe { CStr::from_ptr(self.0.non_null()?.as_ptr()) })
    }

    /// The bytes before the terminator, in no particular encoding.
    pub fn bytes(self) -> Reply<&'call [u8]> {
        self.c_str().map(CStr::to_bytes)
    }

    /// The text, with invalid UTF-8 replaced.
    pub fn lossy(self) -> Reply<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn path(self) -> Reply<&'call Path> {
        Ok(Path::new(OsStr::from_bytes(self.bytes()?)))
    }
}
