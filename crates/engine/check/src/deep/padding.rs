//! The unused end of a pinned block that PyTorch has rounded up to a power of two.
//!
//! No call says where the tensor ends, but that is in the block's second half. So that half gets a pattern, and bytes
//! that still have it hold nothing that a correct program reads.

use sim::Call;
use sim::host::limits::host_page;
use sim::host::{python, read_traps};
use sim::memory::{Block, Memory, Origin, Place, Region};

use super::accesses::span;
use crate::torch;

/// A NaN as a float, and no value that a program would choose.
const PATTERN: [u8; 4] = [0xA7, 0xF9, 0xD3, 0xFF];
/// In a larger block the last page matters little, and a fill would commit much memory.
const LARGEST: usize = 1 << 20;

/// The current call has allocated `block`.
pub fn mark(block: &Block, memory: &Memory) {
    let size = block.asked();
    let is_rounded = size.is_power_of_two() && (2 * PATTERN.len()..=LARGEST).contains(&size);
    let is_pinned = block.place == Place::Pinned && block.origin == Origin::Allocated;
    if is_pinned && is_rounded && torch::is_caller(Call::current().site) {
        let half = memory.region(block.addr, size).ok().and_then(|whole| whole.part(size / 2, size / 2));
        _ = half.map(|half| memory.fill(&half, PATTERN));
    }
}

/// Whether nothing was ever written between `region` and the end of its last page, nor can be during this call.
pub fn follows(region: &Region, memory: &Memory) -> bool {
    let has_pattern = || {
        let block = memory.block(region.addr()).ok()??;
        let (start, end) = (block.addr.get(), span(region).end);
        let len = end.next_multiple_of(host_page()).min(start + block.asked()).checked_sub(end)?;
        let rest = memory.region(block.addr, block.asked()).ok()?.part(end - start, len)?;
        read_traps::lift(&span(&rest));
        let bytes = memory.bytes(&rest).ok()?.to_vec();
        Some(len >= PATTERN.len() && (end..).zip(bytes).all(|(at, byte)| byte == PATTERN[at % PATTERN.len()]))
    };
    // The bytes may yet be the tensor's, and another thread's store would be lost while a trap is set.
    python::is_only_thread() && has_pattern() == Some(true)
}
