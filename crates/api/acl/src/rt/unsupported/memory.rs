//! Copy descriptors, cache barriers, and links between servers.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetMemcpyDescSize(kind: aclrtMemcpyKind, descSize: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetMemcpyDesc(
    desc: *mut c_void,
    kind: aclrtMemcpyKind,
    srcAddr: *mut c_void,
    dstAddr: *mut c_void,
    count: usize,
    config: *mut c_void,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyAsyncWithOffset(
    dst: *mut *mut c_void,
    destMax: usize,
    dstDataOffset: usize,
    src: *mut *const c_void,
    count: usize,
    srcDataOffset: usize,
    kind: aclrtMemcpyKind,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemcpyAsyncWithDesc(desc: *mut c_void, kind: aclrtMemcpyKind, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCmoAsyncWithBarrier(
    src: *mut c_void,
    size: usize,
    cmoType: aclrtCmoType,
    barrierId: u32,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCmoWaitBarrier(taskInfo: *mut aclrtBarrierTaskInfo, stream: aclrtStream, flag: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtIpcMemSetAttr(key: *const c_char, r#type: aclrtIpcMemAttrType, attr: u64) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtIpcMemImportPidInterServer(
    key: *const c_char,
    #[count(num)] serverPids: MutInArray<aclrtServerPid>,
    num: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtNotifySetImportPidInterServer(
    notify: aclrtNotify,
    #[count(num)] serverPids: MutInArray<aclrtServerPid>,
    num: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCmoGetDescSize(size: *mut usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCmoSetDesc(cmoDesc: *mut c_void, src: *mut c_void, size: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCmoAsyncWithDesc(
    cmoDesc: *mut c_void,
    cmoType: aclrtCmoType,
    stream: aclrtStream,
    reserve: *const c_void,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemP2PMap(devPtr: *mut c_void, size: usize, dstDevId: i32, flags: u64) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemMapSelectedLink(virPtrDst: *mut c_void, size: usize, virPtrSrc: *mut c_void, linkIdx: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDeviceL2CacheFlush(rsv: *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemMapSetLink(handle: aclrtDrvMemHandle, adviceLink: aclrtMemLinkType) -> Reply;
