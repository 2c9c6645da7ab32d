//! Adds blocks whose bytes are not ours to the table: the program's registered memory, and other processes'
//! allocations. Neither is charged to a device.

use std::sync::Arc;

use super::address::{Addr, Block, Origin, Page, Place, Region};
use super::bytes::Bytes;
use super::error::MemoryError;
use super::mapping::Mapping;
use super::slab::{Backing, Slab};
use super::state::Memory;
use super::storage::Extent;
use super::table::Registration;
use crate::call::Call;
use crate::id::DeviceId;

impl Memory {
    /// Pins host memory, whose pages are always ready. With a device, also gives it an address there, and returns that.
    pub fn register(&self, region: &Region, device: Option<DeviceId>) -> Result<Option<Addr>, MemoryError> {
        let Region { addr, len, .. } = *region;
        let state = &mut *self.state.lock();
        if let Some((_, before)) = state.table.registered.range(..addr.0 + len).next_back()
            && before.block.end() > addr.0
        {
            return Err(MemoryError::Overlap(before.block));
        }
        let bytes = state.table.bytes(region, &mut Vec::new()).map_err(|_| MemoryError::Unknown(addr))?;
        let id = state.table.next_id();
        let block =
            Block { id, addr, len, padding: 0, place: Place::Pinned, page: Page::Normal, origin: Origin::Registered };
        let mut device_alias = None;
        if let Some(device) = device {
            let id = state.table.next_id();
            let place = Place::Device(device);
            let alias = Block { id, addr: Addr::NULL, place, origin: Origin::HostAlias, ..block };
            let slab = Slab::single(Mapping::reserve(len, 0, 0)?, Backing::Borrowed(bytes.part(0, len)));
            device_alias = Some(state.add_single(slab, alias, None));
        }
        state.table.registered.insert(addr.0, Registration { block, bytes, device_alias, call: Call::current() });
        Ok(device_alias)
    }

    pub fn unregister(&self, addr: Addr) -> Result<(), MemoryError> {
        let registration =
            self.state.lock().table.registered.remove(&addr.0).ok_or(MemoryError::NotRegistered(addr))?;
        self.note_freed(registration.block);
        if let Some(alias) = registration.device_alias {
            self.free(alias, |_| true)?;
        }
        Ok(())
    }

    /// The device's address for a byte of registered memory.
    pub fn device_alias(&self, addr: Addr) -> Option<Addr> {
        let state = self.state.lock();
        let registration = state.table.registration(addr.0)?;
        Some(Addr(registration.device_alias?.0 + (addr.0 - registration.block.addr.0)))
    }

    /// Where a region of an allocation on a device is stored.
    pub fn extent(&self, region: &Region) -> Result<Extent, MemoryError> {
        let Region { addr, len, block, .. } = *region;
        let table = &mut self.state.lock().table;
        let slab = table.slab(addr.0).filter(|slab| slab.block(addr.0).is_ok_and(|now| now.id == block));
        slab.ok_or(MemoryError::Unknown(addr))?.extent(addr.0, len)
    }

    /// Gives another process's memory an address here. [`Self::free`] takes it away again.
    pub fn import(&self, extent: Extent, device: DeviceId) -> Result<Addr, MemoryError> {
        let Extent { storage, offset, len } = extent;
        let state = &mut *self.state.lock();
        let range = state.with_room(|| Mapping::reserve(storage.size(), Page::Huge.bytes(), 0))?;
        let id = state.table.next_id();
        let place = Place::Device(device);
        let block =
            Block { id, addr: Addr(offset), len, padding: 0, place, page: Page::Normal, origin: Origin::Imported };
        Ok(state.add_single(Slab::single(range, Backing::Hidden { storage, alias: None }), block, None))
    }

    /// A few zeroed bytes that other processes can map, and that belong to no device.
    pub fn shareable(&self, len: usize) -> Result<Extent, MemoryError> {
        self.arena.take(len).map(|storage| Extent { len, ..Extent::whole(storage) })
    }
}

impl Extent {
    /// Maps the bytes for the simulator alone.
    pub fn view(&self) -> Result<Bytes, MemoryError> {
        let alias = Arc::new(self.storage.alias()?);
        // SAFETY: the alias covers the storage, which holds the extent.
        Ok(unsafe { Bytes::new(alias.start() + self.offset, self.len, Some(alias)) })
    }
}
