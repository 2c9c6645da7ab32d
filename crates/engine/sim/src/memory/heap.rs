//! Allocating and freeing, which charge the ledger and change the table. Blocks of similar size share slabs, since
//! Linux allows only 65,530 mappings.

use std::io;
use std::sync::Arc;

use super::address::{Addr, Block, Origin, Page, Place};
use super::error::{AccessError, MemoryError};
use super::ledger::Charge;
use super::mapping::Mapping;
use super::ready::GRAIN;
use super::slab::{Backing, LARGEST_SLOT, SIZES, SMALLEST_PINNED_SLOT, SMALLEST_SLOT, Slab};
use super::state::{Memory, MemoryEvent, MemoryState};
use super::table::Area;
use crate::host::heap_checker::{self, RED_ZONE};
use crate::host::limits::host_memory;
use crate::id::DeviceId;
use crate::inject::{FaultSource, Injected, fault_source};

const SMALLEST_SLAB: usize = 2 << 20;
const LARGEST_SLAB: usize = 256 << 20;

impl Memory {
    /// Allocates `len` bytes. On a device they count as whole pages.
    #[inline]
    pub fn allocate(&self, place: Place, len: usize, page: Page) -> Result<Addr, MemoryError> {
        self.allocate_padded(place, len, len, page)
    }

    /// As [`Self::allocate`], where the program `asked` for at most a page less.
    #[inline(always)]
    pub fn allocate_padded(&self, place: Place, asked: usize, len: usize, page: Page) -> Result<Addr, MemoryError> {
        let addr = self.place_block(place, len, (len - asked) as u32, page)?;
        // Looked up again, since carrying the block out would cost every other caller a copy.
        if self.emits_details {
            self.mark_allocated(addr);
        }
        Ok(addr)
    }

    #[inline(always)]
    fn place_block(&self, place: Place, len: usize, padding: u32, page: Page) -> Result<Addr, MemoryError> {
        let charge = self.charge(place, len, page)?;
        let state = &mut *self.state.lock();
        let id = state.table.next_id();
        let block = || Block { id, addr: Addr::NULL, len, padding, place, page, origin: Origin::Allocated };
        let room = if !place.is_device() && heap_checker::is_present() { len + RED_ZONE } else { len };
        if room > LARGEST_SLOT {
            return self.add_alone(state, block(), room, charge);
        }

        let smallest = if place == Place::Pinned { SMALLEST_PINNED_SLOT } else { SMALLEST_SLOT };
        let slot_size = room.next_power_of_two().max(smallest);
        let index = (slot_size / SMALLEST_SLOT).ilog2() as usize + SIZES * usize::from(place.is_device());
        let start = match state.classes[index].open.last() {
            Some(&start) => start,
            None => self.add_slab(state, place, slot_size, index)?,
        };
        let class = &mut state.classes[index];
        let slab = state.table.slab(start).expect("an open slab exists");
        let addr = slab.take(block(), charge);
        if slab.is_full() {
            class.open.pop();
        }
        class.spare.take_if(|spare| *spare == start);
        Ok(addr)
    }

    /// Allocates device memory in storage of its own, which no later block gets while an `Exposed` keeps it.
    pub fn allocate_alone(&self, device: DeviceId, len: usize, page: Page) -> Result<Addr, MemoryError> {
        let place = Place::Device(device);
        let charge = self.charge(place, len, page)?;
        let addr = {
            let state = &mut *self.state.lock();
            let id = state.table.next_id();
            let block = Block { id, addr: Addr::NULL, len, padding: 0, place, page, origin: Origin::Allocated };
            self.add_alone(state, block, len, charge)?
        };
        self.mark_allocated(addr);
        Ok(addr)
    }

    fn add_alone(
        &self,
        state: &mut MemoryState,
        block: Block,
        room: usize,
        charge: Option<Charge>,
    ) -> Result<Addr, MemoryError> {
        let alignment = block.page.bytes().max(SMALLEST_SLAB);
        let (range, backing) = state.with_room(|| self.space(block.place, room, room, alignment))?;
        Ok(state.add_single(Slab::single(range, backing), block, charge))
    }

    #[inline]
    pub(super) fn charge(&self, place: Place, len: usize, page: Page) -> Result<Option<Charge>, MemoryError> {
        match place {
            Place::Device(device) => {
                if let Some(source) = fault_source() {
                    self.check_injected_limit(source, device, len)?;
                }
                self.ledger.charge(device, len, page).map(Some)
            }
            _ if len > LARGEST_SLOT && len > host_memory() => Err(MemoryError::HostFull { wanted: len }),
            _ => Ok(None),
        }
    }

