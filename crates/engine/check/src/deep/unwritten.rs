//! The bytes of device memory that nothing has written yet. Copies on the device pass that state on.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;
use sim::Call;
use sim::memory::{Block, Lifetime, Memory, Origin, Region};
use sim::observe::Label;
use sim::stream::Access;

use super::accesses::{describe, place_of};
use super::shape::Shape;
use crate::advice::Advisor;
use crate::{Finding, FindingKind, Severity};

/// By block, and all mapped memory under 0. One that is fully written has no entry.
#[derive(Default)]
pub struct Unwritten(BTreeMap<u64, RangeSet<usize>>);

/// The bytes of `ranges` that `shape` covers. It walks whichever of the two has fewer parts.
fn shared(ranges: &RangeSet<usize>, shape: Shape) -> Vec<Range<usize>> {
    let whole = shape.span();
    if whole.is_empty() {
        return Vec::new();
    }
    let mut parts = ranges.overlapping(&whole);
    if !shape.rows_within(whole.clone()).all(|_| parts.next().is_some()) {
        return ranges.overlapping(&whole).flat_map(|part| shape.rows_within(part.clone())).collect();
    }
    let mut found = Vec::new();
    for row in shape.rows_within(whole.clone()) {
        found.extend(ranges.overlapping(&row).map(|part| part.start.max(row.start)..part.end.min(row.end)));
    }
    found
}

impl Unwritten {
    pub fn allocated(&mut self, block: &Block) {
        if block.place.is_device() && matches!(block.origin, Origin::Allocated | Origin::Mapped) && block.asked() > 0 {
            let whole = block.addr.get()..block.addr.get() + block.asked();
            self.0.entry(place_of(block).0).or_default().insert(whole);
        }
    }

    pub fn freed(&mut self, block: &Block) {
        match place_of(block) {
            (0, range) => self.write(0, range.into()),
            (id, _) => self.forget(id),
        }
    }

    pub fn forget(&mut self, block: u64) {
        self.0.remove(&block);
    }

    pub fn write(&mut self, block: u64, shape: Shape) {
        let Some(ranges) = self.0.get_mut(&block) else { return };
        if shape.has_gaps() {
            shared(ranges, shape).into_iter().for_each(|row| ranges.remove(row));
        } else if !shape.span().is_empty() {
            ranges.remove(shape.span());
        }
        if ranges.is_empty() {
            self.forget(block);
        }
    }

    /// The parts of `shape`, which spans `region`, that were never written, as offsets from its start.
    pub fn within(&self, region: &Region, shape: Shape, memory: &Memory) -> Vec<Range<usize>> {
        let Some(ranges) = self.0.get(&region.block()) else { return Vec::new() };
        let whole = shape.span();
        let rows = shared(ranges, shape).into_iter();
        let parts: Vec<_> = rows.map(|row| row.start - whole.start..row.end - whole.start).collect();
        if parts.is_empty() || region.block() != 0 || has_one_way_in(region, memory) { parts } else { Vec::new() }
    }

    /// `region` has received bytes that were never written, at these offsets.
    pub fn inherit(&mut self, region: &Region, parts: &[Range<usize>]) {
        let start = region.addr().get();
        for part in parts.iter().filter(|part| part.end <= region.size()) {
            self.0.entry(region.block()).or_default().insert(start + part.start..start + part.end);
        }
    }
}

/// Whether we have seen every write to a region of mapped memory.
fn has_one_way_in(region: &Region, memory: &Memory) -> bool {
    let blocks = memory.blocks_of(region);
    blocks.iter().all(|block| memory.mapped(block.addr).is_some_and(|mapped| mapped.physical.has_one_way_in()))
}

/// Findings about tensors, which wait until all that was queued before their reads has started. If some of that writes
/// the bytes, the mistake is a race, whichever ran first.
#[derive(Default)]
pub struct Doubts(Vec<(Finding, usize, u64)>);

impl Doubts {
    const MOST: usize = 1024;

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `byte` was read by work that the host asked for at `time`.
    pub fn add(&mut self, finding: Finding, byte: usize, time: u64) {
        self.0.push((finding, byte, time));
    }

    /// `shape` is written by work that the host asked for at `time`.
    #[inline]
    pub fn written(&mut self, shape: Shape, time: u64) {
        self.0.retain(|&(_, byte, read)| read <= time || shape.rows_within(byte..byte + 1).next().is_none());
    }

    /// All that the host asked for before `time` has started.
    pub fn confirm(&mut self, time: u64) -> impl Iterator<Item = Finding> {
        let is_full = self.0.len() > Self::MOST;
        self.0.extract_if(.., move |&mut (_, _, read)| is_full || read <= time).map(|(finding, ..)| finding)
    }
}

/// What becomes of bytes that were never written.
#[derive(Clone, Copy)]
pub enum Fate {
    /// A correct program may copy a whole buffer, and use only its written part.
    CopiedToHost,
    ComputedWith,
}

/// The finding, if `region` has such `parts`.
pub fn report(
    region: Region,
    parts: &[Range<usize>],
    fate: Fate,
    (call, stream): (Call, Option<Label>),
    lifetime: impl FnOnce() -> Option<Lifetime>,
    advisor: Advisor,
) -> Option<Finding> {
    let offset = parts.first()?.start;
    let count: usize = parts.iter().map(Range::len).sum();
    let size = region.size();
    let addr = region.addr();
    let (severity, end) = match fate {
        Fate::CopiedToHost => (Severity::Warning, "reach the host"),
        Fate::ComputedWith => (Severity::Error, "are computed with"),
    };
    let message =
        format!("{count} of the {size} bytes at {addr} were never written, from offset {offset} on, and {end}");
    let finding = Finding::new(FindingKind::UninitializedRead, severity, call.name, message).whatever_the_numbers();
    let finding = finding.with(describe(Access::Read(region)), call, stream).about(lifetime());
    let write = advisor.about(call).write;
    Some(finding.fixed_by(format!("write them first, with {write}; new device memory is not cleared on a card")))
}
