//! What only device code or its binary can answer.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetSymbolAddress(symbol: *const c_void, devPtr: *mut *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetSymbolSize(symbol: *const c_void, size: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyFromSymbol(
    dst: *mut c_void,
    dstMax: usize,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: aclrtMemcpyKind,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyFromSymbolAsync(
    dst: *mut c_void,
    dstMax: usize,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyToSymbol(
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: aclrtMemcpyKind,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyToSymbolAsync(
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtBinaryGetDevAddress(binHandle: aclrtBinHandle, binAddr: *mut *mut c_void, binSize: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtBinaryGetGlobal(
    binHandle: aclrtBinHandle,
    name: *const c_char,
    dptr: *mut *mut c_void,
    size: *mut usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetFuncBySymbol(symbol: *const c_void, funcHandle: *mut aclrtFuncHandle) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetFunctionAddr(funcHandle: aclrtFuncHandle, aicAddr: *mut *mut c_void, aivAddr: *mut *mut c_void)
-> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetFunctionSize(funcHandle: aclrtFuncHandle, aicSize: *mut usize, aivSize: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDeviceSetLimit(limit: aclrtDeviceLimit, value: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDeviceGetLimit(limit: aclrtDeviceLimit, value: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCtxGetFloatOverflowAddr(overflowAddr: *mut *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtNpuGetFloatOverFlowStatus(
    outputAddr: *mut c_void,
    outputSize: u64,
    checkMode: u32,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtNpuClearFloatOverFlowStatus(checkMode: u32, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetHardwareSyncAddr(addr: *mut *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetFunctionAttribute(
    funcHandle: aclrtFuncHandle,
    attrType: aclrtFuncAttribute,
    attrValue: *mut i64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtFunctionGetAvailDynUbufPerBlock(func: *mut c_void, flags: u32, dynamicUbufSize: *mut usize) -> Reply;
