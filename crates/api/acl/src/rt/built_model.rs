//! Hand-built models: persistent streams, and the tasks that steer between them.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ascend::capture::{self, Binding, Comparison, Control, KeptTasks};

use crate::models::{Kind, MODELS, ModelEntry, own_model};
use crate::prelude::*;
use crate::transfer::device_region;

const MAX_LABELS: usize = 65535;

/// Whether each is set on a stream.
static LABELS: Objects<bool> = Objects::new("label", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtDestroyLabel");
static LABEL_COUNT: AtomicUsize = AtomicUsize::new(0);
static LABEL_LISTS: Objects<Vec<Key>> =
    Objects::new("labelList", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtDestroyLabelList").called("label list");

fn wrong_stream(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_RT_STREAM_MODEL, message)
}

fn persistent(handle: aclrtStream, name: &str) -> Reply<Arc<KeptTasks>> {
    non_null(handle.is_null(), name)?;
    let kept = runtime()?.stream(handle)?.kept_tasks();
    kept.ok_or_else(|| wrong_stream(format!("{name} was not made with ACL_STREAM_PERSISTENT")))
}

/// A stream that is bound to a model, and that model.
fn bound(handle: aclrtStream, name: &str) -> Reply<(Arc<KeptTasks>, Key)> {
    let kept = persistent(handle, name)?;
    let model = kept.model().ok_or_else(|| wrong_stream(format!("{name} is in no model; call aclmdlRIBindStream")))?;
    Ok((kept, model))
}

fn bound_to(model: Key, handle: aclrtStream, name: &str) -> Reply<Arc<KeptTasks>> {
    let (kept, own) = bound(handle, name)?;
    ensure!(own == model, wrong_stream, "{name} is bound to another model");
    Ok(kept)
}

/// Calls `change` with a hand-built model's streams, and whether its building has ended.
fn with_streams<T>(handle: aclmdlRI, change: impl FnOnce(&mut Vec<Arc<KeptTasks>>, bool) -> Reply<T>) -> Reply<T> {
    let model = own_model(handle)?;
    MODELS.with(handle, |entry| match &mut entry.kind {
        Kind::Built { streams, is_whole } => {
            let count = streams.len();
            let outcome = change(streams, !model.is_unbuilt());
            *is_whole &= model.is_unbuilt() || streams.len() == count;
            outcome
        }
        _ => Err(bad_value("the model was captured, and this call is for one from aclmdlRIBuildBegin")),
    })?
}

/// Starts a model that is made of persistent streams. `flag` must be 0.
#[entry(ascendcl)]
pub fn aclmdlRIBuildBegin(modelRI: Out<aclmdlRI>, flag: u32) -> Reply {
    let out = modelRI.required()?;
    ensure!(flag == 0, bad_value, "flag is reserved, and must be 0");
    let runtime = runtime()?;
    let context = runtime.context()?;
    let kind = Kind::Built { streams: Vec::new(), is_whole: true };
    out.set(MODELS.lock().insert_with(|handle| ModelEntry::new(runtime, handle, &context, kind)));
    Ok(())
}

/// Makes a persistent stream part of the model. A head stream starts with the model, and any other when a task leads to it.
#[entry(ascendcl)]
pub fn aclmdlRIBindStream(modelRI: aclmdlRI, stream: aclrtStream, flag: u32) -> Reply {
    let is_head = flag == ACL_MODEL_STREAM_FLAG_HEAD;
    let is_known = is_head || flag == ACL_MODEL_STREAM_FLAG_DEFAULT;
    ensure!(is_known, bad_value, "flag is {flag:#x}, not an ACL_MODEL_STREAM_FLAG_* value");
    let kept = persistent(stream, "stream")?;
    with_streams(modelRI, |streams, has_ended| {
        ensure!(!has_ended, wrong_stream, "a model takes no stream after aclmdlRIBuildEnd");
        let mut binding = kept.binding.lock();
        ensure!(binding.is_none(), wrong_stream, "stream {} is bound to a model already", kept.number);
        *binding = Some(Binding { model: Key::of(modelRI), is_head, is_closed: false });
        streams.push(kept.clone());
        Ok(())
    })
}

/// Undoes `aclmdlRIBindStream`. A model that was built with the stream cannot run again.
#[entry(ascendcl)]
pub fn aclmdlRIUnbindStream(modelRI: aclmdlRI, stream: aclrtStream) -> Reply {
    own_model(modelRI)?;
    let kept = bound_to(Key::of(modelRI), stream, "stream")?;
    with_streams(modelRI, |streams, _| {
        streams.retain(|other| other.stream != kept.stream);
        *kept.binding.lock() = None;
        Ok(())
    })
}

/// Marks the place that the model must reach to be done.
#[entry(ascendcl)]
pub fn aclmdlRIEndTask(modelRI: aclmdlRI, stream: aclrtStream) -> Reply {
    bound_to(own_model(modelRI)?.key, stream, "stream")?.add_control(Control::End)
}

/// Makes the model ready to run. Its streams take no more tasks.
#[entry(ascendcl)]
pub fn aclmdlRIBuildEnd(modelRI: aclmdlRI, reserve: *mut c_void) -> Reply {
    ensure!(reserve.is_null(), invalid, "reserve must be null");
    let model = own_model(modelRI)?;
    with_streams(modelRI, |streams, has_ended| {
        ensure!(!has_ended, bad_value, "the model's building has ended already");
        model.finish(capture::build(streams)?);
        for kept in streams {
            kept.binding.lock().iter_mut().for_each(|binding| binding.is_closed = true);
        }
        Ok(())
    })
}

/// Drops the tasks that a persistent stream keeps.
#[entry(ascendcl)]
pub fn aclrtPersistentTaskClean(stream: aclrtStream) -> Reply {
    let kept = persistent(stream, "stream")?;
    // The model is built anew from what its streams are given next.
    if let Some(model) = kept.model() {
        let model = own_model(model.handle())?;
        with_streams(model.key.handle(), |streams, _| {
            model.reopen();
            for kept in streams {
                kept.binding.lock().iter_mut().for_each(|binding| binding.is_closed = false);
            }
            Ok(())
        })?;
    }
    kept.clear();
    Ok(())
}

/// Queues the start of another stream of the model, which then runs beside this one.
#[entry(ascendcl)]
pub fn aclrtActiveStream(activeStream: aclrtStream, stream: aclrtStream) -> Reply {
    let (kept, model) = bound(stream, "stream")?;
    kept.add_control(Control::Activate(bound_to(model, activeStream, "activeStream")?.stream))
}

/// Queues a comparison of two numbers in device memory. If it holds, `trueStream` runs in place of the rest of this one.
#[entry(ascendcl)]
pub fn aclrtSwitchStream(
    leftValue: Addr,
    cond: aclrtCondition,
    rightValue: Addr,
    dataType: aclrtCompareDataType,
    trueStream: aclrtStream,
    falseStream: aclrtStream,
    stream: aclrtStream,
) -> Reply {
    ensure!(falseStream.is_null(), invalid, "falseStream is reserved, and must be null");
    let holds = match cond {
        aclrtCondition::ACL_RT_EQUAL => Ordering::is_eq,
        aclrtCondition::ACL_RT_NOT_EQUAL => Ordering::is_ne,
        aclrtCondition::ACL_RT_GREATER => Ordering::is_gt,
        aclrtCondition::ACL_RT_GREATER_OR_EQUAL => Ordering::is_ge,
        aclrtCondition::ACL_RT_LESS => Ordering::is_lt,
        aclrtCondition::ACL_RT_LESS_OR_EQUAL => Ordering::is_le,
        _ => return Err(bad_value(format!("cond is {}, not 0 to 5", cond.0))),
    };
    let size = match dataType {
        aclrtCompareDataType::ACL_RT_SWITCH_INT32 => 4,
        aclrtCompareDataType::ACL_RT_SWITCH_INT64 => 8,
        _ => return Err(bad_value(format!("dataType is {}, not 0 or 1", dataType.0))),
    };
    let left = device_region(runtime()?, "leftValue", leftValue, size)?;
    let right = device_region(runtime()?, "rightValue", rightValue, size)?;
    let (kept, model) = bound(stream, "stream")?;
    let target = bound_to(model, trueStream, "trueStream")?.stream;
    kept.add_control(Control::Switch(Comparison { left, right, holds }, target))
}

/// Makes a label, which a model's streams can jump to.
#[entry(ascendcl)]
pub fn aclrtCreateLabel(label: Out<aclrtLabel>) -> Reply {
    let out = label.required()?;
    runtime()?.context()?;
    let has_room =
        LABEL_COUNT.fetch_update(Relaxed, Relaxed, |count| (count < MAX_LABELS).then_some(count + 1)).is_ok();
    ensure!(has_room, Rejection::with_code(ACL_ERROR_RT_INTERNAL_ERROR), "a process has at most {MAX_LABELS} labels");
    out.set(LABELS.insert(false));
    Ok(())
}

/// Destroys a label.
#[entry(ascendcl)]
pub fn aclrtDestroyLabel(label: aclrtLabel) -> Reply {
    LABELS.remove(label)?;
    LABEL_COUNT.fetch_sub(1, Relaxed);
    Ok(())
}

/// Puts the label before the stream's next task.
#[entry(ascendcl)]
pub fn aclrtSetLabel(label: aclrtLabel, stream: aclrtStream) -> Reply {
    let (kept, _) = bound(stream, "stream")?;
    LABELS.with(label, |is_set| {
        ensure!(!*is_set, bad_value, "the label is set already");
        kept.add_control(Control::Label(Key::of(label))).map(|()| *is_set = true)
    })?
}

/// Makes a table of labels for `aclrtSwitchLabelByIndex`.
#[entry(ascendcl)]
pub fn aclrtCreateLabelList(
    #[count(num)] labels: MutInArray<aclrtLabel>,
    num: usize,
    labelList: Out<aclrtLabelList>,
) -> Reply {
    let out = labelList.required()?;
    ensure!((1..=MAX_LABELS).contains(&num), bad_value, "num is {num}, not 1 to {MAX_LABELS}");
    let keys = labels.to_vec()?.into_iter().map(|label| LABELS.get(label).map(|_| Key::of(label)));
    out.set(LABEL_LISTS.insert(keys.collect::<Reply<_>>()?));
    Ok(())
}

/// Destroys the table, not its labels.
#[entry(ascendcl)]
pub fn aclrtDestroyLabelList(labelList: aclrtLabelList) -> Reply {
    LABEL_LISTS.remove(labelList).map(drop)
}

/// Queues a jump to the label that the 32-bit index at `ptr` picks, of the table's first `maxValue`.
#[entry(ascendcl)]
pub fn aclrtSwitchLabelByIndex(ptr: Addr, maxValue: u32, labelList: aclrtLabelList, stream: aclrtStream) -> Reply {
    let mut labels = LABEL_LISTS.get(labelList)?;
    let count = labels.len();
    ensure!((1..=count).contains(&(maxValue as usize)), bad_value, "maxValue is {maxValue}, not 1 to {count}");
    labels.truncate(maxValue as usize);
    let index = device_region(runtime()?, "ptr", ptr, size_of::<u32>())?;
    bound(stream, "stream")?.0.add_control(Control::Jump(index, labels))
}
