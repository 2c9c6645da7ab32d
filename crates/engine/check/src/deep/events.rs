//! What each event of the streams does to the [`State`].

use sim::Call;
use sim::memory::{Memory, Place};
use sim::observe::{Observation, TaskInfo, running};
use sim::stream::{Blocking, Op, Point, StreamId, Word};

use super::accesses::span;
use super::clock::{Epoch, HOST};
use super::order::HostSnapshot;
use super::pinned::{self, Ticket, Watch};
use super::recycled::Recycled;
use super::state::{Actor, State};
use super::unstarted;
use super::unwritten::Unwritten;
use crate::pending::tells_the_host;

impl State {
    pub fn observe(&mut self, event: &Observation, memory: &Memory) {
        match *event {
            Observation::Queued(ref task) => self.queued(task, memory),
            Observation::Started(ref task) => self.started(task, memory),
            Observation::Touched(point, access) => self.touched(point, access, memory),
            Observation::Ran(point) => self.pinned.ran(point.stream),
            Observation::Finished(point) => self.finished(point.stream),
            Observation::Dropped(stream) => {
                self.order.dropped(stream);
                self.pinned.forget_stream(stream);
                self.downloads.forget_unstarted(stream);
            }
            Observation::Closed(stream, _) => {
                self.order.closed(stream);
                self.pinned.forget_stream(stream);
                self.downloads.forget_unstarted(stream);
                self.running.remove(&stream);
            }
            Observation::Seen(point) => self.order.seen(point),
            Observation::Polled(point) if self.order.has_started(point) => self.order.perhaps_seen(point),
            Observation::Polled(point) => _ = self.polled.insert(point),
            Observation::CellChanged(cell) => self.order.cell_changed(cell, memory),
            Observation::CellSeen(cell) => self.order.cell_seen(cell, memory),
            Observation::Performing(op, call) => {
                let task = running().and_then(|point| self.running.get(&point.stream)?.task);
                let asked_at = self.order.tick().time;
                self.perform(Actor { call, task, asked_at, is_stand_in: false }, op, memory);
            }
            Observation::Allocated(block) => self.unwritten.allocated(block),
            Observation::Freed(block) | Observation::MarkedInternal(block) => self.forget(block),
            Observation::Exported(region) => {
                self.unwritten.forget(region.block());
                self.exported.insert(region.block());
            }
            _ => {}
        }
        if !self.doubts.is_empty() {
            self.findings.extend(self.doubts.confirm(self.order.horizon().get(HOST)));
        }
        if std::mem::take(&mut self.order.host_advanced) {
            let Self { order, findings, .. } = self;
            self.pinned.settle(|epoch| order.host_knows(epoch));
            self.downloads.settle(|epoch| order.host_knows(epoch), |epoch| order.is_polled(epoch), memory, findings);
        }
    }

