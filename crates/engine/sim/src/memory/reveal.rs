//! Mapping a page of device memory at its own address, for a kernel that follows a raw pointer.

use super::address::Addr;
use super::error::{AccessError, MemoryError};
use super::mapping::User;
use super::state::Memory;
use super::table::Area;
use crate::host::limits::host_page;

/// While this lives, any thread of the process can dereference the page.
pub struct Revealed<'a> {
    memory: &'a Memory,
    page: usize,
}

impl Memory {
    /// Reveals the page of device memory around `addr`. [`Self::bytes`] must have opened what will be used of it.
    pub fn reveal(&self, addr: Addr) -> Result<Revealed<'_>, AccessError> {
        let page = addr.0 - addr.0 % host_page();
        let state = &mut *self.state.lock();
        let (range, extent, skipped) = match state.table.area_mut(addr.0) {
            Some(Area::Slab(slab)) => {
                slab.block(addr.0)?;
                let extent = slab.extent(addr.0, 1)?;
                (slab.range(), extent, 0)
            }
            Some(Area::Reservation(reservation)) => {
                let mapped = reservation.mapped(addr.0).ok_or(AccessError::Stray(addr))?;
                (reservation.range(), mapped.physical.extent.clone(), addr.0 - mapped.block.addr.0)
            }
            None => return Err(MemoryError::Unknown(addr).into()),
        };
        let file_offset = extent.storage.offset() + (extent.offset + skipped - (addr.0 - page)) as u64;
        range.map_file(page - range.start(), host_page(), extent.storage.file()?, file_offset, User::Program)?;
        *state.revealed.entry(page).or_default() += 1;
        Ok(Revealed { memory: self, page })
    }
}

impl Drop for Revealed<'_> {
    fn drop(&mut self) {
        let state = &mut *self.memory.state.lock();
        let users = state.revealed.remove(&self.page).unwrap_or(1) - 1;
        if users > 0 {
            state.revealed.insert(self.page, users);
            return;
        }
        // The address may have gone to host memory meanwhile.
        let range = match state.table.area(self.page) {
            Some(Area::Slab(slab)) if !slab.is_visible() => slab.range(),
            Some(Area::Reservation(it)) if it.mapped(self.page).is_none_or(|now| now.block.place.is_device()) => {
                it.range()
            }
            _ => return,
        };
        _ = range.unmap_file(self.page - range.start(), host_page(), User::Program);
    }
}
