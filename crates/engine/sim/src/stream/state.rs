//! The queues, and which task may start.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use input::options::Schedule;
use slotmap::SlotMap;

use super::background::Background;
use super::deadlock::Standstill;
use super::mailbox::Letters;
use super::stall::Sleeper;
use super::task::Task;
use super::{Failure, Group, Mailbox, Op};
use crate::Call;
use crate::host::threads;
use crate::memory::Memory;
use crate::observe::{self, Event, Label};

/// About as many tasks as a stream holds on hardware.
const QUEUE_DEPTH: usize = 2013;

slotmap::new_key_type! {
    pub struct StreamId;
}

/// The moment at which a stream has finished its first `task` tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub stream: StreamId,
    pub task: u64,
}

pub(super) struct Stream {
    /// Not started yet.
    pub tasks: VecDeque<Task>,
    pub queued: u64,
    pub done: u64,
    pub running: bool,
    /// The thread that started the running task.
    pub runner: u32,
    /// The stream was aborted since.
    pub interrupted: bool,
    pub held: bool,
    /// An injected stall, with its end if it has one.
    pub stalled_until: Option<Option<Instant>>,
    pub label: Label,
    pub depth: usize,
    /// The background runs the stream this far.
    pub due: u64,
    /// A query has answered "not ready" for this much.
    pub polled: u64,
    /// What `done` was when the watcher first saw it so, and when.
    pub stalled: Option<(u64, Instant)>,
    pub aborts: u64,
    /// Not reported to the program yet.
    pub failure: Option<Arc<Failure>>,
    pub group: Arc<Group>,
    /// For a side lane of a graph, the stream that it was launched on.
    pub launcher: Option<StreamId>,
    /// Tasks dropped behind the running one, which count as done when it is.
    dropped: u64,
    /// When the first task began to wait, if it has a timeout.
    waiting_since: Option<Instant>,
    /// Its place in `State::active`.
    position: Option<usize>,
}

impl Stream {
    #[inline]
    pub fn is_held(&self) -> bool {
        self.held || self.stalled_until.is_some_and(|end| end.is_none_or(|end| Instant::now() < end))
    }
}

/// What a stream needs before its next task can start.
pub(super) enum Need {
    Nothing,
    Point(Point),
    /// A signal with this key.
    Signal(usize),
    /// Nothing that could be run: it is empty, held or running.
    Time,
}

pub(super) struct State {
    pub streams: SlotMap<StreamId, Stream>,
    /// The streams with unfinished work.
    pub active: Vec<StreamId>,
    /// Queued tasks by what they wake.
    wakers: BTreeSet<(usize, Point)>,
    pub mailboxes: BTreeMap<Mailbox, Letters>,
    pub background: Background,
    /// Grows with everything that the program's threads do here.
    pub activity: u64,
    /// Tasks on other threads that the schedule waits for, so that a seed gives one order.
    pub in_flight: Vec<(Point, Instant)>,
    pub sleepers: Vec<Sleeper>,
    pub random: fastrand::Rng,
    pub standstill: Option<Standstill>,
    /// Streams made so far, which numbers those that get no label.
    created: u32,
    memory: &'static Memory,
}

impl State {
    pub fn new(memory: &'static Memory, schedule: Schedule) -> Self {
        Self {
            streams: SlotMap::with_key(),
            active: Vec::new(),
            wakers: BTreeSet::new(),
            mailboxes: BTreeMap::new(),
            background: Background::default(),
            activity: 0,
            in_flight: Vec::new(),
            sleepers: Vec::new(),
            random: fastrand::Rng::with_seed(if let Schedule::Random(seed) = schedule { seed } else { 0 }),
            standstill: None,
            created: 0,
            memory,
        }
    }

