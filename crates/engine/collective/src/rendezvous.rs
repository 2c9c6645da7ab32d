//! How ranks meet with no daemon. The first to arrive listens on an abstract socket, inside its own call. Once all
//! are there, it hands each the list of members and the file of the board.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use sim::DeviceId;
use sim::host::fork::ClosedInChild;
use sim::host::socket;
use sim::memory::SharedFile;

use crate::board::Hall;
use crate::error::name_ranks;
use crate::group::Member;
use crate::process::wire;
use crate::wait::TICK;
use crate::{Cause, Error, Group, Process, ProcessId, Settings};

const BOARD_FILE: &str = "npushim-group";

/// Where a rank runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Several simulated servers may share the host.
    pub server: String,
    pub device: DeviceId,
}

pub struct Invitation {
    /// Ranks of one user with the same key meet.
    pub key: u64,
    /// The process that made the key, if the meeting is off without it.
    pub convener: Option<ProcessId>,
    pub size: u32,
    pub rank: u32,
    pub place: Place,
}

#[derive(Clone, Serialize, Deserialize)]
struct Hello {
    size: u32,
    rank: u32,
    place: Place,
    process: ProcessId,
    cores: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Welcome {
    id: u64,
    members: Vec<(ProcessId, Place)>,
    has_cores_for_all: bool,
}

struct Meeting<'a> {
    process: &'static Process,
    invitation: &'a Invitation,
    settings: &'a Settings,
    deadline: Instant,
}

impl Group {
    /// Blocks until all ranks have come.
    pub fn join(process: &'static Process, invitation: &Invitation, settings: Settings) -> Result<Arc<Self>, Error> {
        let Invitation { key, rank, size, .. } = *invitation;
        let claim = match UnixDatagram::bind_addr(&socket::address(&format!("rank/{key:016x}/{rank}"))?) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                let message =
                    format!("rank {rank} of {:?} is already taken by another thread or process", settings.name);
                return Err(Error::new(Cause::Conflict, message));
            }
            claim => ClosedInChild::new(claim?),
        };
        let deadline = Instant::now() + settings.link_timeout;
        let (welcome, file) = Meeting { process, invitation, settings: &settings, deadline }.attend()?;

        let members = welcome.members.into_iter().map(|(id, place)| Member { peer: process.peer(id), place }).collect();
        let hall = Hall::new(file, size)?;
        let group = Self::open(process, &hall, welcome.id, rank, members, settings, welcome.has_cores_for_all)?;
        *group.claim.lock() = Some(claim);
        Ok(group)
    }

    /// Every rank of a group that lies wholly in this process, in order. They need no meeting.
    pub fn whole(process: &'static Process, ranks: Vec<(Place, Settings)>) -> Result<Vec<Arc<Self>>, Error> {
        let member = |(place, _): &(Place, _)| Member { peer: process.peer(process.id), place: place.clone() };
        let members: Vec<_> = ranks.iter().map(member).collect();
        let hall = Hall::new(SharedFile::create(BOARD_FILE)?, ranks.len() as u32)?;
        let (id, has_cores_for_all) = (u64::from_ne_bytes(socket::random()?), own_cores().len() >= ranks.len());
        let open =
            |(rank, (_, settings))| Self::open(process, &hall, id, rank, members.clone(), settings, has_cores_for_all);
        (0..).zip(ranks).map(open).collect()
    }
}

fn own_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap_or_default();
    (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect()
}

/// Which of the sockets have something to read, after at most a tick.
fn readable<'a>(sockets: impl Iterator<Item = &'a dyn AsFd>) -> Vec<bool> {
    let mut watched: Vec<_> = sockets.map(|socket| PollFd::new(socket.as_fd(), PollFlags::POLLIN)).collect();
    _ = poll(&mut watched, PollTimeout::try_from(TICK).unwrap_or(PollTimeout::ZERO));
    watched.iter().map(|socket| socket.any() == Some(true)).collect()
}

