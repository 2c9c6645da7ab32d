//! The root: it listens until one group's ranks have all come, and ends when they are connected.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use network::Secret;
use network::admission::Listener;
use network::socket::{PAUSE, never_wait, readable};
use parking_lot::Mutex;
use serde::Serialize;
use sim::host::{socket, threads};

use super::line::{self, Hello, Line, MAX_RANKS, Roster};
use crate::error::{Cause, GroupError, name_ranks};

/// For one rank to take one message.
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

/// Why this process's roots could take no more callers. They could not say so to those.
static FAILURES: Mutex<BTreeMap<SocketAddr, GroupError>> = Mutex::new(BTreeMap::new());

pub fn failure_of_own_root(address: SocketAddr) -> Option<GroupError> {
    FAILURES.lock().get(&address).cloned()
}

struct Caller {
    line: Line,
    hello: Option<Hello>,
    is_ready: bool,
}

struct Root {
    secret: Secret,
    callers: BTreeMap<u32, Caller>,
    /// The first rank to come, whose settings count.
    first: Option<(u32, Hello)>,
    deadline: Instant,
}

/// Listens at the first of `addresses` that is free. It gives up if nobody has come within `timeout`.
pub fn start_root(addresses: &[SocketAddr], secret: Secret, timeout: Duration) -> Result<SocketAddr, GroupError> {
    let mut bound = Err(ErrorKind::AddrNotAvailable.into());
    for &address in addresses {
        bound = Listener::bind(address).map_err(|error| io::Error::new(error.kind(), format!("{address}: {error}")));
        if bound.is_ok() {
            break;
        }
    }
    let listener = bound.map_err(|error| GroupError::new(Cause::System, format!("cannot listen at {error}")))?;
    let address = listener.address();
    FAILURES.lock().remove(&address);
    let mut root = Root { secret, callers: BTreeMap::new(), first: None, deadline: Instant::now() + timeout };
    let serve = move || {
        let outcome = root.serve(listener);
        root.tell_all(outcome.as_ref());
    };
    threads::spawn("npushim-root", || {}, serve)?;
    Ok(address)
}

impl Root {
    fn serve(&mut self, mut listener: Listener) -> Result<(), GroupError> {
        let mut come = 0;
        while self.first.as_ref().is_none_or(|(_, first)| come < first.size) {
            self.check("join", |caller| caller.hello.is_some())?;
            for rank in self.sleep(Some(&listener))? {
                come += u32::from(self.hear_hello(rank)?);
            }
            let admitted = listener.admit(&self.secret).map_err(GroupError::from);
            for (rank, socket) in
                admitted.inspect_err(|error| _ = FAILURES.lock().insert(listener.address(), error.clone()))?
            {
                self.add(rank, Line::new(socket));
            }
        }
        // Before anyone is let go, so that the next group at this address cannot reach us.
        drop(listener);
        self.callers.retain(|_, caller| caller.hello.is_some());
        self.tell_all(Ok(&self.roster()?));
        while !self.callers.values().all(|caller| caller.is_ready) {
            self.check("connect to the others of", |caller| caller.is_ready)?;
            for rank in self.sleep(None)? {
                if self.hear::<()>(rank)?.is_some() {
                    self.callers.entry(rank).and_modify(|caller| caller.is_ready = true);
                }
            }
        }
        Ok(())
    }

    fn name(&self) -> &str {
        self.first.as_ref().map_or("the group", |(_, first)| &first.name)
    }

    fn check(&self, task: &str, is_done: impl Fn(&Caller) -> bool) -> Result<(), GroupError> {
        let name = self.name();
        if threads::exiting() {
            return Err(GroupError::new(
                Cause::PeerLost,
                format!("{name:?} cannot be formed: its root's process exited"),
            ));
        }
        if Instant::now() < self.deadline {
            return Ok(());
        }
        let message = self.first.as_ref().map_or("no rank came in time".to_owned(), |(_, first)| {
            let missing = (0..first.size).filter(|rank| !self.callers.get(rank).is_some_and(&is_done));
            format!("{} did not {task} {name:?} within {:?}", name_ranks(missing), first.timeout)
        });
        Err(GroupError::new(Cause::Timeout, message))
    }

