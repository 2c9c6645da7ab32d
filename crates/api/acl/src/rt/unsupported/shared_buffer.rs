//! Shared buffers.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetBufFromChain(headBuf: aclrtMbuf, index: u32, buf: *mut aclrtMbuf) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetBufChainNum(headBuf: aclrtMbuf, num: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtAppendBufChain(headBuf: aclrtMbuf, buf: aclrtMbuf) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCopyBufRef(buf: aclrtMbuf, newBuf: *mut aclrtMbuf) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetBufUserData(
    buf: aclrtMbuf,
    #[count(size)] dataPtr: OutArray<Void<u8>>,
    size: usize,
    offset: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetBufUserData(
    buf: aclrtMbuf,
    #[count(size)] dataPtr: InArray<Void<u8>>,
    size: usize,
    offset: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetBufData(buf: aclrtMbuf, dataPtr: *mut *mut c_void, size: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetBufDataLen(buf: aclrtMbuf, len: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetBufDataLen(buf: aclrtMbuf, len: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtFreeBuf(buf: aclrtMbuf) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtAllocBuf(buf: *mut aclrtMbuf, size: usize) -> Reply;
