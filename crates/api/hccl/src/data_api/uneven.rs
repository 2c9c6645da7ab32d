//! Collectives whose blocks are listed one by one.

use collective::{Call, Pattern, Span};
use dtype::DType;

use super::{check_distinct, checked_count};
use crate::prelude::*;
use crate::request::{Request, Target};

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
    let mut next = 0u64;
    counts.map(|count| span(next, count, element).inspect(|_| next += count)).collect()
}

fn array(target: &Target, array: In<c_void>) -> Reply<Vec<u64>> {
    array.cast().to_vec(target.size() as usize)
}

/// Issues the request that `check` gives, unless no rank has anything to move.
fn issue(check: impl FnOnce() -> Reply<Option<Request>>) -> Reply {
    check().transpose().map_or(Ok(()), |request| Request::issue(|| request))
}

fn check_one_server(target: &Target) -> Reply {
    let rules = target.communicator.rules;
    let is_allowed = rules.uneven_across_servers || !target.communicator.spans_servers();
    ensure!(is_allowed, HCCL_E_NOT_SUPPORT, "on {} this call works only within one server", rules.product.title);
    Ok(())
}

/// Puts rank j's `sendBuf` at `recvDispls[j]` of every `recvBuf`. All ranks give the same two arrays.
#[entry(hccl)]
pub fn HcclAllGatherV(
    sendBuf: Addr,
    sendCount: u64,
    recvBuf: Addr,
    recvCounts: In<c_void>,
    recvDispls: In<c_void>,
    dataType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = Target::new(comm, stream)?;
        let (counts, displacements) = (array(&target, recvCounts)?, array(&target, recvDispls)?);
        if counts.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_one_server(&target)?;
        let element = target.communicator.rules.element(dataType)?;
        let (sends, receives) =
            (vec![span(0, sendCount, element)?; counts.len()], spans(&counts, &displacements, element)?);
        let call = Call { sends, receives, ..Call::new(Pattern::AllGatherV, 0, element) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}

/// Gives rank j the reduction of the block at `sendDispls[j]` of every `sendBuf`. All ranks give the same two arrays.
#[entry(hccl)]
pub fn HcclReduceScatterV(
    sendBuf: Addr,
    sendCounts: In<c_void>,
    sendDispls: In<c_void>,
    recvBuf: Addr,
    recvCount: u64,
    dataType: HcclDataType,
    op: HcclReduceOp,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = Target::new(comm, stream)?;
        let (counts, displacements) = (array(&target, sendCounts)?, array(&target, sendDispls)?);
        if counts.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_one_server(&target)?;
        let rules = target.communicator.rules;
        let element = rules.element(dataType)?;
        let op = Some(rules.reduce_op(&rules.reduced_unevenly, element, op)?);
        let (sends, receives) =
            (spans(&counts, &displacements, element)?, vec![span(0, recvCount, element)?; counts.len()]);
        let call = Call { op, sends, receives, ..Call::new(Pattern::ReduceScatterV, 0, element) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}

/// Sends rank j the `sendCounts[j]` elements at `sdispls[j]`, and puts its `recvCounts[j]` at `rdispls[j]`.
#[entry(hccl)]
pub fn HcclAlltoAllV(
    sendBuf: ConstAddr,
    sendCounts: In<c_void>,
    sdispls: In<c_void>,
    sendType: HcclDataType,
    recvBuf: ConstAddr,
    recvCounts: In<c_void>,
    rdispls: In<c_void>,
    recvType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    // Even with nothing to move this rank takes part, since it cannot know that the others have nothing either.
    Request::issue(|| {
        let target = Target::new(comm, stream)?;
        let [sent, sent_at, received, received_at] =
            [sendCounts, sdispls, recvCounts, rdispls].map(|it| array(&target, it));
        let (sent, sent_at, received, received_at) = (sent?, sent_at?, received?, received_at?);
        if sent.iter().chain(&received).any(|&count| count > 0) {
            check_distinct(sendBuf, recvBuf)?;
        }
        let rules = target.communicator.rules;
        let (input, output) = (rules.element(sendType)?, rules.element(recvType)?);
        let (sends, receives) = (spans(&sent, &sent_at, input)?, spans(&received, &received_at, output)?);
        let call = Call { output, sends, receives, ..Call::new(Pattern::AlltoAllV, 0, input) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)])
    })
}

/// As `HcclAlltoAllV` with packed blocks. Element `[i][j]` of the n by n matrix is the count from rank i to rank j.
#[entry(hccl)]
pub fn HcclAlltoAllVC(
    sendBuf: ConstAddr,
    sendCountMatrix: In<c_void>,
    sendType: HcclDataType,
    recvBuf: ConstAddr,
    recvType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    issue(|| {
        let target = Target::new(comm, stream)?;
        let (rank, size) = (target.rank() as usize, target.size() as usize);
        let matrix: Vec<u64> = sendCountMatrix.cast().to_vec(size * size)?;
        if matrix.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        check_distinct(sendBuf, recvBuf)?;
        let rules = target.communicator.rules;
        let (input, output) = (rules.element(sendType)?, rules.element(recvType)?);
        let sends = packed(matrix[rank * size..][..size].iter().copied(), input)?;
        let receives = packed(matrix[rank..].iter().step_by(size).copied(), output)?;
        let call = Call { output, sends, receives, ..Call::new(Pattern::AlltoAllVC, 0, input) };
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)]).map(Some)
    })
}
