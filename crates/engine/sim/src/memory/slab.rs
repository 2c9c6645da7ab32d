//! A run of address space cut into equal slots, so that finding the block at an address is a division. It owns that
//! range and its backing, and knows no other slab.

use std::ops::Range;
use std::sync::Arc;

use super::address::{Addr, Block, Origin};
use super::bytes::Bytes;
use super::error::{AccessError, MemoryError};
use super::ledger::Charge;
use super::lifetime::{Holding, HoldingKind, Lifetime};
use super::mapping::Mapping;
use super::ready::UNWRITTEN;
use super::storage::{Extent, FileRange, NewPages};
use crate::call::Call;
use crate::host::limits::host_page;
use crate::host::{heap_checker, read_traps};

/// Freeing a block this large gives its pages back. For smaller ones the system call would cost too much.
const DISCARD_FROM: usize = 1 << 20;

pub const SMALLEST_SLOT: usize = 512;
/// Polling is seen by the page, and the use of one block must not pass for the polling of its neighbour.
pub const SMALLEST_PINNED_SLOT: usize = 4 << 10;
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

impl SizeClass {
    /// Lets the slot of a freed block be taken again. Says whether its slab has left the class, and must be retired.
    #[inline]
    pub fn vacate(&mut self, slab: &mut Slab, addr: usize) -> bool {
        let start = slab.range.start();
        if slab.is_full() {
            self.open.push(start);
        }
        slab.vacant.push(slab.index(addr) as u32);
        let leaves = slab.is_empty() && *self.spare.get_or_insert(start) != start;
        if leaves {
            self.open.retain(|&open| open != start);
            self.bytes -= slab.range.size();
        }
        leaves
    }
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
    /// Its bytes were used since it was allocated, so its pages may be committed.
    touched: bool,
    /// Offsets in the slab that were last found ready, which spares most uses a lock.
    ready: Range<usize>,
    /// It is the runtime's own just now.
    is_internal: bool,
    charge: Option<Charge>,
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

    /// Whether the program can dereference its addresses.
    pub fn is_visible(&self) -> bool {
        matches!(self.backing, Backing::Visible)
    }

    fn is_empty(&self) -> bool {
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
        if touched && heap_checker::is_present() {
            let asked = block.addr.0..block.addr.0 + block.asked();
            heap_checker::allocated(asked, self.range.start() + self.slot(index).end, index < self.slots.len());
        }
        match self.slots.get_mut(index) {
            // Field by field: building a slot and copying it stalls the CPU.
            Some(old) => {
                old.block = block;
                old.allocated = allocated;
                old.live = true;
                old.touched = touched;
                old.is_internal = false;
                old.charge = charge;
            }
            None => self.slots.push(SlabSlot {
                block,
                allocated,
                live: true,
                touched,
                ready: 0..0,
                is_internal: false,
                charge,
            }),
        }
        block.addr
    }

    #[inline]
    fn index(&self, addr: usize) -> usize {
        (addr - self.range.start()) >> self.shift
    }

    /// The offsets of a slot.
    #[inline]
    fn slot(&self, index: usize) -> Range<usize> {
        index << self.shift..self.range.size().min((index + 1) << self.shift)
    }

