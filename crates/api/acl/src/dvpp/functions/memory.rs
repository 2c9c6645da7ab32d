//! DVPP's memory.

use crate::libraries::dvpp::Api;
use crate::memory_kind::allocate_for_dvpp;
use crate::prelude::*;

/// Allocates device memory that DVPP reaches on every product: `size` rounded up to 32 bytes, and 32 more.
#[entry(acl_dvpp)]
pub fn acldvppMalloc(devPtr: Out<Addr>, size: usize) -> Reply {
    let out = devPtr.required()?;
    out.set(allocate_for_dvpp(size)?);
    Ok(())
}

/// Frees it at once, without waiting for tasks that use it.
#[entry(acl_dvpp)]
pub fn acldvppFree(devPtr: Addr) -> Reply {
    crate::rt::allocate::aclrtFree(devPtr)
}
