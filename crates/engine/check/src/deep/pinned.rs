//! The host's own stores to pinned memory that a pending copy uses. They show as a change of its checksum.

use std::collections::{BTreeMap, VecDeque};

use sim::Call;
use sim::memory::{Memory, Place, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Access, Nature, Point, StreamId};

use super::accesses::{describe, nature, span};
use super::clock::Epoch;
use crate::advice::Advisor;
use crate::pending::is_flag;
use crate::{Finding, FindingKind};

/// How many copies that have run, but that the host has not seen complete, stay watched.
const UNCONFIRMED: usize = 64;

/// The pinned side of a copy, and its checksum when the host last had the right to write it.
#[derive(Clone, Copy)]
pub struct WatchedBuffer {
    pub access: Access,
    checksum: u64,
    call: Call,
    stream: Label,
}

fn checksum(access: Access, memory: &Memory) -> Option<u64> {
    memory.bytes(&access.region()).ok().map(|bytes| bytes.checksum())
}

impl WatchedBuffer {
    fn overlaps(&self, region: &Region) -> bool {
        let own = span(&self.access.region());
        let other = span(region);
        own.start < other.end && other.start < own.end
    }

    /// The finding, if the bytes have changed.
    pub fn check(&self, memory: &Memory, advisor: Advisor) -> Option<Finding> {
        checksum(self.access, memory).filter(|&now| now != self.checksum)?;
        let Self { call, stream, .. } = *self;
        let region = self.access.region();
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
            advisor.about(call.name).synchronize
        );
        Some(finding.about(memory.lifetime(region.addr())).fixed_by(fix))
    }
}

#[derive(Default)]
pub struct Pinned {
    advisor: Advisor,
    /// The watches of unfinished tasks, in each stream's order.
    queued: BTreeMap<StreamId, VecDeque<(u64, WatchedBuffer)>>,
    unconfirmed: VecDeque<(Epoch, WatchedBuffer)>,
}

impl Pinned {
    pub fn new(advisor: Advisor) -> Self {
        Self { advisor, ..Self::default() }
    }

    pub fn queued(&mut self, task: &TaskInfo, memory: &Memory) {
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
            if is_watched && let Some(checksum) = checksum(access, memory) {
                let watch = WatchedBuffer { access, checksum, call: task.call, stream: task.stream };
                self.queued.entry(task.point.stream).or_default().push_back((task.point.task, watch));
            }
        });
    }

    /// Takes the watches of a task that starts.
    pub fn take(&mut self, point: Point) -> Vec<WatchedBuffer> {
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
    pub fn keep_watching(&mut self, watch: WatchedBuffer, epoch: Epoch, memory: &Memory) {
        if let Some(checksum) = checksum(watch.access, memory) {
            self.unconfirmed.truncate(UNCONFIRMED - 1);
            self.unconfirmed.push_front((epoch, WatchedBuffer { checksum, ..watch }));
        }
    }

    /// Checks and ends the unconfirmed watches of copies that the host has now `seen` complete.
    pub fn settle(&mut self, seen: impl Fn(Epoch) -> bool, memory: &Memory, findings: &mut Vec<Finding>) {
        self.end(|epoch, _| seen(epoch), memory, findings);
    }

    /// Checks and ends the unconfirmed watches of bytes that the simulator is about to write.
    pub fn before_write(&mut self, region: &Region, memory: &Memory, findings: &mut Vec<Finding>) {
        self.end(|_, watch| watch.overlaps(region), memory, findings);
    }

    fn end(&mut self, ends: impl Fn(Epoch, &WatchedBuffer) -> bool, memory: &Memory, findings: &mut Vec<Finding>) {
        self.unconfirmed.retain(|(epoch, watch)| {
            let ends = ends(*epoch, watch);
            if ends {
                findings.extend(watch.check(memory, self.advisor));
            }
            !ends
        });
    }
}
