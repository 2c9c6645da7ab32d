//! Runs the work that nobody waits for, once `demand` finds it due.
//!
//! One watcher thread decides what is due, and never runs a task. A bounded pool of workers runs them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use input::options::Schedule;

use super::demand::{self, Survey};
use super::observe::Observation;
use super::polling::PollDetector;
use super::scheduler::{Locked, Scheduler};
use super::state::{SchedulerState, WatcherStatus};
use crate::host::threads;
use crate::id::{Point, StreamId};

/// Enough for one process to drive every device's stream through a collective.
const MAX_WORKERS: u32 = 96;
/// The watcher's shortest sleep.
const TICK: Duration = Duration::from_millis(1);
/// Keeps the watcher's share of the time small however many streams have work.
const REST_PER_STREAM: Duration = Duration::from_micros(10);

impl Scheduler {
    /// Has the background run all that a peer could be waiting for, without the usual delay.
    pub fn hurry(&'static self) {
        let state = &mut *self.state.lock();
        for index in 0..state.active.len() {
            let id = state.active[index];
            let stream = &state.streams[id];
            let started = stream.queue.queued - stream.queue.tasks.len() as u64;
            // The thread that is in a stream's task goes on with that stream, if it has to.
            let is_own = stream.running.as_ref().is_some_and(|task| task.thread == threads::current_id());
            if !is_own && stream.background.noticed > stream.background.due.max(started) {
                self.hand_off(state, Point { stream: id, task: stream.background.noticed });
            }
        }
    }

    /// How long the program must be quiet before its pending work is looked at.
    fn grace(state: &SchedulerState) -> Duration {
        match state.order.schedule {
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
        let mut detector = PollDetector::new(self.memory, &self.device_reads);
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
            let quiet = now - quiet_since >= Self::grace(&state);
            let is_eager = state.order.schedule == Schedule::Eager;
            let survey = demand::mark_due(&mut state, quiet, is_eager, now);
            if self.look_for_polling(&mut state, &survey, &mut detector) {
                // The lock was released, so the survey is out of date.
                continue;
            }

            let mut sleep = Self::grace(&state);
            if Search::default().next_due(&mut state).is_some() {
                // The pool grows only when all of it is stuck.
                let may_grow = state.background.workers == 0 || now - started_at >= TICK;
                self.find_worker(&mut state, may_grow);
                if may_grow {
                    started_at = now;
                }
                sleep = TICK;
            } else if state.background.has_due_work || survey.has_running {
                // It may wait for another process. Look less often the longer that takes.
                sleep = ((now - quiet_since.max(started_at)) / 4).clamp(TICK, Duration::from_millis(100));
            } else if quiet {
                // Not before, since waking from this costs the program a system call.
                state.background.watcher = WatcherStatus::Parked;
                sleep = Duration::MAX;
            }
            if !survey.deferred.is_empty() {
                sleep = sleep.min(detector.next_look().saturating_duration_since(now));
            }
            self.wake_watcher.wait_for(&mut state, sleep);
            state.background.watcher = WatcherStatus::Watching;
            // Any task may wake us, and a pass looks at every stream.
            let rest = (REST_PER_STREAM * state.active.len() as u32).saturating_sub(now.elapsed());
            if rest >= TICK / 4 {
                Locked::unlocked(&mut state, || std::thread::sleep(rest));
            }
        }
        state.background.watcher = WatcherStatus::Absent;
    }

    /// Makes due the writes that the program polls for, and says whether it released the lock.
    fn look_for_polling(&'static self, state: &mut Locked, survey: &Survey, detector: &mut PollDetector) -> bool {
        if survey.deferred.is_empty() {
            let was_watching = detector.is_watching();
            if was_watching {
                Locked::unlocked(state, || detector.stop());
            }
            return was_watching;
        }
        if survey.has_new_writes {
            detector.look_soon();
        }
        if Instant::now() < detector.next_look() {
            return false;
        }
        let candidates = demand::candidates(state, survey, self.device_reads.take_kernel());
        let on_host =
            candidates.iter().map(|candidate| candidate.write).filter(|write| !write.region.place().is_device());
        let downloads: BTreeSet<_> = on_host.map(|write| write.task).collect();
        for point in Locked::unlocked(state, || detector.look(&candidates)) {
            if !state.reached(point) {
                if downloads.contains(&point) {
                    self.events.try_emit(|| Observation::Polled(point));
                }
                state.hosts.are_polling = true;
                self.hand_off(state, point);
            }
        }
        true
    }

    fn worker_loop(&'static self) {
        let mut state = self.state.lock();
        let mut search = Search::default();
        while !threads::exiting() {
            match search.next_due(&mut state) {
                Some(ready) => {
                    state.background.started += 1;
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

/// A worker's place among the due streams, kept so that it passes each stream and each wait about once.
#[derive(Default)]
struct Search {
    goal: Option<Point>,
    path: Vec<Point>,
    index: usize,
}

impl Search {
    /// The stream whose next task brings due work forward.
    fn next_due(&mut self, state: &mut SchedulerState) -> Option<StreamId> {
        let mut blocked = BTreeSet::new();
        if let Some(goal) = self.goal.filter(|&goal| !state.reached(goal))
            && let Ok(ready) = state.follow(goal, &mut self.path, &blocked)
        {
            return Some(ready);
        }
        self.goal = None;
        let mut awaits_memory = false;
        for _ in 0..state.active.len() {
            self.index = (self.index + 1) % state.active.len();
            let id = state.active[self.index];
            let goal = Point { stream: id, task: state.streams[id].background.due };
            if state.reached(goal) || blocked.contains(&id) {
                continue;
            }
            self.path.clear();
            match state.follow(goal, &mut self.path, &blocked) {
                Ok(ready) => {
                    self.goal = Some(goal);
                    return Some(ready);
                }
                Err(end) => {
                    awaits_memory |= end.awaits_memory;
                    blocked.insert(id);
                    blocked.extend(self.path.iter().map(|point| point.stream));
                }
            }
        }
        if awaits_memory { state.any_ready(0) } else { None }
    }
}
