//! What the simulator tells its observer: the checks and the trace. An observer never changes the simulation.

use std::fmt;
use std::sync::Arc;

use super::failure::Failure;
use super::panics;
use super::task::Op;
use super::word::Cell;
use crate::call::Call;
use crate::id::{DeviceId, Point, StreamId};
use crate::memory::{Access, Block, Memory, MemoryEvent, MemoryObserver, Region};

/// Hears of everything that streams and memory do. Its supertrait is implemented for it.
pub trait Observer: MemoryObserver {
    /// May use `memory`, but not the scheduler. Its lock is held unless the event says otherwise, so heavy work belongs
    /// in the events that do. A panic over a task's event fails that task.
    fn observe(&self, event: &Observation, memory: &Memory);

    /// Whether it needs the most frequent events too: `Submitting`, `Started`, `Resuming`, `Ran`, `Finished`,
    /// `Performing` and `Allocated`.
    fn wants_details(&self) -> bool {
        true
    }
}

impl<T: Observer> MemoryObserver for T {
    fn observe_memory(&self, event: MemoryEvent, memory: &Memory) {
        let event = match event {
            MemoryEvent::Allocated(block) => Observation::Allocated(block),
            MemoryEvent::Freed(block) => Observation::Freed(block),
            MemoryEvent::MarkedInternal(block) => Observation::MarkedInternal(block),
            MemoryEvent::Exported(region) => Observation::Exported(region),
            MemoryEvent::Touched(task, access) => Observation::Touched(task, access),
        };
        self.observe(&event, memory);
    }
}

/// How a stream is shown to the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    pub device: Option<DeviceId>,
    pub number: u32,
    /// Above 0 for a side lane of a graph that was launched on the stream.
    pub lane: u32,
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "stream {}", self.number)?;
        if self.lane > 0 { write!(out, " (graph branch {})", self.lane) } else { Ok(()) }
    }
}

/// A task of a stream, as an observer sees it.
#[derive(Clone, Copy)]
pub struct TaskInfo<'a> {
    pub point: Point,
    pub stream: Label,
    pub call: Call,
    pub op: &'a Op,
}

pub enum Observation<'a> {
    /// Without the lock: this thread is about to queue the op. A graph's ops all come before the first is queued.
    Submitting(&'a Op),
    Queued(TaskInfo<'a>),
    /// A wait starts when what it waits for has happened. It starts again if another process took its signal.
    Started(TaskInfo<'a>),
    /// The host keeps reading memory of its own that this task will write, so the background is to run it.
    Polled(Point),
    /// Without the lock: this thread is about to move the bytes of the task that it has started, or to call a callback.
    Resuming,
    /// Without the lock: the task's bytes have moved, and it is about to finish.
    Ran(Point),
    /// Running work uses memory that it could not name beforehand.
    Touched(Point, Access),
    /// Without the lock.
    Failed(&'a Failure, Label),
    Finished(Point),
    /// The stream's tasks that had not started never will.
    Dropped(StreamId),
    Closed(StreamId, Label),
    /// The host has learnt that the stream got this far.
    Seen(Point),
    /// The host's wait for this point has timed out.
    GaveUp(Point),
    /// Without the lock: a synchronous copy is about to read this device memory.
    HostRead(Region),
    /// The host changes a cell.
    CellChanged(&'a Arc<Cell>),
    /// The host has seen a cell pass its test.
    CellSeen(&'a Arc<Cell>),
    /// A synchronous call is about to do a copy, a fill or work. It is the host's, unless a task is [`running`].
    Performing(&'a Op, Call),
    Allocated(&'a Block),
    /// By the host, unless a task is [`running`].
    Freed(&'a Block),
    /// The runtime keeps the block for itself, until it is allocated again.
    MarkedInternal(&'a Block),
    /// Other processes may use this memory from now on.
    Exported(Region),
    /// The first task of each stream, when none of them can ever start. The host is stuck in the current call.
    Deadlock(&'a [TaskInfo<'a>]),
    /// The same, but the system does not say whether the program's other threads sleep with a timeout. The waits go on.
    SuspectedDeadlock(&'a [TaskInfo<'a>]),
}

thread_local! {
    static RUNNING: std::cell::Cell<Option<Point>> = const { std::cell::Cell::new(None) };
}

/// The task that this thread is running.
#[inline]
pub fn running() -> Option<Point> {
    RUNNING.get()
}

#[inline]
pub(super) fn run_as<T>(task: Point, body: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(Some(task));
    let result = body();
    RUNNING.set(outer);
    result
}

/// Sends the scheduler's events to the observer, if there is one.
#[derive(Clone, Copy)]
pub(super) struct Emitter {
    observer: Option<&'static dyn Observer>,
    wants_details: bool,
    memory: &'static Memory,
}

impl Emitter {
    pub fn new(observer: Option<&'static dyn Observer>, memory: &'static Memory) -> Self {
        Self { observer, wants_details: observer.is_some_and(Observer::wants_details), memory }
    }

    #[inline]
    pub fn emit<'a>(&self, event: impl FnOnce() -> Observation<'a>) {
        if let Some(observer) = self.observer {
            observer.observe(&event(), self.memory);
        }
    }

    #[inline]
    pub fn emit_detail<'a>(&self, event: impl FnOnce() -> Observation<'a>) {
        if self.wants_details {
            self.emit(event);
        }
    }

    /// For where a panic would leave a stream half changed. Says whether the observer returned.
    #[inline]
    pub fn try_emit<'a>(&self, event: impl FnOnce() -> Observation<'a>) -> bool {
        panics::survives(|| self.emit(event))
    }

    #[inline]
    pub fn try_emit_detail<'a>(&self, event: impl FnOnce() -> Observation<'a>) -> bool {
        !self.wants_details || self.try_emit(event)
    }
}
