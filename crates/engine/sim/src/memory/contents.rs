//! Opening a region into its bytes, and the copies and fills of whole regions. New pages are made ready on the way,
//! after memory's lock is released.

use std::ops::Range;

use super::address::{Origin, Place, Region};
use super::bytes::Bytes;
use super::error::AccessError;
use super::slab::SMALLEST_PINNED_SLOT;
use super::state::Memory;
use super::storage::NewPages;
use crate::host::limits::host_page;
use crate::host::read_traps::ReadTrap;

/// Zeroing this much gives the pages back instead of committing them.
const SPARSE_FILL: usize = 256 << 20;
/// Whoever opens more than this at once may mean to use little of it, and the host may have no room for it all.
const SPARSE_VIEW: usize = 1 << 30;
/// How much of such a view is filled. What is new in the rest reads as zeros.
const FILLED_OF_SPARSE_VIEW: usize = 4 << 20;

/// Makes `new` ready, and fills it only within the first `filled` bytes of its region.
#[cold]
pub(super) fn prepare(new: Vec<NewPages>, filled: usize) {
    for pages in new {
        pages.prepare(filled);
    }
}

impl Memory {
    #[inline]
    fn open(&self, region: &Region, filled: usize) -> Result<Bytes, AccessError> {
        let mut new = Vec::new();
        let bytes = self.state.lock().table.bytes(region, &mut new)?;
        if !new.is_empty() {
            prepare(new, filled);
        }
        Ok(bytes)
    }

    /// The bytes of a region, unless it was freed since it was checked.
    #[inline]
    pub fn bytes(&self, region: &Region) -> Result<Bytes, AccessError> {
        self.open(region, if region.len > SPARSE_VIEW { FILLED_OF_SPARSE_VIEW } else { region.len })
    }

    /// As [`Self::bytes`], for one who uses only the `parts` that it lists. The rest of a large region stays new.
    #[inline]
    pub fn scattered_bytes(
        &self,
        region: &Region,
        parts: impl FnOnce(&mut dyn FnMut(Range<usize>)),
    ) -> Result<Bytes, AccessError> {
        if region.len <= SPARSE_VIEW {
            return self.bytes(region);
        }
        parts(&mut |part| _ = region.part(part.start, part.len()).map(|part| self.bytes(&part)));
        self.unprepared_bytes(region)
    }

    /// The bytes of a region, whose new pages stay new. Ask for the [`Self::bytes`] of each part before using it.
    pub fn unprepared_bytes(&self, region: &Region) -> Result<Bytes, AccessError> {
        self.state.lock().table.bytes(region, &mut Vec::new())
    }

    /// Copies between regions of one size, which may overlap.
    #[inline]
    pub fn copy(&self, to: &Region, from: &Region) -> Result<(), AccessError> {
        let mut new_in_target = Vec::new();
        let mut new_in_source = Vec::new();
        let (target, source) = {
            let table = &mut self.state.lock().table;
            (table.bytes(to, &mut new_in_target)?, table.bytes(from, &mut new_in_source)?)
        };
        if !new_in_source.is_empty() || !new_in_target.is_empty() {
            prepare(new_in_source, from.len);
            prepare(new_in_target, 0);
        }
        target.copy_from(0, &source, 0, from.len);
        Ok(())
    }

    /// Repeats `pattern` over a region.
    #[inline]
    pub fn fill(&self, region: &Region, pattern: [u8; 4]) -> Result<(), AccessError> {
        if pattern == [0; 4] && region.len >= SPARSE_FILL {
            return self.zero(region);
        }
        self.open(region, 0).map(|bytes| bytes.fill(pattern))
    }

    /// Zeroes a region, and commits none of the whole pages in it. No check hears of this.
    pub fn zero(&self, region: &Region) -> Result<(), AccessError> {
        self.open(region, 0).map(|bytes| bytes.zero_sparsely())
    }

    /// Sets a trap on `pages` of the pinned allocation that holds `region`. A store to them during this call is lost.
    pub fn trap_reads(&self, region: &Region, pages: Range<usize>) -> Option<ReadTrap> {
        let block = self.block(region.addr).ok()??;
        let page = host_page();
        let is_ours = block.id == region.block && block.place == Place::Pinned && block.origin == Origin::Allocated;
        let is_inside = block.addr.0 <= pages.start && pages.end <= (block.addr.0 + block.len).next_multiple_of(page);
        // A smaller slot shares its page with others.
        let is_whole = (pages.start | pages.end).is_multiple_of(page) && block.len.max(SMALLEST_PINNED_SLOT) >= page;
        let _mapped = self.bytes(region).ok().filter(|_| is_ours && is_inside && is_whole)?;
        // SAFETY: the pages are in the block's slot, which is private memory that `_mapped` keeps.
        unsafe { ReadTrap::set(pages) }
    }

    /// Makes the allocation that holds `region` read as new memory again, unless it was freed.
    pub fn renew(&self, region: &Region) -> Result<(), AccessError> {
        let table = &mut self.state.lock().table;
        let addr = region.addr.0;
        match table.slab(addr).filter(|slab| slab.block(addr).is_ok_and(|now| now.id == region.block)) {
            Some(slab) => Ok(slab.renew(addr)?),
            None => Ok(()),
        }
    }
}