impl Meeting<'_> {
    fn attend(&self) -> Result<(Welcome, SharedFile), Error> {
        let Invitation { key, size, rank, ref place, .. } = *self.invitation;
        let hello = Hello { size, rank, place: place.clone(), process: self.process.id, cores: own_cores() };
        let address = socket::address(&format!("meeting/{key:016x}"))?;
        loop {
            match UnixListener::bind_addr(&address) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {}
                listener => return self.host(ClosedInChild::new(listener?), hello),
            }
            match UnixStream::connect_addr(&address) {
                // The host is about to listen, or has just left.
                Err(error) if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::Interrupted) => {
                    self.check(|| "the other ranks".to_owned())?;
                    std::thread::sleep(Duration::from_micros(200));
                }
                connection => return self.visit(&ClosedInChild::new(connection?), &hello),
            }
        }
    }

    fn check(&self, missing: impl Fn() -> String) -> Result<(), Error> {
        let Settings { name, link_timeout, .. } = self.settings;
        if self.invitation.convener.is_some_and(|convener| !self.process.sees(convener)) {
            return Err(self.lost("the process that convened it"));
        }
        if Instant::now() >= self.deadline {
            return Err(Error::new(
                Cause::Timeout,
                format!("{} did not join {name:?} within {link_timeout:?}", missing()),
            ));
        }
        Ok(())
    }

    fn lost(&self, who: &str) -> Error {
        let name = &self.settings.name;
        Error::new(Cause::PeerLost, format!("{name:?} cannot be formed: {who} exited, was killed or gave up"))
    }

    fn visit(&self, connection: &UnixStream, hello: &Hello) -> Result<(Welcome, SharedFile), Error> {
        if socket::peer(connection).is_none() {
            return Err(Error::new(Cause::Conflict, "a process of another user holds the group's address"));
        }
        let host_lost = |error: io::Error| match error.raw_os_error() {
            Some(libc::EMFILE) => error.into(),
            _ => self.lost("the rank that came first"),
        };
        wire::send(connection, hello, None).map_err(host_lost)?;
        // The host knows who is missing, so it gets the first word.
        while readable([connection as &dyn AsFd].into_iter()) == [false] {
            if Instant::now() >= self.deadline + TICK * 10 {
                self.check(|| "the other ranks".to_owned())?;
            }
        }
        let (welcome, file) = wire::receive::<Result<Welcome, Error>>(connection).map_err(host_lost)?;
        Ok((welcome?, SharedFile::new(file.ok_or_else(|| host_lost(ErrorKind::InvalidData.into()))?)))
    }

    fn host(&self, listener: ClosedInChild<UnixListener>, hello: Hello) -> Result<(Welcome, SharedFile), Error> {
        let mut guests = Vec::new();
        let hellos = self.gather(&listener, hello, &mut guests);
        // Before anyone is let go, so that a second meeting under this key cannot reach us.
        drop(listener);
        let outcome = hellos.and_then(|hellos| Ok((self.welcome(hellos)?, SharedFile::create(BOARD_FILE)?)));
        let answer = outcome.as_ref().map(|(welcome, _)| welcome);
        // One that has not said its rank is one too many.
        for (guest, _) in guests.iter().filter(|(_, rank)| rank.is_some() || answer.is_err()) {
            // A guest that has just died is found out in the first collective.
            _ = wire::send(guest, &answer, outcome.as_ref().ok().map(|(_, file)| file.descriptor()));
        }
        outcome
    }

    fn gather(
        &self,
        listener: &UnixListener,
        own: Hello,
        guests: &mut Vec<(ClosedInChild<UnixStream>, Option<u32>)>,
    ) -> Result<Vec<Hello>, Error> {
        let size = own.size;
        let mut hellos = BTreeMap::from([(own.rank, own)]);
        listener.set_nonblocking(true)?;
        while hellos.len() < size as usize {
            let spoke = readable(guests.iter().map(|(guest, _)| &**guest as &dyn AsFd).chain([listener as &dyn AsFd]));
            for ((guest, rank), _) in guests.iter_mut().zip(&spoke).filter(|(_, spoke)| **spoke) {
                // All that a known guest can do is hang up.
                let hello = rank.is_none().then(|| wire::receive::<Hello>(guest).ok()).flatten();
                let (hello, _) =
                    hello.ok_or_else(|| self.lost(&rank.map_or("a rank".into(), |it| name_ranks([it]))))?;
                if hello.size != size {
                    let (name, first) = (&self.settings.name, self.invitation.rank);
                    let sizes =
                        format!("rank {first} counts {size} ranks, and rank {} counts {}", hello.rank, hello.size);
                    return Err(Error::new(Cause::Mismatch, format!("the ranks of {name:?} disagree: {sizes}")));
                }
                *rank = Some(hello.rank);
                hellos.insert(hello.rank, hello);
            }
            loop {
                match listener.accept() {
                    Ok((guest, _)) if socket::peer(&guest).is_some() => guests.push((ClosedInChild::new(guest), None)),
                    Ok(_) => {}
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(error) => return Err(error.into()),
                }
            }
            if !spoke.contains(&true) {
                const NAMED: usize = 4096;
                self.check(|| name_ranks((0..size).filter(|rank| !hellos.contains_key(rank)).take(NAMED)))?;
            }
        }
        Ok(hellos.into_values().collect())
    }

    fn welcome(&self, hellos: Vec<Hello>) -> Result<Welcome, Error> {
        let mut places = BTreeMap::new();
        for Hello { rank, place, .. } in &hellos {
            if let Some(other) = places.insert(place, rank) {
                let (name, device) = (&self.settings.name, place.device);
                let message =
                    format!("ranks {other} and {rank} of {name:?} are both on device {device}; give each its own");
                return Err(Error::new(Cause::Conflict, message));
            }
        }
        let mut cores: Vec<_> = hellos.iter().flat_map(|hello| &hello.cores).collect();
        cores.sort_unstable();
        cores.dedup();
        Ok(Welcome {
            id: u64::from_ne_bytes(socket::random()?),
            has_cores_for_all: cores.len() >= hellos.len(),
            members: hellos.into_iter().map(|hello| (hello.process, hello.place)).collect(),
        })
    }
}
