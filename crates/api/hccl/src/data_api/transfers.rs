//! The entry points that send and receive. They check arguments, and issue a request.

use collective::TransferDirection;

use super::checks::checked_count;
use crate::prelude::*;
use crate::products::rules;
use crate::request::{CallTarget, TransferItem};
use crate::{group_depth, grouping};

fn checked_item(
    target: &CallTarget,
    direction: TransferDirection,
    (peer_name, peer): (&str, u32),
    buffer: (&'static str, Addr),
    count: u64,
    element: HcclDataType,
) -> Reply<TransferItem> {
    let count = checked_count("count", count)?;
    let element = target.communicator.rules.element("dataType", element)?;
    target.communicator.check_rank(peer_name, peer)?;
    Ok(TransferItem { direction, peer, count, element, buffer })
}

fn transfer(
    direction: TransferDirection,
    peer: (&str, u32),
    buffer: (&'static str, Addr),
    (count, element): (u64, HcclDataType),
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    if count == 0 {
        return Ok(());
    }
    grouping::issue(|| {
        non_null([(buffer.0, buffer.1.is_null())])?;
        let target = CallTarget::new(comm, stream)?;
        let item = checked_item(&target, direction, peer, buffer, count, element)?;
        if item.peer == target.rank() && !group_depth::is_open() {
            let message = format!("{} is this rank, which only a group or a batch allows", peer.0);
            return Err(refuse(target.communicator.rules.send_to_self, message));
        }
        target.transfers([item])
    })
}

/// Holds the stream until `destRank`'s matching `HcclRecv` has taken the data. Nothing is buffered.
#[entry(hccl)]
pub fn HcclSend(
    sendBuf: Addr,
    count: u64,
    dataType: HcclDataType,
    destRank: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    transfer(TransferDirection::Send, ("destRank", destRank), ("sendBuf", sendBuf), (count, dataType), comm, stream)
}

/// Takes the data of `srcRank`'s next `HcclSend` to this rank.
#[entry(hccl)]
pub fn HcclRecv(
    recvBuf: Addr,
    count: u64,
    dataType: HcclDataType,
    srcRank: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    transfer(TransferDirection::Receive, ("srcRank", srcRank), ("recvBuf", recvBuf), (count, dataType), comm, stream)
}

/// Queues sends and receives that do not hold each other up.
#[entry(hccl)]
pub fn HcclBatchSendRecv(
    #[count(itemNum)] sendRecvInfo: MutInArray<HcclSendRecvItem>,
    itemNum: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let checks_all = rules()?.checks_whole_batch;
    if checks_all && itemNum == 0 {
        return Ok(());
    }
    non_null([("sendRecvInfo", sendRecvInfo.is_null())])?;
    let target = CallTarget::new(comm, stream)?;
    let mut items = Vec::new();
    for HcclSendRecvItem { sendRecvType, buf, count, dataType, remoteRank } in sendRecvInfo.to_vec()? {
        non_null([("an item's buf", checks_all && buf.is_null() && count > 0)])?;
        if buf.is_null() && !checks_all {
            continue;
        }
        let direction = match sendRecvType {
            HcclSendRecvType::HCCL_SEND => TransferDirection::Send,
            HcclSendRecvType::HCCL_RECV => TransferDirection::Receive,
            other => {
                return Err(invalid(format!("an item's sendRecvType is {}; give HCCL_SEND or HCCL_RECV", other.0)));
            }
        };
        let item = checked_item(
            &target,
            direction,
            ("an item's remoteRank", remoteRank),
            ("an item's buf", buf),
            count,
            dataType,
        )?;
        if count > 0 {
            items.push(item);
        }
    }
    if items.is_empty() {
        return Ok(());
    }
    let request = target.transfers(items)?;
    request.check_own_transfers().and_then(|()| request.issue_now())
}
