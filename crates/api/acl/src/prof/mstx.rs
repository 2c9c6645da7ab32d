//! `libms_tools_ext.so`, which `mstx/ms_tools_ext.h` loads. Its functions cannot fail: a bad argument loses the mark.

use serde_json::{Map, Value};

use super::timeline;
use crate::libraries::mstx::Api;
use crate::prelude::*;

const INVALID_ID: u64 = 0;

/// The name of each.
static DOMAINS: Objects<String> = Objects::new("domain", ACL_ERROR_INVALID_PARAM);

/// The name and the details of a mark or a range. A null domain is the default one.
fn describe(domain: *mut c_void, message: Text, stream: aclrtStream) -> Option<(String, Value)> {
    if !timeline::is_recording() {
        return None;
    }
    let mut details = Map::new();
    if !domain.is_null() {
        details.insert("domain".to_owned(), DOMAINS.get(domain).ok()?.into());
    }
    if let Some(stream) = ascend::running_runtime().and_then(|runtime| runtime.stream_by_handle(stream).ok()) {
        details.insert("stream".to_owned(), stream.number.into());
    }
    Some((message.lossy().ok()?, details.into()))
}

pub(super) fn is_domain(domain: *mut c_void, name: &str) -> bool {
    DOMAINS.get(domain).is_ok_and(|known| known == name)
}

#[entry(ms_tools_ext, pure)]
pub fn mstxDomainCreateA(name: Text) -> Reply<*mut c_void> {
    let name = name.lossy()?;
    if sim::host::fork::in_child() {
        return Ok(std::ptr::null_mut());
    }
    let mut domains = DOMAINS.lock();
    let existing = domains.iter().find(|(_, other)| **other == name).map(|(handle, _)| handle);
    Ok(existing.unwrap_or_else(|| domains.insert(name)))
}

#[entry(ms_tools_ext, pure)]
pub fn mstxDomainDestroy(domain: *mut c_void) {
    if !sim::host::fork::in_child() {
        _ = DOMAINS.remove(domain);
    }
}

#[entry(ms_tools_ext, pure)]
pub fn mstxDomainMarkA(domain: *mut c_void, message: Text, stream: aclrtStream) {
    if let Some((name, details)) = describe(domain, message, stream) {
        timeline::mark(&name, &details);
    }
}

#[entry(ms_tools_ext, pure)]
pub fn mstxDomainRangeStartA(domain: *mut c_void, message: Text, stream: aclrtStream) -> u64 {
    describe(domain, message, stream).map_or(INVALID_ID, |(name, details)| timeline::begin(name, &details))
}

#[entry(ms_tools_ext, pure)]
pub fn mstxDomainRangeEnd(domain: *mut c_void, id: u64) {
    _ = domain;
    timeline::end(id);
}

#[entry(ms_tools_ext, pure)]
pub fn mstxMarkA(message: Text, stream: aclrtStream) {
    mstxDomainMarkA(std::ptr::null_mut(), message, stream);
}

#[entry(ms_tools_ext, pure)]
pub fn mstxRangeStartA(message: Text, stream: aclrtStream) -> u64 {
    mstxDomainRangeStartA(std::ptr::null_mut(), message, stream)
}

#[entry(ms_tools_ext, pure)]
pub fn mstxRangeEnd(id: u64) {
    timeline::end(id);
}
