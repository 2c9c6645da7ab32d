//! Happens-before among streams and the host.
//!
//! A task takes the host's clock when it is queued, and the clocks of what it waited for when it starts. Where the
//! true order cannot be known, more is assumed: that may hide a race, but never invents one.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use sim::memory::{Memory, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Blocking, Cell, Milestone, Op, Point, StreamId, Word};

use super::clock::{Clock, Epoch, HOST};
use crate::sweeper::Sweeper;

/// What the host knew when it queued a task.
#[derive(Clone)]
pub struct HostSnapshot {
    task: u64,
    known: Arc<Clock>,
    pub time: u64,
}

impl HostSnapshot {
    pub fn knows(&self, epoch: Epoch) -> bool {
        if epoch.slot == HOST { epoch.time <= self.time } else { self.known.knows(epoch) }
    }

    fn add_to(&self, clock: &mut Clock) {
        clock.join(&self.known);
        clock.set(HOST, clock.get(HOST).max(self.time));
    }
}

/// A stream's place in the clocks, which it takes at its first access.
#[derive(Clone, Copy)]
struct ClockSlot {
    first: Epoch,
    first_task: u64,
    last_access: u64,
}

/// What is known about one stream.
#[derive(Default)]
struct Timeline {
    label: Label,
    clock: Clock,
    slot: Option<ClockSlot>,
    snapshots: VecDeque<HostSnapshot>,
    /// The task that started last.
    task: u64,
    running: bool,
    /// Its running task waits for the program's callback.
    calls_back: bool,
    /// While it runs a collective: what came before the other ranks' parts of it.
    met: Option<Clock>,
}

impl Timeline {
    /// What is known once the stream's first `task` tasks are done.
    fn clock_at(&self, task: u64) -> Clock {
        let mut clock = self.clock.clone();
        if let Some(ClockSlot { first, first_task, .. }) = self.slot.filter(|_| task < self.task) {
            clock.set(first.slot, first.time - 1 + (task + 1).saturating_sub(first_task));
        }
        clock
    }
}

#[derive(Default)]
pub struct Order {
    /// What the host knows of the streams. Its own time is `now`.
    host: Arc<Clock>,
    now: u64,
    /// What it may have learnt by polling.
    polled: Clock,
    /// The host has learnt something since this was last cleared.
    pub host_advanced: bool,
    timelines: BTreeMap<StreamId, Timeline>,
    slots: usize,
    /// The slots of streams that are gone: their last access, and their last time.
    vacant: Vec<(Epoch, u64)>,
    milestones: BTreeMap<Point, (Weak<Milestone>, Clock)>,
    /// What came before the signals of each word. A cell's weak reference keeps its key from being used again.
    words: BTreeMap<usize, (Option<Weak<Cell>>, Clock)>,
    /// All that other processes may have learnt, and may pass back to us.
    outside: Clock,
    sweeper: Sweeper,
}

fn is_shared(word: &Word, memory: &Memory) -> bool {
    match word {
        Word::Cell(cell) => cell.is_shared(),
        Word::Memory(region) => !memory.is_private(region),
    }
}

impl Order {
    /// A new moment of the host.
    pub fn tick(&mut self) -> Epoch {
        self.now += 1;
        Epoch { slot: HOST, time: self.now }
    }

    fn host_clock(&mut self) -> Clock {
        let mut clock = Clock::clone(&self.host);
        clock.set(HOST, self.tick().time);
        clock
    }

    pub fn host_knows(&self, epoch: Epoch) -> bool {
        epoch.slot == HOST || self.host.knows(epoch)
    }

    pub fn host_may_know(&self, epoch: Epoch) -> bool {
        self.host_knows(epoch) || self.is_polled(epoch)
    }

    pub fn is_polled(&self, epoch: Epoch) -> bool {
        self.polled.knows(epoch)
    }

    pub fn perhaps_seen(&mut self, point: Point) {
        if let Some(clock) = self.clock_at(point) {
            self.polled.join(&clock);
        }
    }

    pub fn snapshot(&mut self, task: u64) -> HostSnapshot {
        HostSnapshot { task, time: self.tick().time, known: self.host.clone() }
    }

    pub fn has_started(&self, point: Point) -> bool {
        let next = self.timelines.get(&point.stream).and_then(|timeline| timeline.snapshots.front());
        next.is_none_or(|next| next.task > point.task)
    }

    /// Whether the stream is inside a collective.
    pub fn is_meeting(&self, stream: StreamId) -> bool {
        self.timelines.get(&stream).is_some_and(|timeline| timeline.met.is_some())
    }

