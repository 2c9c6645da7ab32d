//! A large AllReduce on hosts whose ranks follow each other. Each host adds its inputs to the sum of those before it,
//! and the result goes back the same way. So the order of the ranks is kept, and a host receives the bytes twice at most.

use std::collections::BTreeSet;
use std::ops::Range;

use dtype::{DType, Overflow, ReduceOp};
use network::Frame;

use crate::algorithm::{block, reduction};
use crate::call::Span;
use crate::error::GroupError;
use crate::fetch::parts;
use crate::remote::{AHEAD, Piece, RemoteRanks, Source};
use crate::round::Round;
use crate::view::{self, ByteView};

/// The ranks of this host, and of the two beside it.
pub struct Chain {
    before: Option<Range<u32>>,
    own: Range<u32>,
    after: Option<Range<u32>>,
}

/// A host's ranks take turns with the parts. Each round of turns starts at another rank, by a step that differs from
/// host to host, so that all connections between two hosts carry data: TCP may pace each of them.
fn owner(host: &Range<u32>, part: Span) -> u32 {
    let index = part.offset / Frame::DATA;
    let step = host.start as usize / host.len();
    host.start + ((index + index / host.len() * step) % host.len()) as u32
}

impl Chain {
    /// `None` if some host's ranks are apart, or if a partial sum would be rounded to fit the output.
    pub fn of(round: &Round) -> Option<Self> {
        if matches!(round.collective.call.output, DType::F16 | DType::Bf16) {
            return None;
        }
        let mut hosts = Vec::<Range<u32>>::new();
        let mut seen = BTreeSet::new();
        for ranks in round.group.members.chunk_by(|one, next| one.host == next.host) {
            if !seen.insert(ranks[0].host) {
                return None;
            }
            let start = hosts.last().map_or(0, |host| host.end);
            hosts.push(start..start + ranks.len() as u32);
        }
        let own = hosts.partition_point(|host| host.end <= round.group.rank);
        Some(Self { before: hosts[..own].last().cloned(), own: hosts[own].clone(), after: hosts.get(own + 1).cloned() })
    }

    pub fn all_reduce(&self, round: &Round, remote: &RemoteRanks, op: ReduceOp) -> Result<(), GroupError> {
        let rank = round.group.rank;
        let own_parts =
            parts(round.collective.call.sent(rank, rank), Frame::DATA).filter(|&part| owner(&self.own, part) == rank);
        let fetch = |host: Option<Range<u32>>, source| {
            let piece = move |part @ Span { offset, len }| {
                Some(Piece { rank: owner(host.as_ref()?, part), source, offset, len })
            };
            round.fetch(remote, own_parts.clone().map_while(piece), AHEAD)
        };
        let mut sums_so_far = fetch(self.before.clone(), Source::PartialSum);
        let mut results = fetch(self.after.clone(), Source::Result);

        let inputs = self.own.clone().map(|rank| round.input(rank)).collect::<Result<Vec<_>, _>>()?;
        let outputs = round.outputs_of_host()?;
        // Only the whole sum saturates. A partial one waits in this rank's output for the next host.
        let (reduction, targets, made) = match self.after {
            Some(_) => (reduction(round, op)?.with_overflow(Overflow::InfNan), &outputs[..1], Source::PartialSum),
            None => (reduction(round, op)?, &outputs[..], Source::Result),
        };
        for part in own_parts.clone() {
            let mut so_far = sums_so_far.next_piece()?;
            let so_far = so_far.as_mut().map(|(_, bytes)| ByteView::of_slice(bytes));
            let sources: Vec<_> = so_far.into_iter().chain(inputs.iter().map(|input| block(input, part))).collect();
            view::reduce(&reduction, &sources, &Vec::from_iter(targets.iter().map(|target| block(target, part))));
            round.publish(remote, made, part.end())?;
        }
        while let Some((Piece { offset, len, .. }, mut bytes)) = results.next_piece()? {
            let bytes = ByteView::of_slice(&mut bytes);
            outputs.iter().for_each(|output| block(output, Span { offset, len }).copy_from(bytes));
            round.publish(remote, Source::Result, offset + len)?;
        }
        Ok(())
    }
}
