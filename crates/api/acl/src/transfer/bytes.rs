//! Synchronous copies between the program's memory, on the host or a device, and our own.

use super::ranges::CopyRanges;
use crate::prelude::*;

/// The vendor's limit for a buffer of a queue.
const MAX_BYTES: usize = 4 << 30;

/// Checks that the program's range exists.
fn check(runtime: &Runtime, name: &str, addr: Addr, len: usize) -> Reply {
    non_null(addr.is_null(), name)?;
    ensure!(len <= MAX_BYTES, invalid, "{name} has {len} bytes, and the most is 4 GiB");
    // This kind has unknown addresses checked on both sides.
    CopyRanges::new(runtime, (addr, len), (addr, len), aclrtMemcpyKind::ACL_MEMCPY_DEVICE_TO_DEVICE).map(drop)
}

fn copy(runtime: &Runtime, to: Addr, from: Addr, len: usize) -> Reply {
    runtime.perform(&CopyRanges::new(runtime, (to, len), (from, len), aclrtMemcpyKind::ACL_MEMCPY_DEFAULT)?.copy())
}

pub fn read_bytes(name: &str, addr: Addr, len: usize) -> Reply<Vec<u8>> {
    let mut bytes = Vec::new();
    if len > 0 {
        let runtime = runtime()?;
        check(runtime, name, addr, len)?;
        let no_room =
            |_| Rejection::new(ACL_ERROR_BAD_ALLOC, format!("the host has no room for {len} bytes of {name}"));
        bytes.try_reserve_exact(len).map_err(no_room)?;
        bytes.resize(len, 0);
        // SAFETY: the vector outlives the copy.
        copy(runtime, unsafe { Addr::from_ptr(bytes.as_mut_ptr().cast()) }, addr, len)?;
    }
    Ok(bytes)
}

pub fn write_bytes(name: &str, addr: Addr, bytes: &[u8]) -> Reply {
    if bytes.is_empty() {
        return Ok(());
    }
    let runtime = runtime()?;
    check(runtime, name, addr, bytes.len())?;
    // SAFETY: the slice outlives the copy, which only reads it.
    copy(runtime, addr, unsafe { Addr::from_ptr(bytes.as_ptr().cast()) }, bytes.len())
}
