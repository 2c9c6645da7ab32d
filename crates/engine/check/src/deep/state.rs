//! All that the lock of `--check all` guards, and what each event does to it. It notes what is to be
//! compared or reported, and leaves that work to its caller.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rangemap::RangeMap;
use sim::Call;
use sim::memory::{Block, Memory, Origin, Place, Region};
use sim::observe::{Label, Observation, TaskInfo, running};
use sim::stream::{Access, Blocking, Nature, Op, Point, Rows, StreamId, Word};

use super::accesses::{nature, place_of, span};
use super::clock::{Epoch, HOST};
use super::order::{HostSnapshot, Order};
use super::pinned::{self, Pinned, Watch};
use super::shadow::{Shadow, Use};
use super::shape::Shape;
use super::unwritten::{self, Fate, Unwritten};
use super::{race, unstarted};
use crate::advice::Advisor;
use crate::kernel_use::KernelUse;
use crate::pending::{is_flag, tells_the_host};
use crate::sweeper::Sweeper;
use crate::{Finding, access};

/// Who makes an access: a task, or with no `task` the host.
#[derive(Clone, Copy)]
struct Actor {
    call: Call,
    task: Option<(Point, Label)>,
    /// The host's time at the call.
    asked_at: u64,
    is_stand_in: bool,
}

impl Actor {
    fn stream(&self) -> Option<Label> {
        self.task.map(|(_, stream)| stream)
    }
}

#[derive(Default)]
pub struct State {
    advisor: Advisor,
    pub order: Order,
    shadow: Shadow,
    sweeper: Sweeper,
    pub prunings: u64,
    pub pinned: Pinned,
    /// The host's time at the last signal to each word of pinned memory, which the shadow does not record.
    signalled: BTreeMap<usize, u64>,
    unwritten: Unwritten,
    /// Blocks that other processes may write.
    exported: BTreeSet<u64>,
    /// The host's last free or unmap of each address, with its time, while an earlier task may yet go there.
    frees: RangeMap<usize, (u64, Block)>,
    running: BTreeMap<StreamId, Actor>,
    /// Tasks that have not started, and whose results the host polls for.
    polled: BTreeSet<Point>,
    pub findings: Vec<Finding>,
}

impl State {
    pub fn new(advisor: Advisor) -> Self {
        Self { advisor, ..Self::default() }
    }

