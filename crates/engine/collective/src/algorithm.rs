//! Each rank's share of the copying and the arithmetic, between two barriers. Elements are always combined in the
//! order of the ranks.

use dtype::{ReduceOp, Reduction};

use crate::call::{CollectiveCall, CollectivePattern, Span};
use crate::error::{Cause, GroupError};
use crate::round::{RankBuffer, Round};
use crate::view::{self, ByteView, PerRank};

/// Keeps two ranks from writing to one cache line.
pub const SLICE_ALIGNMENT: usize = 256;

pub fn move_data(round: &Round) -> Result<(), GroupError> {
    let call = &round.collective.call;
    // A slice is the same bytes of every input and output, which a conversion would not fill.
    let can_slice =
        matches!(call.pattern, CollectivePattern::AllReduce | CollectivePattern::Reduce) && call.input == call.output;
    match call.op {
        None => gather(round),
        Some(op) if can_slice && round.input_is_shared() => reduce_slice_for_all(round, op),
        Some(op) => reduce_own_block(round, op),
    }
}

#[inline]
pub fn block<'a>(buffer: &'a RankBuffer, span: Span) -> ByteView<'a> {
    buffer.view().part(span.offset, span.len)
}

pub fn reduction(round: &Round, op: ReduceOp) -> Result<Reduction, GroupError> {
    let CollectiveCall { input, output, .. } = round.collective.call;
    let reduction = Reduction::converting(input, output, op);
    Ok(reduction.map_err(|error| GroupError::new(Cause::System, error.to_string()))?.with_overflow(round.overflow()))
}

#[inline]
fn inputs<'a>(round: &'a Round) -> Result<PerRank<RankBuffer<'a>>, GroupError> {
    let mut inputs = PerRank::with_capacity(round.group.size() as usize);
    for rank in 0..round.group.size() {
        inputs.push(round.input(rank)?);
    }
    Ok(inputs)
}

/// Copies this rank's block out of each input.
fn gather(round: &Round) -> Result<(), GroupError> {
    let rank = round.group.rank;
    let ranks = round.group.size();
    let output = round.output(rank)?;
    for from in (0..ranks).filter(|&from| from != rank || !round.collective.skips_own_block) {
        let place = round.collective.call.received(rank, from);
        if place.len > 0 {
            let sent = round.call(from).sent(from, rank);
            block(&output, place).copy_block_from(block(&round.input(from)?, sent), output.view().len());
        }
    }
    Ok(())
}

/// Reduces this rank's block of every input into its own output.
fn reduce_own_block(round: &Round, op: ReduceOp) -> Result<(), GroupError> {
    let rank = round.group.rank;
    let place = round.collective.call.received(rank, rank);
    if place.len > 0 {
        let shared = if round.all_copied { PerRank::new() } else { inputs(round)? };
        let mut blocks = PerRank::new();
        for from in 0..round.group.size() {
            let input = shared.get(from as usize).map_or_else(|| round.payload(from), RankBuffer::view);
            let Span { offset, len } = round.call(from).sent(from, rank);
            blocks.push(input.part(offset, len));
        }
        view::reduce(&reduction(round, op)?, &blocks, &[block(&round.output(rank)?, place)]);
    }
    Ok(())
}

/// A rank's share of `total` bytes.
pub fn slice(total: usize, rank: u32, ranks: u32) -> Span {
    let share = total.div_ceil(ranks as usize).next_multiple_of(SLICE_ALIGNMENT);
    let offset = total.min(share * rank as usize);
    Span { offset, len: share.min(total - offset) }
}

/// Reduces one slice of every input, and stores it in every output. No other rank touches that slice.
fn reduce_slice_for_all(round: &Round, op: ReduceOp) -> Result<(), GroupError> {
    let rank = round.group.rank;
    let ranks = round.group.size();
    let call = &round.collective.call;
    let slice = slice(call.sent(rank, rank).len, rank, ranks);
    if slice.len > 0 {
        let receivers = call.root.map_or(0..ranks, |root| root..root + 1);
        let inputs = inputs(round)?;
        let outputs = receivers.map(|to| round.output(to)).collect::<Result<PerRank<_>, _>>()?;
        let sources: PerRank<_> = inputs.iter().map(|input| block(input, slice)).collect();
        let mut targets: PerRank<_> = outputs.iter().map(|output| block(output, slice)).collect();
        // Its own output comes first, since it is computed into and read back.
        let own = rank as usize % targets.len();
        targets.rotate_left(own);
        view::reduce(&reduction(round, op)?, &sources, &targets);
    }
    Ok(())
}