    #[cold]
    fn check_injected_limit(&self, source: &dyn FaultSource, device: DeviceId, len: usize) -> Result<(), MemoryError> {
        if source.is_lost(device) {
            let cause = io::Error::other(Injected::DeviceLost.to_string());
            return Err(MemoryError::system(format!("allocate {len} bytes on device {device}"), cause));
        }
        let usage = self.ledger.usage(device);
        let in_use = (usage.total - usage.free()).saturating_add(len as u64);
        match source.memory_limit(device, in_use) {
            Some(limit) => Err(MemoryError::Limited { device, wanted: len, limit }),
            None => Ok(()),
        }
    }

    #[cold]
    fn add_slab(
        &self,
        state: &mut MemoryState,
        place: Place,
        slot_size: usize,
        index: usize,
    ) -> Result<usize, MemoryError> {
        let size = state.classes[index].bytes.clamp(SMALLEST_SLAB, LARGEST_SLAB).next_power_of_two().max(slot_size);
        let space = state.with_room(|| self.space(place, size, slot_size, SMALLEST_SLAB));
        let class = &mut state.classes[index];
        // Emptying the quarantine has made a slot vacant.
        if let Some(&start) = class.open.last() {
            return Ok(start);
        }
        let (range, backing) = space?;
        let start = state.table.insert(Area::Slab(Slab::shared(range, backing, slot_size, index)));
        class.open.push(start);
        class.bytes += size;
        Ok(start)
    }

    /// The addresses of a new slab, and what holds its bytes.
    fn space(
        &self,
        place: Place,
        len: usize,
        slot_size: usize,
        alignment: usize,
    ) -> Result<(Mapping, Backing), MemoryError> {
        if !place.is_device() {
            return Ok((Mapping::private(len, alignment)?, Backing::Visible));
        }
        let range = Mapping::reserve(len, alignment, 0)?;
        let storage = self.arena.take(len)?;
        // Small slots share pages, so each is filled whole at its first use.
        let storage = if slot_size > GRAIN { storage.unwritten() } else { storage };
        Ok((range, Backing::Hidden { storage: Arc::new(storage), alias: None }))
    }

    /// Frees the block that starts at `addr`, if `releasable` says that it is of the right kind.
    #[inline]
    pub fn free(&self, addr: Addr, releasable: impl FnOnce(&Block) -> bool) -> Result<Block, MemoryError> {
        let freed = self.state.lock().free(addr, releasable, self.holds_back_freed());
        if let Ok(block) = &freed {
            self.emit(|| MemoryEvent::Freed(block));
        }
        freed
    }
}

impl MemoryState {
    /// Runs `map`, and once more after giving up what is kept of freed blocks if it fails.
    pub(super) fn with_room<T>(&mut self, map: impl Fn() -> Result<T, MemoryError>) -> Result<T, MemoryError> {
        map().or_else(|_| {
            while let Some(addr) = self.quarantine.take_oldest() {
                self.vacate(addr);
            }
            self.table.drop_retired(0..usize::MAX);
            map()
        })
    }

    pub(super) fn add_single(&mut self, mut slab: Slab, block: Block, charge: Option<Charge>) -> Addr {
        let addr = slab.take(block, charge);
        self.table.insert(Area::Slab(slab));
        addr
    }

    #[inline]
    fn free(
        &mut self,
        addr: Addr,
        releasable: impl FnOnce(&Block) -> bool,
        holds_back: bool,
    ) -> Result<Block, MemoryError> {
        let Some(slab) = self.table.slab(addr.0) else {
            let other = self.table.block(addr).ok().flatten();
            return Err(other.map_or(MemoryError::Unknown(addr), |&block| MemoryError::WrongKind(block)));
        };
        let block = match slab.block(addr.0) {
            Ok(&block) if block.addr != addr => return Err(MemoryError::Interior { addr, block }),
            Ok(block) if !releasable(block) => return Err(MemoryError::WrongKind(*block)),
            Ok(&block) => block,
            Err(AccessError::Freed(_)) => return Err(MemoryError::AlreadyFreed(addr)),
            Err(_) => return Err(MemoryError::Unknown(addr)),
        };

        self.freed.record(block, Some(slab.release(addr.0, holds_back)));
        let start = slab.range().start();
        let slot_size = slab.slot_size();
        let Some(index) = slab.class else {
            self.table.retire(start);
            return Ok(block);
        };
        if holds_back {
            self.quarantine.add(addr.0, slot_size);
            while let Some(oldest) = self.quarantine.take_surplus() {
                self.vacate(oldest);
            }
        } else if self.classes[index].vacate(slab, addr.0) {
            self.table.retire(start);
        }
        Ok(block)
    }

    /// Lets the slot at `addr` out of the quarantine.
    fn vacate(&mut self, addr: usize) {
        let slab = self.table.slab(addr).expect("a slab lasts until its slots are vacant");
        let start = slab.range().start();
        if slab.class.is_some_and(|index| self.classes[index].vacate(slab, addr)) {
            self.table.retire(start);
        }
    }
}
