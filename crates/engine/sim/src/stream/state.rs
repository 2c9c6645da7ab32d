//! All that the scheduler's lock guards: the streams, and how far each is. It runs no task and never blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use input::options::Schedule;
use slotmap::SlotMap;

use super::active::ActiveStreams;
use super::failure::{Failure, FailureDomain};
use super::fallout::Fallout;
use super::mailbox::{CallbackQueue, Mailbox};
use super::observe::{Emitter, Label, Observation, TaskInfo};
use super::panics;
use super::queue::{RunningTask, StreamState};
use super::task::{Op, QueuedTask};
use crate::call::Call;
use crate::host::sleepers::SleepingThreads;
use crate::host::threads;
use crate::id::{Point, StreamId};
use crate::memory::Memory;

pub(super) struct SchedulerState {
    pub streams: SlotMap<StreamId, StreamState>,
    pub active: ActiveStreams,
    /// The side lanes of graphs, each after the stream that it was launched on.
    lanes: BTreeSet<(StreamId, StreamId)>,
    pub stragglers: Vec<Straggler>,
    /// Tasks over which the observer has panicked. They fail when they run.
    pub doomed: BTreeSet<Point>,
    /// Queued signals and posts, by the key of their word or mailbox.
    pub wakers: BTreeSet<(usize, Point)>,
    pub mailboxes: BTreeMap<Mailbox, CallbackQueue>,
    pub background: BackgroundThreads,
    pub hosts: HostThreads,
    pub order: TaskOrder,
    pub fallout: Fallout,
    /// How many branches graphs have chosen so far.
    pub choices: u64,
    /// Streams made so far, which numbers those that get no label.
    created: u32,
    pub memory: &'static Memory,
    events: Emitter,
}

/// A task that is still running though its stream is gone.
pub(super) struct Straggler {
    pub stream: StreamId,
    pub thread: u32,
    pub domain: Arc<FailureDomain>,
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
    /// How many looks in a row have found the same.
    pub same_snapshots: u32,
}

/// A thread that sleeps until a stream reaches a point.
#[derive(Clone, Copy)]
pub(super) struct WaitingThread {
    pub thread: u32,
    pub point: Point,
    pub timed: bool,
    pub call: Call,
}

/// Two that are equal show that nothing has happened between them.
#[derive(PartialEq)]
pub(super) struct BlockedSnapshot {
    pub activity: u64,
    pub unfinished_tasks: u64,
    pub threads: SleepingThreads,
}

/// The schedule, and what the eager and random ones need so that a seed gives one order.
pub(super) struct TaskOrder {
    pub schedule: Schedule,
    pub random: fastrand::Rng,
    /// Tasks on other threads that must end before the next pick, each with the time to give up on it.
    pub in_flight: Vec<(Point, Instant)>,
}

impl TaskOrder {
    pub fn new(schedule: Schedule) -> Self {
        let seed = if let Schedule::Random(seed) = schedule { seed } else { 0 };
        Self { schedule, random: fastrand::Rng::with_seed(seed), in_flight: Vec::new() }
    }
}

impl SchedulerState {
    pub fn new(memory: &'static Memory, events: Emitter, schedule: Schedule) -> Self {
        Self {
            streams: SlotMap::with_key(),
            active: ActiveStreams::default(),
            lanes: BTreeSet::new(),
            stragglers: Vec::new(),
            doomed: BTreeSet::new(),
            wakers: BTreeSet::new(),
            mailboxes: BTreeMap::new(),
            background: BackgroundThreads::default(),
            hosts: HostThreads::default(),
            order: TaskOrder::new(schedule),
            fallout: Fallout::new(),
            choices: 0,
            created: 0,
            memory,
            events,
        }
    }

    pub fn create(&mut self, domain: Arc<FailureDomain>, launcher: Option<StreamId>) -> StreamId {
        self.created = self.created.wrapping_add(1);
        let label = Label { number: self.created, ..Label::default() };
        let id = self.streams.insert(StreamState::new(label, domain, launcher));
        self.lanes.extend(launcher.map(|launcher| (launcher, id)));
        id
    }

    pub fn lanes_of(&self, id: StreamId) -> Vec<StreamId> {
        let lanes = self.lanes.range((id, StreamId::lowest())..).take_while(|(launcher, _)| *launcher == id);
        lanes.map(|&(_, lane)| lane).collect()
    }

    pub fn remove(&mut self, id: StreamId) {
        self.active.remove(id);
        self.active.wake_up_to(Point { stream: id, task: u64::MAX });
        let Some(stream) = self.streams.remove(id) else { return };
        if let Some(launcher) = stream.launcher {
            self.lanes.remove(&(launcher, id));
        }
        self.events.try_emit(|| Observation::Closed(id, stream.label));
        if let Some(running) = stream.running {
            self.stragglers.push(Straggler { stream: id, thread: running.thread, domain: stream.domain });
        }
    }

