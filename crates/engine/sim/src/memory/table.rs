//! Which address belongs to what: a slab, a reservation or registered memory. It is only reached under memory's lock.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::address::{Addr, Block, Place, Region, Stale};
use super::bytes::Bytes;
use super::error::AccessError;
use super::mapping::Mapping;
use super::reservation::Reservation;
use super::slab::{Backing, Slab};
use super::storage::NewPages;
use crate::call::Call;
use crate::host::limits::address_space_limit;
use crate::host::sanitizer::under_valgrind;

const ADDRESS_SPACE: usize = 1 << 48;
const MAX_RETIRED: usize = 256;

pub enum Area {
    Slab(Slab),
    Reservation(Reservation),
}

impl Area {
    #[inline]
    fn range(&self) -> &Mapping {
        match self {
            Self::Slab(slab) => slab.range(),
            Self::Reservation(reservation) => reservation.range(),
        }
    }
}

/// The program's own memory, pinned.
pub struct Registration {
    pub block: Block,
    /// If the memory is ours, this keeps it mapped, though the program may free it first.
    pub bytes: Bytes,
    pub device_alias: Option<Addr>,
    pub call: Call,
}

#[derive(Default)]
pub struct AddressTable {
    /// Sorted by address, with the start beside each for the search.
    areas: Vec<(usize, Box<Area>)>,
    pub registered: BTreeMap<usize, Registration>,
    /// Emptied slabs keep their addresses for a while, so that a stale pointer is named and not followed.
    retired: VecDeque<(usize, usize)>,
    last_id: u64,
}

impl AddressTable {
    #[inline]
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    #[inline]
    fn position(&self, addr: usize) -> Option<usize> {
        let position = self.areas.partition_point(|&(start, _)| start <= addr).checked_sub(1)?;
        let (start, area) = &self.areas[position];
        (addr - start < area.range().size()).then_some(position)
    }

    #[inline]
    pub fn area(&self, addr: usize) -> Option<&Area> {
        self.position(addr).map(|position| &*self.areas[position].1)
    }

    pub fn areas(&self) -> impl Iterator<Item = &Area> {
        self.areas.iter().map(|(_, area)| &**area)
    }

    #[inline]
    pub fn area_mut(&mut self, addr: usize) -> Option<&mut Area> {
        self.position(addr).map(|position| &mut *self.areas[position].1)
    }

    #[inline]
    pub fn slab(&mut self, addr: usize) -> Option<&mut Slab> {
        match self.area_mut(addr)? {
            Area::Slab(slab) => Some(slab),
            Area::Reservation(_) => None,
        }
    }

    pub fn reservation(&mut self, addr: Addr) -> Option<&mut Reservation> {
        match self.area_mut(addr.0)? {
            Area::Reservation(reservation) => Some(reservation),
            Area::Slab(_) => None,
        }
    }

    pub fn insert(&mut self, area: Area) -> usize {
        let start = area.range().start();
        self.areas.insert(self.areas.partition_point(|&(other, _)| other < start), (start, Box::new(area)));
        start
    }

    fn remove(&mut self, start: usize) -> Option<Area> {
        self.position(start).map(|position| *self.areas.remove(position).1)
    }

    /// Keeps only the addresses of a reservation with no mappings.
    pub fn retire_reservation(&mut self, start: usize) {
        if let Some(Area::Reservation(reservation)) = self.remove(start) {
            self.insert(Area::Slab(Slab::single(reservation.into_range(), Backing::Retired)));
            self.retire(start);
        }
    }

    /// Gives up an empty slab's memory.
    pub fn retire(&mut self, start: usize) {
        let Some(slab) = self.slab(start) else { return };
        slab.retire();
        let size = slab.range().size();
        self.retired.push_back((start, size));
        let budget =
            address_space_limit().map_or(if under_valgrind() { 8 << 30 } else { 128 << 30 }, |limit| limit / 16);
        let mut held: usize = self.retired.iter().map(|&(_, size)| size).sum();
        while (held as u64 > budget || self.retired.len() > MAX_RETIRED)
            && let Some((start, size)) = self.retired.pop_front()
        {
            self.remove(start);
            held -= size;
        }
    }

    pub fn drop_retired(&mut self, within: Range<usize>) {
        for (start, size) in std::mem::take(&mut self.retired) {
            if start < within.end && within.start < start + size {
                self.remove(start);
            } else {
                self.retired.push_back((start, size));
            }
        }
    }

    pub fn registration(&self, addr: usize) -> Option<&Registration> {
        let (_, registration) = self.registered.range(..=addr).next_back()?;
        registration.block.contains(addr).then_some(registration)
    }

    /// The live block around `addr`, or `None` in the program's own memory.
    #[inline]
    pub fn block(&self, addr: Addr) -> Result<Option<&Block>, AccessError> {
        match self.area(addr.0) {
            Some(Area::Slab(slab)) => slab.block(addr.0).map(Some),
            Some(Area::Reservation(reservation)) => {
                reservation.mapped(addr.0).map(|mapped| Some(&mapped.block)).ok_or(AccessError::Stray(addr))
            }
            None => Ok(self.registration(addr.0).map(|registration| &registration.block)),
        }
    }

    #[inline]
    pub fn region(&self, addr: Addr, len: usize) -> Result<Region, AccessError> {
        let (place, block) = match self.area(addr.0) {
            Some(Area::Slab(slab)) => {
                let block = slab.block(addr.0)?;
                if len > block.end() - addr.0 {
                    return Err(AccessError::Overrun { addr, len, block: *block });
                }
                (block.place, block.id)
            }
            Some(Area::Reservation(reservation)) => (reservation.check(addr, len)?.place, 0),
            None if addr.is_null() || addr.0.saturating_add(len) >= ADDRESS_SPACE => {
                return Err(AccessError::Impossible { addr, len });
            }
            None => match self.registration(addr.0) {
                Some(Registration { block, .. }) if len <= block.end() - addr.0 => (block.place, block.id),
                _ => (Place::Pageable, 0),
            },
        };
        Ok(Region { addr, len, place, block })
    }

    /// They may be used once all that this adds to `new` is prepared.
    #[inline]
    pub fn bytes(&mut self, region: &Region, new: &mut Vec<NewPages>) -> Result<Bytes, AccessError> {
        let Region { addr, len, place, block } = *region;
        if place == Place::Pageable {
            if block != Region::VOUCHED {
                return Err(AccessError::Impossible { addr, len });
            }
            // SAFETY: the caller of `Memory::program_region` has promised that the range is valid.
            return Ok(unsafe { Bytes::new(addr.0, len, None) });
        }
        match self.area_mut(addr.0) {
            Some(Area::Slab(slab)) if slab.block(addr.0).is_ok_and(|now| now.id == block) => {
                return slab.bytes(addr.0, len, new);
            }
            Some(Area::Reservation(reservation)) if block == 0 && reservation.mapped(addr.0).is_some() => {
                return reservation.bytes(addr, len, new);
            }
            _ => {}
        }
        match self.registration(addr.0) {
            Some(now) if now.block.id == block => Ok(now.bytes.part(addr.0 - now.block.addr.0, len)),
            _ => Err(AccessError::Freed(Stale { addr, block })),
        }
    }
}
