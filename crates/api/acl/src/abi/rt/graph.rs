//! Types and constants for graphs and conditions.

use std::ffi::c_void;

use ascend::abi::*;
use ffi::pointer::AnyBits;
use open_enum::open_enum;

use super::kernel::{aclrtFuncHandle, aclrtLaunchKernelCfg};

pub const ACL_MDLRI_DEBUG_JSON_PRINT_SUMMARY: u64 = 0;
pub const ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE: u64 = 1;

pub type aclmdlRI = *mut c_void;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL = 0,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL = 1,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlRICaptureStatus {
    ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0,
    ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1,
    ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED = 2,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlRITaskType {
    ACL_MODEL_RI_TASK_DEFAULT = 0,
    ACL_MODEL_RI_TASK_KERNEL = 1,
    ACL_MODEL_RI_TASK_EVENT_RECORD = 2,
    ACL_MODEL_RI_TASK_EVENT_WAIT = 3,
    ACL_MODEL_RI_TASK_EVENT_RESET = 4,
    ACL_MODEL_RI_TASK_VALUE_WRITE = 5,
    ACL_MODEL_RI_TASK_VALUE_WAIT = 6,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIKernelTaskParams {
    pub funcHandle: aclrtFuncHandle,
    pub cfg: *mut aclrtLaunchKernelCfg,
    pub args: *mut c_void,
    pub isHostArgs: u32,
    pub argsSize: usize,
    pub numBlocks: u32,
    pub rsv: [u32; 10],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIEventRecordTaskParams {
    pub event: aclrtEvent,
    pub eventFlag: u32,
    pub recordFlag: u32,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIEventWaitTaskParams {
    pub event: aclrtEvent,
    pub eventFlag: u32,
    pub waitFlag: u32,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIEventResetTaskParams {
    pub event: aclrtEvent,
    pub eventFlag: u32,
    pub resetFlag: u32,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIValueWriteTaskParams {
    pub devAddr: *mut c_void,
    pub value: u64,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclmdlRIValueWaitTaskParams {
    pub devAddr: *mut c_void,
    pub value: u64,
    pub flag: u32,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclrtCondition {
    ACL_RT_EQUAL = 0,
    ACL_RT_NOT_EQUAL = 1,
    ACL_RT_GREATER = 2,
    ACL_RT_GREATER_OR_EQUAL = 3,
    ACL_RT_LESS = 4,
    ACL_RT_LESS_OR_EQUAL = 5,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclrtCompareDataType {
    ACL_RT_SWITCH_INT32 = 0,
    ACL_RT_SWITCH_INT64 = 1,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclrtUpdateTaskAttrId {
    ACL_RT_UPDATE_RANDOM_TASK = 1,
    ACL_RT_UPDATE_AIC_AIV_TASK = 2,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclrtRandomTaskUpdateAttr {
    pub srcAddr: *mut c_void,
    pub size: usize,
    pub rsv: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclrtAicAivTaskUpdateAttr {
    pub binHandle: *mut c_void,
    pub funcEntryAddr: *mut c_void,
    pub blockDimAddr: *mut c_void,
    pub rsv: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub union aclrtUpdateTaskAttrVal {
    pub randomTaskAttr: aclrtRandomTaskUpdateAttr,
    pub aicAivTaskAttr: aclrtAicAivTaskUpdateAttr,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct aclrtTaskUpdateInfo {
    pub id: aclrtUpdateTaskAttrId,
    pub val: aclrtUpdateTaskAttrVal,
}

pub type aclmdlRICondHandle = *mut c_void;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlRICondHandleFlag {
    ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT = 1,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclmdlRICondTaskType {
    ACL_MODEL_RI_COND_TYPE_IF = 0,
    ACL_MODEL_RI_COND_TYPE_WHILE = 1,
    ACL_MODEL_RI_COND_TYPE_SWITCH = 2,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct tagAclmdlRICondTaskParams {
    pub handle: aclmdlRICondHandle,
    pub r#type: aclmdlRICondTaskType,
    pub size: u32,
    pub modelRIArray: *mut aclmdlRI,
}
pub type aclmdlRICondTaskParams = tagAclmdlRICondTaskParams;
