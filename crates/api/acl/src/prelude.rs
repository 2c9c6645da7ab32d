//! What nearly every entry point uses.

pub use std::ffi::{c_char, c_void};
pub use std::sync::Arc;
use std::time::Duration;

pub use ascend::{Api, Device, Runtime, Stream, failure, require, runtime};
use check::{Finding, FindingKind, Severity};
pub use ffi::pointer::{In, InArray, MutIn, MutInArray, MutText, Out, OutArray, Text, Void};
pub use ffi::{Addr, ConstAddr, Key, Objects, Rejection, Reply, entry};
pub use input::ensure;
pub use machine::Feature;
pub use parking_lot::Mutex;

pub use crate::abi::*;

/// A refusal by the vendor's front layer, which checks arguments first.
pub fn invalid(message: impl Into<String>) -> Rejection {
    Rejection::new(ACL_ERROR_INVALID_PARAM, message)
}

/// A refusal by the runtime proper, or its driver.
pub fn bad_value(message: impl Into<String>) -> Rejection {
    Rejection::new(ACL_ERROR_RT_PARAM_INVALID, message)
}

/// A refusal to release what was released before, which is a finding too.
#[cold]
pub fn freed_twice(message: impl Into<String>) -> Rejection {
    let refusal = bad_value(message);
    let call = ffi::current_call().name;
    let finding = Finding::new(FindingKind::InvalidFree, Severity::Error, call, refusal.message().to_owned());
    refusal.with_finding(finding.here("passed").fixed_by("release it once".to_owned()))
}

/// The product or the object cannot do it.
pub fn not_supported(message: impl Into<String>) -> Rejection {
    Rejection::new(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, message)
}

#[inline]
pub fn non_null(is_null: bool, name: &str) -> Reply {
    if is_null { Err(Rejection::null(name)) } else { Ok(()) }
}

/// A host wait's timeout in milliseconds, where -1 is for ever.
pub fn milliseconds(timeout: i32, refusal: fn(String) -> Rejection) -> Reply<Option<Duration>> {
    match timeout {
        -1 => Ok(None),
        1.. => Ok(Some(Duration::from_millis(timeout as u64))),
        _ => Err(refusal(format!("timeout is {timeout}; give milliseconds above 0, or -1 to wait for ever"))),
    }
}

/// A task's timeout in seconds, where 0 and the largest value are for ever.
pub fn seconds(timeout: u32) -> Option<Duration> {
    (timeout != 0 && timeout != u32::MAX).then(|| Duration::from_secs(timeout.into()))
}

/// Stores a name whole, or refuses a buffer that is too short.
pub fn store_name(buffer: OutArray<c_char>, name: &[u8]) -> Reply {
    let buffer = buffer.required()?;
    let capacity = buffer.capacity();
    ensure!(name.len() < capacity, bad_value, "maxLen is {capacity}, and the name needs {} bytes", name.len() + 1);
    buffer.set_text(name);
    Ok(())
}