    /// A task that has used `block`, and that the host has not seen complete.
    pub fn unseen_user_of(&self, block: &Block) -> Option<(Call, Label)> {
        let (id, range) = place_of(block);
        let unseen =
            self.shadow.unknown_uses(id, range.into(), false, |epoch| self.order.host_may_know(epoch)).next()?;
        Some((unseen.call, unseen.stream?))
    }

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
            }
            Observation::Closed(stream, _) => {
                self.order.closed(stream);
                self.pinned.forget_stream(stream);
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
        if std::mem::take(&mut self.order.host_advanced) {
            self.pinned.settle(|epoch| self.order.host_knows(epoch));
        }
    }

    /// The host frees `block`, and no task is known to use it.
    pub fn freed_unnoticed(&mut self, block: &Block) {
        let range = place_of(block).1;
        if matches!(block.origin, Origin::Allocated | Origin::Mapped) && !range.is_empty() {
            self.frees.insert(range, (self.order.tick().time, *block));
            self.sweep();
        }
    }

    /// For a stand-in's view for writing: its call, and the parts that nothing has written.
    pub fn unwritten_in_view(
        &self,
        point: Point,
        view: &Region,
        memory: &Memory,
    ) -> Option<(Call, Option<Label>, Vec<Range<usize>>)> {
        let actor = self.running.get(&point.stream).filter(|actor| actor.is_stand_in)?;
        let parts = self.unwritten.within(view, span(view).into(), memory);
        (!parts.is_empty()).then(|| (actor.call, actor.stream(), parts))
    }

    pub fn unwritten_in(&self, region: &Region, memory: &Memory) -> Vec<Range<usize>> {
        self.unwritten.within(region, span(region).into(), memory)
    }

    pub fn kernel_used(&mut self, task: Point, used: KernelUse, memory: &Memory) {
        match used {
            KernelUse::Access(access) => self.touched(task, access, memory),
            KernelUse::Polled(region) => {
                for epoch in self.shadow.last_writes(&region) {
                    self.order.follows_write(task.stream, epoch);
                }
            }
            KernelUse::Spoilt(region) if self.is_ours_alone(&region, memory) => {
                self.unwritten.inherit(&region, std::slice::from_ref(&(0..region.size())));
            }
            KernelUse::Spoilt(_) => {}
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
            }
            knows_writes &= task.op.blocking() == Blocking::Never;
            self.finished(task.point.stream);
            self.started(task, memory);
        }
        self.pinned.settle(|_| true);
        ordered
    }

    fn queued(&mut self, task: &TaskInfo, memory: &Memory) {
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

    fn touched(&mut self, point: Point, access: Access, memory: &Memory) {
        let Some(&actor) = self.running.get(&point.stream) else { return };
        if access.region().size() > 0 && !self.is_reused(actor, &access.region(), memory) {
            self.access(actor, access.into(), false, memory);
        }
    }

    /// Reports it if a task follows a bare address that has gone to another block since the task was queued.
    fn is_reused(&mut self, actor: Actor, region: &Region, memory: &Memory) -> bool {
        let Some((point, stream)) = actor.task else { return false };
        let known = self.order.access(point.stream).1.get(HOST);
        let later = self.frees.overlapping(span(region)).map(|(_, free)| *free).find(|&(time, _)| time > known);
        let Some((_, past)) = later else { return false };
        let lifetime = memory.past_lifetime((&past).into());
        let addr = region.addr().max(past.addr);
        self.findings.push(access::reused(addr, lifetime, actor.call, Some(stream), self.advisor));
        true
    }

    fn finished(&mut self, stream: StreamId) {
        self.running.remove(&stream);
        self.order.finished(stream);
    }

    fn forget(&mut self, block: &Block) {
        let (id, range) = place_of(block);
        self.shadow.clear(id, range.clone());
        while let Some((&word, _)) = self.signalled.range(range.clone()).next() {
            self.signalled.remove(&word);
        }
        self.order.forget_words(range);
        self.unwritten.freed(block);
        self.exported.remove(&block.id);
    }

    fn perform(&mut self, actor: Actor, op: &Op, memory: &Memory) {
        let nature = nature(op);
        // The source of a copy and its unwritten parts, until the copy's write comes.
        let mut carried = None;
        op.for_each_rows(|rows| {
            let region = rows.access.region();
            let is_mapped = region.block() == 0 && region.place() != Place::Pageable;
            // An access to freed memory fails, and is reported then.
            if region.size() == 0 || !memory.is_live(&region) || (is_mapped && self.is_reused(actor, &region, memory)) {
                carried = None;
                return;
            }
            self.access(actor, rows, nature == Nature::Accumulates, memory);
            let unwritten = || self.unwritten.within(&region, rows.into(), memory);
            match (rows.access, nature) {
                (_, Nature::Opaque) | (Access::Write(_), Nature::Reduces | Nature::Accumulates) => {}
                (Access::Read(_), Nature::Reduces | Nature::Accumulates) => {
                    self.reads_unwritten(actor, region, &unwritten(), Fate::ComputedWith, memory);
                }
                (Access::Read(_), Nature::Copies) => carried = Some((region, unwritten())),
                (Access::Write(_), Nature::Copies) => match carried.take().filter(|(_, parts)| !parts.is_empty()) {
                    Some((source, parts)) if !region.place().is_device() => {
                        self.reads_unwritten(actor, source, &parts, Fate::CopiedToHost, memory);
                    }
                    Some((_, parts)) if self.is_ours_alone(&region, memory) => self.unwritten.inherit(&region, &parts),
                    _ => {}
                },
            }
        });
    }

    /// Whether we see every write to `region`.
    fn is_ours_alone(&self, region: &Region, memory: &Memory) -> bool {
        let block = memory.block(region.addr()).ok().flatten();
        // Mapped memory is asked about when it is read.
        block.is_some_and(|block| {
            matches!(block.origin, Origin::Allocated | Origin::Mapped) && !self.exported.contains(&block.id)
        })
    }

    fn access(&mut self, actor: Actor, rows: Rows, is_atomic: bool, memory: &Memory) {
        let access = rows.access;
        let region = access.region();
        let shape = Shape::from(rows);
        if access.writes() {
            self.unwritten.write(region.block(), shape);
            if region.place() == Place::Pinned {
                self.pinned.before_write(shape.span());
            }
        }
        let Actor { call, asked_at, .. } = actor;
        let at = |epoch: Epoch| Use { access, shape, epoch, call, stream: actor.stream(), asked_at, is_atomic };
        let (new, conflicts) = match actor.task {
            Some((point, _)) => {
                let (epoch, clock) = self.order.access(point.stream);
                let conflicts = self.shadow.record(at(epoch), |earlier| clock.knows(earlier));
                if access.writes() && is_flag(&region) {
                    self.order.seen(point);
                }
                (at(epoch), conflicts)
            }
            None => {
                if !access.writes() && region.place().is_device() {
                    self.order.host_reads(&region);
                }
                let new = at(self.order.tick());
                (new, self.shadow.record(new, |earlier| self.order.host_knows(earlier)))
            }
        };
        self.findings.extend(conflicts.into_iter().map(|earlier| race::report(new, earlier, memory, self.advisor)));
        self.sweep();
    }

    fn sweep(&mut self) {
        if self.sweeper.is_due(self.shadow.len() + self.frees.len()) {
            let horizon = self.order.horizon();
            self.shadow.prune(&horizon);
            let frees = std::mem::take(&mut self.frees).into_iter();
            self.frees = frees.filter(|&(_, (time, _))| time > horizon.get(HOST)).collect();
            self.prunings += 1;
            self.sweeper.swept(self.shadow.len() + self.frees.len());
        }
    }

    fn reads_unwritten(&mut self, actor: Actor, region: Region, parts: &[Range<usize>], fate: Fate, memory: &Memory) {
        self.findings.extend(unwritten::report(
            region,
            parts,
            fate,
            (actor.call, actor.stream()),
            memory,
            self.advisor,
        ));
    }
}
