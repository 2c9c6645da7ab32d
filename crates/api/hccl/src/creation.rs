//! From checked arguments to a communicator's handle: it takes the staging buffer, and joins the group of ranks.

use std::path::Path;

use ascend::Device;
use collective::{Cause, Group, GroupError, JoinRequest, Lineage, Process, RankPlacement, fingerprint};
use ffi::Key;
use input::options::var;
use sim::host::socket;

use crate::communicator::{CommFlags, CommResources, Communicator, InitMethod};
use crate::config::CommConfig;
use crate::memory::{self, OwnedRegion};
use crate::prelude::*;
use crate::products::rules;
use crate::rank_table::{self, TableSetting};
use crate::root_info::RootKey;
use crate::{failure, hosts, job};

fn process() -> Reply<&'static Process> {
    static PROCESS: Mutex<Option<&'static Process>> = Mutex::new(None);
    let streams_of = |device| {
        let streams = runtime().map(|runtime| runtime.streams(|stream| stream.context.device.id == device));
        streams.iter().flatten().map(|stream| stream.id).collect()
    };
    let sim = runtime()?.sim;
    let mut known = PROCESS.lock();
    if let Some(process) = known.filter(|process| process.is_reachable()) {
        return Ok(process);
    }
    Ok(known.insert(Process::start(sim, streams_of).map_err(|error| failure::of_call(&error))?))
}

/// The key of a communicator that lies wholly in this process, or on this host.
pub fn new_root() -> Reply<RootKey> {
    let key = socket::random().map_err(|error| failure::of_call(&error.into()))?;
    Ok(RootKey { key, creator: process()?.id, listener: None })
}

/// A communicator that lacks only its group.
pub struct UnjoinedCommunicator {
    device: Device,
    method: InitMethod,
    name: Vec<u8>,
    config: CommConfig,
    staging: Arc<OwnedRegion>,
}

impl UnjoinedCommunicator {
    pub fn new(device: Device, method: InitMethod, config: CommConfig, default_name: &[u8]) -> Reply<Self> {
        let mut name = config.name.clone().unwrap_or_else(|| default_name.to_vec());
        name.truncate(COMM_NAME_MAX_LENGTH as usize - 1);
        Communicator::check_vacant(device, method, &name)?;
        Ok(Self { staging: memory::staging(device, &config)?, device, method, name, config })
    }

    pub fn settings(&self) -> collective::GroupSettings {
        self.config.settings(&self.name)
    }

    pub fn finish(self, group: Result<Arc<Group>, GroupError>) -> Reply<Key> {
        let Self { device, method, name, config, staging } = self;
        let group = group.map_err(|error| {
            let rejection = failure::of_call(&error);
            // The ranks differ in `nRanks`, which the vendor counts as a bad parameter.
            if error.cause == Cause::Mismatch { invalid(error.message) } else { rejection }
        })?;
        if group.is_presumed() {
            let notice = format!(
                "the ranks of {} were started by different processes, and count as one job only because they read the \
                 same rank table. If two jobs may read it at once, give each its own {}; that also spares a wait",
                ascend::mc2::quoted(&name),
                var::JOB
            );
            check::stderr::say_once("presumed job", &notice);
        }
        // Now, so that a peer can fill in its kernels' context without waiting for this rank's call.
        let window = runtime()?.sim.memory.expose(&staging.region).ok().flatten();
        group.open_window(window.ok_or_else(|| refuse(HcclResult::HCCL_E_MEMORY, "HCCL's buffer cannot be shared"))?);
        let resources = Mutex::new(CommResources { staging: Some(staging), ..CommResources::default() });
        let rules = rules()?;
        let expansion = config.expansion;
        Communicator { group, name, device, method, rules, expansion, flags: CommFlags::default(), resources }
            .register()
    }
}

/// A communicator whose ranks have yet to join.
pub struct Creation {
    unjoined: UnjoinedCommunicator,
    request: JoinRequest,
}

impl Creation {
    pub fn from_root(device: Device, root: RootKey, size: u32, rank: u32, config: CommConfig) -> Reply<Self> {
        let unjoined = UnjoinedCommunicator::new(
            device,
            InitMethod::RootInfo,
            config,
            format!("npushim_{:016x}", root.key).as_bytes(),
        )?;
        let place = RankPlacement { server: std::env::var(var::RUN_SERVER).unwrap_or_default(), device: device.id };
        let network = root.listener.map(hosts::request_for_root).transpose()?;
        let (key, lineage) = (fingerprint(root.key), Lineage::default());
        let request = JoinRequest { key, lineage, creator: Some(root.creator), network, size, rank, place };
        Ok(Self { unjoined, request })
    }

    pub fn from_table(device: Device, path: &Path, rank: u32, config: CommConfig) -> Reply<Self> {
        let setting = TableSetting { rules: rules()?, uses_roce: config.variables.uses_roce };
        let unjoined = UnjoinedCommunicator::new(device, InitMethod::RankTable, config, b"hccl_world_group")?;
        let (places, root) = rank_table::read(path, setting)?;
        let file = input::show::path(path);
        let size = places.len() as u32;
        let missing = || invalid(format!("rank is {rank}, and the rank table {file} has ranks 0 to {}", size - 1));
        let place = places.get(rank as usize).cloned().ok_or_else(missing)?;
        ensure!(
            place.device == device.id,
            Rejection::with_code(HcclResult::HCCL_E_UNAVAIL.0),
            "the rank table {file} gives rank {rank} the device_id {}, and this thread is on card {}",
            place.device,
            device.id
        );

        let network = hosts::request_for_table(&places, root, rank)?;
        let (key, lineage) = match network {
            Some(network) => (fingerprint((network.root, &places)), Lineage::default()),
            None => job::key(path, &places),
        };
        Ok(Self { unjoined, request: JoinRequest { key, lineage, creator: None, network, size, rank, place } })
    }

    /// Blocks until every rank has come.
    pub fn complete(self) -> Reply<Key> {
        let mut wait = sim::waits::LongWait::default();
        let JoinRequest { rank, size, .. } = self.request;
        wait.describe(format!("rank {rank} waits in {} until all {size} ranks have joined", ffi::current_call().name));
        let group = Group::join(process()?, &self.request, self.unjoined.settings());
        self.unjoined.finish(group)
    }

    /// Completes every rank of one communicator, in order.
    pub fn complete_whole(creations: Vec<Self>) -> Reply<Vec<Reply<Key>>> {
        let ranks =
            creations.iter().map(|creation| (creation.request.place.clone(), creation.unjoined.settings())).collect();
        let groups = Group::whole(process()?, ranks).map_err(|error| failure::of_call(&error))?;
        Ok(creations.into_iter().zip(groups).map(|(creation, group)| creation.unjoined.finish(Ok(group))).collect())
    }

    /// Completes all at once, so that they may be ranks of one communicator.
    pub fn complete_all(creations: Vec<Self>) -> Reply<Vec<Reply<Key>>> {
        let split = |Self { unjoined, request }| {
            let settings = unjoined.settings();
            (unjoined, (request, settings))
        };
        let (unjoined, ranks): (Vec<_>, Vec<_>) = creations.into_iter().map(split).unzip();
        let groups = Group::join_all(process()?, ranks);
        Ok(unjoined.into_iter().zip(groups).map(|(unjoined, group)| unjoined.finish(group)).collect())
    }
}
