//! Device memory that is not host memory.
//!
//! A device address lies in a range that faults when touched. Its bytes live in a sparse file, which the
//! simulator reaches through a second mapping. So a device costs only what was written to it, and other
//! processes can map the same bytes.
//!
//! An [`Addr`] is checked into a [`Region`], and a region is opened into [`Bytes`]. `state` does the first and
//! `contents` the second. The other files that add methods to [`Memory`] allocate, map and share.
//!
//! # What safe code can reach
//!
//! An [`Addr`] is only a number: it may be stale, or point past its block. Whatever it holds, safe code gets
//! [`Bytes`] for it in just two cases.
//!
//! - The range is inside a live allocation or mapping of the simulator. The `Bytes` keep it mapped, so a later free
//!   makes them useless but not dangerous.
//! - The range came from the unsafe [`Memory::program_region`], or is inside such a range that is registered.
//!
//! [`Memory::region`] calls any other address [`Place::Pageable`], so that the caller can word its refusal, but such
//! a region has no bytes and cannot be registered.
//!
//! Nothing more is guaranteed. A stale `Addr` whose slot was reused names the new block, as it does on a card; a
//! `Region` does not, since it remembers its allocation. Accesses from several threads are not ordered. And when a
//! program passes a stale pointer of ours after its addresses have gone back to the system, the caller of
//! `program_region` cannot tell it from the program's own memory.

mod address;
mod bytes;
mod checksum;
mod contents;
mod error;
mod foreign;
mod heap;
mod history;
mod holdings;
mod ledger;
mod lifetime;
pub mod long_copy;
mod mapping;
mod peer;
mod quarantine;
mod ready;
mod reservation;
mod reveal;
mod slab;
mod state;
mod storage;
mod table;
mod virtual_memory;

pub use address::{Access, Addr, Block, Origin, Page, Place, Region, Stale};
pub use bytes::Bytes;
pub use error::{AccessError, MemoryError};
pub use ledger::{Charge, ChargeObserver, Ledger, Usage, observe_charges};
pub use lifetime::{Holding, HoldingKind, Lifetime};
pub use peer::{BufferLocation, Exposed, SharedFile};
pub use reservation::{Mapped, Physical};
pub use reveal::Revealed;
pub use state::{Memory, MemoryEvent, MemoryObserver};
pub use storage::{Extent, FileRange};

pub use crate::host::limits::has_room_for;
