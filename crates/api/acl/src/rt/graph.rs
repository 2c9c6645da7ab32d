//! Capturing streams into graphs, and replaying and updating those.

use std::ptr::{fn_addr_eq, null_mut};
use std::time::Duration;

use aclmdlRICaptureStatus as Status;
use ascend::Numbering;
use ascend::capture::{self, CaptureMode, CapturedModel, TaskGroup};
use sim::stream::WaitError;

use crate::callback::SimpleCallback;
use crate::prelude::*;

/// How long destroying a model waits for its replays.
const DESTROY_WAIT: Duration = Duration::from_secs(10);

const MODES: [(aclmdlRICaptureMode, CaptureMode); 3] = [
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, CaptureMode::Global),
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL, CaptureMode::ThreadLocal),
    (aclmdlRICaptureMode::ACL_MODEL_RI_CAPTURE_MODE_RELAXED, CaptureMode::Relaxed),
];

struct ModelEntry {
    model: Arc<CapturedModel>,
    number: u32,
    name: Vec<u8>,
    on_destroy: Vec<SimpleCallback>,
}

static MODELS: Objects<ModelEntry> = Objects::new("modelRI", ACL_ERROR_RT_INVALID_HANDLE);
static GROUPS: Objects<Arc<TaskGroup>> = Objects::new("handle", ACL_ERROR_RT_INVALID_HANDLE);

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

fn model_of(handle: aclmdlRI) -> Reply<Arc<CapturedModel>> {
    MODELS.with(handle, |entry| entry.model.clone())
}

/// A model of this thread's context.
fn own_model(handle: aclmdlRI) -> Reply<Arc<CapturedModel>> {
    let model = model_of(handle)?;
    let is_own = model.context.key == runtime()?.context()?.key;
    ensure!(
        is_own,
        Rejection::with_code(ACL_ERROR_RT_MODEL_CONTEXT),
        "the model belongs to another context than this thread's"
    );
    Ok(model)
}

fn discard(key: Key) -> Reply {
    let entry = MODELS.remove(key.handle())?;
    let _groups = GROUPS.lock().remove_all(|group| group.model == key);
    for callback in &entry.on_destroy {
        callback.run();
    }
    Ok(())
}

/// From now on the stream's tasks are recorded, not run. `mode` says who may make synchronous copies meanwhile.
#[entry(ascendcl)]
pub fn aclmdlRICaptureBegin(stream: aclrtStream, mode: aclmdlRICaptureMode) -> Reply {
    let stream = capturable_stream(stream)?;
    let mode = mode_of(mode)?;
    let is_host_scheduled = stream.flags & (ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY) == 0;
    ensure!(
        is_host_scheduled,
        Rejection::with_code(ACL_ERROR_RT_INTERNAL_ERROR),
        "a stream that the device schedules cannot capture"
    );
    let runtime = runtime()?;
    let mut models = MODELS.lock();
    stream.check_not_capturing()?;
    models.insert_with(|handle| ModelEntry {
        model: CapturedModel::begin(Key::of(handle), &stream, mode),
        number: runtime.next_number(Numbering::Models),
        name: Vec::new(),
        on_destroy: Vec::new(),
    });
    Ok(())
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
    own_model(modelRI)?.replay(&*runtime()?.stream(stream)?)
}

/// Replays on the default stream, and waits at most `timeout` milliseconds. -1 is for ever.
#[entry(ascendcl)]
pub fn aclmdlRIExecute(modelRI: aclmdlRI, timeout: i32) -> Reply {
    let model = own_model(modelRI)?;
    let timeout = milliseconds(timeout, bad_value)?;
    let stream = runtime()?.stream(null_mut())?;
    model.replay(&stream)?;
    stream.synchronize(timeout)
}

/// Waits for the model's replays, and destroys it.
#[entry(ascendcl)]
pub fn aclmdlRIDestroy(modelRI: aclmdlRI) -> Reply {
    let model = model_of(modelRI)?;
    let streams = runtime()?.sim.streams;
    let replays = model.replays()?;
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
