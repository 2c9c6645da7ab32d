//! The marks and ranges of `acl_prof.h`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::timeline::{self, text_of};
use crate::libraries::profiler::Api;
use crate::prelude::*;

const MAX_MESSAGE: usize = 127;

/// The message of each.
static STAMPS: Objects<String> = Objects::new("stamp", ACL_ERROR_INVALID_PARAM).destroyed_by("aclprofDestroyStamp");
/// The range of each one's open step.
static STEPS: Objects<Option<u64>, aclprofStepInfo> =
    Objects::new("stepInfo", ACL_ERROR_INVALID_PARAM).destroyed_by("aclprofDestroyStepInfo").called("step");
/// What `aclprofStr2Id` has been given, by id.
static NAMES: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The ranges of `aclprofPush`, and those of `aclprofRangePushEx`.
    static PUSHED: RefCell<[Vec<u64>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

fn check_recording() -> Reply {
    ensure!(timeline::is_recording(), Rejection::with_code(ACL_ERROR_PROF_NOT_RUN), "call aclprofStart first");
    Ok(())
}

fn message(text: InArray<c_char>) -> Reply<String> {
    let length = text.count()?;
    ensure!(length <= MAX_MESSAGE, invalid, "msgLen is {length}, and the most is {MAX_MESSAGE}");
    Ok(String::from_utf8_lossy(&text_of(text)?).into_owned())
}

fn push(stack: usize, name: String, arguments: &Value) {
    _ = PUSHED.try_with(|pushed| pushed.borrow_mut()[stack].push(timeline::begin(name, arguments)));
}

fn pop(stack: usize) -> Reply {
    let id = PUSHED.try_with(|pushed| pushed.borrow_mut()[stack].pop()).ok().flatten();
    ensure!(id.is_some_and(timeline::end), invalid, "this thread has pushed no range");
    Ok(())
}

/// Makes a stamp, which names marks and ranges. NULL unless the profiler is running.
#[entry(msprofiler)]
pub fn aclprofCreateStamp() -> Reply<*mut c_void> {
    check_recording().map(|()| STAMPS.insert(String::new()))
}

/// Destroys the stamp, which may be NULL.
#[entry(msprofiler)]
pub fn aclprofDestroyStamp(stamp: *mut c_void) {
    _ = STAMPS.remove(stamp).inspect_err(ffi::process::report_rejected);
}

/// Gives the stamp its name, of at most 127 bytes.
#[entry(msprofiler)]
pub fn aclprofSetStampTraceMessage(stamp: *mut c_void, #[count(msgLen)] msg: InArray<c_char>, msgLen: u32) -> Reply {
    let name = message(msg)?;
    STAMPS.with(stamp, |kept| *kept = name)
}

/// Marks this moment.
#[entry(msprofiler)]
pub fn aclprofMark(stamp: *mut c_void) -> Reply {
    STAMPS.get(stamp).map(|name| timeline::mark(&name, &json!({})))
}

/// Marks this moment, and names the stream in the mark.
#[entry(msprofiler)]
pub fn aclprofMarkEx(#[count(msgLen)] msg: InArray<c_char>, msgLen: usize, stream: aclrtStream) -> Reply {
    let name = message(msg)?;
    non_null(stream.is_null(), "stream")?;
    timeline::mark(&name, &json!({"stream": runtime()?.stream_by_handle(stream)?.number}));
    Ok(())
}

/// Begins a range of this thread.
#[entry(msprofiler)]
pub fn aclprofPush(stamp: *mut c_void) -> Reply {
    STAMPS.get(stamp).map(|name| push(0, name, &json!({})))
}

/// Ends the latest range of `aclprofPush`.
#[entry(msprofiler)]
pub fn aclprofPop() -> Reply {
    pop(0)
}

/// Begins a range that any thread may end.
#[entry(msprofiler)]
pub fn aclprofRangeStart(stamp: *mut c_void, rangeId: Out<u32>) -> Reply {
    rangeId.required()?.set(timeline::begin(STAMPS.get(stamp)?, &json!({})) as u32);
    Ok(())
}

/// Ends a range of `aclprofRangeStart`.
#[entry(msprofiler)]
pub fn aclprofRangeStop(rangeId: u32) -> Reply {
    ensure!(timeline::end(rangeId.into()), invalid, "no range with the id {rangeId} is open");
    Ok(())
}

/// A number that stands for the text in `aclprofRangePushEx`. The largest one is a failure.
#[entry(msprofiler)]
pub fn aclprofStr2Id(message: Text) -> u64 {
    let Ok(name) = message.lossy() else { return u64::MAX };
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    let id = hasher.finish() >> 1;
    NAMES.lock().insert(id, name);
    id
}

/// Begins a range of this thread that is named after an operator.
#[entry(msprofiler)]
pub fn aclprofRangePushEx(attr: MutIn<aclprofEventAttributes>) -> Reply {
    let attributes = attr.read()?;
    ensure!(attributes.messageType == 0, invalid, "messageType is {}, not 0", attributes.messageType);
    // SAFETY: with that type of message, the program gives null or a description.
    let info = unsafe { In::new(attributes.message.tensorInfo.cast_const(), "tensorInfo") }.read()?;
    let [name, kind] = [info.opNameId, info.opTypeId].map(|id| NAMES.lock().get(&id).cloned().unwrap_or_default());
    push(1, name, &json!({"type": kind, "blocks": info.blockNums, "tensors": info.tensorNum}));
    Ok(())
}

/// Ends the latest range of `aclprofRangePushEx`.
#[entry(msprofiler)]
pub fn aclprofRangePop() -> Reply {
    pop(1)
}

/// Makes what marks the steps of a training.
#[entry(msprofiler)]
pub fn aclprofCreateStepInfo() -> *mut aclprofStepInfo {
    STEPS.insert(None)
}

/// Destroys it. It may be NULL.
#[entry(msprofiler)]
pub fn aclprofDestroyStepInfo(stepinfo: *mut aclprofStepInfo) {
    if let Ok(Some(open)) = STEPS.remove(stepinfo).inspect_err(ffi::process::report_rejected) {
        timeline::end(open);
    }
}

/// Begins or ends a range that is named "step".
#[entry(msprofiler)]
pub fn aclprofGetStepTimestamp(stepInfo: *mut aclprofStepInfo, tag: aclprofStepTag, stream: aclrtStream) -> Reply {
    ensure!((0..=1).contains(&tag.0), invalid, "tag is {}, not 0 or 1", tag.0);
    let arguments = json!({"stream": runtime()?.any_stream(stream)?.number});
    STEPS.with(stepInfo, |open| {
        open.take().map(timeline::end);
        *open = (tag == aclprofStepTag::ACL_STEP_START).then(|| timeline::begin("step".to_owned(), &arguments));
    })
}
