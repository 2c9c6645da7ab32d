//! Memory that a caching allocator gives to one tensor after another. Queued work lags behind the host, so the bytes
//! pass to a tensor only at the first access that was asked for after its allocation.

use std::ops::Range;

use rangemap::RangeMap;
use sim::Call;
use sim::memory::{Block, Lifetime, Memory, Region};

use super::accesses::span;
use super::intervals::{self, Interval, Intervals};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    pub region: Region,
    pub allocated: Call,
    /// The host's time then.
    pub time: u64,
}

#[derive(Default)]
pub struct Recycled {
    /// Those that no access has reached yet, with their times.
    waiting: Intervals<u64, Owner>,
    current: RangeMap<usize, Owner>,
}

impl Recycled {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn allocated(&mut self, owner: Owner) {
        self.waiting.insert(Interval::new(span(&owner.region), owner.time), owner);
    }

    /// The tensors in `range` that were allocated by `time`, and that no access has reached.
    pub fn due(&self, range: Range<usize>, time: u64) -> impl Iterator<Item = Owner> {
        intervals::overlapping(&self.waiting, range).map(|(_, &owner)| owner).filter(move |owner| owner.time <= time)
    }

    /// Passes the bytes to those that are [`Self::due`], and gives them.
    pub fn advance(&mut self, range: Range<usize>, time: u64) -> Vec<Owner> {
        let mut due: Vec<_> = self.due(range, time).collect();
        due.sort_by_key(|owner| owner.time);
        for owner in &due {
            self.waiting.remove(&Interval::new(span(&owner.region), owner.time));
            self.current.insert(span(&owner.region), *owner);
        }
        due
    }

    pub fn forget(&mut self, range: Range<usize>) {
        self.advance(range.clone(), u64::MAX);
        if !range.is_empty() {
            self.current.remove(range);
        }
    }

    pub fn owner(&self, address: usize) -> Option<&Owner> {
        self.current.get(&address)
    }

    /// That of the tensor at the start of `region`, or else of its block.
    pub fn lifetime(&self, region: &Region, memory: &Memory) -> Option<Lifetime> {
        let segment = memory.lifetime(region.addr())?;
        let Some(Owner { region, allocated, .. }) = self.owner(region.addr().get()) else { return Some(segment) };
        let block = Block { addr: region.addr(), len: region.size(), padding: 0, ..segment.block };
        Some(Lifetime { block, allocated: Some(*allocated), freed: None })
    }
}
