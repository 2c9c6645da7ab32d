//! One range of addresses that the program reserved, and the physical memory mapped into it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use super::address::{Addr, Block, Origin, Page, Place};
use super::bytes::Bytes;
use super::error::{AccessError, MemoryError};
use super::lifetime::{Holding, HoldingKind};
use super::mapping::{Mapping, User};
use super::storage::{Extent, NewPages};
use crate::call::Call;

/// Memory with no address. It lasts until the last copy of this value and the last mapping are gone.
#[derive(Clone)]
pub struct Physical {
    pub extent: Extent,
    pub place: Place,
    pub page: Page,
    pub imported: bool,
    /// How often it was mapped, exported or opened to the host.
    ways_in: Arc<AtomicU32>,
}

impl Physical {
    pub fn new(extent: Extent, place: Place, page: Page, imported: bool) -> Self {
        Self { extent, place, page, imported, ways_in: Arc::default() }
    }

    /// Notes one more way by which its bytes can be written.
    pub fn add_way_in(&self) {
        self.ways_in.fetch_add(1, SeqCst);
    }

    /// Whether its bytes were only ever written through one mapping, by this process's calls and tasks.
    pub fn has_one_way_in(&self) -> bool {
        !self.imported && self.ways_in.load(SeqCst) == 1
    }
}

/// Physical memory at an address.
#[derive(Clone)]
pub struct Mapped {
    pub block: Block,
    pub physical: Physical,
    /// Who was given access, in order.
    pub grants: Vec<Place>,
    /// A number that the caller of `map` keeps with the mapping.
    pub tag: usize,
}

pub(super) struct Reservation {
    range: Mapping,
    /// Mirrors the range for the simulator, so that neighbouring mappings are contiguous there too.
    alias: Option<Arc<Mapping>>,
    mappings: BTreeMap<usize, Mapped>,
    id: u64,
    reserved_by: Call,
}

impl Reservation {
    pub fn new(range: Mapping, id: u64) -> Self {
        Self { range, alias: None, mappings: BTreeMap::new(), id, reserved_by: Call::current() }
    }

    pub fn holding(&self) -> Holding {
        let asked = self.range.size();
        Holding { kind: HoldingKind::Reserved, id: self.id, place: None, asked, charged: 0, call: self.reserved_by }
    }

    pub fn range(&self) -> &Mapping {
        &self.range
    }

    pub fn into_range(self) -> Mapping {
        self.range
    }

    pub fn mappings(&self) -> usize {
        self.mappings.len()
    }

    pub fn mapped(&self, addr: usize) -> Option<&Mapped> {
        let (_, mapped) = self.mappings.range(..=addr).next_back()?;
        mapped.block.contains(addr).then_some(mapped)
    }

    pub fn map(
        &mut self,
        id: u64,
        addr: Addr,
        physical: Physical,
        usable: bool,
        tag: usize,
    ) -> Result<(), MemoryError> {
        let Physical { place, page, imported, .. } = physical;
        let offset = addr.0 - self.range.start();
        let len = physical.extent.len;
        if len > self.range.size() - offset {
            return Err(MemoryError::OutsideReservation { addr, len });
        }
        if let Some((_, before)) = self.mappings.range(..addr.0 + len).next_back()
            && before.block.end() > addr.0
        {
            return Err(MemoryError::Overlap(before.block));
        }
        let differs = |other: &Mapped| (other.physical.place, other.physical.imported) != (place, imported);
        if self.mappings.values().next().is_some_and(differs) {
            return Err(MemoryError::MixedReservation);
        }

        let alias = match &self.alias {
            Some(alias) => alias,
            None => self.alias.insert(Arc::new(Mapping::reserve(self.range.size(), 0, 0)?)),
        };
        map_extent(alias, offset, &physical.extent, User::Simulator)?;
        physical.add_way_in();
        let block = Block { id, addr, len, padding: 0, place, page, origin: Origin::Mapped };
        self.mappings.insert(addr.0, Mapped { block, physical, grants: Vec::new(), tag });
        if usable { self.grant(addr, place) } else { Ok(()) }
    }

    pub fn grant(&mut self, addr: Addr, to: Place) -> Result<(), MemoryError> {
        let mapped = self.mappings.get_mut(&addr.0).ok_or(MemoryError::NotMapped(addr))?;
        if !mapped.grants.contains(&to) {
            if to == Place::Pinned {
                map_extent(&self.range, addr.0 - self.range.start(), &mapped.physical.extent, User::Program)?;
                mapped.physical.add_way_in();
            }
            mapped.grants.push(to);
        }
        Ok(())
    }

    pub fn unmap(&mut self, addr: Addr) -> Result<Mapped, MemoryError> {
        let (Some(mapped), Some(alias)) = (self.mappings.get(&addr.0), &self.alias) else {
            return Err(MemoryError::NotMapped(addr));
        };
        let offset = addr.0 - self.range.start();
        alias.unmap_file(offset, mapped.block.len, User::Simulator)?;
        if mapped.grants.contains(&Place::Pinned) {
            self.range.unmap_file(offset, mapped.block.len, User::Program)?;
        }
        self.mappings.remove(&addr.0).ok_or(MemoryError::NotMapped(addr))
    }

    /// The first mapping of a range, which may run on through its neighbours.
    pub fn check(&self, addr: Addr, len: usize) -> Result<&Block, AccessError> {
        let first = self.mapped(addr.0).ok_or(AccessError::Stray(addr))?;
        let mut last = first;
        loop {
            if last.grants.is_empty() {
                return Err(AccessError::NoAccess(last.block.addr.max(addr)));
            }
            if len <= last.block.end() - addr.0 {
                return Ok(&first.block);
            }
            last = self.mappings.get(&last.block.end()).ok_or(AccessError::Overrun { addr, len, block: last.block })?;
        }
    }

    /// They may be used once all that this adds to `new` is prepared.
    pub fn bytes(&self, addr: Addr, len: usize, new: &mut Vec<NewPages>) -> Result<Bytes, AccessError> {
        let first = self.check(addr, len)?.addr.0;
        let alias = self.alias.as_ref().ok_or(AccessError::Stray(addr))?;
        for (&start, Mapped { block, physical, .. }) in self.mappings.range(first..addr.0 + len) {
            let from = start.max(addr.0);
            let offset = physical.extent.offset + (from - start);
            let range = offset..offset + (block.end().min(addr.0 + len) - from);
            let mirror = (alias, from - self.range.start());
            // SAFETY: the alias mirrors each mapping, which is whole pages.
            new.extend(unsafe { NewPages::find(&physical.extent.storage, range, mirror, from - addr.0) });
        }
        // SAFETY: the range is mapped, and what the alias has mapped once stays accessible.
        Ok(unsafe { Bytes::within(alias, addr.0 - self.range.start(), len) })
    }
}

fn map_extent(mapping: &Mapping, offset: usize, extent: &Extent, user: User) -> Result<(), MemoryError> {
    mapping.map_file(offset, extent.len, extent.storage.file()?, extent.storage.offset() + extent.offset as u64, user)
}
