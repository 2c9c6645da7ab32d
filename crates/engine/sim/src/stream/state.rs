//! All that the scheduler's lock guards: the streams, and which task may start. It runs no task and never blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use input::options::Schedule;
use slotmap::SlotMap;

use super::failure::FailureDomain;
use super::fallout::Fallout;
use super::mailbox::{CallbackQueue, Mailbox};
use super::observe::{Emitter, Label, Observation, TaskInfo};
use super::queue::{RunningTask, StreamState};
use super::task::{Op, QueuedTask};
use crate::call::Call;
use crate::host::sleepers::SleepingThreads;
use crate::host::threads;
use crate::id::{Point, StreamId};
use crate::memory::Memory;

pub(super) struct SchedulerState {
    pub streams: SlotMap<StreamId, StreamState>,
    /// The streams with unfinished work.
    pub active: Vec<StreamId>,
    /// Queued signals and posts, by the key of their word or mailbox.
    wakers: BTreeSet<(usize, Point)>,
    pub mailboxes: BTreeMap<Mailbox, CallbackQueue>,
    pub background: BackgroundThreads,
    pub hosts: HostThreads,
    pub order: TaskOrder,
    pub fallout: Fallout,
    /// Streams made so far, which numbers those that get no label.
    created: u32,
    memory: &'static Memory,
    events: Emitter,
}

/// Our threads that run the work which nobody waits for.
#[derive(Default)]
pub(super) struct BackgroundThreads {
    pub watcher: WatcherStatus,
    pub workers: u32,
    pub idle_workers: u32,
    /// How many tasks the workers have started.
    pub started: u64,
    pub has_due_work: bool,
}

#[derive(Default, PartialEq)]
pub(super) enum WatcherStatus {
    #[default]
    Absent,
    Watching,
    Parked,
}

/// What is known of the program's threads.
#[derive(Default)]
pub(super) struct HostThreads {
    /// Grows with everything that they do here.
    pub activity: u64,
    /// How many are inside a task that will end by itself.
    pub busy: u32,
    /// They were seen to leave their work to the background, so waiting longer would only slow them down.
    pub are_polling: bool,
    pub waiting: Vec<WaitingThread>,
    /// The last look for a deadlock, if it found everything blocked.
    pub last_snapshot: Option<BlockedSnapshot>,
}

/// A thread that sleeps until a stream reaches a point.
#[derive(Clone, Copy)]
pub(super) struct WaitingThread {
    pub thread: u32,
    pub point: Point,
    pub timed: bool,
}

/// Two that are equal show that nothing has happened between them.
#[derive(PartialEq)]
pub(super) struct BlockedSnapshot {
    pub activity: u64,
    pub unfinished_tasks: u64,
    pub threads: SleepingThreads,
}

/// What the eager and random schedules need so that a seed gives one order.
pub(super) struct TaskOrder {
    pub random: fastrand::Rng,
    /// Tasks on other threads that must end before the next pick, each with the time to give up on it.
    pub in_flight: Vec<(Point, Instant)>,
}

/// Whether a stream's next task can start.
pub(super) enum Readiness {
    Ready,
    /// It waits for another stream.
    AwaitsPoint(Point),
    /// It waits for the word with this key.
    AwaitsSignal(usize),
    /// The stream is empty, held or running, so running other streams would not help.
    Unavailable,
}

impl SchedulerState {
    pub fn new(memory: &'static Memory, events: Emitter, schedule: Schedule) -> Self {
        let seed = if let Schedule::Random(seed) = schedule { seed } else { 0 };
        Self {
            streams: SlotMap::with_key(),
            active: Vec::new(),
            wakers: BTreeSet::new(),
            mailboxes: BTreeMap::new(),
            background: BackgroundThreads::default(),
            hosts: HostThreads::default(),
            order: TaskOrder { random: fastrand::Rng::with_seed(seed), in_flight: Vec::new() },
            fallout: Fallout::new(),
            created: 0,
            memory,
            events,
        }
    }

    pub fn create(&mut self, domain: Arc<FailureDomain>, launcher: Option<StreamId>) -> StreamId {
        self.created = self.created.wrapping_add(1);
        let label = Label { number: self.created, ..Label::default() };
        self.streams.insert(StreamState::new(label, domain, launcher))
    }

