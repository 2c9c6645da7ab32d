//! The entry points of collectives whose blocks all have one size. They check arguments, and issue a request.

use collective::{CollectiveCall, CollectivePattern};

use super::checks::{check_distinct, checked_count};
use crate::grouping;
use crate::prelude::*;
use crate::request::{CallTarget, CommRequest};

struct EvenCall {
    pattern: CollectivePattern,
    buffers: [(&'static str, Addr); 2],
    count: (&'static str, u64),
    element: HcclDataType,
    op: Option<HcclReduceOp>,
    root: Option<u32>,
}

impl EvenCall {
    #[inline]
    fn new(
        pattern: CollectivePattern,
        send: Addr,
        receive: Addr,
        count: (&'static str, u64),
        element: HcclDataType,
    ) -> Self {
        Self { pattern, buffers: [("sendBuf", send), ("recvBuf", receive)], count, element, op: None, root: None }
    }

    /// A count of 0 succeeds before any check.
    #[inline]
    fn issue(self, comm: HcclComm, stream: aclrtStream) -> Reply {
        if self.count.1 == 0 { Ok(()) } else { grouping::issue(|| self.check(comm, stream)) }
    }

    #[inline]
    fn check(self, comm: HcclComm, stream: aclrtStream) -> Reply<CommRequest> {
        let Self { pattern, buffers: [send, receive], count: (name, count), .. } = self;
        non_null([
            (send.0, send.1.is_null() && pattern != CollectivePattern::Scatter),
            (receive.0, receive.1.is_null()),
        ])?;
        let target = CallTarget::new(comm, stream)?;
        let rules = target.communicator.rules;
        let count = checked_count(name, count)?;
        self.root.map_or(Ok(()), |root| target.communicator.check_rank("root", root))?;
        let element = rules.element("dataType", self.element)?;
        let op = self.op.map(|op| rules.reduce_op(&rules.reduced, element, op)).transpose()?;
        target.collective(
            CollectiveCall { op, root: self.root, ..CollectiveCall::new(pattern, count, element) },
            self.buffers,
        )
    }
}

/// Gives every rank the reduction of all ranks' `sendBuf`. The two buffers may be the same.
#[entry(hccl)]
pub fn HcclAllReduce(
    sendBuf: Addr,
    recvBuf: Addr,
    count: u64,
    dataType: HcclDataType,
    op: HcclReduceOp,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    EvenCall {
        op: Some(op),
        ..EvenCall::new(CollectivePattern::AllReduce, sendBuf, recvBuf, ("count", count), dataType)
    }
    .issue(comm, stream)
}

/// As `HcclAllReduce`, but only `root` gets the result. `recvBuf` may be null on no rank.
#[entry(hccl)]
pub fn HcclReduce(
    sendBuf: Addr,
    recvBuf: Addr,
    count: u64,
    dataType: HcclDataType,
    op: HcclReduceOp,
    root: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let call = EvenCall::new(CollectivePattern::Reduce, sendBuf, recvBuf, ("count", count), dataType);
    EvenCall { op: Some(op), root: Some(root), ..call }.issue(comm, stream)
}

/// Copies `root`'s `buf` to that of every other rank.
#[entry(hccl)]
pub fn HcclBroadcast(
    buf: Addr,
    count: u64,
    dataType: HcclDataType,
    root: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let call = EvenCall::new(CollectivePattern::Broadcast, buf, buf, ("count", count), dataType);
    EvenCall { buffers: [("buf", buf); 2], root: Some(root), ..call }.issue(comm, stream)
}

/// Gives rank j block j of `root`'s `sendBuf`. On the other ranks `sendBuf` may be null.
#[entry(hccl)]
pub fn HcclScatter(
    sendBuf: Addr,
    recvBuf: Addr,
    recvCount: u64,
    dataType: HcclDataType,
    root: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let call = EvenCall::new(CollectivePattern::Scatter, sendBuf, recvBuf, ("recvCount", recvCount), dataType);
    EvenCall { root: Some(root), ..call }.issue(comm, stream)
}

/// Puts rank j's `sendBuf` in block j of every `recvBuf`. `sendBuf` may be this rank's own block.
#[entry(hccl)]
pub fn HcclAllGather(
    sendBuf: Addr,
    recvBuf: Addr,
    sendCount: u64,
    dataType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    EvenCall::new(CollectivePattern::AllGather, sendBuf, recvBuf, ("sendCount", sendCount), dataType)
        .issue(comm, stream)
}

/// Gives rank j the reduction of block j of every `sendBuf`. `recvBuf` may be this rank's own block.
#[entry(hccl)]
pub fn HcclReduceScatter(
    sendBuf: Addr,
    recvBuf: Addr,
    recvCount: u64,
    dataType: HcclDataType,
    op: HcclReduceOp,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let call = EvenCall::new(CollectivePattern::ReduceScatter, sendBuf, recvBuf, ("recvCount", recvCount), dataType);
    EvenCall { op: Some(op), ..call }.issue(comm, stream)
}

/// Makes block j of rank i's `sendBuf` block i of rank j's `recvBuf`. The counts are those of one block.
#[entry(hccl)]
pub fn HcclAlltoAll(
    sendBuf: ConstAddr,
    sendCount: u64,
    sendType: HcclDataType,
    recvBuf: ConstAddr,
    recvCount: u64,
    recvType: HcclDataType,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    if sendCount == 0 && recvCount == 0 {
        return Ok(());
    }
    grouping::issue(|| {
        non_null([("sendBuf", sendBuf.is_null()), ("recvBuf", recvBuf.is_null())])?;
        let target = CallTarget::new(comm, stream)?;
        ensure!(
            sendCount == recvCount,
            invalid,
            "sendCount is {sendCount} and recvCount {recvCount}; they must be equal"
        );
        ensure!(
            sendType == recvType,
            invalid,
            "sendType is {sendType:?} and recvType {recvType:?}; they must be equal"
        );
        check_distinct(sendBuf, recvBuf)?;
        let rules = target.communicator.rules;
        if rules.limits_all_to_all_count {
            checked_count("sendCount", sendCount)?;
        }
        let call =
            CollectiveCall::new(CollectivePattern::AlltoAll, sendCount as usize, rules.element("sendType", sendType)?);
        target.collective(call, [("sendBuf", sendBuf), ("recvBuf", recvBuf)])
    })
}
