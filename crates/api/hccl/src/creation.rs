//! From a checked request for a communicator to its handle.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc;

use ascend::Device;
use collective::{Cause, Error, Group, Invitation, Place, Process, ProcessId, fingerprint};
use ffi::Key;
use input::options::var;
use once_cell::sync::OnceCell;
use sim::host::{socket, threads};

use crate::communicator::{Origin, Resources, State};
use crate::config::Config;
use crate::failure;
use crate::memory::{self, Owned};
use crate::prelude::*;
use crate::products::rules;
use crate::rank_table::RankTable;

fn process() -> Reply<&'static Process> {
    static PROCESS: OnceCell<&'static Process> = OnceCell::new();
    let streams_of = |device| {
        let streams = runtime().map(|it| it.streams(|stream| stream.context.device.id == device));
        streams.iter().flatten().map(|stream| stream.id).collect()
    };
    let sim = runtime()?.sim;
    PROCESS.get_or_try_init(|| Process::start(sim, streams_of).map_err(|error| failure::of_call(&error))).copied()
}

/// What an `HcclRootInfo` holds.
#[derive(Clone, Copy)]
pub struct Root {
    key: u64,
    convener: ProcessId,
}

impl Root {
    const STAMP: [u8; 8] = *b"npushim1";

    pub fn new() -> Reply<Self> {
        let key = socket::random().map_err(|error| failure::of_call(&error.into()))?;
        Ok(Self { key: u64::from_ne_bytes(key), convener: process()?.id })
    }

    pub fn to_info(self) -> HcclRootInfo {
        let mut internal = [0; HCCL_ROOT_INFO_BYTES as usize];
        let words = [Self::STAMP, self.key.to_ne_bytes(), self.convener.0.to_ne_bytes()];
        internal.iter_mut().zip(words.as_flattened()).for_each(|(to, &byte)| *to = byte as c_char);
        HcclRootInfo { internal }
    }

    pub fn read(info: In<HcclRootInfo>) -> Reply<Self> {
        let [stamp, key, convener] = info.cast::<[[u8; 8]; 3]>().read()?;
        ensure!(
            stamp == Self::STAMP,
            HCCL_E_PARA,
            "rootInfo did not come from HcclGetRootInfo; send all its bytes to each rank"
        );
        Ok(Self { key: u64::from_ne_bytes(key), convener: ProcessId(u64::from_ne_bytes(convener)) })
    }
}

/// A communicator that lacks only its group.
pub struct Draft {
    device: Device,
    origin: Origin,
    name: Vec<u8>,
    config: Config,
    staging: Arc<Owned>,
}

impl Draft {
    pub fn new(device: Device, origin: Origin, config: Config, default_name: &[u8]) -> Reply<Self> {
        let mut name = config.name.clone().unwrap_or_else(|| default_name.to_vec());
        name.truncate(COMM_NAME_MAX_LENGTH as usize - 1);
        Communicator::check_vacant(device, origin, &name)?;
        Ok(Self { staging: memory::staging(device, &config)?, device, origin, name, config })
    }

    pub fn settings(&self) -> collective::Settings {
        self.config.settings(&self.name)
    }

    pub fn finish(self, group: Result<Arc<Group>, Error>) -> Reply<Key> {
        let Self { device, origin, name, config, staging } = self;
        let group = group.map_err(|error| match (error.cause, failure::of_call(&error)) {
            // The ranks differ in `nRanks`, which the vendor counts as a bad parameter.
            (Cause::Mismatch, _) => invalid(error.message),
            (_, rejection) => rejection,
        })?;
        let resources = Mutex::new(Resources { staging: Some(staging), ..Resources::default() });
        let (rules, expansion) = (rules()?, config.expansion);
        Communicator { group, name, device, origin, rules, expansion, state: State::default(), resources }.register()
    }
}

/// A communicator whose ranks have yet to meet.
pub struct Creation {
    draft: Draft,
    invitation: Invitation,
}

impl Creation {
    pub fn from_root(device: Device, root: Root, size: u32, rank: u32, config: Config) -> Reply<Self> {
        let draft = Draft::new(device, Origin::RootInfo, config, format!("npushim_{:016x}", root.key).as_bytes())?;
        let place = Place { server: std::env::var(var::RUN_SERVER).unwrap_or_default(), device: device.id };
        let invitation = Invitation { key: fingerprint(root.key), convener: Some(root.convener), size, rank, place };
        Ok(Self { draft, invitation })
    }

    pub fn from_table(device: Device, path: &Path, rank: u32, config: Config) -> Reply<Self> {
        let draft = Draft::new(device, Origin::RankTable, config, b"hccl_world_group")?;
        let RankTable { places } = RankTable::read(path)?;
        let (file, size) = (path.display(), places.len() as u32);
        let missing = || invalid(format!("rank is {rank}, and the rank table {file} has ranks 0 to {}", size - 1));
        let place = places.get(rank as usize).cloned().ok_or_else(missing)?;
        ensure!(
            place.device == device.id,
            HCCL_E_UNAVAIL,
            "the rank table {file} gives rank {rank} the device_id {}, and this thread is on card {}",
            place.device,
            device.id
        );

        let layout: Vec<_> = places.iter().map(|place| (&place.server, place.device)).collect();
        let key = match std::env::var_os(var::JOB).filter(|job| !job.is_empty()) {
            Some(job) => fingerprint((job, layout)),
            None => {
                let identity = path.metadata().ok().map(|file| (file.dev(), file.ino()));
                // MPI's launchers name each job, which keeps two that read one file apart.
                fingerprint((identity, std::env::var_os("PMIX_NAMESPACE"), layout))
            }
        };
        Ok(Self { draft, invitation: Invitation { key, convener: None, size, rank, place } })
    }

    /// Blocks until every rank has come.
    pub fn complete(self) -> Reply<Key> {
        let group = Group::join(process()?, &self.invitation, self.draft.settings());
        self.draft.finish(group)
    }

    /// Completes every rank of one communicator, in order.
    pub fn complete_whole(creations: Vec<Self>) -> Reply<Vec<Reply<Key>>> {
        let ranks = creations.iter().map(|it| (it.invitation.place.clone(), it.draft.settings())).collect();
        let groups = Group::whole(process()?, ranks).map_err(|error| failure::of_call(&error))?;
        Ok(creations.into_iter().zip(groups).map(|(it, group)| it.draft.finish(Ok(group))).collect())
    }

    /// Completes all at once, so that they may be ranks of one communicator.
    pub fn complete_all(creations: Vec<Self>) -> Reply<Vec<Reply<Key>>> {
        let process = process()?;
        let start = |Self { draft, invitation }| {
            let ((sender, receiver), settings) = (mpsc::channel(), draft.settings());
            let join = move || _ = sender.send(Group::join(process, &invitation, settings));
            (draft, threads::spawn("npushim-join", || {}, join).map(|()| receiver))
        };
        let started: Vec<_> = creations.into_iter().map(start).collect();
        let lost = |_| Error::new(Cause::System, "the thread that joins the communicator failed");
        let finish = |(draft, receiver): (Draft, std::io::Result<mpsc::Receiver<_>>)| {
            draft.finish(receiver.map_err(Error::from).and_then(|receiver| receiver.recv().map_err(lost)?))
        };
        Ok(started.into_iter().map(finish).collect())
    }
}
