//! Which calls allocated and freed a block, and the last freed blocks, which reports name. Plain data.

use super::address::{Block, Place, Stale};
use crate::call::Call;

#[derive(Clone, Copy, Debug)]
pub struct Lifetime {
    pub block: Block,
    pub allocated: Option<Call>,
    pub freed: Option<Call>,
}

/// Something that a call took from memory, and that has not been given back.
#[derive(Clone, Copy, Debug)]
pub struct Holding {
    pub kind: HoldingKind,
    /// No other holding has it.
    pub id: u64,
    /// `None` for addresses alone.
    pub place: Option<Place>,
    pub asked: usize,
    /// What it takes from its device.
    pub charged: u64,
    pub call: Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldingKind {
    Allocated,
    /// The runtime's own: scratch space, or idle in a pool.
    Internal,
    Imported,
    Registered,
    Reserved,
    Physical,
}

/// The blocks that were freed last, in a ring.
pub(super) struct FreedBlocks {
    blocks: Vec<Lifetime>,
    next: usize,
    remembered: usize,
}

impl FreedBlocks {
    pub fn new(remembered: usize) -> Self {
        Self { blocks: Vec::with_capacity(remembered), next: 0, remembered }
    }

    /// Notes that the current call frees `block`.
    #[inline]
    pub fn record(&mut self, block: Block, allocated: Option<Call>) {
        let freed = Some(Call::current());
        match self.blocks.get_mut(self.next) {
            // Field by field: building a value and copying it stalls the CPU.
            Some(oldest) => {
                oldest.block = block;
                oldest.allocated = allocated;
                oldest.freed = freed;
            }
            None => self.blocks.push(Lifetime { block, allocated, freed }),
        }
        self.next = if self.next + 1 == self.remembered { 0 } else { self.next + 1 };
    }

    /// The newest block that `stale` can mean.
    pub fn find(&self, stale: Stale) -> Option<Lifetime> {
        let (newer, older) = self.blocks.split_at(self.next);
        let is_meant = |block: &Block| block.contains(stale.addr.0) && (stale.block == 0 || stale.block == block.id);
        older.iter().chain(newer).rfind(|past| is_meant(&past.block)).copied()
    }
}
