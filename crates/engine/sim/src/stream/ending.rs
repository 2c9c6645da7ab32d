//! Aborting and destroying streams, and waiting for the tasks that outlive theirs.
//!
//! A card starts a task as soon as nothing blocks it, so only blocked work is still there to be dropped. Here work
//! is deferred, so whatever nothing blocks is run first.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::failure::{FailureDomain, WaitError};
use super::scheduler::{Locked, Scheduler};
use super::state::{SchedulerState, Straggler};
use super::task::Blocking;
use crate::host::threads;
use crate::id::{Point, StreamId};

/// A task that has been in the program's code or waited for peers for this long counts as blocked.
const PATIENCE: Duration = Duration::from_millis(500);
/// So does one that no thread has taken by then, which happens only when the system has none to give.
const START_TIMEOUT: Duration = Duration::from_secs(10);

impl Scheduler {
    /// Runs the streams up to these points, or until each is blocked. It reports no failure.
    pub fn run_unblocked(&'static self, ends: impl IntoIterator<Item = Point>) {
        let ends = Vec::from_iter(ends);
        self.run_all_unblocked(&mut self.state.lock(), &ends);
    }

    fn run_all_unblocked(&'static self, state: &mut Locked, ends: &[Point]) {
        // Many streams may be behind one callback that never returns, so only the first waits for it.
        let mut patience = PATIENCE;
        for &end in ends {
            let mut path = Vec::new();
            let choices = state.choices;
            while !state.reached(end) && !state.has_looped_since(choices) {
                let id = match state.follow(end, &mut path, &BTreeSet::new()) {
                    Ok(id) => id,
                    Err(dead) if state.streams[dead.stream].running.is_some() => dead.stream,
                    Err(dead) => {
                        path.clear();
                        let writer = if dead.awaits_memory { state.any_ready(0) } else { None };
                        let Some(writer) = writer else { break };
                        writer
                    }
                };
                if !self.finish_next(state, id, patience) {
                    patience = Duration::ZERO;
                    break;
                }
            }
        }
    }

    /// Starts the stream's next task unless one is running, and says whether it ended in time.
    fn finish_next(&'static self, state: &mut Locked, id: StreamId, patience: Duration) -> bool {
        let point = Point { stream: id, task: state.streams[id].queue.done + 1 };
        if !is_running(state, id) {
            self.advance(state, id, false);
        }
        let asked_at = Instant::now();
        let mut started_at = None;
        while !state.reached(point) {
            let now = Instant::now();
            let is_late = match &state.streams[id].running {
                Some(task) if task.thread == threads::current_id() => true,
                Some(task) if task.blocking == Blocking::Never => false,
                Some(_) => now - *started_at.get_or_insert(now) >= patience,
                None => state.streams[id].hold.is_on() || now - asked_at >= START_TIMEOUT,
            };
            if is_late {
                return false;
            }
            self.wake_hosts.wait_for(state, PATIENCE / 50);
        }
        true
    }

    /// Drops the blocked work of the streams, and interrupts those who synchronize with them. A kernel, a callback
    /// or a collective that is running now blocks what is behind it.
    pub fn abort(&'static self, streams: &[StreamId]) {
        let mut state = self.state.lock();
        let end = |&id: &StreamId| {
            let stream = state.streams.get(id)?;
            let is_blocked = stream.running.as_ref().is_some_and(|task| task.blocking != Blocking::Never);
            (!is_blocked).then_some(Point { stream: id, task: stream.queue.queued })
        };
        let ends: Vec<_> = streams.iter().filter_map(end).collect();
        self.run_all_unblocked(&mut state, &ends);
        streams.iter().for_each(|&id| state.abort(id));
        self.notify_change(&state);
    }

    /// Drops all the stream's pending work, and runs nothing. Whoever waited for that work goes on.
    pub fn destroy(&self, stream: StreamId) {
        let mut state = self.state.lock();
        state.abort(stream);
        for lane in state.lanes_of(stream) {
            state.remove(lane);
        }
        state.remove(stream);
        self.notify_change(&state);
    }

    /// Waits for the tasks that were running when their streams in `domain` were destroyed.
    pub fn wait_for_stragglers(&self, domain: &Arc<FailureDomain>, timeout: Option<Duration>) -> Result<(), WaitError> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let is_awaited = |task: &Straggler| Arc::ptr_eq(&task.domain, domain) && task.thread != threads::current_id();
        let mut state = self.state.lock();
        while state.stragglers.iter().any(is_awaited) {
            match deadline {
                Some(deadline) if Instant::now() >= deadline => return Err(WaitError::TimedOut),
                Some(deadline) => _ = self.wake_hosts.wait_until(&mut state, deadline),
                None => self.wake_hosts.wait(&mut state),
            }
        }
        Ok(())
    }
}

fn is_running(state: &SchedulerState, id: StreamId) -> bool {
    state.streams.get(id).is_some_and(|stream| stream.running.is_some())
}
