//! Where a task's accesses lie, and how a report describes them.

use std::ops::Range;

use sim::memory::{Block, Origin, Region};
use sim::stream::{Access, Nature, Op};

pub fn span(region: &Region) -> Range<usize> {
    region.addr().get()..region.addr().get() + region.size()
}

/// Where the shadow keeps a block. Regions of mapped memory name no block.
pub fn place_of(block: &Block) -> (u64, Range<usize>) {
    (if block.origin == Origin::Mapped { 0 } else { block.id }, block.addr.get()..block.addr.get() + block.len)
}

pub fn nature(op: &Op) -> Nature {
    match op {
        Op::Copy { .. } => Nature::Copies,
        Op::Work(work) => work.nature(),
        _ => Nature::Opaque,
    }
}

pub fn verb(access: Access) -> &'static str {
    if access.writes() { "write" } else { "read" }
}

pub fn describe(access: Access) -> String {
    format!("{} of {} bytes at {}", verb(access), access.region().size(), access.region().addr())
}
