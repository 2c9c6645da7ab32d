//! Handles, statuses and the version.

use std::ffi::{c_char, c_void};

use ffi::pointer::{Out, OutArray};
use ffi::{Reply, entry};

use crate::Api;
use crate::abi::tcim_status;
use crate::{backend, last_error, objects, text, vendor};

/// A handle. Each one that a function hands out is given back with `tcim_release`.
pub type tcim_object = *mut c_void;

/// Gives up a handle, unless it is NULL. The object lives on while others use it.
/// Destructors call this, so it has no status: a handle that is not live is only logged.
#[entry]
pub fn tcim_release(object: tcim_object) {
    objects::release(object);
}

/// Why this thread's latest failed call failed, or an empty string. Valid until its next failure.
#[entry]
pub fn tcim_last_error() -> *const c_char {
    last_error::get()
}

/// The name of a status, such as "OK", or its number if it has none.
///
/// Every function that gives text does it like this one. It writes as much as fits in `capacity` bytes, with a
/// terminator, and stores the whole text's length unless `length` is NULL. `text` may be NULL if `capacity` is 0.
#[entry]
pub fn tcim_status_name(
    status: tcim_status,
    #[count(capacity)] text: OutArray<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> Reply {
    // The status to print may well be the one that says that the vendor's library is missing.
    let theirs = backend::is_vendor().unwrap_or(false).then(|| vendor::status_name(status).ok()).flatten();
    text::deliver(theirs.unwrap_or_else(|| status.name().into()), text, length)
}

/// The runtime's version: one line on M30, three on M50.
#[entry]
pub fn tcim_get_version(#[count(capacity)] text: OutArray<c_char>, capacity: usize, length: Out<usize>) -> Reply {
    text::deliver(backend::version()?, text, length)
}
