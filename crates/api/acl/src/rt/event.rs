//! The event calls.

use std::sync::atomic::Ordering;

use ascend::{Resource, runtime_settings};
use sim::share::Token;
use sim::stream::Cell;

use crate::event::{AclEvent, EVENTS, EventKind};
use crate::prelude::*;
use crate::sharing::{self, ExportKind, IpcExport};

fn create(out: Out<aclrtEvent>, kind: EventKind, flags: u32) -> Reply {
    let out = out.required()?;
    let runtime = runtime()?;
    let device = runtime.device()?;
    // Ex events take none of the hardware's.
    let permit =
        matches!(kind, EventKind::Plain | EventKind::Latch).then(|| runtime.resources.take(device, Resource::Event));
    out.set(EVENTS.insert(AclEvent::new(runtime, kind, flags, Cell::default(), permit.transpose()?)));
    Ok(())
}

/// Makes an event that can be timed, and waited for once it is recorded.
#[entry(ascendcl)]
pub fn aclrtCreateEvent(event: Out<aclrtEvent>) -> Reply {
    create(event, EventKind::Plain, ACL_EVENT_TIME_LINE)
}

/// Makes an event with `ACL_EVENT_*` flags. A wait that comes before its record blocks until there is one.
#[entry(ascendcl)]
pub fn aclrtCreateEventWithFlag(event: Out<aclrtEvent>, flag: u32) -> Reply {
    non_null(event.is_null(), "event")?;
    let is_valid = matches!(flag, 0x1..=0xF | ACL_EVENT_DEVICE_USE_ONLY | ACL_EVENT_EXTERNAL);
    ensure!(is_valid, bad_value, "flag is {flag:#x}; give a mix of 0x1, 0x2, 0x4 and 0x8, or 0x10 or 0x20 alone");
    create(event, EventKind::Latch, flag)
}

/// Makes an event with `ACL_EVENT_*` flags. A wait is for its latest record, if there is one.
#[entry(ascendcl)]
pub fn aclrtCreateEventExWithFlag(event: Out<aclrtEvent>, flag: u32) -> Reply {
    non_null(event.is_null(), "event")?;
    match flag {
        0x1..=0xF => create(event, EventKind::Ex, flag),
        ACL_EVENT_IPC => {
            require(Feature::SecondGeneration)?;
            create(event, EventKind::Ipc, flag)
        }
        _ => Err(bad_value(format!("flag is {flag:#x}; give a mix of 0x1, 0x2, 0x4 and 0x8, or 0x40 alone"))),
    }
}

/// Destroys the event. Tasks that are queued still use it.
#[entry(ascendcl)]
pub fn aclrtDestroyEvent(event: aclrtEvent) -> Reply {
    EVENTS.remove(event).map(drop)
}

/// Queues an event's task. One that fails inside a capture invalidates the capture.
fn queue(event: aclrtEvent, stream: aclrtStream, task: impl FnOnce(&Arc<AclEvent>, &Arc<Stream>) -> Reply) -> Reply {
    let event = EVENTS.get(event)?;
    let stream = runtime()?.stream(stream)?;
    let queued = task(&event, &stream);
    if queued.is_err()
        && let Some(lane) = stream.lane()
    {
        lane.model.invalidate();
    }
    queued
}

/// Marks the stream's present end.
#[entry(ascendcl)]
pub fn aclrtRecordEvent(event: aclrtEvent, stream: aclrtStream) -> Reply {
    queue(event, stream, |event, stream| event.record(stream, false))
}

/// As `aclrtRecordEvent`. With `ACL_EVENT_RECORD_EXTERNAL`, each replay of the capture records the event.
#[entry(ascendcl)]
pub fn aclrtRecordEventWithFlag(event: aclrtEvent, stream: aclrtStream, flag: u32) -> Reply {
    ensure!(flag <= ACL_EVENT_RECORD_EXTERNAL, invalid, "flag is {flag}, not 0 or 1");
    require(Feature::SecondGeneration)?;
    queue(event, stream, |event, stream| event.record(stream, flag == ACL_EVENT_RECORD_EXTERNAL))
}