    pub fn slot_size(&self) -> usize {
        1 << self.shift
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

    /// Hands the live block at `addr` to the runtime, or by the current call to the program.
    pub fn mark(&mut self, addr: usize, is_internal: bool) {
        let index = self.index(addr);
        if let Some(slot) = self.slots.get_mut(index).filter(|slot| slot.live && slot.is_internal != is_internal) {
            slot.is_internal = is_internal;
            if !is_internal {
                slot.allocated = Call::current();
            }
        }
    }

    pub fn holdings(&self) -> impl Iterator<Item = Holding> {
        let live = self.slots.iter().filter(|slot| slot.live);
        live.filter_map(|SlabSlot { block, allocated, is_internal, charge, .. }| {
            let kind = match block.origin {
                _ if *is_internal => HoldingKind::Internal,
                Origin::Allocated => HoldingKind::Allocated,
                Origin::Imported => HoldingKind::Imported,
                _ => return None,
            };
            let charged = charge.as_ref().map_or(0, |charge| charge.bytes);
            Some(Holding {
                kind,
                id: block.id,
                place: Some(block.place),
                asked: block.asked(),
                charged,
                call: *allocated,
            })
        })
    }

    /// Frees the live block at `addr`, and says which call had allocated it. Its slot is not vacant yet.
    /// One that `will_wait` in the quarantine gives back its pages, unless it shares them.
    #[inline]
    pub fn release(&mut self, addr: usize, will_wait: bool) -> Call {
        let index = self.index(addr);
        let (start, offsets) = (self.range.start(), self.slot(index));
        if self.is_visible() && read_traps::forget(start + offsets.start..start + offsets.end) {
            self.range.restore(offsets.start, offsets.len());
        }
        let slot = &mut self.slots[index];
        slot.live = false;
        slot.charge = None;
        let discards = slot.block.len >= DISCARD_FROM || (will_wait && 1 << self.shift >= host_page());
        if discards && slot.touched && self.class.is_some() {
            match &self.backing {
                Backing::Hidden { storage, .. } => storage.discard(index << self.shift, 1 << self.shift),
                _ => self.range.discard(index << self.shift, 1 << self.shift),
            }
        }
        if matches!(self.backing, Backing::Visible) && heap_checker::is_present() {
            heap_checker::freed(addr, slot.block.len.min(LARGEST_SLOT));
        }
        slot.allocated
    }

    pub fn retire(&mut self) {
        if matches!(self.backing, Backing::Visible) {
            self.range.discard(0, self.range.size());
            if heap_checker::is_present() {
                self.hide_from_heap_checker();
            }
        }
        self.backing = Backing::Retired;
        self.slots = Vec::new();
        self.vacant = Vec::new();
    }

    /// A fault takes the place of the checker's marks, unless a copy is still under way.
    fn hide_from_heap_checker(&mut self) {
        let start = self.range.start();
        for (index, slot) in self.slots.iter().enumerate() {
            let Range { start: first, end } = self.slot(index);
            heap_checker::forget(start + first..start + end.min(first + LARGEST_SLOT));
            heap_checker::forget(start + first + slot.block.asked()..start + end);
        }
        if let Some(range) = Arc::get_mut(&mut self.range) {
            range.revoke();
        }
    }

    /// Makes the live block at `addr` read as new memory.
    #[cold]
    pub fn renew(&mut self, addr: usize) -> Result<(), MemoryError> {
        let index = self.index(addr);
        let slot = self.slot(index);
        self.slots[index].ready = 0..0;
        if let Backing::Hidden { storage, alias } = &mut self.backing
            && self.slots[index].block.origin == Origin::Allocated
        {
            match &storage.ready {
                Some(ready) => ready.forget(slot),
                // SAFETY: the alias covers the slab's whole range.
                None => unsafe { Bytes::within(mapped(storage, alias)?, slot.start, slot.len()) }.fill([UNWRITTEN; 4]),
            }
        }
        Ok(())
    }

    /// A block is renewed at its first use, so that allocating and freeing touch no bytes.
    #[inline]
    fn touch(&mut self, addr: usize) -> Result<(), MemoryError> {
        let index = self.index(addr);
        if !self.slots[index].touched {
            self.renew(addr)?;
            self.slots[index].touched = true;
        }
        Ok(())
    }

    /// The bytes of a range inside a live block. They may be used once all that this adds to `new` is prepared.
    #[inline]
    pub fn bytes(&mut self, addr: usize, len: usize, new: &mut Vec<NewPages>) -> Result<Bytes, AccessError> {
        let offset = addr - self.range.start();
        self.touch(addr)?;
        let index = self.index(addr);
        let mapping = match &mut self.backing {
            Backing::Hidden { storage, alias } => {
                let alias = mapped(storage, alias)?;
                let ready = &mut self.slots[index].ready;
                let wanted = offset..offset + len;
                if wanted.start < ready.start || ready.end < wanted.end {
                    // SAFETY: the alias covers the whole storage.
                    match unsafe { NewPages::find(storage, wanted.clone(), (alias, offset), 0) } {
                        Some(pages) => new.push(pages),
                        None => *ready = wanted,
                    }
                }
                alias
            }
            Backing::Visible => &self.range,
            Backing::Borrowed(bytes) => return Ok(bytes.part(offset, len)),
            Backing::Retired => return Err(AccessError::Freed(Addr(addr).into())),
        };
        // SAFETY: the mapping covers the slab's whole range.
        Ok(unsafe { Bytes::within(mapping, offset, len) })
    }

    /// Where a range inside a live block is stored, for another process to map.
    pub fn extent(&mut self, addr: usize, len: usize) -> Result<Extent, MemoryError> {
        self.touch(addr)?;
        match &self.backing {
            Backing::Hidden { storage, .. } => {
                Ok(Extent { storage: storage.clone(), offset: addr - self.range.start(), len })
            }
            _ => Err(MemoryError::WrongKind(self.slots[self.index(addr)].block)),
        }
    }
}

#[inline]
fn mapped<'a>(
    storage: &mut Arc<FileRange>,
    alias: &'a mut Option<Arc<Mapping>>,
) -> Result<&'a Arc<Mapping>, MemoryError> {
    match alias {
        Some(alias) => Ok(alias),
        None => {
            if let Some(replacement) = storage.replacement() {
                *storage = Arc::new(replacement);
            }
            Ok(alias.insert(Arc::new(storage.alias()?)))
        }
    }
}