    pub fn remove(&mut self, id: StreamId) {
        self.deactivate(id);
        if let Some(stream) = self.streams.remove(id) {
            self.events.emit(|| Observation::Closed(id, stream.label));
        }
    }

    #[inline]
    pub fn push(&mut self, id: StreamId, op: Op, call: Call) -> Point {
        let stream = &mut self.streams[id];
        stream.queue.queued += 1;
        let point = Point { stream: id, task: stream.queue.queued };
        if let Op::Reach(milestone) = &op {
            _ = milestone.point.set(point);
        }
        if let Some(key) = op.wakes() {
            self.wakers.insert((key, point));
        }
        self.events.emit(|| Observation::Queued(TaskInfo { point, stream: stream.label, call, op: &op }));
        stream.queue.tasks.push_back(QueuedTask { op, call });
        if stream.active_index.is_none() {
            stream.active_index = Some(self.active.len());
            self.active.push(id);
        }
        point
    }

    /// The stream's first task that has not started, as observers see it.
    pub fn next_task(&self, id: StreamId) -> Option<TaskInfo<'_>> {
        let stream = &self.streams[id];
        let task = stream.queue.tasks.front()?;
        let point = Point { stream: id, task: stream.queue.done + 1 };
        Some(TaskInfo { point, stream: stream.label, call: task.call, op: &task.op })
    }

    /// Takes the stream's next task, which is then running.
    #[inline]
    pub fn start(&mut self, id: StreamId) -> Option<(Point, QueuedTask)> {
        let stream = &mut self.streams[id];
        let task = stream.queue.tasks.pop_front()?;
        let point = Point { stream: id, task: stream.queue.done + 1 };
        stream.running = Some(RunningTask { thread: threads::current_id(), was_aborted: false, dropped_behind: 0 });
        if let Some(key) = task.op.wakes() {
            self.wakers.remove(&(key, point));
        }
        self.events.emit_detail(|| {
            Observation::Started(TaskInfo { point, stream: stream.label, call: task.call, op: &task.op })
        });
        self.fallout.follow(&self.streams, point, &task.op);
        Some((point, task))
    }

    /// Undoes [`Self::start`] for a wait that lost its signal to another process.
    pub fn put_back(&mut self, id: StreamId, task: QueuedTask) {
        let stream = &mut self.streams[id];
        stream.queue.tasks.push_front(task);
        stream.running = None;
    }

    /// Ends the stream's running task.
    #[inline]
    pub fn finish(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(id) else { return };
        self.events.emit_detail(|| Observation::Finished(Point { stream: id, task: stream.queue.done + 1 }));
        stream.queue.done += 1 + stream.running.take().map_or(0, |running| running.dropped_behind);
        stream.queue.waiting_since = None;
        self.deactivate_if_done(id);
    }

    /// A graph's side lane is removed as well.
    #[inline]
    fn deactivate_if_done(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        if stream.queue.unfinished() > 0 {
            return;
        }
        if stream.launcher.is_some() { self.remove(id) } else { self.deactivate(id) }
    }

    #[inline]
    fn deactivate(&mut self, id: StreamId) {
        let Some(index) = self.streams.get_mut(id).and_then(|stream| stream.active_index.take()) else { return };
        self.active.swap_remove(index);
        if let Some(&moved) = self.active.get(index) {
            self.streams[moved].active_index = Some(index);
        }
    }

    /// Drops the tasks that have not started, of every stream that `is_affected` picks.
    pub fn drop_pending(&mut self, is_affected: impl Fn(StreamId, &StreamState) -> bool) {
        let ids: Vec<_> = self.active.iter().copied().filter(|&id| is_affected(id, &self.streams[id])).collect();
        let unblocked: Vec<_> = self.mailboxes.values_mut().flat_map(|queue| queue.cancel(&ids)).collect();
        for id in ids {
            self.events.emit(|| Observation::Dropped(id));
            self.fallout.add_dropped(&self.streams, id);
            self.wakers.retain(|(_, point)| point.stream != id);
            let stream = &mut self.streams[id];
            let count = std::mem::take(&mut stream.queue.tasks).len() as u64;
            match &mut stream.running {
                Some(running) => {
                    running.was_aborted = true;
                    running.dropped_behind += count;
                }
                None => stream.queue.done += count,
            }
            stream.queue.waiting_since = None;
            self.deactivate_if_done(id);
        }
        for id in unblocked {
            self.finish(id);
        }
    }

    pub fn abort(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(id) else { return };
        stream.host.aborts += 1;
        stream.hold.injected = None;
        if stream.queue.unfinished() > 0 {
            self.drop_pending(|other, stream| other == id || stream.launcher == Some(id));
        }
    }

    /// A stream that is gone will do nothing more, so all its points count as reached.
    #[inline]
    pub fn reached(&self, point: Point) -> bool {
        self.streams.get(point.stream).is_none_or(|stream| stream.queue.done >= point.task)
    }

    /// A queued task that wakes `key`, on another stream than `except`.
    pub fn waker(&self, key: usize, except: Option<StreamId>) -> Option<Point> {
        let first = Point { stream: StreamId::from(slotmap::KeyData::from_ffi(0)), task: 0 };
        let queued = self.wakers.range((key, first)..).take_while(|(other, _)| *other == key);
        queued.map(|&(_, point)| point).find(|point| Some(point.stream) != except)
    }

    #[inline]
    pub fn readiness(&mut self, id: StreamId) -> Readiness {
        let stream = &self.streams[id];
        let Some(task) = stream.queue.tasks.front() else { return Readiness::Unavailable };
        if stream.running.is_some() || stream.hold.is_on() {
            return Readiness::Unavailable;
        }
        let (waiting, timeout) = match &task.op {
            Op::After { milestone, timeout } => match milestone.point() {
                Some(point) if !self.reached(point) => (Readiness::AwaitsPoint(point), *timeout),
                _ => return Readiness::Ready,
            },
            Op::Await { word, until, timeout, .. } => match word.get(self.memory) {
                Ok(value) if !until.passes(value) => (Readiness::AwaitsSignal(word.key()), *timeout),
                // A word that cannot be read lets the task start, and fail.
                _ => return Readiness::Ready,
            },
            _ => return Readiness::Ready,
        };
        if self.expired(id, timeout).is_some() { Readiness::Ready } else { waiting }
    }

    /// `timeout`, if the stream's next task has waited that long since it was first found waiting.
    pub fn expired(&mut self, id: StreamId, timeout: Option<Duration>) -> Option<Duration> {
        let timeout = timeout?;
        let since = self.streams[id].queue.waiting_since.get_or_insert_with(Instant::now);
        (since.elapsed() >= timeout).then_some(timeout)
    }

    /// The stream whose next task brings `goal` closer and can start now, following waits back to their sources.
    /// `path` keeps the waits that were followed between calls, so a long chain is walked once.
    #[inline]
    pub fn next_for(&mut self, goal: Point, path: &mut Vec<Point>) -> Option<StreamId> {
        while path.last().is_some_and(|&point| self.reached(point)) {
            path.pop();
        }
        let mut awaits_signal = false;
        // A longer path is a cycle.
        while path.len() <= self.active.len() {
            let id = path.last().unwrap_or(&goal).stream;
            let source = match self.readiness(id) {
                Readiness::Ready => return Some(id),
                Readiness::AwaitsPoint(point) => Some(point),
                Readiness::AwaitsSignal(key) => {
                    awaits_signal = true;
                    self.waker(key, Some(id))
                }
                Readiness::Unavailable => None,
            };
            let Some(source) = source else { break };
            path.push(source);
        }
        path.clear();
        // A signal may also come from a kernel or a copy, or from a peer that needs our other work first.
        if awaits_signal { self.any_ready(0) } else { None }
    }

    /// Some stream whose next task can start, looking from index `from` on.
    pub fn any_ready(&mut self, from: usize) -> Option<StreamId> {
        let count = self.active.len();
        (0..count).find_map(|step| {
            let id = self.active[(from + step) % count];
            matches!(self.readiness(id), Readiness::Ready).then_some(id)
        })
    }
}