    fn join_host(&mut self, clock: &Clock) {
        Arc::make_mut(&mut self.host).join(clock);
        self.host_advanced = true;
    }

    pub fn queued(&mut self, task: &TaskInfo) {
        let snapshot = self.snapshot(task.point.task);
        let timeline = self.timelines.entry(task.point.stream).or_default();
        timeline.label = task.stream;
        timeline.snapshots.push_back(snapshot);
    }

    /// Takes in what the task waited for, and passes on what it signals. A wait that starts again has no snapshot.
    pub fn started(&mut self, task: &TaskInfo, memory: &Memory) -> Option<HostSnapshot> {
        let Point { stream, task: number } = task.point;
        let timeline = self.timelines.get_mut(&stream)?;
        let is_next = timeline.snapshots.front().is_some_and(|snapshot| snapshot.task == number);
        let snapshot = if is_next { timeline.snapshots.pop_front() } else { None };
        if let Some(snapshot) = &snapshot {
            snapshot.add_to(&mut timeline.clock);
        }
        timeline.task = number;
        timeline.running = true;
        timeline.calls_back = matches!(task.op, Op::Post { blocks: true, .. });
        if let Some(ClockSlot { first, first_task, .. }) = timeline.slot {
            timeline.clock.set(first.slot, first.time + (number - first_task));
        }
        match task.op {
            Op::Reach(milestone) => {
                self.milestones.insert(task.point, (Arc::downgrade(milestone), timeline.clock.clone()));
                self.sweep();
            }
            Op::After { milestone, .. } => {
                let Some(point) = milestone.point() else { return snapshot };
                if let Some((_, marked)) = self.milestones.get(&point) {
                    timeline.clock.join(marked);
                } else {
                    let clock = self.clock_at(point).unwrap_or_else(|| Clock::clone(&self.host));
                    self.join_stream(stream, &clock);
                }
            }
            Op::Signal { word, .. } => {
                let clock = timeline.clock.clone();
                self.release(word, &clock, memory);
            }
            Op::Await { word, then, .. } => {
                let mut clock = timeline.clock.clone();
                let signalled = self.acquire(word, memory);
                self.join_stream(stream, &signalled);
                if then.is_some() && is_shared(word, memory) {
                    clock.join(&signalled);
                    self.outside.join(&clock);
                }
            }
            op if op.blocking() == Blocking::Peers => self.meet_peers(stream),
            _ => {}
        }
        snapshot
    }

    /// Tasks that meet run at the same time, and neither ends before the other has started.
    fn meet_peers(&mut self, stream: StreamId) {
        let before = |timeline: &Timeline| timeline.clock_at(timeline.task - 1);
        let own = before(&self.timelines[&stream]);
        let device = self.timelines[&stream].label.device;
        let mut met = Clock::default();
        for timeline in
            self.timelines.values_mut().filter(|timeline| timeline.met.is_some() && timeline.label.device != device)
        {
            met.join(&before(timeline));
            timeline.met.get_or_insert_default().join(&own);
        }
        self.outside.join(&own);
        self.timelines.entry(stream).or_default().met = Some(met);
    }

    fn join_stream(&mut self, stream: StreamId, clock: &Clock) {
        self.timelines.entry(stream).or_default().clock.join(clock);
    }

    fn clock_at(&self, point: Point) -> Option<Clock> {
        let marked = self.milestones.get(&point).map(|(_, clock)| clock.clone());
        marked.or_else(|| Some(self.timelines.get(&point.stream)?.clock_at(point.task)))
    }

    fn release(&mut self, word: &Word, clock: &Clock, memory: &Memory) {
        let cell = if let Word::Cell(cell) = word { Some(Arc::downgrade(cell)) } else { None };
        self.words.entry(word.key()).or_insert_with(|| (cell, Clock::default())).1.join(clock);
        if is_shared(word, memory) {
            self.outside.join(clock);
        }
        self.sweep();
    }

    fn acquire(&mut self, word: &Word, memory: &Memory) -> Clock {
        let mut clock = self.words.get(&word.key()).map(|(_, clock)| clock.clone()).unwrap_or_default();
        let is_shared = is_shared(word, memory);
        if is_shared {
            clock.join(&self.outside);
        }
        // The host may have stored to the word, or asked another process to.
        if is_shared || matches!(word, Word::Memory(region) if !region.place().is_device()) {
            clock.join(&self.host_clock());
        }
        clock
    }

