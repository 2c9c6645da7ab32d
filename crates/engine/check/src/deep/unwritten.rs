//! The bytes of device memory that nothing has written yet. Copies on the device pass that state on.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;
use sim::memory::{Block, Origin, Region};

use super::accesses::span;

/// By block. One that is fully written has no entry.
#[derive(Default)]
pub struct Unwritten(BTreeMap<u64, RangeSet<usize>>);

impl Unwritten {
    pub fn allocated(&mut self, block: &Block) {
        if block.place.is_device() && block.origin == Origin::Allocated && block.asked() > 0 {
            let whole = block.addr.get()..block.addr.get() + block.asked();
            self.0.insert(block.id, RangeSet::from_iter([whole]));
        }
    }

    pub fn forget(&mut self, block: u64) {
        self.0.remove(&block);
    }

    pub fn write(&mut self, region: &Region) {
        if let Some(ranges) = self.0.get_mut(&region.block()).filter(|_| region.size() > 0) {
            ranges.remove(span(region));
            if ranges.is_empty() {
                self.forget(region.block());
            }
        }
    }

    /// The parts of `region` that were never written, as offsets into it.
    pub fn within(&self, region: &Region) -> Vec<Range<usize>> {
        let Some(ranges) = self.0.get(&region.block()) else { return Vec::new() };
        let whole = span(region);
        let offsets =
            |part: &Range<usize>| part.start.max(whole.start) - whole.start..part.end.min(whole.end) - whole.start;
        ranges.overlapping(&whole).map(offsets).filter(|part| !part.is_empty()).collect()
    }

    /// `region` has received bytes that were never written, at these offsets.
    pub fn inherit(&mut self, region: &Region, parts: &[Range<usize>]) {
        let start = region.addr().get();
        for part in parts.iter().filter(|part| part.end <= region.size()) {
            self.0.entry(region.block()).or_default().insert(start + part.start..start + part.end);
        }
    }
}
