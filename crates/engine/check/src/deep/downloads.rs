//! The host's reads of pinned memory that a pending copy writes.
//!
//! A destination is watched from the call that queues the copy until that starts, and again from its end until the
//! host has seen that. Reads show by the page, so only pages that hold nothing else are watched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sim::Call;
use sim::host::limits::host_page;
use sim::host::module;
use sim::host::read_traps::ReadTrap;
use sim::memory::{Memory, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Access, Point, StreamId};

use super::accesses::{describe, span};
use super::clock::Epoch;
use super::padding;
use crate::advice::Advisor;
use crate::{Finding, FindingKind, stack, torch};

/// Watching costs many times what a copy does. So a stack pays for each copy by its size, and once it has spent this
/// much, only one in [`SAMPLE`] of its copies is watched.
const BUDGET: u64 = 64 << 20;
const LEAST_COST: u64 = 64 << 10;
const SAMPLE: u64 = 1024;
/// Of a long destination, this much is watched at each end.
const END_BYTES: usize = 2 << 20;
const MOST_WATCHED: usize = 256;
/// After this many tasks that were queued behind a copy, it is no longer asked at each whether the read has come.
const LOOKS: u32 = 32;
/// As many pages as the polling of one word seems to read.
const POLLED_PAGES: usize = 16;

struct Download {
    point: Point,
    region: Region,
    /// The bytes that are its alone.
    own: Range<usize>,
    /// Its last page is that only while nothing has written the rest.
    is_padded: bool,
    call: Call,
    stream: Label,
    traps: Vec<ReadTrap>,
    /// When it started.
    epoch: Option<Epoch>,
    looks: u32,
    /// The first call that was found to come after a read.
    next_call: Option<Call>,
}

#[derive(Default)]
pub struct Downloads {
    advisor: Advisor,
    watched: Vec<Download>,
    /// By stack, the copies so far and their cost.
    spent: BTreeMap<u32, (u64, u64)>,
    /// By stack, whether PyTorch makes the destination for the copy. The rest of its block is then only padding.
    /// One line of Python may have copies of both kinds, so this holds only at one depth of the native stack.
    makes_destination: BTreeMap<u32, (usize, bool)>,
    /// Blocks that kernels use, or with words that streams wait on.
    exempt: BTreeSet<u64>,
}

/// Whether this thread is in PyTorch's `Tensor.to`. Hold no lock: it takes the loader's.
pub fn is_making_tensor(call: &Call) -> bool {
    let is_in_to = |&address: &usize| module::export_around(address).is_some_and(|name| name.contains("_to_copy"));
    torch::is_caller(call.site) && stack::activations(call.site).iter().map(|it| &it.return_address).any(is_in_to)
}

impl Download {
    fn set_traps(&mut self, memory: &Memory) {
        let Range { start, mut end } = self.own;
        if self.is_padded && !padding::follows(&self.region, memory) {
            end -= host_page();
        }
        let parts = if end - start > 2 * END_BYTES {
            vec![start..start + END_BYTES, end - END_BYTES..end]
        } else {
            Vec::from_iter((start < end).then_some(start..end))
        };
        self.traps = parts.into_iter().filter_map(|part| memory.trap_reads(&self.region, part)).collect();
    }

    fn pages_read(&self) -> usize {
        self.traps.iter().map(ReadTrap::pages_read).sum()
    }

    fn judge(&self, is_polled: bool, memory: &Memory, advisor: Advisor) -> Option<Finding> {
        let Self { region, call, stream, .. } = *self;
        let allowed = if is_polled { POLLED_PAGES } else { 0 };
        if self.pages_read() <= allowed || memory.device_alias(region.addr()).is_some() {
            return None;
        }
        let message = format!(
            "the host read from the {} bytes of {} at {} while they were the destination of a pending copy on {stream}",
            region.size(),
            region.place(),
            region.addr()
        );
        let finding = Finding::error(FindingKind::Race, call.name, message);
        let finding = finding.with(describe(Access::Write(region)), call, Some(stream));
        // Which call comes to the copy's start or end depends on the schedule, so only this one is shown.
        let finding =
            self.next_call.into_iter().fold(finding, |it, next| it.with("read before work queued", next, None));
        let fix = format!("{} before the host reads there", advisor.about(call).synchronize);
        Some(finding.about(memory.lifetime(region.addr())).fixed_by(fix))
    }
}

