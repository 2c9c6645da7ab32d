//! From requests to groups: it claims each rank, has it meet the others, and opens its group.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::net::UnixDatagram;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use sim::host::descriptor::Descriptor;
use sim::host::{socket, threads};
use sim::memory::SharedFile;

use crate::error::{Cause, GroupError};
use crate::fingerprint::fingerprint;
use crate::group::{Group, GroupMember, GroupResources, GroupSettings, RankPlacement};
use crate::hosts::{Hello, Member};
use crate::lineage::Lineage;
use crate::process::Process;
use crate::rendezvous::{JoinRequest, Membership, Rendezvous, SEGMENT_FILE, own_cores};
use crate::segment::SegmentFile;

type Joined = Result<Arc<Group>, GroupError>;

impl Group {
    /// Blocks until all ranks have come.
    pub fn join(process: &'static Process, request: &JoinRequest, settings: GroupSettings) -> Joined {
        Self::join_beside(process, request, settings, &OnceLock::new())
    }

    /// Joins all at once, so that they may be ranks of one group. If one fails, so do the others of its group.
    pub fn join_all(process: &'static Process, ranks: Vec<(JoinRequest, GroupSettings)>) -> Vec<Joined> {
        let keys: Vec<_> = ranks.iter().map(|(request, _)| request.key).collect();
        let mut errors = BTreeMap::<u64, Arc<OnceLock<GroupError>>>::new();
        let start = |(request, settings): (JoinRequest, _)| {
            let (sender, receiver) = mpsc::channel();
            let first_error = errors.entry(request.key).or_default().clone();
            let shared = first_error.clone();
            let join = move || {
                let joined = Self::join_beside(process, &request, settings, &shared);
                _ = sender.send(joined.inspect_err(|error| _ = shared.set(error.clone())));
            };
            let spawned = threads::spawn("npushim-join", || {}, join);
            spawned.map(|()| receiver).map_err(|error| first_error.get_or_init(|| error.into()).clone())
        };
        let finish = |receiver: mpsc::Receiver<Joined>| loop {
            // A thread that slept with no timeout would seem to be unable to act again.
            match receiver.recv_timeout(Duration::from_secs(3600)) {
                Ok(joined) => return joined,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(_) => return Err(GroupError::new(Cause::System, "the thread that joins the group failed")),
            }
        };
        let started: Vec<_> = ranks.into_iter().map(start).collect();
        let mut joined: Vec<Joined> = started.into_iter().map(|receiver| finish(receiver?)).collect();
        // A rank that the system refused something is the cause, and its siblings only saw it go.
        let mut causes = BTreeMap::new();
        for (key, error) in keys.iter().zip(&joined).filter_map(|(key, joined)| Some((key, joined.as_ref().err()?))) {
            if error.cause == Cause::System {
                causes.insert(key, error.clone());
            }
        }
        for (key, joined) in keys.iter().zip(&mut joined) {
            if let Some(cause) = causes.get(key) {
                if let Ok(group) = joined {
                    group.close(Duration::ZERO);
                }
                *joined = Err(cause.clone());
            }
        }
        joined
    }

    fn join_beside(
        process: &'static Process,
        request: &JoinRequest,
        settings: GroupSettings,
        sibling_error: &OnceLock<GroupError>,
    ) -> Joined {
        let JoinRequest { rank, size, lineage: Lineage { starter, .. }, .. } = *request;
        let mut claims = vec![claim(request, starter, &settings.name)?];
        // Another rank of the same call may fail before it has reached the others.
        let interrupt = || sibling_error.get().cloned().map_or(Ok(()), Err);
        let group = if let Some(network) = &request.network {
            let member = Member::new(network, rank, &settings, &interrupt);
            member.finish(Self::join_hosts(process, request, &settings, &member))?
        } else {
            let (membership, file) = Rendezvous::new(process, request, &settings, &interrupt).run()?;
            let Membership { id, members, has_cores_for_all, presumed_ancestor } = membership;
            // If these are halves of two jobs, the other halves are then refused.
            if let Some(ancestor) = presumed_ancestor.filter(|&ancestor| ancestor != starter) {
                claims.push(claim(request, ancestor, &settings.name)?);
            }
            let member = |(id, place)| GroupMember { peer: process.peer(id), place, host: 0, remote: None };
            let resources =
                GroupResources { file: SegmentFile::new(file, size)?, connections: None, has_cores_for_all };
            let group = Self::open(process, resources, id, rank, members.into_iter().map(member).collect(), settings)?;
            group.is_presumed.store(presumed_ancestor.is_some(), Relaxed);
            group
        };
        *group.claims.lock() = claims;
        Ok(group)
    }

