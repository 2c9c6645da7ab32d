//! Making, waiting for and ending streams.

use ascend::Resource;

use super::state_callbacks::run_stream_callbacks;
use crate::prelude::*;

/// 0 is the highest.
pub(crate) const LOWEST_PRIORITY: u32 = 7;
/// The host does not wait for such streams.
const NOT_WAITED_FOR: u32 = ACL_STREAM_PERSISTENT | ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY;

/// Makes a stream in this thread's context.
#[entry(ascendcl)]
pub fn aclrtCreateStream(stream: Out<aclrtStream>) -> Reply {
    aclrtCreateStreamWithConfig(stream, 0, 0)
}

/// As `aclrtCreateStream`, with a priority from 0 (highest) to 7, and `ACL_STREAM_*` flags.
#[entry(ascendcl)]
pub fn aclrtCreateStreamWithConfig(stream: Out<aclrtStream>, priority: u32, flag: u32) -> Reply {
    let out = stream.required()?;
    let flags = flag & (ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | ACL_STREAM_HUGE | NOT_WAITED_FOR);
    let stands_alone = flags & ACL_STREAM_DEVICE_USE_ONLY == 0 || flags == ACL_STREAM_DEVICE_USE_ONLY;
    ensure!(stands_alone, bad_value, "flag is {flag:#x}, and ACL_STREAM_DEVICE_USE_ONLY goes with no other");
    if flags & ACL_STREAM_HUGE != 0 {
        require(Feature::HugeStreams)?;
    }
    let stream = runtime()?.create_stream(flags)?;
    stream.settings.lock().priority = priority.min(LOWEST_PRIORITY);
    if flags & ACL_STREAM_PERSISTENT != 0 {
        stream.keep_tasks();
    }
    out.set(stream.key.handle());
    run_stream_callbacks(&stream, aclrtStreamState::ACL_RT_STREAM_STATE_CREATE_POST);
    Ok(())
}

fn destroy(handle: aclrtStream, wait: bool) -> Reply {
    non_null(handle.is_null(), "stream")?;
    let runtime = runtime()?;
    let stream = runtime.stream_to_end(handle)?;
    ensure!(!stream.is_default(), bad_value, "a default stream goes with its context, and cannot be destroyed");
    stream.check_not_capturing()?;
    ensure!(
        stream.kept_tasks().is_none_or(|kept| kept.model().is_none()),
        Rejection::with_code(ACL_ERROR_RT_STREAM_MODEL),
        "the stream is bound to a model; call aclmdlRIUnbindStream first"
    );
    run_stream_callbacks(&stream, aclrtStreamState::ACL_RT_STREAM_STATE_DESTROY_PRE);
    // A failed task does not keep the stream alive.
    if wait && let Some(failure) = runtime.sim.streams.drain(stream.id) {
        check::stderr::say(&format!(
            "stream {} is destroyed with a failure that no call has returned: {failure}",
            stream.number
        ));
    }
    runtime.run_unblocked(std::slice::from_ref(&stream));
    crate::allocator::forget(stream.key);
    runtime.destroy_stream(&stream)
}

/// Waits for the stream's tasks, and destroys it.
#[entry(ascendcl)]
pub fn aclrtDestroyStream(stream: aclrtStream) -> Reply {
    destroy(stream, true)
}

/// Destroys the stream, and drops the tasks that something blocks.
#[entry(ascendcl)]
pub fn aclrtDestroyStreamForce(stream: aclrtStream) -> Reply {
    destroy(stream, false)
}

/// Waits for the stream's tasks, and returns the code of the first that failed.
#[entry(ascendcl)]
pub fn aclrtSynchronizeStream(stream: aclrtStream) -> Reply {
    aclrtSynchronizeStreamWithTimeout(stream, -1)
}

/// As `aclrtSynchronizeStream`, for at most `timeout` milliseconds. -1 is for ever.
#[entry(ascendcl)]
pub fn aclrtSynchronizeStreamWithTimeout(stream: aclrtStream, timeout: i32) -> Reply {
    ffi::torch::expect_live_queue()?;
    let timeout = milliseconds(timeout, bad_value)?;
    let stream = runtime()?.any_stream(stream)?;
    if stream.flags & NOT_WAITED_FOR == 0 {
        return stream.synchronize(timeout);
    }
    let is_stopped = stream.flags & ACL_STREAM_DEVICE_USE_ONLY != 0 && stream.settings.lock().is_stopped;
    ensure!(!is_stopped, Rejection::with_code(ACL_ERROR_RT_INTERNAL_ERROR), "aclrtStreamStop has stopped the stream");
    Ok(())
}

/// Whether the stream's tasks are done.
#[entry(ascendcl)]
pub fn aclrtStreamQuery(stream: aclrtStream, status: Out<aclrtStreamStatus>) -> Reply {
    let status = status.required()?;
    ffi::torch::expect_live_queue()?;
    let done = runtime()?.any_stream(stream)?.query()?;
    status.set(if done {
        aclrtStreamStatus::ACL_STREAM_STATUS_COMPLETE
    } else {
        aclrtStreamStatus::ACL_STREAM_STATUS_NOT_READY
    });
    Ok(())
}

/// Drops the tasks that something blocks. A kernel that is running stops after its current block.
#[entry(ascendcl)]
pub fn aclrtStreamAbort(stream: aclrtStream) -> Reply {
    require(Feature::SecondGeneration)?;
    let runtime = runtime()?;
    runtime.sim.streams.abort(&[runtime.stream_to_end(stream)?.id]);
    Ok(())
}

/// Stops the start of the stream's tasks, and keeps them.
#[entry(ascendcl)]
pub fn aclrtStreamStop(stream: aclrtStream) -> Reply {
    require(Feature::SecondGeneration)?;
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    stream.settings.lock().is_stopped = true;
    runtime.sim.streams.hold(stream.id, true);
    Ok(())
}

/// How many more streams this thread's device can have.
#[entry(ascendcl)]
pub fn aclrtGetStreamAvailableNum(streamCount: Out<u32>) -> Reply {
    let count = streamCount.required()?;
    let runtime = runtime()?;
    count.set(runtime.resources.available(runtime.device()?, Resource::Stream));
    Ok(())
}

/// The id of the last task that this thread queued.
#[entry(ascendcl)]
pub fn aclrtGetThreadLastTaskId(taskId: Out<u32>) -> Reply {
    taskId.required()?.set(ascend::last_task_id());
    Ok(())
}
