//! What the simulator tells those who watch it. An observer never changes the simulation.

use std::fmt;
use std::sync::Arc;

use crate::memory::{Block, Memory, Region};
use crate::stream::{Access, Cell, Failure, Op, Point, StreamId};
use crate::{Call, DeviceId};

pub trait Observer: Sync {
    /// May use `memory`, but not the scheduler, whose lock may be held.
    fn observe(&self, event: &Event, memory: &Memory);

    /// Whether it needs the most frequent events too: `Started`, `Finished`, `Performing` and `Allocated`.
    fn wants_details(&self) -> bool {
        true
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

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub point: Point,
    pub stream: Label,
    pub call: Call,
    pub op: &'a Op,
}

pub enum Event<'a> {
    Queued(Task<'a>),
    /// A wait starts when what it waits for has happened. It starts again if another process took its signal.
    Started(Task<'a>),
    /// The background is about to start this task, since the host is not waiting for it.
    Unattended(Task<'a>),
    /// Running work uses memory that it could not name beforehand.
    Touched(Point, Access),
    Failed(&'a Failure, Label),
    Finished(Point),
    /// The stream's tasks that had not started never will.
    Dropped(StreamId),
    Closed(StreamId, Label),
    /// The host has learnt that the stream got this far.
    Seen(Point),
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
    Disowned(&'a Block),
    /// Other processes may use this memory from now on.
    Exported(Region),
    /// The first task of each stream, when none of them can ever start. The host is stuck in the current call.
    Deadlock(&'a [Task<'a>]),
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
pub(crate) fn run_as<T>(task: Point, body: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(Some(task));
    let result = body();
    RUNNING.set(outer);
    result
}

impl Memory {
    #[inline]
    pub(crate) fn emit<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if let Some(observer) = self.observer {
            observer.observe(&event(), self);
        }
    }

    #[inline]
    pub(crate) fn emit_detail<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if self.emits_details {
            self.emit(event);
        }
    }

    /// Declares memory that running work uses, beyond what [`Work::accesses`] says.
    ///
    /// [`Work::accesses`]: crate::stream::Work::accesses
    pub fn touch(&self, task: Point, access: Access) {
        self.emit(|| Event::Touched(task, access));
    }
}
