//! How ranks form a group with no daemon. The first to arrive is the leader: it listens on an abstract socket, inside
//! its own call. Once all are there, it hands each follower the list of members and the file of the segment.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use sim::host::descriptor::Descriptor;
use sim::host::{socket, threads};
use sim::memory::SharedFile;

use crate::error::{Cause, GroupError, name_ranks};
use crate::futex::TICK;
use crate::group::{Group, GroupMember, GroupSettings, RankPlacement};
use crate::process::{Process, ProcessId, wire};
use crate::segment::SegmentFile;

const SEGMENT_FILE: &str = "npushim-group";

pub struct JoinRequest {
    /// Ranks of one user with the same key form a group.
    pub key: u64,
    /// The process that made the key, if the group cannot be formed without it.
    pub creator: Option<ProcessId>,
    pub size: u32,
    pub rank: u32,
    pub place: RankPlacement,
}

/// A follower's message to the leader.
#[derive(Clone, Serialize, Deserialize)]
struct Hello {
    size: u32,
    rank: u32,
    place: RankPlacement,
    process: ProcessId,
    cores: Vec<usize>,
}

/// The leader's answer.
#[derive(Serialize, Deserialize)]
struct Membership {
    id: u64,
    members: Vec<(ProcessId, RankPlacement)>,
    has_cores_for_all: bool,
}

struct Rendezvous<'a> {
    process: &'static Process,
    request: &'a JoinRequest,
    settings: &'a GroupSettings,
    deadline: Instant,
    /// The error of another rank that the same call makes. The others cannot hear of one that never reached them.
    sibling_error: &'a OnceLock<GroupError>,
}

/// A connection to the leader, and its rank once it has said it.
type Follower = (Descriptor<UnixStream>, Option<u32>);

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
        let JoinRequest { key, rank, size, .. } = *request;
        let claim = match UnixDatagram::bind_addr(&socket::address(&format!("rank/{key:016x}/{rank}"))?) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                let message =
                    format!("rank {rank} of {:?} is already taken by another thread or process", settings.name);
                return Err(GroupError::new(Cause::Conflict, message));
            }
            claim => Descriptor::new(claim?)?,
        };
        let deadline = Instant::now() + settings.link_timeout;
        let (membership, file) = Rendezvous { process, request, settings: &settings, deadline, sibling_error }.run()?;

        let members =
            membership.members.into_iter().map(|(id, place)| GroupMember { peer: process.peer(id), place }).collect();
        let file = SegmentFile::new(file, size)?;
        let group = Self::open(process, &file, membership.id, rank, members, settings, membership.has_cores_for_all)?;
        *group.claim.lock() = Some(claim);
        Ok(group)
    }

    /// Every rank of a group that lies wholly in this process, in order. They need no rendezvous.
    pub fn whole(
        process: &'static Process,
        ranks: Vec<(RankPlacement, GroupSettings)>,
    ) -> Result<Vec<Arc<Self>>, GroupError> {
        let member =
            |(place, _): &(RankPlacement, _)| GroupMember { peer: process.peer(process.id), place: place.clone() };
        let members: Vec<_> = ranks.iter().map(member).collect();
        let file = SegmentFile::new(SharedFile::create(SEGMENT_FILE)?, ranks.len() as u32)?;
        let id = socket::random()?;
        let has_cores_for_all = own_cores().len() >= ranks.len();
        let open =
            |(rank, (_, settings))| Self::open(process, &file, id, rank, members.clone(), settings, has_cores_for_all);
        (0..).zip(ranks).map(open).collect()
    }
}

fn own_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap_or_default();
    (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect()
}

/// Which of the sockets have something to read, after at most `timeout`.
fn readable(sockets: &[&dyn AsFd], timeout: Duration) -> Vec<bool> {
    let mut watched: Vec<_> = sockets.iter().map(|socket| PollFd::new(socket.as_fd(), PollFlags::POLLIN)).collect();
    _ = poll(&mut watched, PollTimeout::try_from(timeout).unwrap_or(PollTimeout::ZERO));
    watched.iter().map(|socket| socket.any() == Some(true)).collect()
}

