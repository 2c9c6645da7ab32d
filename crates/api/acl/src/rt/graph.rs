//! Capturing streams into graphs, and replaying and updating those.

use std::ptr::{fn_addr_eq, null_mut};
use std::time::Duration;

use aclmdlRICaptureStatus as Status;
use ascend::capture::{self, CaptureMode};
use sim::stream::WaitError;

use crate::callback::SimpleCallback;
use crate::models::{GROUPS, Kind, MODELS, ModelEntry, discard, model_of, own_model};
use crate::prelude::*;

/// How long destroying a model waits for its replays.
const DESTROY_WAIT: Duration = Duration::from_secs(10);

const MODES: [(aclmdlRICaptureMode, CaptureMode); 3] = [
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, CaptureMode::Global),
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL, CaptureMode::ThreadLocal),
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_RELAXED, CaptureMode::Relaxed),
];

fn mode_of(mode: aclmdlRICaptureMode) -> Reply<CaptureMode> {
    let known = MODES.iter().find(|(known, _)| *known == mode);
    known.map(|&(_, mode)| mode).ok_or_else(|| bad_value(format!("mode is {}, not 0, 1 or 2", mode.0)))
}

/// In capture calls, null does not stand for the default stream.
fn named_stream(handle: aclrtStream) -> Reply<Arc<Stream>> {
    non_null(handle.is_null(), "stream")?;
    require(Feature::GraphCapture)?;
    runtime()?.stream(handle)
}

fn capturable_stream(handle: aclrtStream) -> Reply<Arc<Stream>> {
    let stream = named_stream(handle)?;
    ensure!(!stream.is_default(), not_supported, "a default stream cannot capture; create a stream");
    Ok(stream)
}

/// A stream that a capture may begin on.
fn idle_stream(handle: aclrtStream) -> Reply<Arc<Stream>> {
    let stream = capturable_stream(handle)?;
    let is_host_scheduled = stream.flags & (ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY) == 0;
    ensure!(
        is_host_scheduled,
        Rejection::with_code(ACL_ERROR_RT_INTERNAL_ERROR),
        "a stream that the device schedules cannot capture"
    );
    ensure!(stream.kept_tasks().is_none(), not_supported, "a persistent stream cannot capture");
    Ok(stream)
}

/// Queues a run of the model.
fn launch(handle: aclmdlRI, stream: &Stream) -> Reply {
    let model = own_model(handle)?;
    let before = MODELS.with(handle, |entry| match entry.kind {
        Kind::Branch { .. } => Err(bad_value("the model is a branch of a condition, and runs only with its root")),
        Kind::Built { is_whole: false, .. } => {
            Err(Rejection::new(ACL_ERROR_RT_MODEL_EXECUTE, "a stream of the model has been unbound"))
        }
        _ => Ok(entry.before_launch.clone()),
    })??;
    ensure!(stream.kept_tasks().is_none(), bad_value, "a persistent stream cannot run a model");
    if !before.is_empty() {
        model.graph()?;
        stream.check_not_capturing()?;
        before.into_iter().try_for_each(|op| stream.submit(op))?;
    }
    model.replay(stream)
}

/// From now on the stream's tasks are recorded, not run. `mode` says who may make synchronous copies meanwhile.
#[entry(ascendcl)]
pub fn aclmdlRICaptureBegin(stream: aclrtStream, mode: aclmdlRICaptureMode) -> Reply {
    ffi::torch::check_capture()?;
    let stream = idle_stream(stream)?;
    let mode = mode_of(mode)?;
    let runtime = runtime()?;
    let mut models = MODELS.lock();
    stream.check_not_capturing()?;
    let handle = models.insert_with(|handle| ModelEntry::new(runtime, handle, &stream.context, Kind::Captured));
    models.get(handle).expect("it was just inserted").model.begin(&stream, mode)
}

/// As `aclmdlRICaptureBegin`, into a branch that `aclmdlRIAddCondTask` gave.
#[entry(ascendcl)]
pub fn aclmdlRICaptureToModelRIBegin(stream: aclrtStream, modelRI: aclmdlRI, mode: aclmdlRICaptureMode) -> Reply {
    let stream = idle_stream(stream)?;
    let mode = mode_of(mode)?;
    own_model(modelRI)?;
    MODELS.with(modelRI, |entry| {
        ensure!(
            matches!(entry.kind, Kind::Branch { .. }),
            bad_value,
            "the model is no branch from aclmdlRIAddCondTask"
        );
        stream.check_not_capturing()?;
        entry.model.begin(&stream, mode)
    })?
}

/// Whether the stream is capturing, and into which model. One of the two may be NULL.
#[entry(ascendcl)]
pub fn aclmdlRICaptureGetInfo(
    stream: aclrtStream,
    status: Out<aclmdlRICaptureStatus>,
    modelRI: Out<aclmdlRI>,
) -> Reply {
    ensure!(!status.is_null() || !modelRI.is_null(), invalid, "status and modelRI are both null");
    let model = named_stream(stream)?.lane().map(|lane| lane.model.clone());
    status.set_optional(match &model {
        None => Status::ACL_MODEL_RI_CAPTURE_STATUS_NONE,
        Some(model) if model.is_invalid() => Status::ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED,
        Some(_) => Status::ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
    });
    modelRI.set_optional(model.map_or(null_mut(), |model| model.key.handle()));
    Ok(())
}

