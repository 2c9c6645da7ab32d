//! Streams as the Ascend APIs see them.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ffi::{Key, Rejection, Reply, current_call};
use parking_lot::Mutex;
use sim::stream::{Graph, Mailbox, Op, Point, Scheduler, StreamId, WaitError};

use crate::abi::*;
use crate::context::Context;
use crate::failure;
use crate::resource::Permit;
use crate::settings::CoreLimits;

pub struct Stream {
    pub key: Key,
    pub id: StreamId,
    /// The id that programs see.
    pub number: u32,
    pub context: Arc<Context>,
    pub flags: u32,
    pub settings: Mutex<StreamSettings>,
    recorder: Mutex<Option<Arc<dyn TaskRecorder>>>,
    /// Spares most calls the lock of `recorder`.
    has_recorder: AtomicBool,
    pub(crate) scheduler: &'static Scheduler,
    permit: Mutex<Option<Permit>>,
}

/// Takes a stream's tasks in place of its queue: a graph capture, an update of one, or a hand-built model.
pub(crate) trait TaskRecorder: Any + Send + Sync {
    fn add(&self, op: Op) -> Reply;

    fn is_capture(&self) -> bool;

    fn stream_destroyed(&self) {}
}

/// How a stream's callbacks are called. A stream uses one way only.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum CallbackMode {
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
    pub core_limits: CoreLimits,
    pub callbacks: CallbackMode,
    pub is_stopped: bool,
}

thread_local! {
    static LAST_TASK: Cell<u32> = const { Cell::new(0) };
}

/// The id of the last task that this thread queued.
pub fn last_task_id() -> u32 {
    LAST_TASK.get()
}

impl Stream {
    pub(crate) fn open(
        scheduler: &'static Scheduler,
        key: Key,
        number: u32,
        context: Arc<Context>,
        permit: Permit,
        flags: u32,
    ) -> Self {
        let id = scheduler.create(context.group.clone());
        scheduler.label(id, context.device.id, number);
        Self {
            key,
            id,
            number,
            context,
            flags,
            settings: Mutex::default(),
            recorder: Mutex::new(None),
            has_recorder: AtomicBool::new(false),
            scheduler,
            permit: Mutex::new(Some(permit)),
        }
    }

    pub fn is_default(&self) -> bool {
        self.context.default_stream.get() == Some(&self.key)
    }

    #[inline]
    pub(crate) fn recorder(&self) -> Option<Arc<dyn TaskRecorder>> {
        if self.has_recorder.load(Ordering::Acquire) { self.recorder.lock().clone() } else { None }
    }

    /// The recorder, if it is a `T`.
    #[inline]
    pub(crate) fn recorder_as<T: TaskRecorder>(&self) -> Option<Arc<T>> {
        let recorder: Arc<dyn Any + Send + Sync> = self.recorder()?;
        recorder.downcast().ok()
    }

    /// Returns the earlier recorder.
    pub(crate) fn set_recorder(&self, new: Option<Arc<dyn TaskRecorder>>) -> Option<Arc<dyn TaskRecorder>> {
        let mut recorder = self.recorder.lock();
        self.has_recorder.store(new.is_some(), Ordering::Release);
        std::mem::replace(&mut recorder, new)
    }

    #[inline]
    pub fn check_not_capturing(&self) -> Reply {
        if self.recorder().is_some_and(|recorder| recorder.is_capture()) {
            let message =
                format!("stream {} is capturing, so its tasks do not run; end the capture first", self.number);
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURED, message));
        }
        Ok(())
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
        match self.recorder() {
            Some(recorder) => recorder.add(op),
            None => self.queued(self.scheduler.submit(self.id, op, current_call())).map(drop),
        }
    }

    /// Runs what is queued, as far as nothing blocks it. The program learns nothing.
    pub fn run_unblocked(&self) {
        self.scheduler.run_unblocked([self.scheduler.end(self.id)]);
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
        if let Some(recorder) = self.set_recorder(None) {
            recorder.stream_destroyed();
        }
        self.scheduler.destroy(self.id);
        self.permit.lock().take();
    }
}
