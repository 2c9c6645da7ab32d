//! How ranks form a group with no daemon. The first to arrive is the leader: it listens on an abstract socket, inside
//! its own call. Once all are there, it hands each follower the list of members and the file of the segment. Where a
//! group spans hosts, the ranks of each host do that after all have met over the network.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, Instant};

use network::socket::readable;
use nix::sched::{CpuSet, sched_getaffinity};
use nix::sys::socket::{Shutdown, shutdown};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use sim::host::descriptor::Descriptor;
use sim::host::socket;
use sim::memory::SharedFile;

use crate::error::{Cause, GroupError, name_ranks};
use crate::futex::TICK;
use crate::group::{GroupSettings, RankPlacement};
use crate::hosts::NetworkRequest;
use crate::lineage::{Job, Lineage, find_job};
use crate::process::{Process, ProcessId, wire};

pub const SEGMENT_FILE: &str = "npushim-group";
/// Ranks that were started apart count as one job once nobody else has come for this long.
const SETTLE: Duration = Duration::from_secs(2);

pub struct JoinRequest {
    /// Ranks of one user with the same key form a group.
    pub key: u64,
    /// Decides between several jobs that have this key.
    pub lineage: Lineage,
    /// The process that made the key, if the group cannot be formed without it.
    pub creator: Option<ProcessId>,
    /// `None` if all ranks must be on this host.
    pub network: Option<NetworkRequest>,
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
    lineage: Lineage,
    cores: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Membership {
    pub id: u64,
    pub members: Vec<(ProcessId, RankPlacement)>,
    pub has_cores_for_all: bool,
    /// The nearest that the ranks have in common, if it is not certain that they are one job.
    pub presumed_ancestor: Option<u64>,
}

/// How a meeting ends for a rank. `None` if it made a group of others, and the rank must meet again.
type Outcome = Result<Option<(Membership, SharedFile)>, GroupError>;

pub struct Rendezvous<'a> {
    process: &'static Process,
    request: &'a JoinRequest,
    settings: &'a GroupSettings,
    deadline: Instant,
    /// Gives an error of which these ranks cannot hear from each other.
    interrupt: &'a dyn Fn() -> Result<(), GroupError>,
}

/// A connection to the leader, and the index of its hello once that has come.
type Follower = (Descriptor<UnixStream>, Option<usize>);

pub fn own_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap_or_default();
    (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect()
}

