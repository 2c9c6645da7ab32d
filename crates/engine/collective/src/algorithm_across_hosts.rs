//! Each rank's share of a collective with large inputs on other hosts. It maps the buffers of its own host, and
//! fetches the others. Elements are combined in the order of the ranks, so the bits are those of one host.

use dtype::ReduceOp;
use network::Frame;

use crate::algorithm::{SLICE_ALIGNMENT, block, reduction, slice};
use crate::call::{CollectivePattern, Span};
use crate::chain::Chain;
use crate::error::GroupError;
use crate::fetch::{parts, pieces};
use crate::remote::{AHEAD, Piece, RemoteRanks, Source};
use crate::round::{COPIED, Round};
use crate::view::{self, ByteView};

/// The most that one step of a reduction fetches from all ranks together.
const STEP_BYTES: usize = 4 << 20;

pub fn move_data(round: &Round, remote: &RemoteRanks) -> Result<(), GroupError> {
    let call = &round.collective.call;
    let rank = round.group.rank;
    match call.op {
        None => gather(round, remote),
        Some(op) if call.pattern == CollectivePattern::AllReduce && call.input == call.output => {
            match Chain::of(round) {
                Some(chain) => chain.all_reduce(round, remote, op),
                None => all_reduce_in_slices(round, remote, op),
            }
        }
        Some(op) => {
            let place = call.received(rank, rank);
            if place.len == 0 {
                return Ok(());
            }
            let sent = |from| round.call(from).sent(from, rank);
            reduce(round, remote, op, sent, &[block(&round.output(rank)?, place)])
        }
    }
}

/// Whether a rank's input is neither in its slot nor on this host.
fn must_fetch(round: &Round, rank: u32) -> bool {
    round.group.is_remote(rank) && round.flags(rank) & COPIED == 0
}

fn gather(round: &Round, remote: &RemoteRanks) -> Result<(), GroupError> {
    let rank = round.group.rank;
    let ranks = round.group.size();
    let output = round.output(rank)?;
    let place = |from| round.collective.call.received(rank, from);
    let sent = |from| round.call(from).sent(from, rank);
    // Each rank starts at another, so that not all ask one at once.
    let senders = (rank..ranks).chain(0..rank).filter(|&from| place(from).len > 0);
    let far = senders.clone().filter(|&from| must_fetch(round, from));
    let mut fetched = round.fetch(remote, far.flat_map(|from| pieces(from, Source::Input, sent(from))), AHEAD);
    for from in senders.filter(|&from| !must_fetch(round, from) && (from != rank || !round.collective.skips_own_block))
    {
        block(&output, place(from)).copy_from(block(&round.input(from)?, sent(from)));
    }
    while let Some((Piece { rank: from, offset, len, .. }, mut bytes)) = fetched.next_piece()? {
        block(&output, place(from)).part(offset - sent(from).offset, len).copy_from(ByteView::of_slice(&mut bytes));
    }
    Ok(())
}

/// Reduces the span that `sent` gives of each rank's input into each of `targets`.
fn reduce(
    round: &Round,
    remote: &RemoteRanks,
    op: ReduceOp,
    sent: impl Fn(u32) -> Span,
    targets: &[ByteView],
) -> Result<(), GroupError> {
    let reduction = reduction(round, op)?;
    let ranks = 0..round.group.size();
    let near = |rank| (!must_fetch(round, rank)).then(|| round.input(rank)).transpose();
    let inputs = ranks.clone().map(near).collect::<Result<Vec<_>, _>>()?;
    let far: Vec<_> = ranks.clone().filter(|&rank| must_fetch(round, rank)).collect();

    let step = (STEP_BYTES / far.len().max(1)).next_multiple_of(SLICE_ALIGNMENT).min(Frame::DATA);
    let steps = parts(Span { offset: 0, len: sent(round.group.rank).len }, step);
    let piece =
        |rank, Span { offset, len }| Piece { rank, source: Source::Input, offset: sent(rank).offset + offset, len };
    let piece = &piece;
    let wanted = steps.clone().flat_map(|part| far.iter().map(move |&rank| piece(rank, part)));
    let mut fetched = round.fetch(remote, wanted, AHEAD.max(far.len()));
    let widened = |bytes| bytes / reduction.input().size() * reduction.output().size();
    for Span { offset, len } in steps {
        let mut frames = Vec::with_capacity(far.len());
        for _ in &far {
            frames.extend(fetched.next_piece()?.map(|(_, frame)| frame));
        }
        let mut frames = frames.iter_mut();
        let mut sources = Vec::with_capacity(inputs.len());
        for (rank, input) in ranks.clone().zip(&inputs) {
            sources.push(match input {
                Some(input) => block(input, sent(rank)).part(offset, len),
                None => ByteView::of_slice(frames.next().expect("each far rank has a piece")),
            });
        }
        let targets: Vec<_> = targets.iter().map(|target| target.part(widened(offset), widened(len))).collect();
        view::reduce(&reduction, &sources, &targets);
    }
    Ok(())
}

/// Each rank reduces one slice into the outputs of its host. Each other host then fetches that slice once.
fn all_reduce_in_slices(round: &Round, remote: &RemoteRanks, op: ReduceOp) -> Result<(), GroupError> {
    let group = round.group;
    let total = round.collective.call.sent(group.rank, group.rank).len;
    let slice = |rank| slice(total, rank, group.size());
    let outputs = round.outputs_of_host()?;
    let own = slice(group.rank);
    reduce(round, remote, op, |_| own, &Vec::from_iter(outputs.iter().map(|output| block(output, own))))?;
    round.publish(remote, Source::Result, own.end())?;

    let position = (0..group.rank).filter(|&rank| !group.is_remote(rank)).count();
    let mut owners: Vec<_> = remote.ranks().skip(position).step_by(outputs.len()).collect();
    let earlier = owners.partition_point(|&owner| owner < group.rank);
    owners.rotate_left(earlier);
    let wanted = owners.into_iter().flat_map(|owner| pieces(owner, Source::Result, slice(owner)));
    let mut fetched = round.fetch(remote, wanted, AHEAD);
    while let Some((Piece { offset, len, .. }, mut bytes)) = fetched.next_piece()? {
        let bytes = ByteView::of_slice(&mut bytes);
        outputs.iter().for_each(|output| block(output, Span { offset, len }).copy_from(bytes));
    }
    Ok(())
}
