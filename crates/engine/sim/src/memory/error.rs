//! Why a memory call or an access fails, in the words that the user sees.

use std::io;

use super::address::{Addr, Block, Origin, Stale};
use crate::host::limits::address_space_limit;
use crate::id::DeviceId;

/// Why memory could not be had, mapped or released.
#[derive(Debug, thiserror::Error)]
pub enum MemoryError {
    #[error("device {device} has {free} bytes free, not {wanted}; free some, or raise `memory` in the machine file")]
    Full { device: DeviceId, wanted: u64, free: u64 },
    #[error("cannot allocate {wanted} bytes on device {device}: an injected fault limits it to {limit} bytes")]
    Limited { device: DeviceId, wanted: usize, limit: u64 },
    #[error("{wanted} bytes are more than the host's memory")]
    HostFull { wanted: usize },
    #[error("cannot {action}: {cause}{hint}")]
    System { action: String, cause: io::Error, hint: String },
    #[error("{0} was never allocated")]
    Unknown(Addr),
    #[error("{0} was already freed")]
    AlreadyFreed(Addr),
    #[error("{addr} is {} bytes into the block at {}; pass the block's start", addr.get() - block.addr.get(), block.addr)]
    Interior { addr: Addr, block: Block },
    #[error("{} is {}, which this call does not release", .0.addr, describe(.0))]
    WrongKind(Block),
    #[error("{0} is not the start of a reserved address range")]
    NotReserved(Addr),
    #[error("the {len} bytes at {addr} do not lie inside one reserved address range")]
    OutsideReservation { addr: Addr, len: usize },
    #[error("the range overlaps the {} bytes at {}", .0.len, .0.addr)]
    Overlap(Block),
    #[error("one reserved range cannot mix memory of different devices, or own and imported memory")]
    MixedReservation,
    #[error("{0} is not the start of a mapping")]
    NotMapped(Addr),
    #[error("the range still has {0} mappings; unmap them first")]
    StillMapped(usize),
    #[error("{0} is not the start of registered host memory")]
    NotRegistered(Addr),
}

fn describe(block: &Block) -> String {
    match block.origin {
        Origin::Allocated => block.place.to_string(),
        Origin::Mapped => "a mapping of physical memory".to_owned(),
        Origin::Imported => "memory imported from another process".to_owned(),
        Origin::Registered | Origin::HostAlias => "registered host memory".to_owned(),
    }
}

impl MemoryError {
    pub(crate) fn system(action: impl Into<String>, cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        let hint = match (cause.raw_os_error(), address_space_limit()) {
            (Some(libc::ENOMEM), Some(limit)) => {
                format!("; `ulimit -v` allows {limit} bytes, and counts device memory")
            }
            (Some(libc::EFBIG), _) => "; `ulimit -f` limits the file that holds device memory".to_owned(),
            (Some(libc::EMFILE), _) => "; raise `ulimit -n`".to_owned(),
            _ => String::new(),
        };
        Self::System { action: action.into(), cause, hint }
    }
}

/// Why a range cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error(
        "{len} bytes at {addr} reach {} bytes past the end of the {} bytes of {} at {}",
        addr.get().saturating_add(*len) - block.end(), block.len, block.place, block.addr
    )]
    Overrun { addr: Addr, len: usize, block: Block },
    #[error("{0} is in no allocation or mapping, though it is close to one")]
    Stray(Addr),
    #[error("{0} is in memory that was freed")]
    Freed(Stale),
    #[error("{0} is in a mapping to which no access was granted yet")]
    NoAccess(Addr),
    #[error("{len} bytes at {addr} cannot be memory of this process")]
    Impossible { addr: Addr, len: usize },
    #[error(transparent)]
    Memory(#[from] MemoryError),
}
