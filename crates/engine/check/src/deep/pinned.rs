//! The host's own stores to pinned memory that a pending copy uses. They show as a change of its checksum.
//!
//! A buffer is watched from the call that queues its copy until the host has seen that complete, whenever it ran. This
//! file only decides what to compare. The checksums are taken elsewhere, with no lock held.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use sim::Call;
use sim::host::threads;
use sim::memory::{Memory, Place, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Access, Nature, Op, Point, StreamId};
use smallvec::SmallVec;

use super::accesses::{describe, nature, span};
use super::clock::Epoch;
use super::intervals::{self, Interval, Intervals};
use super::order::HostSnapshot;
use crate::advice::Advisor;
use crate::pending::is_flag;
use crate::{Finding, FindingKind};

/// The pinned side of a copy.
#[derive(Clone, Copy)]
pub struct Watch {
    pub access: Access,
    /// From when the host last had the right to write it. `None` while the simulator may be writing.
    pub checksum: Option<u64>,
    /// The host's time at that checksum.
    pub time: u64,
    call: Call,
    stream: Label,
}

/// `None` if the memory is gone.
pub fn checksum(region: &Region, memory: &Memory) -> Option<u64> {
    memory.bytes(region).ok().map(|bytes| bytes.checksum())
}

/// The accesses of `op` that get a watch.
pub fn watched(op: &Op, memory: &Memory) -> SmallVec<[Access; 2]> {
    let mut accesses = SmallVec::new();
    if nature(op) == Nature::Copies {
        op.for_each_access(|access| {
            let region = access.region();
            // Memory with a second address can change in ways that we would take for the host's.
            let is_watched = region.place() == Place::Pinned
                && region.block() != 0
                && region.size() > 0
                && !(access.writes() && is_flag(&region))
                && memory.device_alias(region.addr()).is_none();
            accesses.extend(is_watched.then_some(access));
        });
    }
    accesses
}

/// The pinned destination of a copy, if it is as small as a flag.
pub fn flag(op: &Op) -> Option<Region> {
    let mut flag = None;
    if nature(op) == Nature::Copies {
        op.for_each_access(|access| {
            let region = access.region();
            if access.writes() && region.place() == Place::Pinned && region.size() > 0 && is_flag(&region) {
                flag = Some(region);
            }
        });
    }
    flag
}

impl Watch {
    pub fn new(access: Access, checksum: Option<u64>, time: u64, task: &TaskInfo) -> Self {
        Self { access, checksum, time, call: task.call, stream: task.stream }
    }

    /// The finding, if the bytes have changed.
    pub fn compare(&self, memory: &Memory, advisor: Advisor) -> Option<Finding> {
        let Self { call, stream, .. } = *self;
        let region = self.access.region();
        if self.checksum? == checksum(&region, memory)? {
            return None;
        }
        let role = if self.access.writes() { "destination" } else { "source" };
        let message = format!(
            "the host wrote to the {} bytes of {} at {} while they were the {role} of a pending copy on {stream}",
            region.size(),
            region.place(),
            region.addr()
        );
        let finding =
            Finding::error(FindingKind::Race, call.name, message).with(describe(self.access), call, Some(stream));
        let fix = format!(
            "{} before the host writes there, or give each copy a buffer of its own",
            advisor.about(call).synchronize
        );
        Some(finding.about(memory.lifetime(region.addr())).fixed_by(fix))
    }
}

/// A checksum that was taken just before its copy was queued.
#[derive(Clone)]
pub struct Prepared {
    pub checksum: Option<u64>,
    pub host: HostSnapshot,
    /// How often the shadow had been pruned.
    pub prunings: u64,
}

/// Names the watch of a copy that has started.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub region: Region,
    pub epoch: Epoch,
}

impl Ticket {
    fn key(self) -> Interval<usize> {
        Interval::new(span(&self.region), self.epoch.slot)
    }
}