/// Ends the capture that began on this stream. A capture that is not valid is discarded, and gives NULL.
#[entry(ascendcl)]
pub fn aclmdlRICaptureEnd(stream: aclrtStream, modelRI: Out<aclmdlRI>) -> Reply {
    let stream = capturable_stream(stream)?;
    let out = modelRI.required().map_err(|rejection| bad_value(rejection.message()))?;
    let lane = stream.capturing_lane()?;
    lane.check_can_end()?;
    if let Err(rejection) = lane.end() {
        _ = discard(lane.model.key);
        out.set(null_mut());
        return Err(rejection);
    }
    out.set(lane.model.key.handle());
    Ok(())
}

/// Swaps this thread's own capture mode, which can only lift limits.
#[entry(ascendcl)]
pub fn aclmdlRICaptureThreadExchangeMode(mode: Out<aclmdlRICaptureMode>) -> Reply {
    let new = mode_of(mode.input().read()?)?;
    require(Feature::GraphCapture)?;
    mode.set_optional(MODES[capture::exchange_thread_mode(new) as usize].0);
    Ok(())
}

/// Queues a replay. It uses the addresses that were captured, and their contents at the time.
#[entry(ascendcl)]
pub fn aclmdlRIExecuteAsync(modelRI: aclmdlRI, stream: aclrtStream) -> Reply {
    own_model(modelRI)?;
    launch(modelRI, &*runtime()?.stream(stream)?)
}

/// Replays on the default stream, and waits at most `timeout` milliseconds. -1 is for ever.
#[entry(ascendcl)]
pub fn aclmdlRIExecute(modelRI: aclmdlRI, timeout: i32) -> Reply {
    own_model(modelRI)?;
    let timeout = milliseconds(timeout, bad_value)?;
    let stream = runtime()?.stream(null_mut())?;
    launch(modelRI, &stream)?;
    stream.synchronize(timeout)
}

/// Waits for the model's replays, and destroys it.
#[entry(ascendcl)]
pub fn aclmdlRIDestroy(modelRI: aclmdlRI) -> Reply {
    let model = model_of(modelRI)?;
    let is_root = MODELS.with(modelRI, |entry| entry.root())? == model.key;
    ensure!(is_root, bad_value, "the model is a branch of a condition, and is destroyed with its root");
    let streams = runtime()?.sim.streams;
    let replays = if model.is_unbuilt() { Vec::new() } else { model.replays()? };
    // So that the time limit is not spent on the simulator's own work.
    streams.run_unblocked(replays.iter().copied());
    for end in replays {
        let is_running = matches!(streams.reach(end, Some(DESTROY_WAIT)), Err(WaitError::TimedOut));
        ensure!(
            !is_running,
            Rejection::with_code(ACL_ERROR_RT_MODEL_RUNNING),
            "a replay is still running after {DESTROY_WAIT:?}"
        );
    }
    discard(model.key)
}

/// Starts a group of captured tasks that can be replaced later.
#[entry(ascendcl)]
pub fn aclmdlRICaptureTaskGrpBegin(stream: aclrtStream) -> Reply {
    named_stream(stream)?.capturing_lane()?.begin_group()
}

/// Ends the group, and gives its handle.
#[entry(ascendcl)]
pub fn aclmdlRICaptureTaskGrpEnd(stream: aclrtStream, handle: Out<aclrtTaskGrp>) -> Reply {
    handle.required()?.set(GROUPS.insert(Arc::new(named_stream(stream)?.capturing_lane()?.end_group()?)));
    Ok(())
}

/// From now on the stream's tasks are replacements for the group's, of the same number and kinds.
#[entry(ascendcl)]
pub fn aclmdlRICaptureTaskUpdateBegin(stream: aclrtStream, handle: aclrtTaskGrp) -> Reply {
    named_stream(stream)?.begin_update(GROUPS.get(handle)?)
}

/// Queues the replacement, which takes effect when this stream gets there.
#[entry(ascendcl)]
pub fn aclmdlRICaptureTaskUpdateEnd(stream: aclrtStream) -> Reply {
    named_stream(stream)?.end_update()
}

/// Names a model.
#[entry(ascendcl)]
pub fn aclmdlRISetName(modelRI: aclmdlRI, name: Text) -> Reply {
    let name = name.bytes()?.to_vec();
    MODELS.with(modelRI, |entry| entry.name = name)
}

/// The model's name, which is empty at first.
#[entry(ascendcl)]
pub fn aclmdlRIGetName(modelRI: aclmdlRI, maxLen: u32, #[count(maxLen)] name: OutArray<c_char>) -> Reply {
    store_name(name, &MODELS.with(modelRI, |entry| entry.name.clone())?)
}

/// A number that differs between models.
#[entry(ascendcl)]
pub fn aclmdlRIGetId(modelRI: aclmdlRI, modelRIId: Out<u32>) -> Reply {
    modelRIId.required()?.set(MODELS.with(modelRI, |entry| entry.number)?);
    Ok(())
}

/// Has `func` called when the model is destroyed.
#[entry(ascendcl)]
pub fn aclmdlRIDestroyRegisterCallback(modelRI: aclmdlRI, func: aclrtCallback, userData: *mut c_void) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    let callback = unsafe { SimpleCallback::new(func, userData) }.ok_or_else(|| Rejection::null("func"))?;
    MODELS.with(modelRI, |entry| entry.on_destroy.push(callback))
}

/// Undoes `aclmdlRIDestroyRegisterCallback`.
#[entry(ascendcl)]
pub fn aclmdlRIDestroyUnregisterCallback(modelRI: aclmdlRI, func: aclrtCallback) -> Reply {
    let func = func.ok_or_else(|| Rejection::null("func"))?;
    let removed = MODELS
        .with(modelRI, |entry| entry.on_destroy.extract_if(.., |other| fn_addr_eq(other.function(), func)).count())?;
    ensure!(removed > 0, bad_value, "that function is not registered with the model");
    Ok(())
}
