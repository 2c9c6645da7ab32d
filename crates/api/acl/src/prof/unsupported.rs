//! Subscribing to the times of an offline model's operators.

use crate::libraries::profiler::Api;
use crate::prelude::*;

#[entry(msprofiler, unsupported)]
pub fn aclprofCreateSubscribeConfig(
    timeInfoSwitch: i8,
    aicoreMetrics: aclprofAicoreMetrics,
    fd: *mut c_void,
) -> Reply<*mut aclprofSubscribeConfig>;

#[entry(msprofiler, unsupported)]
pub fn aclprofDestroySubscribeConfig(profSubscribeConfig: *const aclprofSubscribeConfig) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofModelSubscribe(modelId: u32, profSubscribeConfig: *const aclprofSubscribeConfig) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofModelUnSubscribe(modelId: u32) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpDescSize(opDescSize: *mut usize) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpNum(opInfo: *const c_void, opInfoLen: usize, opNumber: *mut u32) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpTypeLen(opInfo: *const c_void, opInfoLen: usize, index: u32, opTypeLen: *mut usize) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpType(
    opInfo: *const c_void,
    opInfoLen: usize,
    index: u32,
    opType: *mut c_char,
    opTypeLen: usize,
) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpNameLen(opInfo: *const c_void, opInfoLen: usize, index: u32, opNameLen: *mut usize) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpName(
    opInfo: *const c_void,
    opInfoLen: usize,
    index: u32,
    opName: *mut c_char,
    opNameLen: usize,
) -> Reply;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpStart(opInfo: *const c_void, opInfoLen: usize, index: u32) -> Reply<u64>;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpEnd(opInfo: *const c_void, opInfoLen: usize, index: u32) -> Reply<u64>;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpDuration(opInfo: *const c_void, opInfoLen: usize, index: u32) -> Reply<u64>;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetModelId(opInfo: *const c_void, opInfoLen: usize, index: u32) -> Reply<usize>;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpFlag(opInfo: *const c_void, opInfoLen: usize, index: u32) -> Reply<aclprofSubscribeOpFlag>;

#[entry(msprofiler, unsupported)]
pub fn aclprofGetOpAttriValue(
    opInfo: *const c_void,
    opInfoLen: usize,
    index: u32,
    attri: aclprofSubscribeOpAttri,
) -> Reply<*const c_char>;