    pub fn create(&mut self, group: Arc<Group>, launcher: Option<StreamId>) -> StreamId {
        self.created = self.created.wrapping_add(1);
        self.streams.insert(Stream {
            tasks: VecDeque::new(),
            queued: 0,
            done: 0,
            running: false,
            runner: 0,
            interrupted: false,
            held: false,
            stalled_until: None,
            label: Label { number: self.created, ..Label::default() },
            depth: QUEUE_DEPTH,
            due: 0,
            polled: 0,
            stalled: None,
            aborts: 0,
            failure: None,
            group,
            launcher,
            dropped: 0,
            waiting_since: None,
            position: None,
        })
    }

    pub fn remove(&mut self, id: StreamId) {
        self.deactivate(id);
        self.streams.remove(id).inspect(|stream| self.memory.emit(|| Event::Closed(id, stream.label)));
    }

    #[inline]
    pub fn push(&mut self, id: StreamId, op: Op, call: Call) -> Point {
        let stream = &mut self.streams[id];
        stream.queued += 1;
        let point = Point { stream: id, task: stream.queued };
        if let Op::Reach(milestone) = &op {
            _ = milestone.point.set(point);
        }
        if let Some(key) = op.wakes() {
            self.wakers.insert((key, point));
        }
        self.memory.emit(|| Event::Queued(observe::Task { point, stream: stream.label, call, op: &op }));
        stream.tasks.push_back(Task { op, call });
        if stream.position.is_none() {
            stream.position = Some(self.active.len());
            self.active.push(id);
        }
        point
    }

