//! Freed slots that are not handed out again yet, so that a stale pointer names its own block. Plain data.
//!
//! They count against no device. They cost the host address space, and the bytes of those smaller than a page.

use std::collections::VecDeque;

use crate::host::limits::address_space_limit;

pub const MAX_SLOTS: usize = 4096;
const MAX_BYTES: usize = 256 << 20;

pub struct Quarantine {
    /// The address and size of each, the oldest first.
    slots: VecDeque<(usize, usize)>,
    bytes: usize,
    max_bytes: usize,
}

impl Quarantine {
    pub fn new() -> Self {
        let max_bytes = address_space_limit().map_or(MAX_BYTES, |limit| MAX_BYTES.min(limit as usize / 32));
        Self { slots: VecDeque::new(), bytes: 0, max_bytes }
    }

    pub fn add(&mut self, addr: usize, size: usize) {
        self.slots.push_back((addr, size));
        self.bytes += size;
    }

    /// The oldest slot, if there are too many.
    pub fn take_surplus(&mut self) -> Option<usize> {
        if self.slots.len() > MAX_SLOTS || self.bytes > self.max_bytes { self.take_oldest() } else { None }
    }

    pub fn take_oldest(&mut self) -> Option<usize> {
        let (addr, size) = self.slots.pop_front()?;
        self.bytes -= size;
        Some(addr)
    }
}
