//! Shared buffers, and queues between processes. The vendor has them only where the program runs on the device's CPU.

use crate::libraries::queues::Api;
use crate::prelude::*;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtEnqueue(qid: u32, buf: acltdtBuf, timeout: i32) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtDequeue(qid: u32, buf: *mut acltdtBuf, timeout: i32) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGrantQueue(qid: u32, pid: i32, permission: u32, timeout: i32) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtAttachQueue(qid: u32, timeout: i32, permission: *mut u32) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtAllocBuf(size: usize, r#type: u32, buf: *mut acltdtBuf) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtFreeBuf(buf: acltdtBuf) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGetBufData(buf: acltdtBuf, dataPtr: *mut *mut c_void, size: *mut usize) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtSetBufDataLen(buf: acltdtBuf, len: usize) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGetBufDataLen(buf: acltdtBuf, len: *mut usize) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtAppendBufChain(headBuf: acltdtBuf, buf: acltdtBuf) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGetBufChainNum(headBuf: acltdtBuf, num: *mut u32) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGetBufFromChain(headBuf: acltdtBuf, index: u32, buf: *mut acltdtBuf) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtGetBufUserData(buf: acltdtBuf, dataPtr: *mut c_void, size: usize, offset: usize) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtSetBufUserData(buf: acltdtBuf, dataPtr: *const c_void, size: usize, offset: usize) -> Reply;

#[entry(acl_tdt_queue, unsupported)]
pub fn acltdtCopyBufRef(buf: acltdtBuf, newBuf: *mut acltdtBuf) -> Reply;
