//! The inspection and the change of a graph's single tasks.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRITaskGetParams(task: aclmdlRITask, params: *mut aclmdlRITaskParams) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRITaskSetParams(task: aclmdlRITask, params: *mut aclmdlRITaskParams) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIKernelTaskGetAttribute(
    task: aclmdlRITask,
    attrId: aclrtLaunchKernelAttrId,
    attrValue: *mut aclrtLaunchKernelAttrValue,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIUpdate(modelRI: aclmdlRI) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRITaskDisable(task: aclmdlRITask) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIGetStreams(modelRI: aclmdlRI, streams: *mut aclrtStream, numStreams: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIGetTasksByStream(stream: aclrtStream, tasks: *mut aclmdlRITask, numTasks: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRITaskGetType(task: aclmdlRITask, r#type: *mut aclmdlRITaskType) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRITaskGetSeqId(task: aclmdlRITask, id: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtTaskUpdateAsync(
    taskStream: aclrtStream,
    taskId: u32,
    info: *mut aclrtTaskUpdateInfo,
    execStream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIAbort(modelRI: aclmdlRI) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCacheLastTaskOpInfo(#[count(infoSize)] infoPtr: InArray<Void<u8>>, infoSize: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCacheLastTaskExtendInfo(#[count(infoSize)] extendInfoPtr: InArray<c_char>, infoSize: usize) -> Reply;
