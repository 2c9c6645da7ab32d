//! A pointer and a size, which own nothing.

use crate::prelude::*;

static BUFFERS: Objects<(Addr, usize), aclDataBuffer> =
    Objects::new("dataBuffer", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclDestroyDataBuffer").called("data buffer");

/// The address and the size.
pub(crate) fn buffer_contents(buffer: *const aclDataBuffer) -> Reply<(Addr, usize)> {
    BUFFERS.get(buffer)
}

fn contents(buffer: *const aclDataBuffer) -> (Addr, usize) {
    // These calls have no code to return.
    BUFFERS.get(buffer).inspect_err(ffi::process::report_rejected).unwrap_or_default()
}

/// Describes `size` bytes at `data`, which may be NULL.
#[entry(ascendcl)]
pub fn aclCreateDataBuffer(data: Addr, size: usize) -> *mut aclDataBuffer {
    BUFFERS.insert((data, size))
}

/// Destroys the description, not the data.
#[entry(ascendcl)]
pub fn aclDestroyDataBuffer(dataBuffer: *const aclDataBuffer) -> Reply {
    BUFFERS.remove(dataBuffer).map(drop)
}

/// Makes the buffer describe other bytes.
#[entry(ascendcl)]
pub fn aclUpdateDataBuffer(dataBuffer: *mut aclDataBuffer, data: Addr, size: usize) -> Reply {
    BUFFERS.with(dataBuffer, |contents| *contents = (data, size))
}

/// The buffer's address, or NULL.
#[entry(ascendcl)]
pub fn aclGetDataBufferAddr(dataBuffer: *const aclDataBuffer) -> Addr {
    contents(dataBuffer).0
}

/// The low 32 bits of the buffer's size, or 0.
#[deprecated = "use aclGetDataBufferSizeV2"]
#[entry(ascendcl)]
pub fn aclGetDataBufferSize(dataBuffer: *const aclDataBuffer) -> u32 {
    contents(dataBuffer).1 as u32
}

/// The buffer's size, or 0.
#[entry(ascendcl)]
pub fn aclGetDataBufferSizeV2(dataBuffer: *const aclDataBuffer) -> usize {
    contents(dataBuffer).1
}
