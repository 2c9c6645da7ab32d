//! Device memory that is not host memory.
//!
//! A device address lies in a range that faults when touched. Its bytes live in a sparse file, which the
//! simulator reaches through a second mapping. So a device costs only what was written to it, and other
//! processes can map the same bytes.
//!
//! An [`Addr`] is checked into a [`Region`], and a region is opened into [`Bytes`]. `state` does both, and the files
//! that add methods to its [`Memory`] allocate, map and share.

mod address;
mod bytes;
mod checksum;
mod error;
mod foreign;
mod heap;
mod history;
mod ledger;
mod lifetime;
mod mapping;
mod peer;
mod reservation;
mod slab;
mod state;
mod storage;
mod table;
mod virtual_memory;

pub use address::{Access, Addr, Block, Origin, Page, Place, Region, Stale};
pub use bytes::Bytes;
pub use error::{AccessError, MemoryError};
pub use ledger::{Ledger, Usage};
pub use lifetime::Lifetime;
pub use peer::{Exposed, Location, SharedFile};
pub use reservation::{Mapped, Physical};
pub use state::{Memory, MemoryEvent, MemoryObserver};
pub use storage::{Extent, FileRange};

pub use crate::host::limits::has_room_for;
