//! Finishes work that nobody waits for: a peer may need it, and the host may poll memory for it.
//!
//! One watcher thread decides what is due, and never runs a task. A bounded pool of workers runs them.

use std::time::{Duration, Instant};

use input::options::Schedule;

use super::observe::Observation;
use super::queue::StreamState;
use super::scheduler::Scheduler;
use super::state::{SchedulerState, WatcherStatus};
use crate::host::threads;
use crate::id::{Point, StreamId};

/// Enough for one process to drive every device's stream through a collective.
const MAX_WORKERS: u32 = 96;
/// The watcher's shortest sleep.
const TICK: Duration = Duration::from_millis(1);
/// A stream that has not moved for this long is due even while the program is busy with others.
const LONGEST_STALL: Duration = Duration::from_millis(500);

impl Scheduler {
    /// Has the background run all that these streams hold, without the usual delay.
    pub fn hurry_all(&'static self, streams: &[StreamId]) {
        let state = &mut *self.state.lock();
        for id in state.active.clone() {
            let stream = &state.streams[id];
            if stream.background.due < stream.queue.queued && streams.contains(&stream.launcher.unwrap_or(id)) {
                self.hand_off(state, Point { stream: id, task: stream.queue.queued });
            }
        }
    }

    /// How long the program must be quiet before its pending work is due.
    fn grace(&self, state: &SchedulerState) -> Duration {
        match self.schedule {
            Schedule::Lazy if state.hosts.are_polling => 2 * TICK,
            Schedule::Lazy => Duration::from_millis(50),
            Schedule::Eager => TICK,
            // Long, since the background would change the order that the seed gives.
            Schedule::Random(_) => Duration::from_millis(250),
        }
    }

    #[inline]
    pub(super) fn ensure_watcher(&'static self, state: &mut SchedulerState) {
        if state.background.watcher != WatcherStatus::Watching && !state.active.is_empty() {
            self.start_watcher(state);
        }
    }

    #[cold]
    fn start_watcher(&'static self, state: &mut SchedulerState) {
        // Without a thread, waiters still run the work. The next call tries again.
        if state.background.watcher == WatcherStatus::Parked || self.spawn("npushim-watch", Self::watcher_loop).is_ok()
        {
            state.background.watcher = WatcherStatus::Watching;
            self.wake_watcher.notify_one();
        }
    }

    /// Makes the stream due up to `point`.
    pub(super) fn hand_off(&'static self, state: &mut SchedulerState, point: Point) {
        let Some(stream) = state.streams.get_mut(point.stream) else { return };
        stream.background.due = stream.background.due.max(point.task.min(stream.queue.queued));
        state.background.has_due_work = true;
        self.ensure_watcher(state);
        self.find_worker(state, state.background.workers == 0);
        self.wake_watcher.notify_one();
    }

    fn find_worker(&'static self, state: &mut SchedulerState, may_grow: bool) {
        let background = &mut state.background;
        if background.idle_workers > 0 {
            self.wake_workers.notify_one();
        } else if may_grow && background.workers < MAX_WORKERS && self.spawn("npushim-work", Self::worker_loop).is_ok()
        {
            background.workers += 1;
        }
    }

    fn watcher_loop(&'static self) {
        let mut state = self.state.lock();
        let mut activity = state.hosts.activity;
        let mut quiet_since = Instant::now();
        let mut started = state.background.started;
        let mut started_at = Instant::now();
        while !threads::exiting() {
            let now = Instant::now();
            if state.hosts.activity != activity || state.hosts.busy > 0 {
                activity = state.hosts.activity;
                quiet_since = now;
            }
            if state.background.started != started {
                started = state.background.started;
                started_at = now;
            }
            let quiet = now - quiet_since >= self.grace(&state);
            if quiet && state.active.is_empty() {
                // Parking at once would cost a system call for each task of a steady program.
                state.background.watcher = WatcherStatus::Parked;
                state.background.has_due_work = false;
                self.wake_watcher.wait(&mut state);
                continue;
            }

            mark_due(&mut state, quiet, now);
            let mut sleep = self.grace(&state);
            if next_due(&mut state, None).is_some() {
                // The pool grows only when all of it is stuck.
                let may_grow = state.background.workers == 0 || now - started_at >= TICK;
                self.find_worker(&mut state, may_grow);
                if may_grow {
                    started_at = now;
                }
                sleep = TICK;
            } else if state.background.has_due_work {
                // It may wait for another process. Look less often the longer that takes.
                sleep = ((now - quiet_since.max(started_at)) / 4).clamp(TICK, Duration::from_millis(100));
            }
            self.wake_watcher.wait_for(&mut state, sleep);
        }
        state.background.watcher = WatcherStatus::Absent;
    }

    fn worker_loop(&'static self) {
        let mut state = self.state.lock();
        let mut last = None;
        while !threads::exiting() {
            match next_due(&mut state, last) {
                Some((due, ready)) => {
                    last = Some(due);
                    state.background.started += 1;
                    if let Some(task) = state.next_task(ready) {
                        self.events.emit(|| Observation::Unattended(task));
                    }
                    self.run_next(&mut state, ready);
                }
                None => {
                    state.background.idle_workers += 1;
                    self.wake_workers.wait(&mut state);
                    state.background.idle_workers -= 1;
                }
            }
        }
        state.background.workers -= 1;
    }
}

/// A stream that is due, trying `preferred` first, and the stream whose next task brings it forward.
fn next_due(state: &mut SchedulerState, preferred: Option<StreamId>) -> Option<(StreamId, StreamId)> {
    let ready_for = |state: &mut SchedulerState, id| {
        let stream = state.streams.get(id).filter(|stream| stream.queue.done < stream.background.due)?;
        let goal = Point { stream: id, task: stream.background.due };
        Some((id, state.next_for(goal, &mut Vec::new())?))
    };
    if let Some(found) = preferred.and_then(|id| ready_for(state, id)) {
        return Some(found);
    }
    (0..state.active.len()).find_map(|index| {
        let id = state.active[index];
        ready_for(state, id)
    })
}

/// Makes all queued work due if the program is `quiet`, and otherwise that of streams which have long stood still.
fn mark_due(state: &mut SchedulerState, quiet: bool, now: Instant) {
    state.background.has_due_work = false;
    for &id in &state.active {
        let StreamState { queue, background, running, .. } = &mut state.streams[id];
        let still_since = match background.last_seen {
            Some((done, since)) if done == queue.done => since,
            _ => now,
        };
        background.last_seen = Some((queue.done, still_since));
        if background.due < queue.queued && (quiet || now - still_since >= LONGEST_STALL) {
            background.due = queue.queued;
            state.hosts.are_polling |= quiet && running.is_none();
        }
        state.background.has_due_work |= queue.done < background.due;
    }
}