    fn join_hosts(
        process: &'static Process,
        request: &JoinRequest,
        settings: &GroupSettings,
        member: &Member,
    ) -> Joined {
        let (id, roster, connections) = member.meet(process, request.size, &request.place)?;
        let host = &roster[request.rank as usize].host;
        let neighbours = |roster: &[Hello]| roster.iter().filter(|other| other.host == *host).count() as u32;
        let local = JoinRequest {
            key: fingerprint((id, host)),
            lineage: Lineage::default(),
            creator: None,
            network: None,
            size: neighbours(&roster),
            rank: neighbours(&roster[..request.rank as usize]),
            place: request.place.clone(),
        };
        let interrupt = || member.check();
        let rendezvous = Rendezvous::new(process, &local, settings, &interrupt);
        // Its own errors count only this host's ranks.
        let lost = || member.check().err().unwrap_or_else(|| rendezvous.lost("a rank"));
        let (Membership { has_cores_for_all, .. }, file) =
            rendezvous.run().map_err(|error| if error.cause == Cause::PeerLost { lost() } else { error })?;

        // Root info names no servers, so each host is one.
        let hosts: BTreeMap<_, _> = roster.iter().map(|other| &other.host).zip(0..).collect();
        let names_servers = request.creator.is_none();
        let group_member = |(rank, other): (u32, &Hello)| {
            let mut place = other.place.clone();
            if !names_servers {
                place.server += &format!("@{}", hosts[&other.host]);
            }
            let remote = (other.host != *host).then_some(rank);
            GroupMember { peer: process.peer(other.process), place, host: hosts[&other.host], remote }
        };
        let file = SegmentFile::new(file, request.size)?;
        let resources = GroupResources { file, connections: connections.map(Arc::new), has_cores_for_all };
        Self::open(
            process,
            resources,
            id,
            request.rank,
            (0..).zip(&roster).map(group_member).collect(),
            settings.clone(),
        )
    }

    /// Every rank of a group that lies wholly in this process, in order. They need no rendezvous.
    pub fn whole(
        process: &'static Process,
        ranks: Vec<(RankPlacement, GroupSettings)>,
    ) -> Result<Vec<Arc<Self>>, GroupError> {
        let member = |(place, _): &(RankPlacement, _)| GroupMember {
            peer: process.peer(process.id),
            place: place.clone(),
            host: 0,
            remote: None,
        };
        let members: Vec<_> = ranks.iter().map(member).collect();
        let file = SegmentFile::new(SharedFile::create(SEGMENT_FILE)?, ranks.len() as u32)?;
        let id = socket::random()?;
        let resources = GroupResources { file, connections: None, has_cores_for_all: own_cores().len() >= ranks.len() };
        let open = |(rank, (_, settings))| Self::open(process, resources.clone(), id, rank, members.clone(), settings);
        (0..).zip(ranks).map(open).collect()
    }
}

/// Keeps others below `ancestor` from joining as this rank.
fn claim(request: &JoinRequest, ancestor: u64, name: &str) -> Result<Descriptor<UnixDatagram>, GroupError> {
    let JoinRequest { key, rank, .. } = request;
    match UnixDatagram::bind_addr(&socket::address(&format!("rank/{key:016x}/{ancestor:x}/{rank}"))?) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            let message = format!("rank {rank} of {name:?} is already taken by another thread or process");
            Err(GroupError::new(Cause::Conflict, message))
        }
        socket => Ok(Descriptor::new(socket?)?),
    }
}
