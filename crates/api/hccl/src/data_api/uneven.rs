//! The entry points of collectives whose blocks are listed one by one. They check arguments, and issue a request.

use collective::{CollectiveCall, CollectivePattern, Span};
use dtype::DType;

use super::checks::{check_distinct, checked_count};
use crate::communicator::Communicator;
use crate::grouping;
use crate::prelude::*;
use crate::request::{CallTarget, CommRequest};

fn span(displacement: u64, count: u64, element: DType) -> Reply<Span> {
    let len = checked_count("a count", count)? * element.size();
    // The place of an empty block means nothing, and ranks need not agree on it.
    Ok(Span { offset: if len == 0 { 0 } else { (displacement as usize).saturating_mul(element.size()) }, len })
}

fn spans(counts: &[u64], displacements: &[u64], element: DType) -> Reply<Vec<Span>> {
    displacements.iter().zip(counts).map(|(&displacement, &count)| span(displacement, count, element)).collect()
}

/// Blocks that follow each other with no gap.
fn packed(counts: impl Iterator<Item = u64>, element: DType) -> Reply<Vec<Span>> {
    let mut spans = Vec::new();
    let mut next = 0;
    for count in counts {
        spans.push(span(next, count, element)?);
        next += count;
    }
    Ok(spans)
}

/// The length of an array with an entry for each rank. It is 0 for a bad `comm`, which the body then refuses.
fn ranks(comm: HcclComm) -> u64 {
    Communicator::get(comm).map_or(0, |communicator| communicator.group.size().into())
}

/// Issues the request that `check` gives, unless no rank has anything to move.
fn issue(check: impl FnOnce() -> Reply<Option<CommRequest>>) -> Reply {
    check().transpose().map_or(Ok(()), |request| grouping::issue(|| request))
}

fn check_one_server(target: &CallTarget) -> Reply {
    let rules = target.communicator.rules;
    if rules.uneven_across_servers || !target.communicator.spans_servers() {
        return Ok(());
    }
    card_rule::broken(not_supported(format!("on {} this call works only within one server", rules.product.title)))
}

/// Puts rank j's `sendBuf` at `recvDispls[j]` of every `recvBuf`. All ranks give the same two arrays.
#[entry(hccl)]
pub fn HcclAllGatherV(
    sendBuf: Addr,
    sendCount: u64,
    recvBuf: Addr,
    #[count(ranks(comm))] recvCounts: InArray<Void<u64>>,
    #[count(ranks(comm))] recvDispls: InArray<Void<u64>>,
    dataType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = CallTarget::new(comm, stream)?;
        let counts = recvCounts.to_vec()?;
        let displacements = recvDispls.to_vec()?;
        if counts.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_one_server(&target)?;
        let element = target.communicator.rules.element("dataType", dataType)?;
        let sends = vec![span(0, sendCount, element)?; counts.len()];
        let receives = spans(&counts, &displacements, element)?;
        let call = CollectiveCall { sends, receives, ..CollectiveCall::new(CollectivePattern::AllGatherV, 0, element) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}

/// Gives rank j the reduction of the block at `sendDispls[j]` of every `sendBuf`. All ranks give the same two arrays.
#[entry(hccl)]
pub fn HcclReduceScatterV(
    sendBuf: Addr,
    #[count(ranks(comm))] sendCounts: InArray<Void<u64>>,
    #[count(ranks(comm))] sendDispls: InArray<Void<u64>>,
    recvBuf: Addr,
    recvCount: u64,
    dataType: HcclDataType,
    op: HcclReduceOp,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = CallTarget::new(comm, stream)?;
        let counts = sendCounts.to_vec()?;
        let displacements = sendDispls.to_vec()?;
        if counts.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_one_server(&target)?;
        let rules = target.communicator.rules;
        let element = rules.element("dataType", dataType)?;
        let op = Some(rules.reduce_op(&rules.reduced_unevenly, element, op)?);
        let sends = spans(&counts, &displacements, element)?;
        let receives = vec![span(0, recvCount, element)?; counts.len()];
        let call = CollectiveCall {
            op,
            sends,
            receives,
            ..CollectiveCall::new(CollectivePattern::ReduceScatterV, 0, element)
        };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}

/// Sends rank j the `sendCounts[j]` elements at `sdispls[j]`, and puts its `recvCounts[j]` at `rdispls[j]`.
#[entry(hccl)]
pub fn HcclAlltoAllV(
    sendBuf: ConstAddr,
    #[count(ranks(comm))] sendCounts: InArray<Void<u64>>,
    #[count(ranks(comm))] sdispls: InArray<Void<u64>>,
    sendType: HcclDataType,
    recvBuf: ConstAddr,
    #[count(ranks(comm))] recvCounts: InArray<Void<u64>>,
    #[count(ranks(comm))] rdispls: InArray<Void<u64>>,
    recvType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    // Even with nothing to move this rank takes part, since it cannot know that the others have nothing either.
    grouping::issue(|| {
        let target = CallTarget::new(comm, stream)?;
        let sent = sendCounts.to_vec()?;
        let sent_at = sdispls.to_vec()?;
        let received = recvCounts.to_vec()?;
        let received_at = rdispls.to_vec()?;
        if sent.iter().chain(&received).any(|&count| count > 0) {
            check_distinct(sendBuf, recvBuf)?;
        }
        let rules = target.communicator.rules;
        let input = rules.element("sendType", sendType)?;
        let output = rules.element("recvType", recvType)?;
        let sends = spans(&sent, &sent_at, input)?;
        let receives = spans(&received, &received_at, output)?;
        let call =
            CollectiveCall { output, sends, receives, ..CollectiveCall::new(CollectivePattern::AlltoAllV, 0, input) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)])
    })
}

/// As `HcclAlltoAllV` with packed blocks. Element `[i][j]` of the n by n matrix is the count from rank i to rank j.
#[entry(hccl)]
pub fn HcclAlltoAllVC(
    sendBuf: ConstAddr,
    #[count(ranks(comm).pow(2))] sendCountMatrix: InArray<Void<u64>>,
    sendType: HcclDataType,
    recvBuf: ConstAddr,
    recvType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = CallTarget::new(comm, stream)?;
        let rank = target.rank() as usize;
        let size = target.size() as usize;
        let matrix = sendCountMatrix.to_vec()?;
        if matrix.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_distinct(sendBuf, recvBuf)?;
        let rules = target.communicator.rules;
        let input = rules.element("sendType", sendType)?;
        let output = rules.element("recvType", recvType)?;
        let sends = packed(matrix[rank * size..][..size].iter().copied(), input)?;
        let receives = packed(matrix[rank..].iter().step_by(size).copied(), output)?;
        let call =
            CollectiveCall { output, sends, receives, ..CollectiveCall::new(CollectivePattern::AlltoAllVC, 0, input) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}
