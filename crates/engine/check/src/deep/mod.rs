//! What `--check all` adds: races, reads of bytes that were never written, and leaks.

mod accesses;
mod clock;
mod leaks;
mod order;
mod pinned;
mod race;
mod shadow;
mod sweeper;
mod unwritten;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use accesses::{describe, nature, place_of};
use clock::{Epoch, HOST};
use input::options::Schedule;
use leaks::Leaks;
use order::Order;
use pinned::{Pinned, WatchedBuffer};
use shadow::{Shadow, Use};
use sim::Call;
use sim::memory::{Block, Memory, Origin, Region};
use sim::observe::{Label, Observation, TaskInfo, running};
use sim::stream::{Access, Nature, Op, Point, StreamId, Word};
use sweeper::Sweeper;
use unwritten::Unwritten;

use crate::advice::Advisor;
use crate::pending::{is_flag, may_be_polled, tells_the_host};
use crate::{Finding, FindingKind, access};

/// How many of the host's latest frees a task's addresses are compared with.
const FREES: usize = 256;

/// Who makes an access: a task, or with no `task` the host.
#[derive(Clone, Copy)]
struct Actor {
    call: Call,
    task: Option<(Point, Label)>,
    /// The host's time at the call.
    asked_at: u64,
}

impl Actor {
    fn stream(&self) -> Option<Label> {
        self.task.map(|(_, stream)| stream)
    }
}

struct Running {
    actor: Actor,
    watches: Vec<WatchedBuffer>,
}

#[derive(Default)]
pub struct Deep {
    schedule: Schedule,
    advisor: Advisor,
    order: Order,
    shadow: Shadow,
    sweeper: Sweeper,
    pinned: Pinned,
    unwritten: Unwritten,
    /// Blocks that other processes may write.
    exported: BTreeSet<u64>,
    leaks: Leaks,
    /// Newest first, with the host's time.
    frees: VecDeque<(u64, Block)>,
    running: BTreeMap<StreamId, Running>,
    /// The task about to start, if the host may be polling its result.
    polled: Option<Point>,
    findings: Vec<Finding>,
}

impl Deep {
    pub fn new(schedule: Schedule, advisor: Advisor) -> Self {
        Self { schedule, advisor, pinned: Pinned::new(advisor), ..Self::default() }
    }

    pub fn leaks(&self) -> Vec<Finding> {
        self.leaks.findings(self.advisor)
    }

    /// A task that has used `block`, and that the host has not seen complete.
    pub fn unseen_user_of(&self, block: &Block) -> Option<(Call, Label)> {
        let (id, range) = place_of(block);
        let unseen = self.shadow.uses(id, range).find(|earlier| !self.order.host_may_know(earlier.epoch))?;
        Some((unseen.call, unseen.stream?))
    }

    pub fn observe(&mut self, event: &Observation, memory: &Memory) -> Vec<Finding> {
        match *event {
            Observation::Queued(ref task) => {
                self.order.queued(task);
                self.pinned.queued(task, memory);
            }
            Observation::Unattended(ref task) => self.polled = may_be_polled(task.op).then_some(task.point),
            Observation::Started(ref task) => self.started(task, memory),
            Observation::Touched(point, access) => self.touched(point, access, memory),
            Observation::Finished(point) => self.finished(point, memory),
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
            Observation::CellChanged(cell) => self.order.cell_changed(cell, memory),
            Observation::CellSeen(cell) => self.order.cell_seen(cell, memory),
            Observation::Performing(op, call) => {
                let task = running().and_then(|point| self.running.get(&point.stream)?.actor.task);
                let asked_at = self.order.tick().time;
                self.perform(Actor { call, task, asked_at }, op, memory);
            }
            Observation::Allocated(block) => {
                self.unwritten.allocated(block);
                self.leaks.allocated(block);
            }
            Observation::Freed(block) => {
                if running().is_none() && block.origin == Origin::Allocated {
                    self.frees.truncate(FREES - 1);
                    self.frees.push_front((self.order.tick().time, *block));
                }
                self.freed(block);
            }
            Observation::MarkedInternal(block) => self.freed(block),
            Observation::Exported(region) => {
                self.unwritten.forget(region.block());
                self.exported.insert(region.block());
            }
            _ => {}
        }
        if std::mem::take(&mut self.order.host_advanced) {
            self.pinned.settle(|epoch| self.order.host_knows(epoch), memory, &mut self.findings);
        }
        std::mem::take(&mut self.findings)
    }

