//! Hand-built models, conditions, and the inspection of a graph's tasks.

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
pub fn aclrtCreateLabel(label: *mut aclrtLabel) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSetLabel(label: aclrtLabel, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDestroyLabel(label: aclrtLabel) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCreateLabelList(
    #[count(num)] labels: MutInArray<aclrtLabel>,
    num: usize,
    labelList: *mut aclrtLabelList,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtDestroyLabelList(labelList: aclrtLabelList) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSwitchLabelByIndex(
    ptr: *mut c_void,
    maxValue: u32,
    labelList: aclrtLabelList,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtActiveStream(activeStream: aclrtStream, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtSwitchStream(
    leftValue: *mut c_void,
    cond: aclrtCondition,
    rightValue: *mut c_void,
    dataType: aclrtCompareDataType,
    trueStream: aclrtStream,
    falseStream: aclrtStream,
    stream: aclrtStream,
) -> Reply;

#[deprecated = "use aclmdlRIDebugJsonPrint"]
#[entry(ascendcl, unsupported)]
pub fn aclmdlRIDebugPrint(modelRI: aclmdlRI) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIDebugJsonPrint(modelRI: aclmdlRI, path: *const c_char, flags: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIBuildBegin(modelRI: *mut aclmdlRI, flag: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIBindStream(modelRI: aclmdlRI, stream: aclrtStream, flag: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIEndTask(modelRI: aclmdlRI, stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIBuildEnd(modelRI: aclmdlRI, reserve: *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIUnbindStream(modelRI: aclmdlRI, stream: aclrtStream) -> Reply;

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
pub fn aclmdlRICondHandleCreate(
    modelRI: aclmdlRI,
    defaultLaunchValue: u32,
    flag: aclmdlRICondHandleFlag,
    handle: *mut aclmdlRICondHandle,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRICondHandleGetCondPtr(handle: aclmdlRICondHandle, ptr: *mut *mut u64) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRIAddCondTask(params: aclmdlRICondTaskParams, stream: aclrtStream, flags: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlRICaptureToModelRIBegin(stream: aclrtStream, modelRI: aclmdlRI, mode: aclmdlRICaptureMode) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtPersistentTaskClean(stream: aclrtStream) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCacheLastTaskOpInfo(#[count(infoSize)] infoPtr: InArray<Void<u8>>, infoSize: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclrtCacheLastTaskExtendInfo(#[count(infoSize)] extendInfoPtr: InArray<c_char>, infoSize: usize) -> Reply;