    /// The stream's wait was ended by a plain write, made at `epoch`.
    pub fn follows_write(&mut self, stream: StreamId, epoch: Epoch) {
        let writer =
            self.timelines.values().find(|timeline| timeline.slot.is_some_and(|slot| slot.first.slot == epoch.slot));
        let mut clock = writer.map(|timeline| timeline.clock.clone()).unwrap_or_else(|| self.host_clock());
        clock.set(epoch.slot, clock.get(epoch.slot).max(epoch.time));
        self.join_stream(stream, &clock);
    }

    pub fn finished(&mut self, stream: StreamId) {
        let Some(timeline) = self.timelines.get_mut(&stream) else { return };
        timeline.running = false;
        if let Some(met) = timeline.met.take() {
            timeline.clock.join(&met);
        }
        if std::mem::take(&mut timeline.calls_back) {
            let host = self.host_clock();
            self.join_stream(stream, &host);
        }
    }

    /// The moment of an access by the stream's running task, and what that task knows.
    pub fn access(&mut self, stream: StreamId) -> (Epoch, &Clock) {
        let timeline = self.timelines.entry(stream).or_default();
        let slot = timeline.slot.get_or_insert_with(|| {
            // Going on with the slot of a stream whose accesses all came before keeps the clocks short.
            let reusable = self.vacant.iter().position(|&(last_access, _)| timeline.clock.knows(last_access));
            let (slot, end) = match reusable.map(|position| self.vacant.swap_remove(position)) {
                Some((last_access, end)) => (last_access.slot, end),
                None => {
                    self.slots += 1;
                    (self.slots, 0)
                }
            };
            timeline.clock.set(slot, end + 1);
            ClockSlot { first: Epoch { slot, time: end + 1 }, first_task: timeline.task, last_access: 0 }
        });
        slot.last_access = timeline.clock.get(slot.first.slot);
        (Epoch { slot: slot.first.slot, time: slot.last_access }, &timeline.clock)
    }

    pub fn seen(&mut self, point: Point) {
        if let Some(clock) = self.clock_at(point) {
            self.join_host(&clock);
        }
    }

    pub fn cell_changed(&mut self, cell: &Arc<Cell>, memory: &Memory) {
        let clock = self.host_clock();
        self.release(&Word::Cell(cell.clone()), &clock, memory);
    }

    pub fn cell_seen(&mut self, cell: &Arc<Cell>, memory: &Memory) {
        let clock = self.acquire(&Word::Cell(cell.clone()), memory);
        self.join_host(&clock);
    }

    /// The host copies `region`, perhaps to poll a word that a stream signals.
    pub fn host_reads(&mut self, region: &Region) {
        let start = region.addr().get();
        let signalled: Vec<_> =
            self.words.range(start..start + region.size()).map(|(_, (_, clock))| clock.clone()).collect();
        signalled.iter().for_each(|clock| self.join_host(clock));
    }

    pub fn forget_words(&mut self, range: std::ops::Range<usize>) {
        while let Some((&key, _)) = self.words.range(range.clone()).next() {
            self.words.remove(&key);
        }
    }

    /// The stream's pending work is gone, which the host finds out from an error or caused itself.
    pub fn dropped(&mut self, stream: StreamId) {
        self.timelines.entry(stream).or_default().snapshots.clear();
        self.seen(Point { stream, task: u64::MAX });
    }

    pub fn closed(&mut self, stream: StreamId) {
        let Some(timeline) = self.timelines.remove(&stream) else { return };
        if timeline.label.lane == 0 {
            self.join_host(&timeline.clock);
        }
        if let Some(ClockSlot { first: Epoch { slot, .. }, last_access, .. }) = timeline.slot {
            self.vacant.push((Epoch { slot, time: last_access }, timeline.clock.get(slot)));
        }
    }

    /// What every access still to come will know.
    pub fn horizon(&mut self) -> Clock {
        let mut horizon = self.host_clock();
        for timeline in self.timelines.values() {
            if timeline.running {
                horizon.meet(&timeline.clock);
            }
            if let Some(snapshot) = timeline.snapshots.front() {
                let mut known = Clock::default();
                snapshot.add_to(&mut known);
                horizon.meet(&known);
            }
        }
        horizon
    }

    fn sweep(&mut self) {
        if self.sweeper.is_due(self.milestones.len() + self.words.len()) {
            self.milestones.retain(|_, (milestone, _)| milestone.strong_count() > 0);
            self.words.retain(|_, (cell, _)| cell.as_ref().is_none_or(|cell| cell.strong_count() > 0));
            self.sweeper.swept(self.milestones.len() + self.words.len());
        }
    }
}
