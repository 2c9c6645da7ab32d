//! One collective on which all ranks agree: how its algorithm reaches each rank's call, input and output.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use dtype::Overflow;
use sim::memory::{BufferLocation, Bytes};

use crate::buffer::SharedBuffer;
use crate::call::CollectiveCall;
use crate::error::GroupError;
use crate::fetch::Fetch;
use crate::group::Group;
use crate::operation::{Collective, Sequence};
use crate::remote::{Piece, RemoteRanks, Source};
use crate::segment::{CallSlot, SlotKind};
use crate::view::ByteView;
use crate::wait::Waiter;

// The flags in a rank's call header.
/// The rank's input is in its slot.
pub const COPIED: u64 = 1;
/// Peers use its buffers, so it must wait for them to finish.
pub const SHARED: u64 = 2;
/// It cannot use its buffers.
pub const FAILED: u64 = 4;
/// Its arithmetic saturates.
pub const SATURATES: u64 = 8;
/// It has failed, so its input cannot be trusted.
pub const WITHDRAWN: u64 = 16;

/// This rank's buffers, kept mapped until the collective ends.
#[derive(Default)]
pub struct OwnBuffers {
    pub shared_input: Option<SharedBuffer>,
    pub shared_output: Option<SharedBuffer>,
    /// The output, if only this rank writes it.
    pub output: Option<Bytes>,
}

/// A collective on which all ranks agree.
pub struct Round<'a> {
    pub group: &'a Group,
    pub collective: &'a Collective,
    /// In the order of the ranks. `None` if all equal this rank's.
    pub calls: Option<Vec<CollectiveCall>>,
    /// Every input is in its rank's slot, so no rank uses another's buffers.
    pub all_copied: bool,
    pub waiter: &'a Waiter<'a>,
    pub slot_kind: SlotKind,
    pub buffers: &'a OwnBuffers,
}

/// A rank's whole buffer.
pub enum RankBuffer<'a> {
    Borrowed(ByteView<'a>),
    Mapped(Bytes),
}

impl RankBuffer<'_> {
    #[inline]
    pub fn view(&self) -> ByteView<'_> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Mapped(bytes) => ByteView::of(bytes),
        }
    }
}

impl Round<'_> {
    #[inline]
    fn slot(&self, rank: u32) -> CallSlot<'_> {
        self.group.segment.slot(rank, self.slot_kind)
    }

    #[inline]
    pub fn flags(&self, rank: u32) -> u64 {
        self.slot(rank).header.flags.load(Relaxed)
    }

    #[inline]
    pub fn call(&self, rank: u32) -> &CollectiveCall {
        self.calls.as_ref().map_or(&self.collective.call, |calls| &calls[rank as usize])
    }

    pub fn overflow(&self) -> Overflow {
        if self.flags(0) & SATURATES == 0 { Overflow::InfNan } else { Overflow::Saturate }
    }

    pub fn input_is_shared(&self) -> bool {
        self.buffers.shared_input.is_some()
    }

    #[inline]
    pub fn payload(&self, rank: u32) -> ByteView<'_> {
        self.slot(rank).payload
    }

    #[inline]
    pub fn input(&self, rank: u32) -> Result<RankBuffer<'_>, GroupError> {
        match &self.buffers.shared_input {
            _ if self.flags(rank) & COPIED != 0 => Ok(RankBuffer::Borrowed(self.payload(rank))),
            Some(own) if rank == self.group.rank => Ok(RankBuffer::Borrowed(own.view())),
            _ => self.map(rank, self.slot(rank).header.input.get()),
        }
    }

    /// Another rank's is reachable only in a reduction whose inputs are shared.
    #[inline]
    pub fn output(&self, rank: u32) -> Result<RankBuffer<'_>, GroupError> {
        if rank != self.group.rank {
            return self.map(rank, self.slot(rank).header.output.get());
        }
        let OwnBuffers { shared_output, output, .. } = self.buffers;
        let own = shared_output.as_ref().map(SharedBuffer::view).or(output.as_ref().map(ByteView::of));
        Ok(RankBuffer::Borrowed(own.unwrap_or(ByteView::EMPTY)))
    }

    /// Those of this host's ranks. Its own comes first, since that is computed into and read back.
    pub fn outputs_of_host(&self) -> Result<Vec<RankBuffer<'_>>, GroupError> {
        let ranks = (self.group.rank..self.group.size()).chain(0..self.group.rank);
        ranks.filter(|&rank| !self.group.is_remote(rank)).map(|rank| self.output(rank)).collect()
    }

    pub fn fetch<'a, P: Iterator<Item = Piece>>(
        &'a self,
        remote: &'a RemoteRanks,
        pieces: P,
        ahead: usize,
    ) -> Fetch<'a, P> {
        let sequence = (Sequence::Collective, &self.group.segment.group_status().error);
        Fetch::start(self.waiter, remote, sequence, pieces, ahead)
    }

    /// Lets other hosts read what this rank has computed up to `ready`, unless a rank has given up meanwhile: its
    /// program may have changed its input while that was read.
    pub fn publish(&self, remote: &RemoteRanks, source: Source, ready: usize) -> Result<(), GroupError> {
        fence(SeqCst);
        self.group.segment.check(&self.group.segment.group_status().error)?;
        remote.publish(source, ready);
        Ok(())
    }

    fn map(&self, rank: u32, location: [u64; BufferLocation::WORDS]) -> Result<RankBuffer<'_>, GroupError> {
        Ok(RankBuffer::Mapped(self.waiter.memory_of(rank)?.bytes(BufferLocation::from_words(location))?))
    }
}
