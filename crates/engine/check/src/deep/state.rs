//! All that the lock of `--check all` guards, and what each access does to it. It notes what is to be compared or
//! reported, and leaves that work to its caller.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use sim::Call;
use sim::host::read_traps;
use sim::memory::{Block, Memory, Origin, Place, Region};
use sim::observe::{Label, running};
use sim::stream::{Access, Nature, Op, Point, Rows, StreamId};

use super::accesses::{nature, place_of, span};
use super::clock::{Epoch, HOST};
use super::downloads::Downloads;
use super::order::Order;
use super::pinned::Pinned;
use super::race;
use super::recycled::{Owner, Recycled};
use super::shadow::{Shadow, Use};
use super::shape::Shape;
use super::unwritten::{self, Doubts, Fate, Unwritten};
use crate::advice::Advisor;
use crate::kernel_use::KernelUse;
use crate::pending::is_flag;
use crate::sweeper::Sweeper;
use crate::{Finding, access, tensors, torch};

/// Who makes an access: a task, or with no `task` the host.
#[derive(Clone, Copy)]
pub struct Actor {
    pub call: Call,
    pub task: Option<(Point, Label)>,
    /// The host's time at the call.
    pub asked_at: u64,
    pub is_stand_in: bool,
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
    pub shadow: Shadow,
    sweeper: Sweeper,
    pub prunings: u64,
    pub pinned: Pinned,
    /// The host's time at the last signal to each word of pinned memory, which the shadow does not record.
    pub signalled: BTreeMap<usize, u64>,
    pub downloads: Downloads,
    pub unwritten: Unwritten,
    pub recycled: Recycled,
    pub doubts: Doubts,
    /// Blocks that other processes may write.
    pub exported: BTreeSet<u64>,
    /// The host's last free or unmap of each address, with its time, while an earlier task may yet go there.
    frees: RangeMap<usize, (u64, Block)>,
    pub running: BTreeMap<StreamId, Actor>,
    /// Tasks that have not started, and whose results the host polls for.
    pub polled: BTreeSet<Point>,
    pub findings: Vec<Finding>,
}

impl State {
    pub fn new(advisor: Advisor) -> Self {
        Self { advisor, downloads: Downloads::new(advisor), ..Self::default() }
    }

    /// A task that has used `block`, and that the host has not seen complete.
    pub fn unseen_user_of(&self, block: &Block) -> Option<(Call, Label)> {
        let (id, range) = place_of(block);
        let unseen =
            self.shadow.unknown_uses(id, range.into(), false, |epoch| self.order.host_may_know(epoch)).next()?;
        Some((unseen.call, unseen.stream?))
    }

    pub fn tensor_allocated(&mut self, region: Region, memory: &Memory) {
        self.recycled.allocated(Owner { region, allocated: tensors::allocators_call(), time: self.order.tick().time });
        self.sweep(memory);
    }

    /// Makes the tensors in `range` that were allocated by `time` count as never written.
    fn renew(&mut self, range: Range<usize>, time: u64, memory: &Memory) {
        for Owner { region, .. } in self.recycled.advance(range, time) {
            if self.is_ours_alone(&region, memory) {
                self.unwritten.inherit(&region, std::slice::from_ref(&(0..region.size())));
            }
        }
    }

    /// The host frees `block`, and no task is known to use it.
    pub fn freed_unnoticed(&mut self, block: &Block, memory: &Memory) {
        let range = place_of(block).1;
        if matches!(block.origin, Origin::Allocated | Origin::Mapped) && !range.is_empty() {
            self.frees.insert(range, (self.order.tick().time, *block));
            self.sweep(memory);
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
        let Range { start, end } = span(region);
        let mut parts = RangeSet::from_iter(self.unwritten.within(region, (start..end).into(), memory));
        // A kernel asks about a whole segment, where other streams may still use what later tensors will replace.
        let time = running().and_then(|task| self.running.get(&task.stream)).map_or(0, |actor| actor.asked_at);
        let tensors = self.recycled.due(start..end, time).filter(|it| self.is_ours_alone(&it.region, memory));
        parts.extend(tensors.map(|it| span(&it.region)).map(|it| it.start.max(start) - start..it.end.min(end) - start));
        parts.into_iter().collect()
    }

    pub fn kernel_used(&mut self, task: Point, used: KernelUse, memory: &Memory) {
        match used {
            KernelUse::Access(access) => self.touched(task, access, memory),
            KernelUse::Opens(block) => self.downloads.exempt(&block),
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

    pub fn touched(&mut self, point: Point, access: Access, memory: &Memory) {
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

    pub fn forget(&mut self, block: &Block) {
        let (id, range) = place_of(block);
        self.shadow.clear(id, range.clone());
        while let Some((&word, _)) = self.signalled.range(range.clone()).next() {
            self.signalled.remove(&word);
        }
        self.recycled.forget(range.clone());
        self.downloads.forget_block(block.id);
        self.order.forget_words(range);
        self.unwritten.freed(block);
        self.exported.remove(&block.id);
    }

    pub fn perform(&mut self, actor: Actor, op: &Op, memory: &Memory) {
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
                    Some(_) if !region.place().is_device() && actor.task.is_none() && torch::is_falling_back() => {}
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
        self.renew(shape.span(), actor.asked_at, memory);
        if region.place() == Place::Pinned && !self.downloads.is_empty() {
            read_traps::lift(&shape.span());
        }
        if access.writes() {
            self.unwritten.write(region.block(), shape);
            self.doubts.written(shape, actor.asked_at);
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
        let report = |earlier| race::report(new, earlier, &self.recycled, memory, self.advisor);
        self.findings.extend(conflicts.into_iter().map(report));
        self.sweep(memory);
    }

    fn sweep(&mut self, memory: &Memory) {
        if self.sweeper.is_due(self.shadow.len() + self.frees.len() + self.recycled.len()) {
            let horizon = self.order.horizon();
            self.shadow.prune(&horizon);
            self.renew(0..usize::MAX, horizon.get(HOST), memory);
            let frees = std::mem::take(&mut self.frees).into_iter();
            self.frees = frees.filter(|&(_, (time, _))| time > horizon.get(HOST)).collect();
            self.prunings += 1;
            self.sweeper.swept(self.shadow.len() + self.frees.len() + self.recycled.len());
        }
    }

    fn reads_unwritten(&mut self, actor: Actor, region: Region, parts: &[Range<usize>], fate: Fate, memory: &Memory) {
        let lifetime = || self.recycled.lifetime(&region, memory);
        let finding = unwritten::report(region, parts, fate, (actor.call, actor.stream()), lifetime, self.advisor);
        let allocated = self.recycled.owner(region.addr().get()).map(|tensor| tensor.allocated);
        match finding {
            Some(_) if allocated.as_ref().is_some_and(tensors::is_for_warm_up) => {}
            Some(finding) if allocated.is_some() => {
                self.doubts.add(finding, region.addr().get() + parts[0].start, actor.asked_at);
            }
            finding => self.findings.extend(finding),
        }
    }
}
