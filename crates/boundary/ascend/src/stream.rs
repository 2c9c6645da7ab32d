//! Streams as the Ascend APIs see them.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use ffi::{Handle, Key, Rejection, Reply, current_call};
use parking_lot::Mutex;
use sim::stream::{Graph, Mailbox, Op, Point, Scheduler, StreamId, WaitError};

use crate::abi::*;
use crate::capture::Diversion;
use crate::runtime::Tables;
use crate::{Context, Permit, Resource, Runtime, failure};

pub struct Stream {
    pub key: Key,
    pub id: StreamId,
    /// The id that programs see.
    pub number: u32,
    pub context: Arc<Context>,
    pub flags: u32,
    pub settings: Mutex<StreamSettings>,
    /// Where its tasks go in place of its queue. The flag spares most calls the lock.
    pub(crate) diversion: Mutex<Option<Diversion>>,
    pub(crate) diverted: AtomicBool,
    scheduler: &'static Scheduler,
    permit: Mutex<Option<Permit>>,
}

/// How a stream's callbacks are called. A stream uses one way only.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Callbacks {
    #[default]
    Undecided,
    HostFunctions,
    Subscribed {
        thread: u64,
        mailbox: Mailbox,
    },
}

#[derive(Default)]
pub struct StreamSettings {
    pub priority: u32,
    pub overflow_switch: u32,
    pub tag: u32,
    pub cache_op_info: u32,
    /// Cube and vector cores to use.
    pub core_limits: [Option<u32>; 2],
    pub callbacks: Callbacks,
}

thread_local! {
    static LAST_TASK: Cell<u32> = const { Cell::new(0) };
}

/// The id of the last task that this thread queued.
pub fn last_task_id() -> u32 {
    LAST_TASK.get()
}

impl Stream {
    pub fn is_default(&self) -> bool {
        self.context.default_stream.get() == Some(&self.key)
    }

    #[inline]
    fn check_not_aborted(&self) -> Reply {
        if self.context.aborted.load(Ordering::Relaxed) {
            let message = "the device's tasks were aborted; reset the device before using it again";
            return Err(Rejection::new(ACL_ERROR_RT_DEVICE_TASK_ABORT, message));
        }
        Ok(())
    }

    /// Queues a task, or records it if the stream is capturing.
    #[inline]
    pub fn submit(&self, op: Op) -> Reply {
        self.check_not_aborted()?;
        if self.flags & ACL_STREAM_PERSISTENT != 0 {
            let message = "a persistent stream keeps its tasks for a hand-built model, which npushim does not simulate";
            return Err(Rejection::because(ffi::Code::Unsupported, message));
        }
        match self.diversion() {
            Some(diversion) => diversion.take(op),
            None => self.queued(self.scheduler.submit(self.id, op, current_call())).map(drop),
        }
    }

    pub(crate) fn launch(&self, graph: &Graph) -> Reply<Point> {
        self.check_not_aborted()?;
        self.queued(self.scheduler.launch(self.id, graph))
    }

    #[inline]
    fn queued(&self, outcome: Result<Point, WaitError>) -> Reply<Point> {
        let point = outcome.map_err(|error| failure::rejection(&error, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT))?;
        LAST_TASK.set(point.task as u32);
        Ok(point)
    }

    #[inline]
    pub fn synchronize(&self, timeout: Option<Duration>) -> Reply {
        self.check_not_capturing()?;
        let outcome = self.scheduler.synchronize(self.id, timeout);
        self.check_not_aborted()?;
        outcome.map_err(|error| failure::rejection(&error, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT))
    }

    /// Whether all its work is done.
    pub fn query(&self) -> Reply<bool> {
        self.check_not_capturing()?;
        self.check_not_aborted()?;
        let done = self.scheduler.poll(self.scheduler.end(self.id));
        self.context.group.check().map_err(|error| failure::rejection(&error, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT))?;
        Ok(done)
    }

    pub(crate) fn close(&self) {
        if let Some(diversion) = self.divert(None) {
            diversion.abandon();
        }
        self.scheduler.destroy(self.id);
        self.permit.lock().take();
    }
}

