//! The tasks that write straight into a peer's window.

use check::{FindingKind, Severity};
use collective::{Collective, CollectiveCall, CollectivePattern, Operation};
use dtype::{DType, Overflow};
use sim::memory::Region;

use super::server::{Declare, KernelServer};
use crate::failure;
use crate::prelude::*;
use crate::products::BatchLayout;

/// The `len` bytes at `offset` of a rank's windows.
fn in_windows(server: &KernelServer, rank: u32, name: &str, offset: usize, len: usize) -> Reply<Option<Region>> {
    if len == 0 {
        return Ok(None);
    }
    let windows = server.windows(rank)?;
    windows.part(offset, len).map(Some).ok_or_else(|| {
        let message =
            format!("the {len} bytes of {name} are not within the {} of rank {rank}'s windows", windows.size());
        failure::report(FindingKind::OutOfBounds, Severity::Error, message.clone());
        refuse(HcclResult::HCCL_E_MEMORY, message)
    })
}

/// An AlltoAllvWrite. Everything is in bytes.
pub struct WindowWrite {
    pub input: Addr,
    /// Entries j and n + j of these arrays are the two pieces for rank j.
    pub offsets: Addr,
    pub sizes: Addr,
    pub window_offset: usize,
    pub own_size: usize,
}

impl WindowWrite {
    pub(super) fn run(&self, server: &KernelServer, declare: Declare) -> Reply {
        let barrier = |has_bad_buffer| {
            let call = CollectiveCall::new(CollectivePattern::Barrier, 0, DType::U8);
            let overflow = Overflow::default();
            let barrier =
                Collective { call, input: None, output: None, overflow, has_bad_buffer, skips_own_block: false };
            server.run(Operation::Collective(barrier), &mut drop)
        };
        // Before, no peer may still be reading its window; after, each may.
        barrier(false)?;
        let written = self.write(server, declare);
        let met = barrier(written.is_err());
        written.and(met)
    }

    fn write(&self, server: &KernelServer, declare: Declare) -> Reply {
        let own = server.group.rank() as usize;
        let ranks = server.group.size() as usize;
        let offsets = server.read_words("sendOffsets", self.offsets, 2 * ranks)?;
        let mut sizes = server.read_words("sendSizes", self.sizes, 2 * ranks)?;
        sizes[own] = self.own_size;
        sizes[ranks + own] = 0;
        for rank in 0..ranks {
            let mut place = self.window_offset;
            for piece in [rank, ranks + rank] {
                let to = in_windows(server, rank as u32, "a piece at remoteWinOffset", place, sizes[piece])?;
                server.copy(to, server.buffer("usrIn", self.input, offsets[piece], sizes[piece])?, declare)?;
                place += sizes[piece];
            }
        }
        Ok(())
    }
}

/// One item of a BatchWrite.
pub enum BatchItem {
    BetweenWindows { from: usize, to: usize, len: usize, rank: u32 },
    Copy { from: Addr, to: Addr, len: usize },
}

impl BatchItem {
    pub(super) fn batch(server: &KernelServer, items: Addr, count: u32) -> Reply<Vec<Self>> {
        const MOST_COPIES: u32 = 2047;
        /// The vendor states no limit. Without one, a wrong count could ask for more memory than the host has.
        const MOST_WRITES: u32 = 1 << 20;
        let rules = server.rules;
        let no_such_task =
            || refuse(HcclResult::HCCL_E_NOT_SUPPORT, format!("{} has no BatchWrite", rules.product.title));
        let kind = rules.kernels.batch_layout.ok_or_else(no_such_task)?;
        let (words, most) = if kind == BatchLayout::Copies { (8, MOST_COPIES) } else { (4, MOST_WRITES) };
        ensure!((1..=most).contains(&count), invalid, "itemNum is {count}; give 1 to {most}");
        // SAFETY: the kernel vouches for the addresses in its items as for its arguments.
        let addr = |word: usize| unsafe { Addr::from_ptr(std::ptr::with_exposed_provenance(word)) };
        let item = |item: &[usize]| match kind {
            BatchLayout::Copies => Ok(Self::Copy { len: item[3] >> 32, from: addr(item[4]), to: addr(item[5]) }),
            BatchLayout::BetweenWindows => {
                let len = item[2]
                    .saturating_mul(rules.element("an item's dataType", HcclDataType(item[3] as u32 as _))?.size());
                Ok(Self::BetweenWindows { from: item[0], to: item[1], len, rank: (item[3] >> 32) as u32 })
            }
        };
        server.read_words("batchWriteInfo", items, count as usize * words)?.chunks(words).map(item).collect()
    }

    pub(super) fn run(&self, server: &KernelServer, declare: Declare) -> Reply {
        match *self {
            Self::Copy { from, to, len } => server.copy(
                server.buffer("an item's destination", to, 0, len)?,
                server.buffer("an item's source", from, 0, len)?,
                declare,
            ),
            Self::BetweenWindows { from, to, len, rank } => {
                let group = &server.group;
                let own = server.group.rank();
                let part = |rank, name, addr: usize| {
                    in_windows(server, rank, name, addr.wrapping_sub(server.windows(rank)?.addr().get()), len)
                };
                let to = part(rank, "an item's remoteBuf", to)?;
                let from = part(own, "an item's localBuf", from)?;
                if len > 0 && group.place(rank).server == group.place(own).server {
                    let title = server.rules.product.title;
                    let message = format!("on {title} the manual allows a BatchWrite only to a rank on another server");
                    failure::report(FindingKind::Tiling, Severity::Warning, message);
                }
                server.copy(to, from, declare)
            }
        }
    }
}