impl Rendezvous<'_> {
    fn run(&self) -> Result<(Membership, SharedFile), GroupError> {
        let JoinRequest { key, size, rank, ref place, .. } = *self.request;
        let hello = Hello { size, rank, place: place.clone(), process: self.process.id, cores: own_cores() };
        let address = socket::address(&format!("meeting/{key:016x}"))?;
        loop {
            match UnixListener::bind_addr(&address) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {}
                listener => return self.lead(Descriptor::new(listener?)?, hello),
            }
            match UnixStream::connect_addr(&address) {
                // The leader is about to listen, or has just left.
                Err(error) if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::Interrupted) => {
                    self.check(|| "the other ranks".to_owned())?;
                    std::thread::sleep(Duration::from_micros(200));
                }
                connection => return self.follow(&Descriptor::new(connection?)?, &hello),
            }
        }
    }

    fn check(&self, missing: impl Fn() -> String) -> Result<(), GroupError> {
        let GroupSettings { name, link_timeout, .. } = self.settings;
        self.check_siblings()?;
        if self.request.creator.is_some_and(|creator| !self.process.is_alive(creator)) {
            return Err(self.lost("the process that convened it"));
        }
        if Instant::now() >= self.deadline {
            return Err(GroupError::new(
                Cause::Timeout,
                format!("{} did not join {name:?} within {link_timeout:?}", missing()),
            ));
        }
        Ok(())
    }

    fn check_siblings(&self) -> Result<(), GroupError> {
        self.sibling_error.get().cloned().map_or(Ok(()), Err)
    }

    fn lost(&self, who: &str) -> GroupError {
        let name = &self.settings.name;
        GroupError::new(Cause::PeerLost, format!("{name:?} cannot be formed: {who} exited, was killed or gave up"))
    }

    fn follow(
        &self,
        connection: &Descriptor<UnixStream>,
        hello: &Hello,
    ) -> Result<(Membership, SharedFile), GroupError> {
        if socket::peer(connection.get()?).is_none() {
            return Err(GroupError::new(Cause::Conflict, "a process of another user holds the group's address"));
        }
        let leader_lost = |error: io::Error| match error.raw_os_error() {
            Some(libc::EMFILE) => error.into(),
            _ => self.lost("the rank that came first"),
        };
        wire::send(connection.get()?, hello, None).map_err(leader_lost)?;
        // The leader knows who is missing, so it gets the time to send its error first.
        while readable(&[connection.get()?], TICK) == [false] {
            self.check_siblings()?;
            if Instant::now() >= self.deadline + TICK * 10 {
                self.check(|| "the other ranks".to_owned())?;
            }
        }
        let (membership, file) =
            wire::receive::<Result<Membership, GroupError>>(connection.get()?).map_err(leader_lost)?;
        Ok((membership?, SharedFile::new(file.ok_or_else(|| leader_lost(ErrorKind::InvalidData.into()))?)?))
    }

    fn lead(&self, listener: Descriptor<UnixListener>, hello: Hello) -> Result<(Membership, SharedFile), GroupError> {
        let mut followers = Vec::new();
        let hellos = self.gather(&listener, hello, &mut followers);
        // Before anyone is let go, so that a second rendezvous under this key cannot reach us.
        drop(listener);
        let outcome = hellos.and_then(|hellos| Ok((self.membership(hellos)?, SharedFile::create(SEGMENT_FILE)?)));
        let answer = outcome.as_ref().map(|(membership, _)| membership);
        // A follower that has not said its rank is not a member, and hears only of an error.
        for (follower, _) in followers.iter().filter(|(_, rank)| rank.is_some() || answer.is_err()) {
            // A follower that has just died is found out in the first collective.
            _ = follower.get().and_then(|follower| {
                wire::send(follower, &answer, outcome.as_ref().ok().and_then(|(_, file)| file.descriptor().ok()))
            });
        }
        outcome
    }

    fn gather(
        &self,
        listener: &Descriptor<UnixListener>,
        own: Hello,
        followers: &mut Vec<Follower>,
    ) -> Result<Vec<Hello>, GroupError> {
        let size = own.size;
        let mut hellos = BTreeMap::from([(own.rank, own)]);
        // The indexes of the followers that have not said their rank.
        let mut unknown = Vec::<usize>::new();
        let mut next_check = Instant::now() + TICK;
        listener.get()?.set_nonblocking(true)?;
        while hellos.len() < size as usize {
            if Instant::now() >= next_check {
                const NAMED: usize = 4096;
                self.check_followers(followers)?;
                self.check(|| name_ranks((0..size).filter(|rank| !hellos.contains_key(rank)).take(NAMED)))?;
                next_check = Instant::now() + TICK;
            }
            let mut sockets = Vec::<&dyn AsFd>::new();
            for &index in &unknown {
                sockets.push(followers[index].0.get()?);
            }
            sockets.push(listener.get()?);
            let is_readable = readable(&sockets, TICK);
            for (&index, _) in unknown.iter().zip(is_readable).filter(|(_, is_readable)| *is_readable) {
                let (connection, rank) = &mut followers[index];
                let hello = self.hear(connection.get()?)?;
                *rank = Some(hello.rank);
                hellos.insert(hello.rank, hello);
            }
            unknown.retain(|&index| followers[index].1.is_none());
            loop {
                match listener.get()?.accept() {
                    Ok((follower, _)) if socket::peer(&follower).is_some() => {
                        unknown.push(followers.len());
                        followers.push((Descriptor::new(follower)?, None));
                    }
                    Ok(_) => {}
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(error) => return Err(error.into()),
                }
            }
        }
        self.check_followers(followers)?;
        Ok(hellos.into_values().collect())
    }

    fn hear(&self, follower: &UnixStream) -> Result<Hello, GroupError> {
        let (hello, _) = wire::receive::<Hello>(follower).map_err(|_| self.lost("a rank"))?;
        let JoinRequest { rank, size, .. } = *self.request;
        if hello.size != size {
            let name = &self.settings.name;
            let sizes = format!("rank {rank} counts {size} ranks, and rank {} counts {}", hello.rank, hello.size);
            return Err(GroupError::new(Cause::Mismatch, format!("the ranks of {name:?} disagree: {sizes}")));
        }
        Ok(hello)
    }

    /// All that a follower can do once it has said its rank is hang up.
    fn check_followers(&self, followers: &[Follower]) -> Result<(), GroupError> {
        for (connection, rank) in followers {
            if let Some(rank) = *rank
                && readable(&[connection.get()?], Duration::ZERO) == [true]
            {
                return Err(self.lost(&name_ranks([rank])));
            }
        }
        Ok(())
    }

    fn membership(&self, hellos: Vec<Hello>) -> Result<Membership, GroupError> {
        let mut places = BTreeMap::new();
        for Hello { rank, place, .. } in &hellos {
            if let Some(other) = places.insert(place, rank) {
                let name = &self.settings.name;
                let device = place.device;
                let message =
                    format!("ranks {other} and {rank} of {name:?} are both on device {device}; give each its own");
                return Err(GroupError::new(Cause::Conflict, message));
            }
        }
        let mut cores: Vec<_> = hellos.iter().flat_map(|hello| &hello.cores).collect();
        cores.sort_unstable();
        cores.dedup();
        Ok(Membership {
            id: socket::random()?,
            has_cores_for_all: cores.len() >= hellos.len(),
            members: hellos.into_iter().map(|hello| (hello.process, hello.place)).collect(),
        })
    }
}