    fn started(&mut self, task: &TaskInfo, memory: &Memory) {
        let stream = task.point.stream;
        let snapshot = self.order.started(task, memory);
        let asked_at = snapshot.as_ref().map_or(0, |snapshot| snapshot.time);
        let actor = Actor { call: task.call, task: Some((task.point, task.stream)), asked_at };
        let watches = self.pinned.take(task.point);
        // The host may write a pending copy's buffer if the stream waits for the host after that.
        if let Some(snapshot) =
            snapshot.filter(|snapshot| !watches.is_empty() && self.order.access(stream).1.get(HOST) == snapshot.time)
        {
            let only_host_wrote = |watch: &&WatchedBuffer| {
                self.shadow.writes(&watch.access.region()).all(|write| snapshot.knows(write.epoch))
            };
            self.findings
                .extend(watches.iter().filter(only_host_wrote).filter_map(|watch| watch.check(memory, self.advisor)));
        }
        match task.op {
            Op::Signal { word: Word::Memory(region), .. } => {
                self.unwritten.write(region);
                self.pinned.before_write(region, memory, &mut self.findings);
                self.pinned.forget_overlapping(region);
            }
            Op::Await { word: Word::Memory(region), .. } => {
                let writes: Vec<_> = self.shadow.writes(region).map(|write| write.epoch).collect();
                writes.into_iter().for_each(|epoch| self.order.follows_write(stream, epoch));
            }
            Op::Replaceable(current) => self.perform(actor, &current.lock().clone(), memory),
            op => self.perform(actor, op, memory),
        }
        if let Some(point) = self.polled.take() {
            self.order.perhaps_seen(point);
        }
        if tells_the_host(task.op) {
            self.order.seen(task.point);
        }
        if !watches.is_empty() || matches!(task.op, Op::Work(_) | Op::Replaceable(_)) {
            self.running.insert(stream, Running { actor, watches });
        }
    }

    /// A running task follows a bare address, which may have gone to another block since the task was queued.
    fn touched(&mut self, point: Point, access: Access, memory: &Memory) {
        let Some(&Running { actor, .. }) = self.running.get(&point.stream) else { return };
        let region = access.region();
        let known = self.order.access(point.stream).1.get(HOST);
        let later = self.frees.iter().take_while(|&&(time, _)| time > known);
        match later.filter(|(_, past)| place_of(past).1.contains(&region.addr().get())).last() {
            Some((_, past)) => self.findings.push(access::reused(
                region.addr(),
                memory.past_lifetime(past.into()),
                actor.call,
                actor.stream(),
                self.advisor,
            )),
            None if region.size() > 0 => self.access(actor, access, false, memory),
            None => {}
        }
    }

    fn finished(&mut self, point: Point, memory: &Memory) {
        let watches = self.running.remove(&point.stream).map(|running| running.watches).unwrap_or_default();
        // When lazy, a thread of the program runs a task only to see it complete.
        if !watches.is_empty() && (self.schedule != Schedule::Lazy || Call::current().site == 0) {
            let epoch = self.order.access(point.stream).0;
            for watch in watches.into_iter().filter(|_| !self.order.host_knows(epoch)) {
                // A write that started while the copy ran is a race of its own.
                if self.shadow.writes(&watch.access.region()).all(|write| self.order.knows(point.stream, write.epoch)) {
                    self.pinned.keep_watching(watch, epoch, memory);
                }
            }
        }
        self.order.finished(point.stream);
    }

