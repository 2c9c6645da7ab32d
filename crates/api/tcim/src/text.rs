//! Text on its way to C.

use std::ffi::{CString, c_char};
use std::fmt::Debug;

use ffi::Reply;
use ffi::pointer::{Out, OutArray};

pub fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// The vendor's name for one of our C enumerators, which is ours without `prefix`; or else the number.
pub fn enumerator(value: impl Debug, prefix: &str) -> String {
    let name = format!("{value:?}");
    let number = || name.trim_matches(|c: char| c != '-' && !c.is_ascii_digit());
    name.strip_prefix(prefix).unwrap_or_else(number).to_owned()
}

/// Hands out `text` as `snprintf` would: what fits, terminated, and the whole length.
pub fn deliver(text: impl AsRef<[u8]>, buffer: OutArray<c_char>, length: Out<usize>) -> Reply {
    let text = text.as_ref();
    if !buffer.is_empty() {
        buffer.required()?.set_text(text);
    }
    length.set_optional(text.len());
    Ok(())
}