#[cold]
fn invalid_stream(handle: Handle) -> Rejection {
    let message = format!("stream {handle:p} was destroyed, or its context was, or it is not a stream");
    Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, message)
}

impl Runtime {
    pub fn create_stream(&'static self, flags: u32) -> Reply<Arc<Stream>> {
        loop {
            let context = self.context()?;
            let tables = &mut *self.tables.lock();
            // Another thread may have closed the context since.
            if tables.bound().is_some_and(|bound| Arc::ptr_eq(bound, &context)) {
                let permit = self.take(context.device, Resource::Stream)?;
                return Ok(self.add_stream(tables, context, permit, flags));
            }
        }
    }

    pub(crate) fn add_stream(
        &self,
        tables: &mut Tables,
        context: Arc<Context>,
        permit: Permit,
        flags: u32,
    ) -> Arc<Stream> {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let id = self.sim.streams.create(context.group.clone());
        let number = CREATED.fetch_add(1, Ordering::Relaxed) & i32::MAX as u32;
        self.sim.streams.label(id, context.device.id, number);
        let handle = tables.streams.insert_with(|handle| {
            Arc::new(Stream {
                key: Key::of(handle),
                id,
                number,
                context,
                flags,
                settings: Mutex::default(),
                diversion: Mutex::new(None),
                diverted: AtomicBool::new(false),
                scheduler: self.sim.streams,
                permit: Mutex::new(Some(permit)),
            })
        });
        tables.streams.get(handle).expect("it was just inserted").clone()
    }

    /// Drops the stream's pending work.
    pub fn destroy_stream(&self, stream: &Stream) -> Reply {
        let removed = self.tables.lock().streams.remove(stream.key.handle());
        removed.map(|stream| stream.close()).ok_or_else(|| invalid_stream(stream.key.handle()))
    }

    /// Does a copy, a fill or work at once, as the synchronous calls do.
    #[inline]
    pub fn perform(&self, op: &Op) -> Reply {
        self.sim.streams.perform_now(op, current_call()).map_err(failure::of_call)
    }

    /// A stream of any context, whether or not this thread has one.
    pub fn stream_by_handle(&self, handle: Handle) -> Reply<Arc<Stream>> {
        self.tables.lock().streams.get(handle).cloned().ok_or_else(|| invalid_stream(handle))
    }

    /// A stream of any context, and whether that is this thread's. Null is the default stream.
    #[inline]
    fn find_stream(&'static self, handle: Handle) -> Reply<(Arc<Stream>, bool)> {
        loop {
            let tables = self.tables.lock();
            let Some(context) = tables.bound() else {
                let stale = !handle.is_null() && tables.streams.get(handle).is_none();
                drop(tables);
                if stale {
                    return Err(invalid_stream(handle));
                }
                self.context()?;
                continue;
            };
            let default = context.default_stream.get().filter(|_| handle.is_null());
            let stream =
                tables.streams.get(default.map_or(handle, |key| key.handle())).ok_or_else(|| invalid_stream(handle))?;
            return Ok((stream.clone(), stream.context.key == context.key));
        }
    }

    /// A stream to wait for or ask about. It may be another context's.
    #[inline]
    pub fn any_stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        self.find_stream(handle).map(|(stream, _)| stream)
    }

    /// A stream to give work to. It must be of this thread's context.
    #[inline]
    pub fn stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        match self.find_stream(handle)? {
            (stream, true) => Ok(stream),
            (stream, false) => {
                let (number, device) = (stream.number, stream.context.device.user);
                let message = format!(
                    "stream {number} belongs to a context on device {device} that is not this thread's; make that context current"
                );
                Err(Rejection::new(ACL_ERROR_RT_STREAM_CONTEXT, message))
            }
        }
    }

    /// The live streams that `wanted` picks.
    pub fn streams(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<Arc<Stream>> {
        self.tables.lock().streams.iter().map(|(_, stream)| stream).filter(|stream| wanted(stream)).cloned().collect()
    }

    pub fn streams_of(&self, context: &Context) -> Vec<Arc<Stream>> {
        self.streams(|stream| stream.context.key == context.key)
    }
}