    fn freed(&mut self, block: &Block) {
        let (id, range) = place_of(block);
        self.shadow.clear(id, range.clone());
        self.order.forget_words(range);
        self.unwritten.forget(block.id);
        self.exported.remove(&block.id);
        self.leaks.freed(block);
    }

    fn perform(&mut self, actor: Actor, op: &Op, memory: &Memory) {
        let nature = nature(op);
        // The source of a copy and its unwritten parts, until the copy's write comes.
        let mut carried = None;
        op.for_each_access(|access| {
            let region = access.region();
            // An access to freed memory fails, and is reported then.
            if region.size() == 0 || !memory.is_live(&region) {
                carried = None;
                return;
            }
            self.access(actor, access, nature == Nature::Accumulates, memory);
            match (access, nature) {
                (_, Nature::Opaque) | (Access::Write(_), Nature::Reduces | Nature::Accumulates) => {}
                (Access::Read(_), Nature::Reduces | Nature::Accumulates) => {
                    self.reads_unwritten(actor, region, &self.unwritten.within(&region), "a reduction", memory);
                }
                (Access::Read(_), Nature::Copies) => carried = Some((region, self.unwritten.within(&region))),
                (Access::Write(_), Nature::Copies) => match carried.take().filter(|(_, parts)| !parts.is_empty()) {
                    Some((source, parts)) if !region.place().is_device() => {
                        self.reads_unwritten(actor, source, &parts, "the host", memory);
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
        block.is_some_and(|block| block.origin == Origin::Allocated && !self.exported.contains(&block.id))
    }

    fn access(&mut self, actor: Actor, access: Access, is_atomic: bool, memory: &Memory) {
        let region = access.region();
        if access.writes() {
            self.unwritten.write(&region);
            self.pinned.before_write(&region, memory, &mut self.findings);
        }
        let at = |epoch: Epoch| Use {
            access,
            epoch,
            call: actor.call,
            stream: actor.stream(),
            asked_at: actor.asked_at,
            is_atomic,
        };
        let (new, conflict) = match actor.task {
            Some((point, _)) => {
                let (epoch, clock) = self.order.access(point.stream);
                let conflict = self.shadow.record(at(epoch), |earlier| clock.knows(earlier));
                if access.writes() && is_flag(&region) {
                    self.order.seen(point);
                }
                (at(epoch), conflict)
            }
            None => {
                if !access.writes() && region.place().is_device() {
                    self.order.host_reads(&region);
                }
                let new = at(self.order.tick());
                (new, self.shadow.record(new, |earlier| self.order.host_knows(earlier)))
            }
        };
        self.findings.extend(conflict.map(|earlier| race::report(new, earlier, memory, self.advisor)));
        if self.sweeper.is_due(self.shadow.len()) {
            self.shadow.prune(&self.order.horizon());
            self.sweeper.swept(self.shadow.len());
        }
    }

    fn reads_unwritten(&mut self, actor: Actor, region: Region, parts: &[Range<usize>], reader: &str, memory: &Memory) {
        let Some(first) = parts.first() else { return };
        let call = actor.call;
        let count: usize = parts.iter().map(Range::len).sum();
        let size = region.size();
        let addr = region.addr();
        let message = format!(
            "{count} of the {size} bytes at {addr} were never written, from offset {} on, and reach {reader}",
            first.start
        );
        let finding = Finding::error(FindingKind::UninitializedRead, call.name, message);
        let finding = finding.with(describe(Access::Read(region)), call, actor.stream()).about(memory.lifetime(addr));
        let write = self.advisor.about(call.name).write;
        let fix = format!("write them first, with {write}; new device memory is not cleared on a card");
        self.findings.push(finding.fixed_by(fix));
    }
}
