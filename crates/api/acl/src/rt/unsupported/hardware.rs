//! Repair, snapshots, core groups and other views of real hardware.

use std::ffi::c_int;

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetTsDevice(tsId: aclrtTsId) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetGroup(groupId: i32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetGroupCount(count: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCreateGroupInfo() -> Reply<*mut aclrtGroupInfo>;

#[entry(ascendcl, unsupported)]
pub fn aclrtDestroyGroupInfo(groupInfo: *mut aclrtGroupInfo) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetAllGroupInfo(groupInfo: *mut aclrtGroupInfo) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetGroupInfoDetail(
    groupInfo: *const aclrtGroupInfo,
    groupIndex: i32,
    attr: aclrtGroupAttr,
    #[count(valueLen)] attrValue: OutArray<Void<u8>>,
    valueLen: usize,
    paramRetSize: *mut usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtGetMemUceInfo(
    deviceId: i32,
    #[count(arraySize)] memUceInfoArray: OutArray<aclrtMemUceInfo>,
    arraySize: usize,
    retSize: *mut usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtMemUceRepair(
    deviceId: i32,
    #[count(arraySize)] memUceInfoArray: MutInArray<aclrtMemUceInfo>,
    arraySize: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDeviceGetHostAtomicCapabilities(
    #[count(count)] capabilities: OutArray<u32>,
    #[count(count)] operations: InArray<aclrtAtomicOperation>,
    count: u32,
    deviceId: i32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDeviceGetP2PAtomicCapabilities(
    #[count(count)] capabilities: OutArray<u32>,
    #[count(count)] operations: InArray<aclrtAtomicOperation>,
    count: u32,
    srcDeviceId: i32,
    dstDeviceId: i32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtProfTrace(#[count(length)] userdata: MutInArray<Void<u8>>, length: i32, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtRepairError(deviceId: i32, errorInfo: *const aclrtErrorInfo) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotProcessLock(pid: c_int, reserve: *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotProcessUnlock(pid: c_int, reserve: *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotProcessBackup(pid: c_int, args: *mut aclrtSnapShotBackupArgs) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotProcessRestore(pid: c_int, args: *mut aclrtSnapShotRestoreArgs) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotCallbackRegister(
    stage: aclrtSnapShotStage,
    callback: aclrtSnapShotCallBack,
    args: *mut c_void,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSnapShotCallbackUnregister(stage: aclrtSnapShotStage, callback: aclrtSnapShotCallBack) -> Reply;
