//! The calls that reserve addresses and allocate physical memory separately, and map one into the other.

use std::sync::Arc;

use super::address::{Addr, Page, Place};
use super::error::MemoryError;
use super::lifetime::{Holding, HoldingKind};
use super::mapping::Mapping;
use super::reservation::{Mapped, Physical, Reservation};
use super::state::Memory;
use super::storage::Extent;
use super::table::Area;
use crate::call::Call;

impl Memory {
    /// Reserves whole huge pages of address space, at `wanted` if that is not null and is free.
    pub fn reserve(&self, len: usize, wanted: Addr) -> Result<Addr, MemoryError> {
        let too_large =
            || MemoryError::system(format!("reserve {len} bytes"), std::io::Error::from_raw_os_error(libc::ENOMEM));
        let len =
            len.checked_next_multiple_of(Page::Huge.bytes()).filter(|&len| len < 1 << 47).ok_or_else(too_large)?;
        let page = if len >= Page::Gigantic.bytes() { Page::Gigantic } else { Page::Huge };
        let state = &mut *self.state.lock();
        if !wanted.is_null() {
            state.table.drop_retired(wanted.0..wanted.0.saturating_add(len));
        }
        let range = state.with_room(|| Mapping::reserve(len, page.bytes(), wanted.0))?;
        let reservation = Reservation::new(range, state.table.next_id());
        Ok(Addr(state.table.insert(Area::Reservation(reservation))))
    }

    pub fn release(&self, addr: Addr) -> Result<(), MemoryError> {
        let table = &mut self.state.lock().table;
        let reservation = table.reservation(addr).filter(|reservation| reservation.range().start() == addr.0);
        match reservation.ok_or(MemoryError::NotReserved(addr))?.mappings() {
            0 => {
                table.retire_reservation(addr.0);
                Ok(())
            }
            mappings => Err(MemoryError::StillMapped(mappings)),
        }
    }

    /// `len` is a whole number of huge pages.
    pub fn allocate_physical(&self, place: Place, len: usize, page: Page) -> Result<Physical, MemoryError> {
        let charge = self.charge(place, len, page)?;
        let charged = charge.as_ref().map_or(0, |charge| charge.bytes);
        let storage = self.state.lock().with_room(|| self.arena.take(len))?.holding(charge);
        let storage = if place.is_device() { storage.unwritten() } else { storage };
        let extent = Extent::whole(storage);
        let state = &mut *self.state.lock();
        if state.physical.len() == state.physical.capacity() {
            state.physical.retain(|(storage, _)| storage.strong_count() > 0);
            state.physical.reserve(state.physical.len());
        }
        let id = state.table.next_id();
        let holding =
            Holding { kind: HoldingKind::Physical, id, place: Some(place), asked: len, charged, call: Call::current() };
        state.physical.push((Arc::downgrade(&extent.storage), holding));
        Ok(Physical::new(extent, place, page, false))
    }

    /// Maps all of `physical` at `addr`, which is aligned to a huge page. Unless `usable`, it needs a grant first.
    pub fn map(&self, addr: Addr, physical: Physical, usable: bool, tag: usize) -> Result<(), MemoryError> {
        let mut state = self.state.lock();
        let id = state.table.next_id();
        let outside = MemoryError::OutsideReservation { addr, len: physical.extent.len };
        state.table.reservation(addr).ok_or(outside)?.map(id, addr, physical, usable, tag)?;
        drop(state);
        self.mark_allocated(addr);
        Ok(())
    }

    pub fn unmap(&self, addr: Addr) -> Result<Mapped, MemoryError> {
        let mapped = self.state.lock().table.reservation(addr).ok_or(MemoryError::NotMapped(addr))?.unmap(addr)?;
        self.note_freed(mapped.block);
        Ok(mapped)
    }

    /// The mapping around `addr`.
    pub fn mapped(&self, addr: Addr) -> Option<Mapped> {
        self.state.lock().table.reservation(addr)?.mapped(addr.0).cloned()
    }

    /// The mappings that make up exactly the `len` bytes at `addr`.
    pub fn mappings(&self, addr: Addr, len: usize) -> Option<Vec<Mapped>> {
        let mut found = Vec::new();
        let mut next = addr.0;
        let end = addr.0.checked_add(len)?;
        while next < end {
            let mapped = self.mapped(Addr(next)).filter(|mapped| mapped.block.addr.0 == next)?;
            next = mapped.block.end();
            found.push(mapped);
        }
        (next == end).then_some(found)
    }

    /// Lets a device, or with [`Place::Pinned`] the host, use the mapping that starts at `addr`.
    pub fn grant(&self, addr: Addr, to: Place) -> Result<(), MemoryError> {
        self.state.lock().table.reservation(addr).ok_or(MemoryError::NotMapped(addr))?.grant(addr, to)?;
        // The host's accesses do not pass through us, so the pages must be ready now.
        if let Some(Mapped { block, .. }) = self.mapped(addr).filter(|_| to == Place::Pinned) {
            _ = self.region(addr, block.len).and_then(|region| self.bytes(&region));
        }
        Ok(())
    }
}
