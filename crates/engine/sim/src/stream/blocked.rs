//! Questions about unfinished work: what has not started, what is blocked behind a task that waits for peers, and
//! whether that task was aborted. It changes no queue.

use std::sync::atomic::Ordering;

use super::fallout::MissedWork;
use super::observe::{self, Label};
use super::ready::Readiness;
use super::scheduler::Scheduler;
use super::state::{SchedulerState, WaitingThread};
use super::task::Op;
use crate::call::Call;
use crate::id::{Point, StreamId};

/// A stream or a thread that waits for queued work.
#[derive(Clone, Copy, Debug)]
pub struct Blocked<T> {
    pub waiter: T,
    /// The thread inside the task that must end first. `None` if anything else could let the waiter go on.
    pub behind: Option<u32>,
    /// The waiter gives up at some time.
    pub timed: bool,
}

pub struct BlockedWork {
    /// Every stream with work that a peer may be waiting for. A graph's lanes count as the stream that launched it.
    pub streams: Vec<Blocked<StreamId>>,
    pub threads: Vec<Blocked<u32>>,
}

/// The thread that runs the stream's task, or the task of a stream that it waits for.
fn blocking_thread(state: &mut SchedulerState, mut id: StreamId) -> Option<u32> {
    for _ in 0..=state.active.len() {
        if let Some(running) = &state.streams.get(id)?.running {
            return Some(running.thread);
        }
        let Readiness::AwaitsPoint(point) = state.readiness(id) else { return None };
        id = point.stream;
    }
    None
}

impl Scheduler {
    pub fn blocked_work(&self) -> BlockedWork {
        let state = &mut *self.state.lock();
        let mut blocked = BlockedWork { streams: Vec::new(), threads: Vec::new() };
        for task in &state.stragglers {
            blocked.streams.push(Blocked { waiter: task.stream, behind: Some(task.thread), timed: false });
        }
        // A copy, since parking and waking reorder the list.
        let active = state.active.to_vec();
        for id in active {
            let stream = &state.streams[id];
            if stream.is_deferred() && stream.background.noticed <= stream.queue.done {
                continue;
            }
            let waiter = stream.launcher.unwrap_or(id);
            blocked.streams.push(Blocked { waiter, behind: blocking_thread(state, id), timed: false });
        }
        for WaitingThread { thread, point, timed, .. } in state.hosts.waiting.clone() {
            let behind = if state.reached(point) { None } else { blocking_thread(state, point.stream) };
            blocked.threads.push(Blocked { waiter: thread, behind, timed });
        }
        blocked
    }

    /// Why the data that `task` finds may be wrong, without the program having known it when it queued the task.
    #[inline]
    pub fn missed_before(&self, task: Point) -> Option<MissedWork> {
        if self.has_fallout.load(Ordering::Acquire) { self.state.lock().fallout.before(task) } else { None }
    }

    /// Whether the task that this thread is inside was aborted. `None` outside tasks, and once the stream is gone.
    pub fn own_task_was_aborted(&self) -> Option<bool> {
        let task = observe::running()?;
        Some(self.state.lock().streams.get(task.stream)?.running.as_ref()?.was_aborted)
    }

    /// The tasks that have not started, each stream's in order.
    pub fn unstarted(&self) -> Vec<(Point, Label, Call, Op)> {
        let state = self.state.lock();
        let mut unstarted = Vec::new();
        for &id in state.active.iter() {
            let stream = &state.streams[id];
            let first = stream.queue.queued - stream.queue.tasks.len() as u64 + 1;
            for (task, queued) in (first..).zip(&stream.queue.tasks) {
                unstarted.push((Point { stream: id, task }, stream.label, queued.call, queued.op.clone()));
            }
        }
        unstarted
    }
}
