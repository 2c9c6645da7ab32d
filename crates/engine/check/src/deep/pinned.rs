//! The host's own stores to pinned memory that a pending copy uses. They show as a change of its checksum.

use std::collections::{BTreeMap, VecDeque};

use sim::Call;
use sim::memory::{Memory, Place, Region};
use sim::observe::{Label, Task};
use sim::stream::{Access, Nature, Point, StreamId};

use super::clock::Epoch;
use super::{nature, span};
use crate::advice::words;
use crate::pending::is_flag;
use crate::{Finding, Kind};

/// How many copies that have run, but that the host has not seen complete, stay watched.
const LINGERING: usize = 64;

#[derive(Clone, Copy)]
pub struct Watch {
    pub access: Access,
    checksum: u64,
    call: Call,
    stream: Label,
}

fn checksum(access: Access, memory: &Memory) -> Option<u64> {
    memory.bytes(&access.region()).ok().map(|bytes| bytes.checksum())
}

impl Watch {
    fn overlaps(&self, region: &Region) -> bool {
        let (own, other) = (span(&self.access.region()), span(region));
        own.start < other.end && other.start < own.end
    }

    /// The finding, if the bytes have changed.
    pub fn check(&self, memory: &Memory) -> Option<Finding> {
        checksum(self.access, memory).filter(|&now| now != self.checksum)?;
        let Self { call, stream, .. } = *self;
        let (region, role) = (self.access.region(), if self.access.writes() { "destination" } else { "source" });
        let message = format!(
            "the host wrote to the {} bytes of {} at {} while they were the {role} of a pending copy on {stream}",
            region.size(),
            region.place(),
            region.addr()
        );
        let finding =
            Finding::error(Kind::Race, call.name, message).with(super::describe(self.access), call, Some(stream));
        let fix = format!(
            "{} before the host writes there, or give each copy a buffer of its own",
            words(call.name).synchronize
        );
        Some(finding.about(memory.lifetime(region.addr())).fixed_by(fix))
    }
}

#[derive(Default)]
pub struct Pinned {
    /// The watches of unfinished tasks, in each stream's order.
    queued: BTreeMap<StreamId, VecDeque<(u64, Watch)>>,
    lingering: VecDeque<(Epoch, Watch)>,
}

impl Pinned {
    pub fn queued(&mut self, task: &Task, memory: &Memory) {
        if nature(task.op) != Nature::Copies {
            return;
        }
        task.op.for_each_access(|access| {
            let region = access.region();
            // Memory with a second address can change in ways that we would take for the host's.
            let is_watched = region.place() == Place::Pinned
                && region.block() != 0
                && !(access.writes() && is_flag(&region))
                && memory.device_alias(region.addr()).is_none();
            if let Some(checksum) = is_watched.then(|| checksum(access, memory)).flatten() {
                let watch = Watch { access, checksum, call: task.call, stream: task.stream };
                self.queued.entry(task.point.stream).or_default().push_back((task.point.task, watch));
            }
        });
    }

    /// Takes the watches of a task that starts.
    pub fn take(&mut self, point: Point) -> Vec<Watch> {
        let Some(watches) = self.queued.get_mut(&point.stream) else { return Vec::new() };
        let count = watches.iter().take_while(|&&(task, _)| task <= point.task).count();
        watches.drain(..count).map(|(_, watch)| watch).collect()
    }

    pub fn forget_stream(&mut self, stream: StreamId) {
        self.queued.remove(&stream);
    }

    /// Gives up on queued copies whose bytes a signal changes, which the shadow does not record.
    pub fn forget_overlapping(&mut self, word: &Region) {
        if !word.place().is_device() {
            self.queued.values_mut().for_each(|watches| watches.retain(|(_, watch)| !watch.overlaps(word)));
        }
    }

    /// Goes on watching a copy that has run at `epoch`: on a card it might not have yet.
    pub fn linger(&mut self, watch: Watch, epoch: Epoch, memory: &Memory) {
        if let Some(checksum) = checksum(watch.access, memory) {
            self.lingering.truncate(LINGERING - 1);
            self.lingering.push_front((epoch, Watch { checksum, ..watch }));
        }
    }

    /// Checks and ends the lingering watches of copies that the host has now `seen` complete.
    pub fn settle(&mut self, seen: impl Fn(Epoch) -> bool, memory: &Memory, findings: &mut Vec<Finding>) {
        self.end(|epoch, _| seen(epoch), memory, findings);
    }

    /// Checks and ends the lingering watches of bytes that the simulator is about to write.
    pub fn before_write(&mut self, region: &Region, memory: &Memory, findings: &mut Vec<Finding>) {
        self.end(|_, watch| watch.overlaps(region), memory, findings);
    }

    fn end(&mut self, ends: impl Fn(Epoch, &Watch) -> bool, memory: &Memory, findings: &mut Vec<Finding>) {
        self.lingering.retain(|(epoch, watch)| {
            let ends = ends(*epoch, watch);
            findings.extend(ends.then(|| watch.check(memory)).flatten());
            !ends
        });
    }
}