/// Queues the clearing of the event's latch.
#[entry(ascendcl)]
pub fn aclrtResetEvent(event: aclrtEvent, stream: aclrtStream) -> Reply {
    queue(event, stream, |event, stream| event.reset(stream))
}

/// Makes the stream's later tasks wait for the event.
#[entry(ascendcl)]
pub fn aclrtStreamWaitEvent(stream: aclrtStream, event: aclrtEvent) -> Reply {
    let timeout = seconds(runtime_settings().event_timeout_seconds.load(Ordering::Relaxed));
    queue(event, stream, |event, stream| event.wait(stream, timeout, false))
}

/// As `aclrtStreamWaitEvent`, for at most `timeout` seconds. 0 is for ever.
#[entry(ascendcl)]
pub fn aclrtStreamWaitEventWithTimeout(stream: aclrtStream, event: aclrtEvent, timeout: i32) -> Reply {
    ensure!(!event.is_null(), bad_value, "event is null");
    ensure!(timeout >= 0, bad_value, "timeout is {timeout}; give seconds, or 0 to wait for ever");
    queue(event, stream, |event, stream| event.wait(stream, seconds(timeout as u32), false))
}

/// As `aclrtStreamWaitEventWithTimeout`. With `ACL_EVENT_WAIT_EXTERNAL`, each replay of the capture waits for
/// the record that is the latest when the replay is queued.
#[entry(ascendcl)]
pub fn aclrtStreamWaitEventWithFlag(stream: aclrtStream, event: aclrtEvent, timeout: u32, flag: u32) -> Reply {
    let external = flag == ACL_EVENT_WAIT_EXTERNAL;
    ensure!(flag <= ACL_EVENT_WAIT_EXTERNAL, invalid, "flag is {flag}, not 0 or 1");
    ensure!(!external || timeout == 0, invalid, "an external wait takes no timeout");
    require(Feature::SecondGeneration)?;
    queue(event, stream, |event, stream| event.wait(stream, seconds(timeout), external))
}

/// Waits for the event's latest record, if there is one.
#[entry(ascendcl)]
pub fn aclrtSynchronizeEvent(event: aclrtEvent) -> Reply {
    EVENTS.get(event)?.synchronize(None)
}

/// As `aclrtSynchronizeEvent`, for at most `timeout` milliseconds. -1 is for ever.
#[entry(ascendcl)]
pub fn aclrtSynchronizeEventWithTimeout(event: aclrtEvent, timeout: i32) -> Reply {
    EVENTS.get(event)?.synchronize(milliseconds(timeout, bad_value)?)
}

/// Whether the event's latest record has run. Note that "complete" is 1 here, and 0 in the other queries.
#[entry(ascendcl)]
pub fn aclrtQueryEventStatus(event: aclrtEvent, status: Out<aclrtEventRecordedStatus>) -> Reply {
    let status = status.required()?;
    ffi::torch::expect_live_queue()?;
    let event = EVENTS.get(event)?;
    status.set(aclrtEventRecordedStatus(event.query()?.unwrap_or(event.kind == EventKind::Ex).into()));
    Ok(())
}

fn plain_or_latch_event(handle: aclrtEvent) -> Reply<Arc<AclEvent>> {
    let event = EVENTS.get(handle)?;
    ensure!(
        matches!(event.kind, EventKind::Plain | EventKind::Latch),
        not_supported,
        "use aclrtQueryEventStatus for an Ex event"
    );
    Ok(event)
}

