//! What reports ask about blocks, and what the layers above tell the observer about them. It touches no bytes.

use std::sync::atomic::Ordering;

use super::address::{Access, Addr, Block, Region, Stale};
use super::error::AccessError;
use super::lifetime::Lifetime;
use super::state::{Memory, MemoryEvent};
use super::table::Area;
use crate::id::Point;

impl Memory {
    /// The live block in whose slot `addr` lies, even past its end.
    pub fn lifetime(&self, addr: Addr) -> Option<Lifetime> {
        let table = &self.state.lock().table;
        match table.area(addr.0) {
            Some(Area::Slab(slab)) => slab.lifetime(addr.0),
            _ => table.block(addr).ok().flatten().map(|&block| Lifetime { block, allocated: None, freed: None }),
        }
    }

    /// The freed block that `stale` points into, if it is still remembered.
    pub fn past_lifetime(&self, stale: Stale) -> Option<Lifetime> {
        self.state.lock().freed.find(stale)
    }

    /// The live blocks that `region` runs through. Only mappings can be several.
    pub fn blocks_of(&self, region: &Region) -> Vec<Block> {
        let block_at = |addr| self.block(Addr(addr)).ok().flatten().filter(|_| addr < region.addr.0 + region.len);
        std::iter::successors(block_at(region.addr.0), |last| block_at(last.end())).collect()
    }

    /// Whether the memory of `region` has not been freed since it was checked.
    pub fn is_live(&self, region: &Region) -> bool {
        let is_same = |now: Option<Block>| region.block() == 0 || now.is_some_and(|now| now.id == region.block);
        self.block(region.addr).is_ok_and(is_same)
    }

    /// What following `number` as an address would give, if it lies in a freed block.
    pub fn stale_access(&self, number: usize) -> Option<AccessError> {
        self.block(Addr(number)).err().filter(|error| matches!(error, AccessError::Freed(_)))
    }

    /// Whether `addr` lies in address space that the simulator hands out. For a signal handler, so it gives up
    /// on a lock that the interrupted code may hold.
    pub fn owns(&self, addr: Addr) -> bool {
        let state = self.state.try_lock_for(std::time::Duration::from_millis(200));
        state.is_some_and(|state| state.table.area(addr.0).is_some())
    }

    /// Notes that other processes may use `region` from now on.
    pub fn note_export(&self, region: Region) {
        self.exported.store(true, Ordering::Relaxed);
        self.emit(|| MemoryEvent::Exported(region));
    }

    /// Notes that the block at `addr` is the runtime's own scratch space.
    pub fn mark_internal(&self, addr: Addr) {
        self.mark(addr, true);
        if self.observer.is_some()
            && let Some(live) = self.lifetime(addr)
        {
            self.emit(|| MemoryEvent::MarkedInternal(&live.block));
        }
    }

    /// Notes that the program gets the live block at `addr`: a new one, or one that a pool reuses.
    pub fn mark_allocated(&self, addr: Addr) {
        self.mark(addr, false);
        if self.emits_details
            && let Some(live) = self.lifetime(addr)
        {
            self.emit(|| MemoryEvent::Allocated(&live.block));
        }
    }

    fn mark(&self, addr: Addr, is_internal: bool) {
        if let Some(slab) = self.state.lock().table.slab(addr.0) {
            slab.mark(addr.0, is_internal);
        }
    }

    /// Notes that the program declares the blocks of a pool of its own, so the observer must hear of every access.
    pub fn note_pool(&self) {
        self.has_pools.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn has_pools(&self) -> bool {
        self.has_pools.load(Ordering::Relaxed)
    }

    /// Declares memory that a running task uses, beyond what it declared when it was queued.
    pub fn touch(&self, task: Point, access: Access) {
        self.emit(|| MemoryEvent::Touched(task, access));
    }

    /// Notes the end of a block that had no slot.
    pub(super) fn note_freed(&self, block: Block) {
        self.state.lock().freed.record(block, None);
        self.emit(|| MemoryEvent::Freed(&block));
    }
}
