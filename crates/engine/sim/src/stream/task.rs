//! What a stream can be asked to do. It only describes tasks; `run` does them.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::failure::ExecutionError;
use super::mailbox::Mailbox;
use super::word::{Word, WordTest, WordUpdate};
use crate::call::Call;
use crate::id::Point;
use crate::memory::{Access, Memory, Region};

/// What a task's thread may have to wait for while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocking {
    Never,
    /// It calls the program's code, which may take any time.
    Program,
    /// It waits for tasks of other streams or processes.
    Peers,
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

/// Evenly spaced parts of an access: the first `len` bytes of every `pitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// From the first row's start to the last row's end.
    pub access: Access,
    pub len: usize,
    pub pitch: usize,
}

impl Rows {
    /// Without the gaps.
    #[inline]
    pub fn bytes(&self) -> usize {
        let size = self.access.region().size();
        if self.len < self.pitch { size.div_ceil(self.pitch) * self.len } else { size }
    }
}

impl From<Access> for Rows {
    #[inline]
    fn from(access: Access) -> Self {
        let len = access.region().size();
        Self { access, len, pitch: len }
    }
}

/// Work that the layers above define. Graphs run it many times. Its `Drop` must not call the scheduler.
pub trait Work: Send + Sync {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError>;

    /// The memory that `run` is known to use.
    fn accesses(&self) -> Vec<Access>;

    /// The same with no allocation, where that matters.
    fn for_each_access(&self, visit: &mut dyn FnMut(Access)) {
        self.accesses().into_iter().for_each(visit);
    }

    /// The same in fewer words, for work whose accesses are many and evenly spaced. Not for [`Nature::Copies`].
    fn for_each_rows(&self, visit: &mut dyn FnMut(Rows)) {
        self.for_each_access(&mut |access| visit(access.into()));
    }

    fn blocking(&self) -> Blocking {
        Blocking::Never
    }

    /// Whether the program or a peer can tell that it has run, other than by the memory that it declares. Such work
    /// runs in the background when nobody waits for it.
    fn is_noticed(&self) -> bool {
        self.blocking() != Blocking::Never
    }

    /// Called in place of `run` for work that waits for peers and is made to fail, so that they fail too.
    fn withdraw(&self) {}

    /// For work that declares its memory only when it runs: the bytes in which it was given addresses.
    fn arguments(&self) -> &[u8] {
        &[]
    }

    fn nature(&self) -> Nature {
        Nature::Opaque
    }

    /// The name of each of its tensors, with its type and shape, for the timeline.
    fn tensors(&self) -> Vec<(String, String)> {
        Vec::new()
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
        update: WordUpdate,
    },
    /// Waits for a word to pass a test, and may change it in the same step.
    Await {
        word: Word,
        until: WordTest,
        then: Option<WordUpdate>,
        timeout: Option<Duration>,
    },
    /// Has the mailbox's thread call the program, and waits for that if `blocks`.
    Post {
        mailbox: Mailbox,
        callback: Arc<dyn Fn() + Send + Sync>,
        blocks: bool,
    },
    /// Whatever the mutex holds when the stream gets there: a copy, a fill or work.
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

    /// Visits the memory that this changes, words included.
    pub(super) fn for_each_write(&self, mut visit: impl FnMut(Region)) {
        let current = match self {
            Self::Signal { word: Word::Memory(region), .. }
            | Self::Await { word: Word::Memory(region), then: Some(_), .. } => return visit(*region),
            Self::Replaceable(current) => &current.lock().clone(),
            other => other,
        };
        current.for_each_access(|access| {
            if access.writes() {
                visit(access.region());
            }
        });
    }

    /// See [`Work::is_noticed`].
    #[inline]
    pub(super) fn is_noticed(&self) -> bool {
        match self {
            Self::Work(work) => work.is_noticed(),
            Self::Replaceable(current) => current.lock().is_noticed(),
            Self::Post { .. } => true,
            Self::Signal { word: Word::Cell(cell), .. } | Self::Await { word: Word::Cell(cell), then: Some(_), .. } => {
                cell.is_shared()
            }
            _ => false,
        }
    }

    /// Whether the host may learn of it with no call: by a callback, or by polling its own memory.
    pub(super) fn shows_to_host(&self) -> bool {
        let mut writes_to_host = false;
        self.for_each_write(|region| writes_to_host |= !region.place().is_device());
        writes_to_host || matches!(self, Self::Post { .. })
    }

    /// Whether it can fail though its memory is there.
    pub(super) fn may_fail(&self) -> bool {
        matches!(self, Self::Work(_) | Self::After { timeout: Some(_), .. } | Self::Await { timeout: Some(_), .. })
    }

    /// As [`Self::for_each_access`], with evenly spaced accesses taken together.
    #[inline]
    pub fn for_each_rows(&self, mut visit: impl FnMut(Rows)) {
        match self {
            Self::Work(work) => work.for_each_rows(&mut visit),
            other => other.for_each_access(|access| visit(access.into())),
        }
    }

    /// The key of the word or mailbox that this changes. A waiter finds the stream to run by that key.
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

pub(super) struct QueuedTask {
    pub op: Op,
    pub call: Call,
}

/// A position in a stream, which others can wait for.
#[derive(Default)]
pub struct Milestone {
    pub(super) point: OnceLock<Point>,
    pub(super) time: OnceLock<Instant>,
    /// How many waits for it were queued and not dropped.
    pub(super) waits: AtomicU32,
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