    /// The stream's first task that has not started, as observers see it.
    pub fn next_task(&self, id: StreamId) -> Option<observe::Task<'_>> {
        let stream = &self.streams[id];
        let point = Point { stream: id, task: stream.done + 1 };
        stream.tasks.front().map(|task| observe::Task { point, stream: stream.label, call: task.call, op: &task.op })
    }

    /// Takes the stream's next task, which is then running.
    #[inline]
    pub fn start(&mut self, id: StreamId) -> Option<(Point, Task)> {
        let stream = &mut self.streams[id];
        let (point, task) = (Point { stream: id, task: stream.done + 1 }, stream.tasks.pop_front()?);
        (stream.running, stream.runner, stream.interrupted) = (true, threads::current_id(), false);
        if let Some(key) = task.op.wakes() {
            self.wakers.remove(&(key, point));
        }
        self.memory.emit_detail(|| {
            Event::Started(observe::Task { point, stream: stream.label, call: task.call, op: &task.op })
        });
        Some((point, task))
    }

    /// Undoes [`Self::start`] for a wait that lost its signal to another process.
    pub fn put_back(&mut self, id: StreamId, task: Task) {
        let stream = &mut self.streams[id];
        stream.tasks.push_front(task);
        stream.running = false;
    }

    #[inline]
    pub fn finish(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(id) else { return };
        self.memory.emit_detail(|| Event::Finished(Point { stream: id, task: stream.done + 1 }));
        stream.done += 1 + std::mem::take(&mut stream.dropped);
        (stream.running, stream.waiting_since) = (false, None);
        self.rest_if_done(id);
    }

    #[inline]
    fn rest_if_done(&mut self, id: StreamId) {
        match &self.streams[id] {
            stream if stream.done < stream.queued => {}
            stream if stream.launcher.is_some() => self.remove(id),
            _ => self.deactivate(id),
        }
    }

    #[inline]
    fn deactivate(&mut self, id: StreamId) {
        let Some(position) = self.streams.get_mut(id).and_then(|stream| stream.position.take()) else { return };
        self.active.swap_remove(position);
        if let Some(&moved) = self.active.get(position) {
            self.streams[moved].position = Some(position);
        }
    }

    /// Drops the tasks that have not started, of every stream that `doomed` picks.
    pub fn drop_pending(&mut self, doomed: impl Fn(StreamId, &Stream) -> bool) {
        let ids: Vec<_> = self.active.iter().copied().filter(|&id| doomed(id, &self.streams[id])).collect();
        let uncalled = self.mailboxes.values_mut().flat_map(|letters| letters.withdraw(|id| ids.contains(&id)));
        let uncalled: Vec<_> = uncalled.collect();
        for id in ids {
            self.memory.emit(|| Event::Dropped(id));
            self.wakers.retain(|(_, point)| point.stream != id);
            let stream = &mut self.streams[id];
            let count = std::mem::take(&mut stream.tasks).len() as u64;
            *(if stream.running { &mut stream.dropped } else { &mut stream.done }) += count;
            (stream.waiting_since, stream.interrupted) = (None, true);
            self.rest_if_done(id);
        }
        uncalled.into_iter().for_each(|id| self.finish(id));
    }

    pub fn abort(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(id) else { return };
        (stream.aborts, stream.stalled_until) = (stream.aborts + 1, None);
        if stream.done < stream.queued {
            self.drop_pending(|other, stream| other == id || stream.launcher == Some(id));
        }
    }

    /// A stream that is gone will do nothing more, so all its points count as reached.
    #[inline]
    pub fn reached(&self, point: Point) -> bool {
        self.streams.get(point.stream).is_none_or(|stream| stream.done >= point.task)
    }

    /// A queued task that wakes `key`, on another stream than `except`.
    pub fn waker(&self, key: usize, except: Option<StreamId>) -> Option<Point> {
        let first = Point { stream: StreamId::from(slotmap::KeyData::from_ffi(0)), task: 0 };
        let queued = self.wakers.range((key, first)..).take_while(|(other, _)| *other == key);
        queued.map(|&(_, point)| point).find(|point| Some(point.stream) != except)
    }

    #[inline]
    pub fn need(&mut self, id: StreamId, memory: &Memory) -> Need {
        let stream = &self.streams[id];
        let Some(task) = stream.tasks.front().filter(|_| !stream.running && !stream.is_held()) else {
            return Need::Time;
        };
        let (need, timeout) = match &task.op {
            Op::After { milestone, timeout } => match milestone.point().filter(|&point| !self.reached(point)) {
                Some(point) => (Need::Point(point), *timeout),
                None => return Need::Nothing,
            },
            // A word that cannot be read lets the task start, and fail.
            Op::Await { word, until, timeout, .. } if word.get(memory).is_ok_and(|value| !until.passes(value)) => {
                (Need::Signal(word.key()), *timeout)
            }
            _ => return Need::Nothing,
        };
        if self.expired(id, timeout).is_some() { Need::Nothing } else { need }
    }

    /// `timeout`, if the stream's next task has waited that long since it was first found waiting.
    pub fn expired(&mut self, id: StreamId, timeout: Option<Duration>) -> Option<Duration> {
        timeout.filter(|&timeout| self.streams[id].waiting_since.get_or_insert_with(Instant::now).elapsed() >= timeout)
    }

    /// The stream whose next task brings `goal` closer and can start now, following waits back to their sources.
    /// `trail` keeps that path between calls, so a long chain is walked once.
    #[inline]
    pub fn next_for(&mut self, goal: Point, trail: &mut Vec<Point>, memory: &Memory) -> Option<StreamId> {
        while trail.last().is_some_and(|&point| self.reached(point)) {
            trail.pop();
        }
        let mut awaits_signal = false;
        // A longer trail is a cycle.
        while trail.len() <= self.active.len() {
            let id = trail.last().unwrap_or(&goal).stream;
            let source = match self.need(id, memory) {
                Need::Nothing => return Some(id),
                Need::Point(point) => Some(point),
                Need::Signal(key) => {
                    awaits_signal = true;
                    self.waker(key, Some(id))
                }
                Need::Time => None,
            };
            let Some(source) = source else { break };
            trail.push(source);
        }
        trail.clear();
        // A signal may also come from a kernel or a copy, or from a peer that needs our other work first.
        if awaits_signal { self.any_ready(0, memory) } else { None }
    }

    /// Some stream whose next task can start, looking from position `from` on.
    pub fn any_ready(&mut self, from: usize, memory: &Memory) -> Option<StreamId> {
        let count = self.active.len();
        (0..count).find_map(|step| {
            let id = self.active[(from + step) % count];
            matches!(self.need(id, memory), Need::Nothing).then_some(id)
        })
    }
}