/// Whether the event's latest record has run. One that was never recorded is complete.
#[deprecated = "use aclrtQueryEventStatus"]
#[entry(ascendcl)]
pub fn aclrtQueryEvent(event: aclrtEvent, status: Out<aclrtEventStatus>) -> Reply {
    status.required()?.set(aclrtEventStatus((plain_or_latch_event(event)?.query()? == Some(false)).into()));
    Ok(())
}

/// Whether the latest wait for the event has run.
#[entry(ascendcl)]
pub fn aclrtQueryEventWaitStatus(event: aclrtEvent, status: Out<aclrtEventWaitStatus>) -> Reply {
    status.required()?.set(aclrtEventWaitStatus((!plain_or_latch_event(event)?.waits_are_done()?).into()));
    Ok(())
}

/// The milliseconds from one record to another. They are the simulator's, and say nothing of a card's.
#[entry(ascendcl)]
pub fn aclrtEventElapsedTime(ms: Out<f32>, startEvent: aclrtEvent, endEvent: aclrtEvent) -> Reply {
    let out = ms.required()?;
    let start = EVENTS.get(startEvent)?;
    let end = EVENTS.get(endEvent)?;
    let first = start.timed_record()?;
    let last = end.timed_record()?;
    out.set(((end.time(&last)?.as_secs_f64() - start.time(&first)?.as_secs_f64()) * 1000.0) as f32);
    Ok(())
}

/// When the event's latest record ran, in microseconds.
#[entry(ascendcl)]
pub fn aclrtEventGetTimestamp(event: aclrtEvent, timestamp: Out<u64>) -> Reply {
    let out = timestamp.required()?;
    let event = EVENTS.get(event)?;
    out.set(event.time(&*event.timed_record()?)?.as_micros() as u64);
    Ok(())
}

/// A number that differs between events.
#[entry(ascendcl)]
pub fn aclrtGetEventId(event: aclrtEvent, eventId: Out<u32>) -> Reply {
    let out = eventId.required()?;
    let event = EVENTS.get(event)?;
    ensure!(event.kind != EventKind::Ipc, not_supported, "an IPC event has no id");
    out.set(event.number);
    Ok(())
}

/// How many more events this thread's device can have. Ex events do not count.
#[entry(ascendcl)]
pub fn aclrtGetEventAvailNum(eventCount: Out<u32>) -> Reply {
    let count = eventCount.required()?;
    let runtime = runtime()?;
    count.set(runtime.resources.available(runtime.device()?, Resource::Event));
    Ok(())
}

/// Gives the bytes with which another process opens an `ACL_EVENT_IPC` event.
#[entry(ascendcl)]
pub fn aclrtIpcGetEventHandle(event: aclrtEvent, handle: Out<aclrtIpcEventHandle>) -> Reply {
    let out = handle.required()?;
    let event = EVENTS.get(event)?;
    ensure!(event.kind == EventKind::Ipc, bad_value, "the event was not made with ACL_EVENT_IPC");
    let token = match &mut *event.export.lock() {
        Some(export) => export.token,
        none => none.insert(IpcExport::of_cell(ExportKind::Event, &event.cell, false)?).token,
    };
    let bytes = token.0.to_le_bytes();
    out.set(aclrtIpcEventHandle {
        reserved: std::array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char)),
    });
    Ok(())
}

/// Opens another process's event. Destroy the result with `aclrtDestroyEvent`.
#[entry(ascendcl)]
pub fn aclrtIpcOpenEventHandle(handle: aclrtIpcEventHandle, event: Out<aclrtEvent>) -> Reply {
    let out = event.required()?;
    require(Feature::SecondGeneration)?;
    let runtime = runtime()?;
    runtime.device()?;
    let token = Token(u64::from_le_bytes(std::array::from_fn(|index| handle.reserved[index] as u8)));
    out.set(EVENTS.insert(AclEvent::new(
        runtime,
        EventKind::Ipc,
        ACL_EVENT_IPC,
        sharing::import_cell(ExportKind::Event, token)?,
        None,
    )));
    Ok(())
}
