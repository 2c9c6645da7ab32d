//! Addresses, blocks and checked ranges. Plain values: nothing here reads or writes memory.

use std::ffi::c_void;
use std::fmt;

use crate::id::DeviceId;

/// An address that the program holds: one of ours, or its own host memory. It has a pointer's ABI.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Addr(pub(super) usize);

impl Addr {
    pub const NULL: Self = Self(0);

    /// # Safety
    /// Unless it is one of ours, `pointer` is valid wherever the result is passed to `Memory::program_region`.
    pub unsafe fn from_ptr(pointer: *const c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn as_ptr(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    pub fn get(self) -> usize {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for Addr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:#x}", self.0)
    }
}

impl fmt::Display for Addr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// Where bytes live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Device(DeviceId),
    /// Host memory that devices can reach.
    Pinned,
    /// Memory that both sides can use.
    Managed,
    /// The program's own memory, of which we know nothing.
    Pageable,
}

impl Place {
    pub fn is_device(self) -> bool {
        matches!(self, Self::Device(_))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Device(_) => "device memory",
            Self::Pinned => "pinned host memory",
            Self::Managed => "managed memory",
            Self::Pageable => "ordinary host memory",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Normal,
    Huge,
    Gigantic,
}

impl Page {
    pub const fn bytes(self) -> usize {
        match self {
            Self::Normal => 4 << 10,
            Self::Huge => 2 << 20,
            Self::Gigantic => 1 << 30,
        }
    }
}

/// How a block came to be, which decides how it is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Allocated,
    /// Physical memory mapped into a reservation.
    Mapped,
    /// Another process's allocation.
    Imported,
    /// The program's own memory, pinned.
    Registered,
    /// A device address for registered memory.
    HostAlias,
}

/// One allocation or mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Never reused, unlike the address.
    pub id: u64,
    pub addr: Addr,
    pub len: usize,
    /// How many of the last bytes the program did not ask for.
    pub padding: u32,
    pub place: Place,
    pub page: Page,
    pub origin: Origin,
}

impl Block {
    /// The size that the program asked for.
    pub fn asked(&self) -> usize {
        self.len - self.padding as usize
    }

    pub(super) fn end(&self) -> usize {
        self.addr.0 + self.len
    }

    pub(super) fn contains(&self, addr: usize) -> bool {
        (self.addr.0..self.end()).contains(&addr)
    }
}

/// A range that was valid when it was checked. Queued work holds these, and they are checked again when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub(super) addr: Addr,
    pub(super) len: usize,
    pub(super) place: Place,
    /// The allocation's id, or 0 where only the address counts: mappings may be replaced. Pageable memory has no
    /// allocation, so there this is 0 or [`Self::VOUCHED`]. A field for that would make every queued task larger.
    pub(super) block: u64,
}

impl Region {
    /// Marks pageable memory that the caller of `Memory::program_region` has promised to be valid.
    pub(super) const VOUCHED: u64 = u64::MAX;

    pub fn addr(&self) -> Addr {
        self.addr
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// The id of its block, or 0 if it is known only by its address.
    pub fn block(&self) -> u64 {
        if self.block == Self::VOUCHED { 0 } else { self.block }
    }

    /// The `len` bytes at `offset`, if they are inside.
    pub fn part(&self, offset: usize, len: usize) -> Option<Self> {
        (offset.checked_add(len)? <= self.len).then(|| Self { addr: Addr(self.addr.0 + offset), len, ..*self })
    }
}

/// Memory that a task uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read(Region),
    Write(Region),
}

impl Access {
    pub fn region(self) -> Region {
        let (Self::Read(region) | Self::Write(region)) = self;
        region
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

/// An address in memory that was freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stale {
    pub addr: Addr,
    /// The block that was meant, or 0 for the last one there.
    pub(super) block: u64,
}

impl From<Addr> for Stale {
    fn from(addr: Addr) -> Self {
        Self { addr, block: 0 }
    }
}

impl From<&Block> for Stale {
    fn from(block: &Block) -> Self {
        Self { addr: block.addr, block: block.id }
    }
}

impl fmt::Display for Stale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.addr.fmt(out)
    }
}