impl Downloads {
    pub fn new(advisor: Advisor) -> Self {
        Self { advisor, ..Self::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.watched.is_empty()
    }

    pub fn knows_stack(&self, call: &Call, depth: usize) -> bool {
        self.makes_destination.get(&call.stack).is_some_and(|&(known, _)| known == depth)
    }

    pub fn learn_stack(&mut self, call: &Call, depth: usize, makes_destination: bool) {
        self.makes_destination.insert(call.stack, (depth, makes_destination));
    }

    pub fn makes_destination(&self, call: &Call) -> bool {
        self.makes_destination.get(&call.stack).is_some_and(|&(_, is_new)| is_new)
    }

    /// The simulator will read the block of `region` with no notice.
    pub fn exempt(&mut self, region: &Region) {
        self.forget_block(region.block());
        self.exempt.insert(region.block());
    }

    pub fn forget_block(&mut self, block: u64) {
        self.watched.retain(|download| download.region.block() != block);
        self.exempt.remove(&block);
    }

    pub fn forget_unstarted(&mut self, stream: StreamId) {
        self.watched.retain(|download| download.point.stream != stream || download.epoch.is_some());
    }

    /// `call` queues work. It is the nearest that a report can come to the line of a read before it.
    pub fn look(&mut self, call: Call) {
        let is_open = |it: &&mut Download| it.call.thread == call.thread && it.next_call.is_none() && it.looks < LOOKS;
        for download in self.watched.iter_mut().filter(is_open) {
            download.looks += 1;
            download.next_call = (download.pages_read() > 0).then_some(call);
        }
    }

    /// `task` will write `region`. `is_idle` says whether nothing that has started may still use given bytes of it.
    pub fn queued(&mut self, task: &TaskInfo, region: Region, is_idle: impl Fn(Range<usize>) -> bool, memory: &Memory) {
        let (count, cost) = self.spent.entry(task.call.stack).or_default();
        *count += 1;
        if (*cost >= BUDGET && *count % SAMPLE != 0) || self.watched.len() >= MOST_WATCHED {
            return;
        }
        *cost += LEAST_COST.max(region.size().min(2 * END_BYTES) as u64);
        let Some(block) = memory.block(region.addr()).ok().flatten().filter(|it| !self.exempt.contains(&it.id)) else {
            return;
        };
        let Range { start, end } = span(&region);
        let is_last = end >= block.addr.get() + block.asked() || self.makes_destination(&task.call);
        let page = host_page();
        let is_padded = !is_last && torch::is_caller(task.call.site) && padding::follows(&region, memory);
        let own_end = if is_last || is_padded { end.next_multiple_of(page) } else { end / page * page };
        let own = start.next_multiple_of(page)..own_end;
        if own.is_empty() {
            return;
        }
        let TaskInfo { point, call, stream, .. } = *task;
        let traps = Vec::new();
        let mut download =
            Download { point, region, own, is_padded, call, stream, traps, epoch: None, looks: 0, next_call: None };
        if is_idle(download.own.clone()) {
            download.set_traps(memory);
        }
        self.watched.push(download);
    }

    /// The task at `point` starts at `epoch`. `may_read` says that its stream has first waited for the host.
    pub fn started(
        &mut self,
        (point, epoch): (Point, Epoch),
        (may_read, is_polled): (bool, bool),
        memory: &Memory,
        findings: &mut Vec<Finding>,
    ) {
        self.watched.retain_mut(|download| {
            if download.point != point {
                return true;
            }
            let finding = if may_read { None } else { download.judge(is_polled, memory, self.advisor) };
            download.traps.clear();
            (download.epoch, download.next_call) = (Some(epoch), None);
            let goes_on = finding.is_none() && !is_polled;
            findings.extend(finding);
            goes_on
        });
    }

    pub fn has_point(&self, point: Point) -> bool {
        self.watched.iter().any(|download| download.point == point)
    }

    /// The copy that started at `epoch` has written `region`, and the host has not seen that.
    pub fn ran(&mut self, epoch: Epoch, region: &Region, is_idle: impl Fn(Range<usize>) -> bool, memory: &Memory) {
        let download = self.watched.iter_mut().find(|it| it.epoch == Some(epoch) && it.region == *region);
        if let Some(download) = download.filter(|download| is_idle(download.own.clone())) {
            download.set_traps(memory);
        }
    }

    /// Ends the watches of the copies that the host has now `seen` complete.
    pub fn settle(
        &mut self,
        seen: impl Fn(Epoch) -> bool,
        is_polled: impl Fn(Epoch) -> bool,
        memory: &Memory,
        findings: &mut Vec<Finding>,
    ) {
        for download in self.watched.extract_if(.., |download| download.epoch.is_some_and(&seen)) {
            if !download.epoch.is_some_and(&is_polled) {
                findings.extend(download.judge(false, memory, self.advisor));
            }
        }
    }
}