    /// Checks the `tasks` that never started as if they had run, and ends all watches. Returns those that it took.
    pub fn finish<'a>(&mut self, tasks: &[TaskInfo<'a>], memory: &Memory) -> Vec<TaskInfo<'a>> {
        let tasks: Vec<_> = tasks.iter().copied().filter(|task| !self.order.has_started(task.point)).collect();
        let ordered = unstarted::in_order(&tasks, |stream| self.order.is_meeting(stream), memory);
        // What a stand-in would have written is not known.
        let mut knows_writes = self.running.is_empty();
        for task in &ordered {
            if !knows_writes {
                self.unwritten = Unwritten::default();
                self.recycled = Recycled::default();
            }
            knows_writes &= task.op.blocking() == Blocking::Never;
            self.finished(task.point.stream);
            self.started(task, memory);
        }
        self.findings.extend(self.doubts.confirm(u64::MAX));
        self.pinned.settle(|_| true);
        self.downloads.settle(|_| true, |epoch| self.order.is_polled(epoch), memory, &mut self.findings);
        ordered
    }

    fn queued(&mut self, task: &TaskInfo, memory: &Memory) {
        self.downloads.look(Call::current());
        if let Op::Await { word: Word::Memory(word), .. } = task.op {
            self.downloads.exempt(word);
        }
        for access in pinned::watched(task.op, memory) {
            let region = access.region();
            let prepared = self.pinned.prepared(&region).filter(|prepared| prepared.prunings == self.prunings);
            let (checksum, time) = match prepared {
                Some(it) if !self.shadow.has_unknown_write(&region, |epoch| it.host.knows(epoch)) => {
                    (it.checksum, it.host.time)
                }
                _ if self.shadow.has_unknown_write(&region, |epoch| self.order.host_knows(epoch)) => (None, 0),
                // Rare: the host has just now seen a write complete, which may have been under way during the checksum.
                _ => (pinned::checksum(&region, memory), self.order.tick().time),
            };
            self.pinned.queue(task.point, Watch::new(access, checksum, time, task));
            if access.writes() {
                let is_idle = |range| self.shadow.is_idle(region.block(), range, |epoch| self.order.host_knows(epoch));
                self.downloads.queued(task, region, is_idle, memory);
            }
        }
        // A new tensor is no flag: it has no first value that the host could watch change.
        if let Some(region) = self.downloads.makes_destination(&task.call).then(|| pinned::flag(task.op)).flatten() {
            let is_idle = |range| self.shadow.is_idle(region.block(), range, |epoch| self.order.host_knows(epoch));
            self.downloads.queued(task, region, is_idle, memory);
        }
        self.order.queued(task);
    }

    fn started(&mut self, task: &TaskInfo, memory: &Memory) {
        let stream = task.point.stream;
        let snapshot = self.order.started(task, memory);
        let asked_at = snapshot.as_ref().map_or(0, |snapshot| snapshot.time);
        let is_stand_in = task.op.blocking() == Blocking::Program;
        // Most tasks are records and waits, which only order others.
        if matches!(task.op, Op::Reach(_) | Op::After { .. }) && self.polled.is_empty() {
            return;
        }
        let actor = Actor { call: task.call, task: Some((task.point, task.stream)), asked_at, is_stand_in };
        let mut watches = self.pinned.take(task.point);
        for watch in &mut watches {
            if !snapshot.as_ref().is_some_and(|snapshot| self.must_be_unchanged(watch, stream, snapshot)) {
                watch.checksum = None;
            }
        }
        match task.op {
            Op::Signal { word: Word::Memory(region), .. } => {
                self.unwritten.write(region.block(), span(region).into());
                if region.place() == Place::Pinned {
                    self.pinned.before_write(span(region));
                    self.signalled.insert(region.addr().get(), self.order.tick().time);
                }
            }
            Op::Await { word: Word::Memory(region), .. } => {
                for epoch in self.shadow.last_writes(region) {
                    self.order.follows_write(stream, epoch);
                }
            }
            Op::Replaceable(current) => self.perform(actor, &current.lock().clone(), memory),
            op => self.perform(actor, op, memory),
        }
        for mut watch in watches {
            let epoch = self.order.access(stream).0;
            // A copy between pinned buffers may overwrite its own source.
            if !watch.access.writes() && self.shadow.has_unknown_write(&watch.access.region(), |other| other != epoch) {
                watch.checksum = None;
            }
            self.pinned.start(stream, watch, epoch);
        }
        if self.downloads.has_point(task.point) {
            let is_polled = self.polled.range(task.point..Point { stream, task: u64::MAX }).next().is_some();
            let (epoch, clock) = self.order.access(stream);
            let may_read = clock.get(HOST) != asked_at;
            self.downloads.started((task.point, epoch), (may_read, is_polled), memory, &mut self.findings);
        }
        if self.polled.remove(&task.point) {
            self.order.perhaps_seen(task.point);
        }
        if tells_the_host(task.op) {
            self.order.seen(task.point);
        }
        if matches!(task.op, Op::Work(_) | Op::Replaceable(_)) {
            self.running.insert(stream, actor);
        }
    }

    /// Whether nothing had the right to write a copy's buffer between its queueing and its start.
    fn must_be_unchanged(&mut self, watch: &Watch, stream: StreamId, queued: &HostSnapshot) -> bool {
        let region = watch.access.region();
        let words = region.addr().get().saturating_sub(size_of::<u64>() - 1)..span(&region).end;
        // The host has that right if the stream waits for the host first.
        self.order.access(stream).1.get(HOST) == queued.time
            && !self.shadow.has_unknown_write(&region, |epoch| queued.knows(epoch))
            && self.signalled.range(words).all(|(_, &time)| time < watch.time)
    }

    /// A copy has run, and its buffer now has `checksum`.
    pub fn hashed(&mut self, ticket: Ticket, checksum: Option<u64>, memory: &Memory) {
        let Some(watch) = self.pinned.watch(ticket) else { return };
        watch.checksum = checksum;
        let Ticket { region, epoch } = ticket;
        let is_over =
            |other: Epoch| self.order.host_knows(other) || (other.slot == epoch.slot && other.time <= epoch.time);
        self.downloads.ran(epoch, &region, |range| self.shadow.is_idle(region.block(), range, is_over), memory);
    }

    fn finished(&mut self, stream: StreamId) {
        self.running.remove(&stream);
        self.order.finished(stream);
    }
}
