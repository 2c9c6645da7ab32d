//! Sends and receives.

use collective::Direction;

use super::checked_count;
use crate::grouping;
use crate::prelude::*;
use crate::products::rules;
use crate::request::{Item, Request, Target};

fn checked_item(
    target: &Target,
    direction: Direction,
    (peer_name, peer): (&str, u32),
    buffer: (&'static str, Addr),
    count: u64,
    element: HcclDataType,
) -> Reply<Item> {
    let count = checked_count("count", count)?;
    let element = target.communicator.rules.element(element)?;
    target.communicator.check_rank(peer_name, peer)?;
    Ok(Item { direction, peer, count, element, buffer })
}

fn transfer(
    direction: Direction,
    peer: (&str, u32),
    buffer: (&'static str, Addr),
    (count, element): (u64, HcclDataType),
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    if count == 0 {
        return Ok(());
    }
    Request::issue(|| {
        non_null([(buffer.0, buffer.1.is_null())])?;
        let target = Target::new(comm, stream)?;
        let item = checked_item(&target, direction, peer, buffer, count, element)?;
        if item.peer == target.rank() && !grouping::is_open() {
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
    transfer(Direction::Send, ("destRank", destRank), ("sendBuf", sendBuf), (count, dataType), comm, stream)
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
    transfer(Direction::Receive, ("srcRank", srcRank), ("recvBuf", recvBuf), (count, dataType), comm, stream)
}

/// Queues sends and receives that do not hold each other up.
#[entry(hccl)]
pub fn HcclBatchSendRecv(
    sendRecvInfo: Out<HcclSendRecvItem>,
    itemNum: u32,
    comm: HcclComm,
    stream: aclrtStream,
) -> Reply {
    let checks_all = rules()?.checks_whole_batch;
    if checks_all && itemNum == 0 {
        return Ok(());
    }
    sendRecvInfo.required()?;
    let (target, mut items) = (Target::new(comm, stream)?, Vec::new());
    for HcclSendRecvItem { sendRecvType, buf, count, dataType, remoteRank } in
        sendRecvInfo.input().to_vec(itemNum as usize)?
    {
        non_null([("an item's buf", checks_all && buf.is_null() && count > 0)])?;
        if buf.is_null() && !checks_all {
            continue;
        }
        let direction = match sendRecvType {
            HcclSendRecvType::HCCL_SEND => Direction::Send,
            HcclSendRecvType::HCCL_RECV => Direction::Receive,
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
        items.extend((count > 0).then_some(item));
    }
    if items.is_empty() {
        return Ok(());
    }
    let request = target.transfers(items)?;
    request.check_own_transfers().and_then(|()| request.issue_now())
}