    #[inline]
    pub fn push(&mut self, id: StreamId, op: Op, call: Call) -> Point {
        let stream = &mut self.streams[id];
        stream.queue.queued += 1;
        let point = Point { stream: id, task: stream.queue.queued };
        match &op {
            Op::Reach(milestone) => _ = milestone.point.set(point),
            Op::After { milestone, .. } => _ = milestone.waits.fetch_add(1, Relaxed),
            _ => {}
        }
        if let Some(key) = op.wakes() {
            self.wakers.insert((key, point));
        }
        if op.is_noticed() {
            stream.background.noticed = point.task;
        }
        if !self.events.try_emit(|| Observation::Queued(TaskInfo { point, stream: stream.label, call, op: &op })) {
            self.doomed.insert(point);
        }
        stream.queue.tasks.push_back(QueuedTask { op, call });
        self.active.insert(id);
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
        stream.running = Some(RunningTask {
            thread: threads::current_id(),
            blocking: task.op.blocking(),
            call: task.call,
            mailbox: None,
            was_aborted: false,
            dropped_behind: 0,
        });
        if let Some(key) = task.op.wakes() {
            self.wakers.remove(&(key, point));
        }
        let started = || Observation::Started(TaskInfo { point, stream: stream.label, call: task.call, op: &task.op });
        if !self.events.try_emit_detail(started) {
            self.doomed.insert(point);
        }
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
        let Some(stream) = self.streams.get(id) else { return self.stragglers.retain(|task| task.stream != id) };
        let point = Point { stream: id, task: stream.queue.done + 1 };
        if !self.events.try_emit_detail(|| Observation::Finished(point)) {
            self.fail_by_panic(point);
        }
        let stream = &mut self.streams[id];
        stream.queue.done += 1 + stream.running.take().map_or(0, |running| running.dropped_behind);
        self.after_progress(id);
    }

    /// For a task that has done its work, and is about to finish.
    #[cold]
    pub fn fail_by_panic(&mut self, point: Point) {
        let point = self.reported_as(point);
        let failure = Failure { error: panics::panicked(), call: Call::current(), point };
        if let Some(stream) = self.streams.get_mut(point.stream) {
            stream.host.failure.get_or_insert(Arc::new(failure));
        }
    }

    /// Where the program hears of a running task's failure. For a graph's lane, that is the stream which launched it.
    pub fn reported_as(&self, point: Point) -> Point {
        let launcher = self.streams.get(point.stream).and_then(|stream| stream.launcher);
        let next_task = |id| Some(Point { stream: id, task: self.streams.get(id)?.queue.done + 1 });
        launcher.and_then(next_task).unwrap_or(point)
    }

    /// Wakes who waited for the stream to get this far. A graph's side lane that is done is removed.
    #[inline]
    fn after_progress(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        stream.queue.waiting_since = None;
        self.active.wake_up_to(Point { stream: id, task: stream.queue.done });
        if stream.queue.unfinished() > 0 {
            return;
        }
        if stream.launcher.is_some() { self.remove(id) } else { self.active.remove(id) }
    }

    /// Drops the tasks that have not started, of every stream that `is_affected` picks.
    pub fn drop_pending(&mut self, is_affected: impl Fn(&StreamState) -> bool) {
        let ids: Vec<_> = self.active.iter().copied().filter(|&id| is_affected(&self.streams[id])).collect();
        ids.into_iter().for_each(|id| self.drop_tasks(id));
    }

    fn drop_tasks(&mut self, id: StreamId) {
        self.events.try_emit(|| Observation::Dropped(id));
        // Only through a milestone can another stream come after work that is dropped.
        let is_awaited = |task: &QueuedTask| matches!(&task.op, Op::Reach(it) if it.waits.load(Relaxed) > 0);
        if self.streams[id].queue.tasks.iter().any(is_awaited) {
            self.fallout.add_dropped(&self.streams, id);
        }
        self.active.wake(id);
        let stream = &mut self.streams[id];
        let count = stream.queue.tasks.len() as u64;
        for (task, dropped) in (stream.queue.queued - count + 1..).zip(std::mem::take(&mut stream.queue.tasks)) {
            let point = Point { stream: id, task };
            if let Some(key) = dropped.op.wakes() {
                self.wakers.remove(&(key, point));
            }
            if let Op::After { milestone, .. } = &dropped.op {
                milestone.waits.fetch_sub(1, Relaxed);
            }
            self.doomed.remove(&point);
            panics::survives(|| drop(dropped));
        }
        let Some(running) = &mut stream.running else {
            stream.queue.done += count;
            return self.after_progress(id);
        };
        running.was_aborted = true;
        running.dropped_behind += count;
        let queue = running.mailbox.and_then(|mailbox| self.mailboxes.get_mut(&mailbox));
        if queue.is_some_and(|queue| queue.cancel(id)) {
            self.finish(id);
        }
    }

    pub fn abort(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(id) else { return };
        stream.host.aborts += 1;
        stream.hold.injected = None;
        if stream.queue.unfinished() > 0 {
            self.drop_tasks(id);
            self.lanes_of(id).into_iter().for_each(|lane| self.drop_tasks(lane));
        }
    }

    /// A stream that is gone will do nothing more, so all its points count as reached.
    #[inline]
    pub fn reached(&self, point: Point) -> bool {
        self.streams.get(point.stream).is_none_or(|stream| stream.queue.done >= point.task)
    }
}
