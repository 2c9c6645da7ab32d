//! One stream's tasks and progress. It knows no other stream, and is only reached under the scheduler's lock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::failure::{Failure, FailureDomain};
use super::mailbox::Mailbox;
use super::observe::Label;
use super::polling::DeferredWrite;
use super::task::{Blocking, QueuedTask};
use crate::call::Call;
use crate::id::StreamId;

/// About as many tasks as a stream holds on hardware.
const QUEUE_DEPTH: usize = 2013;

pub(super) struct StreamState {
    pub label: Label,
    pub domain: Arc<FailureDomain>,
    /// For a side lane of a graph, the stream that it was launched on.
    pub launcher: Option<StreamId>,
    pub queue: TaskQueue,
    pub running: Option<RunningTask>,
    pub hold: Hold,
    pub background: BackgroundProgress,
    pub host: HostProgress,
}

pub(super) struct TaskQueue {
    /// The tasks that have not started.
    pub tasks: VecDeque<QueuedTask>,
    /// How many of those make the queue full.
    pub depth: usize,
    /// How many tasks were ever queued.
    pub queued: u64,
    /// How many of them were finished or dropped.
    pub done: u64,
    /// When the first task began to wait, if it has a timeout.
    pub waiting_since: Option<Instant>,
}

pub(super) struct RunningTask {
    /// The thread that is inside it, or 0 for a callback that has not been called yet.
    pub thread: u32,
    pub blocking: Blocking,
    pub call: Call,
    /// Where its callback was posted.
    pub mailbox: Option<Mailbox>,
    /// The stream's pending work was dropped since it started.
    pub was_aborted: bool,
    /// Tasks dropped behind it, which count as done when it is.
    pub dropped_behind: u64,
}

/// What keeps a stream from starting any task.
#[derive(Default)]
pub(super) struct Hold {
    pub by_program: bool,
    pub injected: Option<InjectedStall>,
}

#[derive(Clone, Copy)]
pub(super) enum InjectedStall {
    Until(Instant),
    Forever,
}

/// What the background threads keep for a stream.
#[derive(Default)]
pub(super) struct BackgroundProgress {
    /// They run the stream up to this task.
    pub due: u64,
    /// The last task whose end the program or a peer can notice.
    pub noticed: u64,
    /// What the tasks after `due` write, in order, for those up to `scanned`.
    pub writes: VecDeque<DeferredWrite>,
    pub scanned: u64,
    /// The count of done tasks at the watcher's last look, and when it first saw that count.
    pub last_seen: Option<(u64, Instant)>,
}

/// What the host's queries and waits keep for a stream.
#[derive(Default)]
pub(super) struct HostProgress {
    /// A query has answered "not ready" for the tasks up to this one.
    pub polled: u64,
    /// How often the stream was aborted. A synchronize gives up when this changes.
    pub aborts: u64,
    /// The first failure that the program has not been told of.
    pub failure: Option<Arc<Failure>>,
}

impl StreamState {
    pub fn new(label: Label, domain: Arc<FailureDomain>, launcher: Option<StreamId>) -> Self {
        Self {
            label,
            domain,
            launcher,
            queue: TaskQueue { tasks: VecDeque::new(), depth: QUEUE_DEPTH, queued: 0, done: 0, waiting_since: None },
            running: None,
            hold: Hold::default(),
            background: BackgroundProgress::default(),
            host: HostProgress::default(),
        }
    }

    /// Whether it has work, of which none is running or due.
    pub fn is_deferred(&self) -> bool {
        self.running.is_none() && self.queue.done >= self.background.due
    }
}

impl TaskQueue {
    /// The tasks that are running or have not started.
    #[inline]
    pub fn unfinished(&self) -> u64 {
        self.queued - self.done
    }
}

impl Hold {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.by_program
            || match self.injected {
                None => false,
                Some(InjectedStall::Until(end)) => Instant::now() < end,
                Some(InjectedStall::Forever) => true,
            }
    }
}
