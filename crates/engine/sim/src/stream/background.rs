//! Finishes work that nobody waits for: a peer may need it, and the host may poll memory for it.
//!
//! One watcher thread decides what is due, and never runs a task. A bounded pool of workers runs them.

use std::time::{Duration, Instant};

use input::options::Schedule;

use super::state::State;
use super::{Locked, Point, Scheduler, StreamId};
use crate::host::threads;
use crate::observe::Event;

/// Enough for one process to drive every device's stream through a collective.
const MAX_WORKERS: u32 = 96;
/// The watcher's shortest sleep.
const TICK: Duration = Duration::from_millis(1);
/// A stream that has not moved for this long is due even while the program is busy with others.
const LONGEST_STALL: Duration = Duration::from_millis(500);

#[derive(Default, PartialEq)]
enum Watcher {
    #[default]
    Absent,
    Watching,
    Parked,
}

#[derive(Default)]
pub(super) struct Background {
    watcher: Watcher,
    workers: u32,
    idle_workers: u32,
    started: u64,
    /// The program's threads that are inside a task that will end by itself.
    pub busy_hosts: u32,
    pub has_due_work: bool,
    /// The program was seen to leave its work to us, so waiting longer would only slow it down.
    host_polls: bool,
}

impl Background {
    #[inline]
    pub fn host_waits(&mut self) {
        self.host_polls = false;
    }
}

impl Scheduler {
    /// How long the program must be quiet before its pending work is due.
    fn grace(&self, state: &State) -> Duration {
        match self.schedule {
            Schedule::Lazy if state.background.host_polls => 2 * TICK,
            Schedule::Lazy => Duration::from_millis(50),
            Schedule::Eager => TICK,
            // Long, since the background would change the order that the seed gives.
            Schedule::Random(_) => Duration::from_millis(250),
        }
    }

    #[inline]
    pub(super) fn ensure_watcher(&'static self, state: &mut State) {
        if state.background.watcher != Watcher::Watching && !state.active.is_empty() {
            self.rouse_watcher(state);
        }
    }

    #[cold]
    fn rouse_watcher(&'static self, state: &mut State) {
        // Without a thread, waiters still run the work. The next call tries again.
        if state.background.watcher == Watcher::Parked || self.spawn("npushim-watch", Self::watch).is_ok() {
            state.background.watcher = Watcher::Watching;
            self.watcher.notify_one();
        }
    }

    pub(super) fn spawn(
        &'static self,
        name: &str,
        body: impl FnOnce(&'static Self) + Send + 'static,
    ) -> std::io::Result<()> {
        let wake = || {
            let _state = self.state.lock();
            [&self.watcher, &self.workers, &self.readers].into_iter().for_each(|sleepers| _ = sleepers.notify_all());
        };
        threads::spawn(name, wake, move || body(self))
    }

    pub(super) fn hand_off(&'static self, state: &mut State, point: Point) {
        let Some(stream) = state.streams.get_mut(point.stream) else { return };
        stream.due = stream.due.max(point.task.min(stream.queued));
        state.background.has_due_work = true;
        self.ensure_watcher(state);
        self.find_worker(state, state.background.workers == 0);
        self.watcher.notify_one();
    }

    fn find_worker(&'static self, state: &mut State, may_grow: bool) {
        let background = &mut state.background;
        if background.idle_workers > 0 {
            self.workers.notify_one();
        } else if may_grow && background.workers < MAX_WORKERS && self.spawn("npushim-work", Self::work).is_ok() {
            background.workers += 1;
        }
    }

    fn watch(&'static self) {
        let mut state = self.state.lock();
        let (mut activity, mut quiet_since) = (state.activity, Instant::now());
        let (mut started, mut started_at) = (state.background.started, Instant::now());
        while !threads::exiting() {
            let now = Instant::now();
            if state.activity != activity || state.background.busy_hosts > 0 {
                (activity, quiet_since) = (state.activity, now);
            }
            if state.background.started != started {
                (started, started_at) = (state.background.started, now);
            }
            let quiet = now - quiet_since >= self.grace(&state);
            if quiet && state.active.is_empty() {
                // Parking at once would cost a system call for each task of a steady program.
                state.background.watcher = Watcher::Parked;
                state.background.has_due_work = false;
                self.watcher.wait(&mut state);
                continue;
            }

            mark_due(&mut state, quiet, now);
            let mut sleep = self.grace(&state);
            if self.next_due(&mut state, None).is_some() {
                // The pool grows only when all of it is stuck.
                let may_grow = state.background.workers == 0 || now - started_at >= TICK;
                self.find_worker(&mut state, may_grow);
                started_at = if may_grow { now } else { started_at };
                sleep = TICK;
            } else if state.background.has_due_work {
                // It may wait for another process. Look less often the longer that takes.
                sleep = ((now - quiet_since.max(started_at)) / 4).clamp(TICK, Duration::from_millis(100));
            }
            self.watcher.wait_for(&mut state, sleep);
        }
        state.background.watcher = Watcher::Absent;
    }

    fn work(&'static self) {
        let mut state = self.state.lock();
        let mut last = None;
        while !threads::exiting() {
            match self.next_due(&mut state, last) {
                Some((owner, ready)) => {
                    last = Some(owner);
                    state.background.started += 1;
                    state.next_task(ready).inspect(|&task| self.memory.emit(|| Event::Unattended(task)));
                    self.run_next(&mut state, ready);
                }
                None => {
                    state.background.idle_workers += 1;
                    self.workers.wait(&mut state);
                    state.background.idle_workers -= 1;
                }
            }
        }
        state.background.workers -= 1;
    }

    /// A stream that is due, trying `first` first, and the stream to run for it.
    fn next_due(&self, state: &mut Locked, first: Option<StreamId>) -> Option<(StreamId, StreamId)> {
        let ready_for = |state: &mut State, id| {
            let due = state.streams.get(id).filter(|stream| stream.done < stream.due)?.due;
            Some((id, state.next_for(Point { stream: id, task: due }, &mut Vec::new(), self.memory)?))
        };
        let preferred = first.and_then(|id| ready_for(state, id));
        preferred.or_else(|| {
            (0..state.active.len()).find_map(|position| {
                let id = state.active[position];
                ready_for(state, id)
            })
        })
    }
}

fn mark_due(state: &mut State, quiet: bool, now: Instant) {
    let State { streams, active, background, .. } = state;
    background.has_due_work = false;
    for &id in &*active {
        let stream = &mut streams[id];
        let since = stream.stalled.filter(|&(done, _)| done == stream.done).map_or(now, |(_, since)| since);
        stream.stalled = Some((stream.done, since));
        if stream.due < stream.queued && (quiet || now - since >= LONGEST_STALL) {
            stream.due = stream.queued;
            background.host_polls |= quiet && !stream.running;
        }
        background.has_due_work |= stream.done < stream.due;
    }
}
