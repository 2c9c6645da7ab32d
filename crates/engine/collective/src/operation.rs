//! One rank's part in an exchange, with its buffers, and which of their bytes it reads and writes. It runs nothing.

use std::fmt;

use dtype::{DType, Overflow};
use serde::{Deserialize, Serialize};
use sim::memory::Region;
use sim::stream::Access;

use crate::call::{CollectiveCall, Span};

pub struct Collective {
    pub call: CollectiveCall,
    /// Each has the size that [`CollectiveCall::sizes`] gives, and is `None` if that is 0.
    pub input: Option<Region>,
    pub output: Option<Region>,
    /// Rank 0's applies, so that all ranks get the same bits.
    pub overflow: Overflow,
    /// The caller has found that a buffer cannot be used, which fails the collective on every rank.
    pub has_bad_buffer: bool,
    /// Leaves this rank's own block of the output as it is.
    pub skips_own_block: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TransferDirection {
    Send,
    Receive,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub direction: TransferDirection,
    pub peer: u32,
    pub count: usize,
    pub element: DType,
    /// `None` fails the transfer at both ends.
    pub buffer: Option<Region>,
}

pub enum Operation {
    Collective(Collective),
    /// None of them holds up another, except that those of one sequence keep their order.
    Transfers(Vec<Transfer>),
}

/// A series of one rank's calls, of which the nth is matched with the nth of its peers' series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sequence {
    Collective,
    Pair(TransferDirection, u32),
}

pub type Sequences = smallvec::SmallVec<[Sequence; 2]>;

impl TransferDirection {
    pub(crate) fn opposite(self) -> Self {
        if self == Self::Send { Self::Receive } else { Self::Send }
    }
}

impl Transfer {
    pub(crate) fn sequence(&self) -> Sequence {
        Sequence::Pair(self.direction, self.peer)
    }

    /// What both ends must agree on: the count and the element type.
    pub(crate) fn message(&self) -> [u64; 2] {
        [self.count as u64, self.element as u64]
    }

    pub(crate) fn describe(direction: TransferDirection, peer: u32, [count, element]: [u64; 2]) -> String {
        let (name, towards) = if direction == TransferDirection::Send { ("Send", "to") } else { ("Recv", "from") };
        format!("{name}(count {count}, {}, {towards} rank {peer})", DType::ALL[element as usize])
    }
}

impl Operation {
    /// The sequences that it takes a turn in, each once.
    #[inline]
    pub(crate) fn sequences(&self) -> Sequences {
        let Self::Transfers(transfers) = self else { return smallvec::smallvec![Sequence::Collective] };
        let mut sequences: Sequences = transfers.iter().map(Transfer::sequence).collect();
        sequences.sort_unstable();
        sequences.dedup();
        sequences
    }

    /// The bytes of this rank that are read and written, whichever rank's thread does it.
    pub(crate) fn for_each_access(&self, rank: u32, ranks: u32, visit: &mut dyn FnMut(Access)) {
        match self {
            Self::Collective(Collective { call, input, output, skips_own_block, .. }) => {
                if !call.pattern.is_listed() && call.stride == call.count && !skips_own_block {
                    return input.map(Access::Read).into_iter().chain(output.map(Access::Write)).for_each(visit);
                }
                let peers = (0..ranks).filter(|&peer| peer != rank || !skips_own_block);
                let reads = parts(input, peers.clone().map(|peer| call.sent(rank, peer))).map(Access::Read);
                reads
                    .chain(parts(output, peers.map(|peer| call.received(rank, peer))).map(Access::Write))
                    .for_each(visit);
            }
            Self::Transfers(transfers) => {
                let access = |transfer: &Transfer| match transfer.direction {
                    TransferDirection::Send => transfer.buffer.map(Access::Read),
                    TransferDirection::Receive => transfer.buffer.map(Access::Write),
                };
                transfers.iter().filter_map(access).for_each(visit);
            }
        }
    }
}

/// The blocks of a buffer, with those that touch made one.
fn parts(buffer: &Option<Region>, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Region> {
    let mut spans: Vec<_> = spans.filter(|span| span.len > 0).collect();
    spans.sort_unstable_by_key(|span| span.offset);
    spans.dedup_by(|next, kept| {
        let touches = next.offset <= kept.end();
        if touches {
            kept.len = kept.len.max(next.end() - kept.offset);
        }
        touches
    });
    spans.into_iter().filter_map(|span| buffer.as_ref()?.part(span.offset, span.len))
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        let describe = |transfer: &Transfer| Transfer::describe(transfer.direction, transfer.peer, transfer.message());
        match self {
            Self::Collective(collective) => collective.call.fmt(out),
            Self::Transfers(transfers) if transfers.len() == 1 => out.write_str(&describe(&transfers[0])),
            Self::Transfers(transfers) => {
                let shown: Vec<_> = transfers.iter().take(SHOWN).map(describe).collect();
                write!(out, "BatchSendRecv[{}{}]", shown.join(", "), if transfers.len() > SHOWN { ", ..." } else { "" })
            }
        }
    }
}
