//! What a stream can be asked to do, and how that can fail.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Mailbox, Point, Test, Update, WaitError, Word};
use crate::Call;
use crate::memory::{AccessError, Memory, Region};

/// What a task's thread may have to wait for while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    Never,
    /// It calls the program's code, which may take any time.
    Program,
    /// It waits for tasks of other streams or processes.
    Peers,
}

/// Memory that a task uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read(Region),
    Write(Region),
}

impl Access {
    pub fn region(self) -> Region {
        let (Self::Read(region) | Self::Write(region)) = self;
        region
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

/// What work does with the bytes that it reads, which decides whether they need ever have been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// It may skip some, as kernels skip padding.
    Opaque,
    /// It computes with all of them.
    Reduces,
    /// As `Reduces`, and it takes turns with other such work, so their order does not matter.
    Accumulates,
    /// It moves them: each read in its accesses is followed by the write of the same bytes.
    Copies,
}

/// Work that the layers above define. Graphs run it many times. Its `Drop` must not call the scheduler.
pub trait Work: Send + Sync {
    fn run(&self, memory: &Memory) -> Result<(), Fault>;

    /// The memory that `run` is known to use.
    fn accesses(&self) -> Vec<Access>;

    /// The same with no allocation, where that matters.
    fn for_each_access(&self, visit: &mut dyn FnMut(Access)) {
        self.accesses().into_iter().for_each(visit);
    }

    fn blocking(&self) -> Blocking {
        Blocking::Never
    }

    fn nature(&self) -> Nature {
        Nature::Opaque
    }
}

#[derive(Clone)]
pub enum Op {
    Copy {
        to: Region,
        from: Region,
    },
    Fill {
        to: Region,
        pattern: [u8; 4],
    },
    Work(Arc<dyn Work>),
    /// Marks the stream's position. A milestone is queued once.
    Reach(Arc<Milestone>),
    /// Waits for another stream's position.
    After {
        milestone: Arc<Milestone>,
        timeout: Option<Duration>,
    },
    Signal {
        word: Word,
        update: Update,
    },
    /// Waits for a word to pass a test, and may change it in the same step.
    Await {
        word: Word,
        until: Test,
        then: Option<Update>,
        timeout: Option<Duration>,
    },
    /// Has the mailbox's thread call the program, and waits for that if `blocks`.
    Post {
        mailbox: Mailbox,
        callback: Arc<dyn Fn() + Send + Sync>,
        blocks: bool,
    },
    /// Whatever the cell holds when the stream gets there: a copy, a fill or work.
    Replaceable(Arc<Mutex<Op>>),
}

impl Op {
    /// Visits the memory that this reads and writes. A word that is signalled or awaited does not count.
    #[inline]
    pub fn for_each_access(&self, mut visit: impl FnMut(Access)) {
        match self {
            Self::Copy { to, from } => [Access::Read(*from), Access::Write(*to)].into_iter().for_each(visit),
            Self::Fill { to, .. } => visit(Access::Write(*to)),
            Self::Work(work) => work.for_each_access(&mut visit),
            _ => {}
        }
    }

    /// What this wakes: those who wait for it look here for the stream to run.
    pub(super) fn wakes(&self) -> Option<usize> {
        match self {
            Self::Signal { word, .. } => Some(word.key()),
            Self::Post { mailbox, .. } => Some(mailbox.key()),
            _ => None,
        }
    }

    pub fn blocking(&self) -> Blocking {
        match self {
            Self::Work(work) => work.blocking(),
            Self::Replaceable(current) => current.lock().blocking(),
            _ => Blocking::Never,
        }
    }
}

pub(super) struct Task {
    pub op: Op,
    pub call: Call,
}

/// A position in a stream, which others can wait for.
#[derive(Default)]
pub struct Milestone {
    pub(super) point: OnceLock<Point>,
    pub(super) time: OnceLock<Instant>,
}

impl Milestone {
    /// `None` until it is queued. One that was only put in a graph never is.
    pub fn point(&self) -> Option<Point> {
        self.point.get().copied()
    }

    /// When the stream got there.
    pub fn time(&self) -> Option<Instant> {
        self.time.get().copied()
    }
}

/// Why a task failed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Memory(#[from] AccessError),
    /// A timeout of zero is that of a deadlock which was broken.
    #[error("{}", if .0.is_zero() { "nothing could end its wait".to_owned() } else { format!("it waited longer than its timeout of {:?}", .0) })]
    Timeout(Duration),
    /// An error of the layer that queued the work, which finds its type again by downcasting.
    #[error(transparent)]
    Work(Box<dyn std::error::Error + Send + Sync>),
}

#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub call: Call,
    /// The task, or task 0 if it was none of a stream's. In a graph, its stream is the one that the graph was launched on.
    pub point: Point,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.point.task {
            0 => self.fault.fmt(out),
            _ => write!(out, "the task that {} queued failed: {}", self.call.name, self.fault),
        }
    }
}

/// Streams that fail together.
pub struct Group {
    stops: AtomicBool,
    failure: OnceLock<Arc<Failure>>,
    on_failure: Box<dyn Fn(&Failure) + Send + Sync>,
}

impl Group {
    /// `on_failure` runs with no lock held, before any waiter hears of the failure.
    pub fn new(on_failure: impl Fn(&Failure) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { stops: AtomicBool::new(false), failure: OnceLock::new(), on_failure: Box::new(on_failure) })
    }

    /// From now on a failure drops the pending work of every stream in the group, and is final.
    pub fn stop_on_failure(&self) {
        self.stops.store(true, Ordering::Relaxed);
    }

    pub fn stops_on_failure(&self) -> bool {
        self.stops.load(Ordering::Relaxed)
    }

    /// The failure that stopped the group, if any.
    #[inline]
    pub fn check(&self) -> Result<(), WaitError> {
        self.failure.get().map_or(Ok(()), |failure| Err(WaitError::Failed(failure.clone())))
    }

    pub(super) fn stop(&self, failure: Failure) {
        _ = self.failure.set(Arc::new(failure));
    }

    /// Takes note of a failure, and says whether it stops the group.
    pub(super) fn fail(&self, failure: &Arc<Failure>) -> bool {
        (self.on_failure)(failure);
        self.stops_on_failure() && self.failure.set(failure.clone()).is_ok()
    }
}
