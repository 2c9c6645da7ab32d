//! The entry points that make and destroy communicators. They check arguments, and `creation` does the rest.

use std::collections::BTreeSet;

use ascend::Device;

use crate::communicator::{Communicator, InitMethod};
use crate::config::CommConfig;
use crate::creation::{self, Creation, UnjoinedCommunicator};
use crate::prelude::*;
use crate::root_info::RootKey;
use crate::{grouping, hosts};

/// Makes the bytes that one communicator's ranks meet by. This process must live until they have.
#[entry(hcomm)]
pub fn HcclGetRootInfo(rootInfo: Out<HcclRootInfo>) -> Reply {
    let device = current_device()?;
    let out = rootInfo.required()?;
    let root = creation::new_root()?;
    out.set(RootKey { listener: hosts::start_root(device.id)?, ..root }.to_info());
    Ok(())
}

fn from_root(
    size: u32,
    root: In<HcclRootInfo>,
    rank: u32,
    config: Option<In<HcclCommConfig>>,
    out: Out<HcclComm>,
) -> Reply {
    let check = || {
        let device = current_device()?;
        ensure!(rank < size, invalid, "rank is {rank} and nRanks {size}; rank must be below nRanks");
        let out = out.required()?;
        let root = RootKey::read(root)?;
        ensure!(!config.is_some_and(In::is_null), invalid, "config is null");
        Ok((Creation::from_root(device, root, size, rank, CommConfig::read(config)?)?, out))
    };
    grouping::create(check())
}

/// Makes this thread's device rank `rank`, and blocks until all `nRanks` have called with the same `rootInfo`.
#[entry(hcomm)]
pub fn HcclCommInitRootInfo(nRanks: u32, rootInfo: In<HcclRootInfo>, rank: u32, comm: Out<HcclComm>) -> Reply {
    from_root(nRanks, rootInfo, rank, None, comm)
}

/// As `HcclCommInitRootInfo`, with settings.
#[entry(hcomm)]
pub fn HcclCommInitRootInfoConfig(
    nRanks: u32,
    rootInfo: In<HcclRootInfo>,
    rank: u32,
    config: In<HcclCommConfig>,
    comm: Out<HcclComm>,
) -> Reply {
    from_root(nRanks, rootInfo, rank, Some(config), comm)
}

fn from_table(path: Text, rank: u32, config: Option<In<HcclCommConfig>>, out: Out<HcclComm>) -> Reply {
    let check = || {
        let device = current_device()?;
        let path = path.path()?;
        let out = out.required()?;
        Ok((Creation::from_table(device, path, rank, CommConfig::read(config)?)?, out))
    };
    grouping::create(check())
}

/// Makes this thread's device rank `rank` of the rank table at `clusterInfo`, and blocks until all ranks have called.
#[entry(hcomm)]
pub fn HcclCommInitClusterInfo(clusterInfo: Text, rank: u32, comm: Out<HcclComm>) -> Reply {
    from_table(clusterInfo, rank, None, comm)
}

/// As `HcclCommInitClusterInfo`, with settings.
#[entry(hcomm)]
pub fn HcclCommInitClusterInfoConfig(
    clusterInfo: Text,
    rank: u32,
    config: MutIn<HcclCommConfig>,
    comm: Out<HcclComm>,
) -> Reply {
    from_table(clusterInfo, rank, Some(config), comm)
}

/// Makes `comms[i]` rank i on `devices[i]`. Drive each from a thread of its own, or all from one inside a group.
#[entry(hcomm)]
pub fn HcclCommInitAll(
    ndev: u32,
    #[count(ndev)] devices: MutInArray<i32>,
    #[count(ndev)] comms: OutArray<HcclComm>,
) -> Reply {
    ensure!(ndev > 0, invalid, "ndev is 0");
    non_null([("devices", devices.is_null())])?;
    let out = comms.required()?;
    ensure!(ndev <= machine::Ascend::MAX_DEVICES, invalid, "ndev is {ndev}, which is more than a server has");
    let ids = devices.to_vec()?;
    ensure!(BTreeSet::from_iter(&ids).len() == ids.len(), invalid, "devices is {ids:?}, which repeats a device");

    let root = creation::new_root()?;
    let creation = |(rank, id)| {
        Creation::from_root(from_runtime(Device::from_user(id))?, root, ndev, rank, CommConfig::read(None)?)
    };
    let keys = Creation::complete_whole((0..).zip(ids).map(creation).collect::<Reply<_>>()?)?;
    let handles: Vec<_> = keys.iter().flatten().map(|key| key.handle()).collect();
    if let Some(rejection) = keys.into_iter().find_map(Result::err) {
        for handle in handles {
            _ = Communicator::destroy(handle);
        }
        return Err(rejection);
    }
    out.set(&handles);
    Ok(())
}

/// Makes a communicator in which rank `rankIds[i]` of `*comm` is rank i, without waiting for the others.
/// A rank outside it passes a null `rankIds` with the `subCommId` 0xFFFFFFFF, and gets nothing.
#[entry(hcomm)]
pub fn HcclCreateSubCommConfig(
    comm: MutIn<HcclComm>,
    rankNum: u32,
    #[count(rankNum)] rankIds: MutInArray<u32>,
    subCommId: u64,
    subCommRankId: u32,
    config: MutIn<HcclCommConfig>,
    subComm: Out<HcclComm>,
) -> Reply {
    const OUTSIDE: u64 = 0xffff_ffff;
    current_device()?;
    let parent = Communicator::get(comm.read()?)?;
    ensure!(
        rankIds.is_null() == (subCommId == OUTSIDE),
        invalid,
        "a rank outside the group passes both a null rankIds and the subCommId {OUTSIDE:#x}, and a member neither"
    );
    if rankIds.is_null() {
        return Ok(());
    }
    non_null([("config", config.is_null())])?;
    let out = subComm.required()?;
    ensure!(
        parent.method != InitMethod::Split,
        not_supported,
        "comm is a sub-communicator, which cannot be split again"
    );
    let own = parent.group.rank();
    let size = parent.group.size();
    ensure!((1..=size).contains(&rankNum), invalid, "rankNum is {rankNum}; give 1 to {size}");
    let ranks = rankIds.to_vec()?;
    ranks.iter().try_for_each(|&rank| parent.check_rank("an entry of rankIds", rank))?;
    ensure!(BTreeSet::from_iter(&ranks).len() == ranks.len(), invalid, "rankIds is {ranks:?}, which repeats a rank");
    ensure!(
        ranks.get(subCommRankId as usize) == Some(&own),
        invalid,
        "subCommRankId is {subCommRankId}, which is not the position of this rank, {own}, in rankIds {ranks:?}"
    );

    let name = [&parent.name, format!("_sub_{subCommId}").as_bytes()].concat();
    let unjoined = UnjoinedCommunicator::new(parent.device, InitMethod::Split, CommConfig::read(Some(config))?, &name)?;
    let group = parent.group.split(subCommId, &ranks, subCommRankId, unjoined.settings());
    unjoined.finish(group).map(|key| out.set(key.handle()))
}

/// Leaves the communicator. Synchronize its streams first. Null succeeds.
#[entry(hcomm)]
pub fn HcclCommDestroy(comm: HcclComm) -> Reply {
    current_device()?;
    if comm.is_null() { Ok(()) } else { grouping::destroy(comm) }
}
