//! Device memory that is not host memory.
//!
//! A device address lies in a range that faults when touched. Its bytes live in a sparse file, which the
//! simulator reaches through a second mapping. So a device costs only what was written to it, and other
//! processes can map the same bytes.

mod address;
mod bytes;
mod checksum;
mod error;
mod foreign;
mod heap;
mod history;
mod ledger;
mod mapping;
mod peer;
mod reservation;
mod slab;
mod storage;
mod table;
mod virtual_memory;

use std::sync::atomic::{AtomicBool, Ordering};

pub use address::{Addr, Block, Origin, Page, Place, Region};
pub use bytes::Bytes;
pub use error::{AccessError, MemoryError};
pub use history::{Lifetime, Stale};
pub use ledger::{Ledger, Usage};
pub use mapping::has_room_for;
use parking_lot::Mutex;
pub use peer::{Exposed, Location, SharedFile};
pub use reservation::{Mapped, Physical};
pub use storage::{Extent, Storage};

use crate::observe::Observer;

pub struct Memory {
    pub ledger: &'static Ledger,
    arena: storage::Arena,
    state: Mutex<State>,
    pub(crate) observer: Option<&'static dyn Observer>,
    pub(crate) emits_details: bool,
    /// Whether the program has given any allocation to other processes.
    exported: AtomicBool,
}

#[derive(Default)]
struct State {
    table: table::Table,
    classes: heap::Classes,
    graveyard: history::Graveyard,
}

impl Memory {
    pub(crate) fn new(ledger: &'static Ledger, observer: Option<&'static dyn Observer>) -> Self {
        Self {
            ledger,
            arena: storage::Arena::default(),
            state: Mutex::default(),
            observer,
            emits_details: observer.is_some_and(Observer::wants_details),
            exported: AtomicBool::new(false),
        }
    }

    /// Whether it is certain that no other process can write `region`.
    pub fn is_private(&self, region: &Region) -> bool {
        let is_own =
            self.block(region.addr).is_ok_and(|block| block.is_some_and(|block| block.origin == Origin::Allocated));
        is_own && !self.exported.load(Ordering::Relaxed)
    }

    /// The live block around `addr`, or `None` in the program's own memory.
    pub fn block(&self, addr: Addr) -> Result<Option<Block>, AccessError> {
        self.state.lock().table.block(addr).map(Option::<&Block>::copied)
    }

    /// Checks that a range stays inside one allocation, or inside neighbouring mappings.
    #[inline]
    pub fn region(&self, addr: Addr, len: usize) -> Result<Region, AccessError> {
        self.state.lock().table.region(addr, len)
    }

    /// As [`Self::region`], for an address that may be in the program's own memory.
    ///
    /// # Safety
    /// If the range is outside the simulator's memory, it stays valid for as long as the region is used.
    #[inline]
    pub unsafe fn program_region(&self, addr: Addr, len: usize) -> Result<Region, AccessError> {
        self.state.lock().table.region(addr, len)
    }

    /// The bytes of a region, unless it was freed since it was checked.
    #[inline]
    pub fn bytes(&self, region: &Region) -> Result<Bytes, AccessError> {
        self.state.lock().table.bytes(region)
    }

    /// Copies between regions of one size.
    #[inline]
    pub fn copy(&self, to: &Region, from: &Region) -> Result<(), AccessError> {
        let (target, source) = {
            let table = &mut self.state.lock().table;
            (table.bytes(to)?, table.bytes(from)?)
        };
        target.copy_from(0, &source, 0, from.len);
        Ok(())
    }
}

impl Region {
    /// Asks the system whether the program's own memory is really there. It costs a system call.
    pub fn check_exists(&self) -> Result<(), AccessError> {
        let Self { addr, len, .. } = *self;
        if mapping::is_mapped(addr.0, len) { Ok(()) } else { Err(AccessError::Impossible { addr, len }) }
    }
}
