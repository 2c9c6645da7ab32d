//! A run of address space cut into equal slots, so that finding the block at an address is a division. It owns that
//! range and its backing, and knows no other slab.

use std::sync::Arc;

use super::address::{Addr, Block};
use super::bytes::Bytes;
use super::error::{AccessError, MemoryError};
use super::ledger::Charge;
use super::lifetime::Lifetime;
use super::mapping::Mapping;
use super::storage::{Extent, FileRange};
use crate::call::Call;

/// Freeing a block this large gives its pages back. For smaller ones the system call would cost too much.
const DISCARD_FROM: usize = 1 << 20;

pub const SMALLEST_SLOT: usize = 512;
/// A larger block has a slab to itself.
pub const LARGEST_SLOT: usize = 16 << 20;
/// How many slot sizes there are.
pub const SIZES: usize = (LARGEST_SLOT / SMALLEST_SLOT).ilog2() as usize + 1;

/// The slabs of one slot size.
#[derive(Default)]
pub struct SizeClass {
    /// Starts of those with a vacant slot. The last is used first.
    pub open: Vec<usize>,
    /// Address space in all of them. Each new slab is as large, so they stay few.
    pub bytes: usize,
    /// One empty slab is kept, so that allocating and freeing in turn makes no system call.
    pub spare: Option<usize>,
}

/// Where a slab's bytes are.
pub enum Backing {
    /// The range faults. The bytes are in a file, which is mapped elsewhere at first use.
    Hidden { storage: Arc<FileRange>, alias: Option<Arc<Mapping>> },
    /// The range is the bytes.
    Visible,
    /// The range faults. The bytes are those of registered host memory.
    Borrowed(Bytes),
    /// Everything was freed, and only the range is kept.
    Retired,
}

struct SlabSlot {
    block: Block,
    allocated: Call,
    live: bool,
    /// Its pages may be committed.
    touched: bool,
    _charge: Option<Charge>,
}

pub struct Slab {
    range: Arc<Mapping>,
    backing: Backing,
    /// Slots are `1 << shift` bytes apart.
    shift: u32,
    slots: Vec<SlabSlot>,
    vacant: Vec<u32>,
    /// The size class that this slab serves, unless it was made for one block.
    pub class: Option<usize>,
}

impl Slab {
    pub fn shared(range: Mapping, backing: Backing, slot_size: usize, class: usize) -> Self {
        Self { shift: slot_size.ilog2(), class: Some(class), ..Self::single(range, backing) }
    }

    pub fn single(range: Mapping, backing: Backing) -> Self {
        let shift = range.size().next_power_of_two().ilog2();
        Self { range: Arc::new(range), backing, shift, slots: Vec::new(), vacant: Vec::new(), class: None }
    }

    pub fn range(&self) -> &Mapping {
        &self.range
    }

    pub fn is_empty(&self) -> bool {
        self.vacant.len() == self.slots.len()
    }

    pub fn is_full(&self) -> bool {
        self.vacant.is_empty() && self.slots.len() << self.shift >= self.range.size()
    }

    /// Puts `block` in a slot. Its address comes in as an offset into that slot.
    #[inline(always)]
    pub fn take(&mut self, mut block: Block, charge: Option<Charge>) -> Addr {
        let index = self.vacant.pop().map_or(self.slots.len(), |index| index as usize);
        block.addr.0 += self.range.start() + (index << self.shift);
        let allocated = Call::current();
        let touched = matches!(self.backing, Backing::Visible);
        match self.slots.get_mut(index) {
            // Field by field: building a slot and copying it stalls the CPU.
            Some(old) => {
                old.block = block;
                old.allocated = allocated;
                old.live = true;
                old.touched = touched;
                old._charge = charge;
            }
            None => self.slots.push(SlabSlot { block, allocated, live: true, touched, _charge: charge }),
        }
        block.addr
    }

    #[inline]
    fn index(&self, addr: usize) -> usize {
        (addr - self.range.start()) >> self.shift
    }

    /// The live block around `addr`.
    #[inline]
    pub fn block(&self, addr: usize) -> Result<&Block, AccessError> {
        match self.slots.get(self.index(addr)) {
            Some(slot) if slot.block.contains(addr) && slot.live => Ok(&slot.block),
            Some(slot) if slot.block.contains(addr) => Err(AccessError::Freed(Addr(addr).into())),
            None if matches!(self.backing, Backing::Retired) => Err(AccessError::Freed(Addr(addr).into())),
            _ => Err(AccessError::Stray(Addr(addr))),
        }
    }

    pub fn lifetime(&self, addr: usize) -> Option<Lifetime> {
        let slot = self.slots.get(self.index(addr)).filter(|slot| slot.live)?;
        Some(Lifetime { block: slot.block, allocated: Some(slot.allocated), freed: None })
    }

    /// Frees the live block at `addr`, and says which call had allocated it.
    #[inline]
    pub fn release(&mut self, addr: usize) -> Call {
        let index = self.index(addr);
        let slot = &mut self.slots[index];
        slot.live = false;
        slot._charge = None;
        if slot.touched && slot.block.len >= DISCARD_FROM && self.class.is_some() {
            match &self.backing {
                Backing::Hidden { storage, .. } => storage.discard(index << self.shift, 1 << self.shift),
                _ => self.range.discard(index << self.shift, 1 << self.shift),
            }
        }
        self.vacant.push(index as u32);
        slot.allocated
    }

    pub fn retire(&mut self) {
        if matches!(self.backing, Backing::Visible) {
            self.range.discard(0, self.range.size());
        }
        self.backing = Backing::Retired;
        self.slots = Vec::new();
        self.vacant = Vec::new();
    }

    /// The bytes of a range inside a live block.
    #[inline]
    pub fn bytes(&mut self, addr: usize, len: usize) -> Result<Bytes, AccessError> {
        let index = self.index(addr);
        let offset = addr - self.range.start();
        self.slots[index].touched = true;
        let (start, mapping) = match &mut self.backing {
            Backing::Hidden { storage, alias } => {
                let alias = match alias {
                    Some(alias) => alias,
                    None => alias.insert(Arc::new(storage.alias()?)),
                };
                (alias.start(), Some(alias.clone()))
            }
            Backing::Visible => (self.range.start(), Some(self.range.clone())),
            Backing::Borrowed(bytes) => return Ok(bytes.part(offset, len)),
            Backing::Retired => return Err(AccessError::Freed(Addr(addr).into())),
        };
        // SAFETY: the mapping covers the slab's whole range.
        Ok(unsafe { Bytes::new(start + offset, len, mapping) })
    }

    /// Where a range inside a live block is stored, for another process to map.
    pub fn extent(&mut self, addr: usize, len: usize) -> Result<Extent, MemoryError> {
        let index = self.index(addr);
        self.slots[index].touched = true;
        match &self.backing {
            Backing::Hidden { storage, .. } => {
                Ok(Extent { storage: storage.clone(), offset: addr - self.range.start(), len })
            }
            _ => Err(MemoryError::WrongKind(self.slots[index].block)),
        }
    }
}