    /// Gives the ranks that have something to say.
    fn sleep(&self, listener: Option<&Listener>) -> io::Result<Vec<u32>> {
        let lines = self.callers.values().map(|caller| caller.line.socket.descriptor());
        let mut sockets = lines.collect::<io::Result<Vec<_>>>()?;
        sockets.extend(listener.map(Listener::descriptors).transpose()?.into_iter().flatten());
        let ranks = self.callers.keys().zip(readable(&sockets, Some(PAUSE)));
        Ok(ranks.filter(|(_, is_readable)| *is_readable).map(|(&rank, _)| rank).collect())
    }

    fn add(&mut self, rank: u32, line: Line) {
        let Entry::Vacant(place) = self.callers.entry(rank) else {
            let message = format!("rank {rank} of {:?} is already taken by another thread or process", self.name());
            _ = line.say::<()>(Err(&GroupError::new(Cause::Conflict, message)), &never_wait);
            return;
        };
        place.insert(Caller { line, hello: None, is_ready: false });
    }

    fn hear<T: serde::de::DeserializeOwned>(&mut self, rank: u32) -> Result<Option<T>, GroupError> {
        let heard = self.callers.get_mut(&rank).expect("it was readable").line.hear();
        let lost = |_| {
            let how = "exited, was killed, gave up or cannot be reached";
            GroupError::new(Cause::PeerLost, format!("{:?} cannot be formed: rank {rank} {how}", self.name()))
        };
        heard.map_err(lost)?.transpose()
    }

    /// Says whether one more rank has come.
    fn hear_hello(&mut self, rank: u32) -> Result<bool, GroupError> {
        let Some(hello) = self.hear::<Hello>(rank)? else { return Ok(false) };
        if rank >= hello.size || hello.size > MAX_RANKS {
            let message =
                format!("rank {rank} counts {} ranks; over the network, the limit is {MAX_RANKS}", hello.size);
            return Err(GroupError::new(Cause::Conflict, message));
        }
        let (first_rank, first) = self.first.get_or_insert_with(|| {
            self.deadline = Instant::now().checked_add(hello.timeout).unwrap_or(self.deadline);
            (rank, hello.clone())
        });
        if hello.size != first.size {
            let sizes = format!("rank {first_rank} counts {} ranks, and rank {rank} counts {}", first.size, hello.size);
            return Err(GroupError::new(Cause::Mismatch, format!("the ranks of {:?} disagree: {sizes}", first.name)));
        }
        Ok(self.callers.get_mut(&rank).is_some_and(|caller| caller.hello.replace(hello).is_none()))
    }

    fn roster(&self) -> Result<Roster, GroupError> {
        let ranks: Vec<_> = self.callers.values().filter_map(|caller| caller.hello.clone()).collect();
        let mut places = BTreeMap::new();
        for (rank, Hello { host, place, name, .. }) in ranks.iter().enumerate() {
            if let Some(other) = places.insert((host, place), rank) {
                let device = format!("device {} of {}", place.device, host.address);
                let message = format!("ranks {other} and {rank} of {name:?} are both on {device}; give each its own");
                return Err(GroupError::new(Cause::Conflict, message));
            }
        }
        Ok(Roster { id: socket::random()?, ranks })
    }

    /// A rank that does not take it is found out when it is next heard.
    fn tell_all<T: Serialize>(&self, said: Result<&T, &GroupError>) {
        let Ok(bytes) = line::encode(said) else { return };
        for caller in self.callers.values() {
            let deadline = Instant::now() + SEND_TIMEOUT;
            let check = || if Instant::now() < deadline { Ok(()) } else { Err(ErrorKind::TimedOut.into()) };
            _ = caller.line.socket.send(&bytes, &check);
        }
    }
}
