//! Where blocks were allocated and freed, for reports.

use std::fmt;
use std::sync::atomic::Ordering;

use super::table::Area;
use super::{Addr, Block, Memory, Region};
use crate::Call;
use crate::observe::Event;

/// How many freed blocks are remembered.
const REMEMBERED: usize = 512;

#[derive(Clone, Copy, Debug)]
pub struct Lifetime {
    pub block: Block,
    pub allocated: Option<Call>,
    pub freed: Option<Call>,
}

/// An address in memory that was freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stale {
    pub addr: Addr,
    /// The block that was meant, or 0 for the last one there.
    pub(super) block: u64,
}

impl From<Addr> for Stale {
    fn from(addr: Addr) -> Self {
        Self { addr, block: 0 }
    }
}

impl From<&Block> for Stale {
    fn from(block: &Block) -> Self {
        Self { addr: block.addr, block: block.id }
    }
}

impl fmt::Display for Stale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.addr.fmt(out)
    }
}

/// The blocks that were freed last, in a ring.
pub(super) struct Graveyard {
    blocks: Vec<Lifetime>,
    next: usize,
}

impl Default for Graveyard {
    fn default() -> Self {
        Self { blocks: Vec::with_capacity(REMEMBERED), next: 0 }
    }
}

impl Graveyard {
    /// Notes that the current call frees `block`.
    #[inline]
    pub fn bury(&mut self, block: Block, allocated: Option<Call>) {
        let freed = Some(Call::current());
        match self.blocks.get_mut(self.next) {
            Some(oldest) => (oldest.block, oldest.allocated, oldest.freed) = (block, allocated, freed),
            None => self.blocks.push(Lifetime { block, allocated, freed }),
        }
        self.next = (self.next + 1) % REMEMBERED;
    }
}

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
        let Graveyard { blocks, next } = &self.state.lock().graveyard;
        let (newer, older) = blocks.split_at(*next);
        let is_meant = |block: &Block| block.contains(stale.addr.0) && [0, block.id].contains(&stale.block);
        older.iter().chain(newer).rfind(|past| is_meant(&past.block)).copied()
    }

    /// Whether the memory of `region` has not been freed since it was checked.
    pub fn is_live(&self, region: &Region) -> bool {
        let is_same = |now: Option<Block>| region.block == 0 || now.is_some_and(|now| now.id == region.block);
        self.block(region.addr).is_ok_and(is_same)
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
        self.emit(|| Event::Exported(region));
    }

    /// Notes that the block at `addr` is the runtime's own: scratch space, or idle in a pool.
    pub fn disown(&self, addr: Addr) {
        self.observer.and_then(|_| self.lifetime(addr)).inspect(|live| self.emit(|| Event::Disowned(&live.block)));
    }

    /// Notes that the program gets the live block at `addr`: a new one, or an idle one of a pool.
    pub fn reissue(&self, addr: Addr) {
        self.observer.and_then(|_| self.lifetime(addr)).inspect(|live| _ = self.announce_block(&live.block));
    }

    /// Notes the end of a block that had no slot.
    pub(super) fn bury(&self, block: Block) {
        self.state.lock().graveyard.bury(block, None);
        self.emit(|| Event::Freed(&block));
    }
}
