//! The process's memory behind its one lock, and the way from an address to a checked region.

use std::collections::BTreeMap;
use std::sync::Weak;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::address::{Access, Addr, Block, Origin, Place, Region};
use super::error::AccessError;
use super::ledger::Ledger;
use super::lifetime::{FreedBlocks, Holding};
use super::mapping;
use super::quarantine::{self, Quarantine};
use super::slab::{SIZES, SizeClass};
use super::storage::{Arena, FileRange};
use super::table::AddressTable;
use crate::host::heap_checker;
use crate::id::Point;

/// How many freed blocks reports can name, where there is no quarantine.
const REMEMBERED: usize = 512;

/// What memory tells the observer. `observe` describes each.
pub enum MemoryEvent<'a> {
    Allocated(&'a Block),
    Freed(&'a Block),
    MarkedInternal(&'a Block),
    Exported(Region),
    Touched(Point, Access),
}

/// The part of an observer that memory needs, which knows nothing of the scheduler.
pub trait MemoryObserver: Sync {
    /// Called without memory's lock.
    fn observe_memory(&self, event: MemoryEvent, memory: &Memory);
}

/// All device, pinned and managed memory of the process.
pub struct Memory {
    pub ledger: &'static Ledger,
    pub(super) arena: Arena,
    pub(super) state: Mutex<MemoryState>,
    pub(super) observer: Option<&'static dyn MemoryObserver>,
    /// Whether the observer wants to hear of allocations.
    pub(super) emits_details: bool,
    /// Whether the program has given any allocation to other processes.
    pub(super) exported: AtomicBool,
    /// Whether something looks for stale pointers all the time, or just now. Freed slots then go to the quarantine.
    always_holds_back: bool,
    holds_back: AtomicBool,
    pub(super) has_pools: AtomicBool,
}

pub(super) struct MemoryState {
    pub table: AddressTable,
    /// Those of host memory, and then those of device memory.
    pub classes: [SizeClass; 2 * SIZES],
    pub freed: FreedBlocks,
    pub quarantine: Quarantine,
    /// Physical memory, some of which may be gone.
    pub physical: Vec<(Weak<FileRange>, Holding)>,
    /// How many kernels use each page of device memory that is mapped at its own address.
    pub revealed: BTreeMap<usize, usize>,
}

impl Memory {
    pub(crate) fn new(
        ledger: &'static Ledger,
        observer: Option<&'static dyn MemoryObserver>,
        emits_details: bool,
    ) -> Self {
        let always_holds_back = emits_details || heap_checker::is_present();
        let quarantine = Quarantine::new();
        let freed = FreedBlocks::new(if always_holds_back { quarantine::MAX_SLOTS } else { REMEMBERED });
        let state = MemoryState {
            table: AddressTable::default(),
            classes: Default::default(),
            freed,
            quarantine,
            physical: Vec::new(),
            revealed: BTreeMap::new(),
        };
        Self {
            ledger,
            arena: Arena::default(),
            state: Mutex::new(state),
            observer,
            emits_details,
            exported: AtomicBool::new(false),
            always_holds_back,
            holds_back: AtomicBool::new(always_holds_back),
            has_pools: AtomicBool::new(false),
        }
    }

    /// While this is on, a freed address is not handed out again at once.
    #[inline]
    pub fn hold_back_freed(&self, is_on: bool) {
        self.holds_back.store(is_on || self.always_holds_back, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn holds_back_freed(&self) -> bool {
        self.holds_back.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn emit<'a>(&self, event: impl FnOnce() -> MemoryEvent<'a>) {
        if let Some(observer) = self.observer {
            observer.observe_memory(event(), self);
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

    /// Checks that a range stays inside one allocation, or inside neighbouring mappings. An address that the
    /// simulator does not know gives a [`Place::Pageable`] region, which has no bytes.
    #[inline]
    pub fn region(&self, addr: Addr, len: usize) -> Result<Region, AccessError> {
        self.state.lock().table.region(addr, len)
    }

    /// As [`Self::region`], for an address that may be in the program's own memory.
    ///
    /// # Safety
    /// If the range is outside the simulator's memory, it stays valid for as long as the region or its bytes are
    /// used, and for as long as it is registered.
    #[inline]
    pub unsafe fn program_region(&self, addr: Addr, len: usize) -> Result<Region, AccessError> {
        self.region(addr, len).map(Region::vouched)
    }

    /// As [`Self::program_region`], for both sides of a copy under one lock.
    ///
    /// # Safety
    /// The same, for each range.
    #[inline]
    pub unsafe fn program_regions(&self, ranges: [(Addr, usize); 2]) -> [Result<Region, AccessError>; 2] {
        let table = &mut self.state.lock().table;
        ranges.map(|(addr, len)| table.region(addr, len).map(Region::vouched))
    }
}

impl Region {
    #[inline]
    fn vouched(self) -> Self {
        if self.place == Place::Pageable { Self { block: Self::VOUCHED, ..self } } else { self }
    }

    /// Asks the system whether the program's own memory is really there. It costs a system call.
    pub fn check_exists(&self) -> Result<(), AccessError> {
        let Self { addr, len, .. } = *self;
        if mapping::is_mapped(addr.0, len) { Ok(()) } else { Err(AccessError::Impossible { addr, len }) }
    }
}