#[derive(Default)]
pub struct Pinned {
    /// By thread, address and size, until the thread's call returns.
    prepared: BTreeMap<(u32, usize, usize), Prepared>,
    /// The watches of tasks that have not started, in each stream's order.
    queued: BTreeMap<StreamId, VecDeque<(u64, Watch)>>,
    /// Those of copies that have, and that the host has not seen complete: one for each range and clock slot.
    started: Intervals<usize, (Epoch, Watch)>,
    /// The same by slot and time.
    by_time: BTreeSet<(usize, u64, Interval<usize>)>,
    /// Running copies whose buffers need a new checksum.
    running: BTreeMap<StreamId, Vec<Ticket>>,
    /// The same once they have run.
    pub unhashed: Vec<Ticket>,
    /// Watches that have ended. Each must be compared before anything else writes its bytes.
    pub ended: Vec<Watch>,
}

fn place_of(region: &Region) -> (u32, usize, usize) {
    (threads::current_id(), region.addr().get(), region.size())
}

impl Pinned {
    pub fn prepare(&mut self, region: &Region, prepared: Prepared) {
        self.prepared.insert(place_of(region), prepared);
    }

    pub fn prepared(&self, region: &Region) -> Option<&Prepared> {
        self.prepared.get(&place_of(region))
    }

    pub fn has_checksums_due(&self) -> bool {
        !self.prepared.is_empty() || !self.unhashed.is_empty()
    }

    pub fn forget_prepared(&mut self) {
        if !self.prepared.is_empty() {
            let thread = threads::current_id();
            self.prepared.retain(|&(owner, ..), _| owner != thread);
        }
    }

    pub fn queue(&mut self, point: Point, watch: Watch) {
        self.queued.entry(point.stream).or_default().push_back((point.task, watch));
    }

    /// Takes the watches of a task that starts.
    pub fn take(&mut self, point: Point) -> SmallVec<[Watch; 1]> {
        let Some(watches) = self.queued.get_mut(&point.stream) else { return SmallVec::new() };
        let count = watches.iter().take_while(|&&(task, _)| task <= point.task).count();
        watches.drain(..count).map(|(_, watch)| watch).collect()
    }

    pub fn forget_stream(&mut self, stream: StreamId) {
        self.queued.remove(&stream);
        self.running.remove(&stream);
    }

    /// Goes on watching a copy that starts at `epoch`: on a card it might start much later.
    pub fn start(&mut self, stream: StreamId, mut watch: Watch, epoch: Epoch) {
        if watch.access.writes() {
            self.end(watch);
            watch.checksum = None;
        }
        let ticket = Ticket { region: watch.access.region(), epoch };
        if watch.checksum.is_none() {
            self.running.entry(stream).or_default().push(ticket);
        }
        // The later of two copies with the same bytes is pending for longer, and stands for both.
        if let Some(earlier) = self.remove(ticket.key()).filter(|earlier| earlier.checksum != watch.checksum) {
            self.end(earlier);
        }
        self.started.insert(ticket.key(), (epoch, watch));
        self.by_time.insert((epoch.slot, epoch.time, ticket.key()));
    }

    pub fn ran(&mut self, stream: StreamId) {
        if let Some(tickets) = self.running.get_mut(&stream) {
            self.unhashed.append(tickets);
        }
    }

    /// The watch, unless it has ended.
    pub fn watch(&mut self, ticket: Ticket) -> Option<&mut Watch> {
        self.started.get_mut(&ticket.key()).filter(|(epoch, _)| *epoch == ticket.epoch).map(|(_, watch)| watch)
    }

    /// Ends the watches of copies that the host has now `seen` complete.
    pub fn settle(&mut self, seen: impl Fn(Epoch) -> bool) {
        let mut from = 0;
        while let Some(&(slot, time, key)) = self.by_time.range((from, 0, Interval::default())..).next() {
            if !seen(Epoch { slot, time }) {
                from = slot + 1;
            } else if let Some(watch) = self.remove(key) {
                self.end(watch);
            }
        }
    }

    /// Ends the watches of bytes that the simulator is about to write.
    pub fn before_write(&mut self, range: std::ops::Range<usize>) {
        let keys: Vec<_> = intervals::overlapping(&self.started, range).map(|(&key, _)| key).collect();
        for key in keys {
            if let Some(watch) = self.remove(key) {
                self.end(watch);
            }
        }
    }

    fn remove(&mut self, key: Interval<usize>) -> Option<Watch> {
        let (epoch, watch) = self.started.remove(&key)?;
        self.by_time.remove(&(epoch.slot, epoch.time, key));
        Some(watch)
    }

    fn end(&mut self, watch: Watch) {
        self.ended.extend(watch.checksum.map(|_| watch));
    }
}