fn accept_all(listener: &Descriptor<UnixListener>, followers: &mut Vec<Follower>) -> io::Result<()> {
    loop {
        match listener.get()?.accept() {
            Ok((follower, _)) if socket::peer(&follower).is_some() => {
                followers.push((Descriptor::new(follower)?, None))
            }
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

impl<'a> Rendezvous<'a> {
    pub fn new(
        process: &'static Process,
        request: &'a JoinRequest,
        settings: &'a GroupSettings,
        interrupt: &'a dyn Fn() -> Result<(), GroupError>,
    ) -> Self {
        Self { process, request, settings, deadline: Instant::now() + settings.link_timeout, interrupt }
    }

    pub fn run(&self) -> Result<(Membership, SharedFile), GroupError> {
        let JoinRequest { key, size, rank, place, lineage, .. } = self.request;
        let hello = Hello {
            size: *size,
            rank: *rank,
            place: place.clone(),
            process: self.process.id,
            lineage: lineage.clone(),
            cores: own_cores(),
        };
        let address = socket::address(&format!("meeting/{key:016x}"))?;
        loop {
            let outcome = match UnixListener::bind_addr(&address) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => match UnixStream::connect_addr(&address) {
                    // The leader is about to listen, or has just left.
                    Err(error) if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::Interrupted) => None,
                    connection => self.follow(&Descriptor::new(connection?)?, &hello)?,
                },
                listener => self.lead(Descriptor::new(listener?)?, hello.clone())?,
            };
            if let Some(joined) = outcome {
                return Ok(joined);
            }
            self.check(|| "the other ranks".to_owned())?;
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn check(&self, missing: impl Fn() -> String) -> Result<(), GroupError> {
        let GroupSettings { name, link_timeout, .. } = self.settings;
        (self.interrupt)()?;
        if self.request.creator.is_some_and(|creator| !self.process.is_alive(creator)) {
            let mut error = self.lost("the process that convened it");
            error.message += ", or is on another host, for which every rank needs --network";
            return Err(error);
        }
        if Instant::now() >= self.deadline {
            return Err(GroupError::new(
                Cause::Timeout,
                format!("{} did not join {name:?} within {link_timeout:?}", missing()),
            ));
        }
        Ok(())
    }

    pub fn lost(&self, who: &str) -> GroupError {
        let name = &self.settings.name;
        GroupError::new(Cause::PeerLost, format!("{name:?} cannot be formed: {who} exited, was killed or gave up"))
    }

    fn follow(&self, connection: &Descriptor<UnixStream>, hello: &Hello) -> Outcome {
        if socket::peer(connection.get()?).is_none() {
            return Err(GroupError::new(Cause::Conflict, "a process of another user holds the group's address"));
        }
        let leader_lost = |error: io::Error| match error.raw_os_error() {
            Some(libc::EMFILE) => error.into(),
            _ => self.lost("the rank that came first"),
        };
        match wire::send(connection.get()?, hello, None) {
            // A leader that has hung up may have answered.
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {}
            sent => sent.map_err(leader_lost)?,
        }
        // The leader knows who is missing, so it gets the time to send its error first.
        while readable(&[connection.get()?.as_fd()], Some(TICK)) == [false] {
            (self.interrupt)()?;
            if Instant::now() >= self.deadline + TICK * 10 {
                self.check(|| "the other ranks".to_owned())?;
            }
        }
        let (answer, file) =
            wire::receive::<Result<Option<Membership>, GroupError>>(connection.get()?).map_err(leader_lost)?;
        let Some(membership) = answer? else { return Ok(None) };
        Ok(Some((membership, SharedFile::new(file.ok_or_else(|| leader_lost(ErrorKind::InvalidData.into()))?)?)))
    }

    fn lead(&self, listener: Descriptor<UnixListener>, own: Hello) -> Outcome {
        let mut followers = Vec::new();
        let mut hellos = vec![own];
        let job = self.gather(&listener, &mut hellos, &mut followers);
        // Those that have only just called get an answer too.
        _ = listener.get().map(|listener| shutdown(listener.as_raw_fd(), Shutdown::Read));
        _ = accept_all(&listener, &mut followers);
        // Before anyone is let go, so that a second rendezvous under this key cannot reach us.
        drop(listener);
        let formed = job.and_then(|job| Ok((self.membership(&hellos, &job)?, SharedFile::create(SEGMENT_FILE)?, job)));
        for (follower, index) in &followers {
            let is_member = |job: &Job| index.is_some_and(|index| job.members.contains(&index));
            let joined = formed.as_ref().map(|formed| Some(formed).filter(|(.., job)| is_member(job)));
            let file = joined.ok().flatten().and_then(|(_, file, _)| file.descriptor().ok());
            let answer = joined.map(|joined| joined.map(|(membership, ..)| membership));
            // A follower that has just died is found out in the first collective.
            _ = follower.get().and_then(|follower| wire::send(follower, &answer, file));
        }
        formed.map(|(membership, file, job)| job.members.contains(&0).then_some((membership, file)))
    }

    /// Adds to `hellos` until some of them are a job.
    fn gather(
        &self,
        listener: &Descriptor<UnixListener>,
        hellos: &mut Vec<Hello>,
        followers: &mut Vec<Follower>,
    ) -> Result<Job, GroupError> {
        let mut last_arrival = Instant::now();
        let mut next_check = last_arrival + TICK;
        listener.get()?.set_nonblocking(true)?;
        loop {
            if let Some(job) = self.choose(hellos, last_arrival.elapsed() >= SETTLE)? {
                return self.check_followers(hellos, followers).map(|()| job);
            }
            if Instant::now() >= next_check {
                const NAMED: usize = 4096;
                self.check_followers(hellos, followers)?;
                self.check(|| {
                    let present: BTreeSet<_> = hellos.iter().map(|hello| hello.rank).collect();
                    name_ranks((0..self.request.size).filter(|rank| !present.contains(rank)).take(NAMED))
                })?;
                next_check = Instant::now() + TICK;
            }
            let unheard: Vec<_> = followers.iter_mut().filter(|(_, index)| index.is_none()).collect();
            let sockets = unheard.iter().map(|(connection, _)| connection.get().map(AsFd::as_fd));
            let sockets = sockets.chain([listener.get().map(AsFd::as_fd)]).collect::<io::Result<Vec<_>>>()?;
            let is_readable = readable(&sockets, Some(TICK));
            for ((connection, index), _) in unheard.into_iter().zip(is_readable).filter(|(_, is_readable)| *is_readable)
            {
                hellos.push(self.hear(connection.get()?)?);
                *index = Some(hellos.len() - 1);
                last_arrival = Instant::now();
            }
            accept_all(listener, followers)?;
        }
    }

    fn choose(&self, hellos: &[Hello], is_settled: bool) -> Result<Option<Job>, GroupError> {
        let size = self.request.size;
        if hellos.len() < size as usize {
            return Ok(None);
        }
        let claims: Vec<_> = hellos.iter().map(|hello| (hello.rank, &hello.lineage)).collect();
        let job = find_job(&claims, size);
        let mut ranks = BTreeSet::new();
        let repeated: Vec<_> = hellos.iter().map(|hello| hello.rank).filter(|&rank| !ranks.insert(rank)).collect();
        if job.is_none() && is_settled && ranks.len() == size as usize {
            let (ranks, name) = (name_ranks(repeated), &self.settings.name);
            let message = format!(
                "several processes claim {ranks} of {name:?}, and nothing tells which belong together; \
                 give each job its own NPUSHIM_JOB"
            );
            return Err(GroupError::new(Cause::Conflict, message));
        }
        Ok(job.filter(|job| job.is_certain || is_settled))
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
    fn check_followers(&self, hellos: &[Hello], followers: &[Follower]) -> Result<(), GroupError> {
        for (connection, index) in followers {
            if let Some(index) = *index
                && readable(&[connection.get()?.as_fd()], Some(Duration::ZERO)) == [true]
            {
                return Err(self.lost(&name_ranks([hellos[index].rank])));
            }
        }
        Ok(())
    }

    fn membership(&self, hellos: &[Hello], job: &Job) -> Result<Membership, GroupError> {
        let mut hellos: Vec<_> = job.members.iter().map(|&index| &hellos[index]).collect();
        hellos.sort_unstable_by_key(|hello| hello.rank);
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
            members: hellos.into_iter().map(|hello| (hello.process, hello.place.clone())).collect(),
            presumed_ancestor: (!job.is_certain).then_some(job.ancestor),
        })
    }
}
