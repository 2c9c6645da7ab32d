//! One rank's side of meeting at the root, and of connecting to the ranks of the other hosts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use network::admission::{self, CallError};
use network::interface::HostId;
use network::socket::{PAUSE, never_wait, readable};
use network::{Listeners, Secret};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::line::{Hello, Line, Roster};
use super::root::{failure_of_own_root, start_root};
use crate::error::{Cause, GroupError};
use crate::group::{GroupSettings, RankPlacement};
use crate::process::Process;
use crate::remote::Connections;

/// The root knows who is missing, so it gets the time to send its error first.
const ROOTS_LEAD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RootState {
    /// It listened before its address was handed out.
    Started,
    /// Another rank starts it, at some time.
    Awaited,
    /// This rank starts it.
    Own,
}

/// How a rank reaches the others over the network.
#[derive(Clone, Copy)]
pub struct NetworkRequest {
    /// The only one at which this rank listens.
    pub address: IpAddr,
    pub root: SocketAddr,
    pub root_state: RootState,
    pub secret: Secret,
}

/// Ends a wait from outside.
type Interrupt<'a> = &'a dyn Fn() -> Result<(), GroupError>;

pub struct Member<'a> {
    request: &'a NetworkRequest,
    rank: u32,
    settings: &'a GroupSettings,
    deadline: Instant,
    interrupt: Interrupt<'a>,
    line: RefCell<Option<Line>>,
}

/// Undoes the wrapping of an error that has passed through the network's code.
fn unwrapped(error: io::Error) -> GroupError {
    error.downcast().unwrap_or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied => GroupError::new(Cause::Conflict, error.to_string()),
        ErrorKind::ConnectionAborted => GroupError::new(Cause::PeerLost, error.to_string()),
        _ => error.into(),
    })
}

impl<'a> Member<'a> {
    pub fn new(request: &'a NetworkRequest, rank: u32, settings: &'a GroupSettings, interrupt: Interrupt<'a>) -> Self {
        let deadline = Instant::now() + settings.link_timeout + ROOTS_LEAD;
        Self { request, rank, settings, deadline, interrupt, line: RefCell::new(None) }
    }

    /// Waits for all ranks, and connects to those of other hosts, if there are any. Gives the group's id too.
    pub fn meet(
        &self,
        process: &'static Process,
        size: u32,
        place: &RankPlacement,
    ) -> Result<(u64, Vec<Hello>, Option<Connections>), GroupError> {
        let NetworkRequest { address, root, root_state, secret } = *self.request;
        let listeners = Listeners::open(address).inspect_err(|_| _ = self.try_call())?;
        if root_state == RootState::Own {
            start_root(&[root], secret, self.settings.link_timeout)?;
        }
        self.call()?;
        let host = HostId::own(address);
        self.say(&Hello {
            size,
            place: place.clone(),
            host: host.clone(),
            process: process.id,
            contact: listeners.contact()?,
            name: self.settings.name.clone(),
            timeout: self.settings.link_timeout,
        })?;
        let Roster { id, ranks } = self.wait_for()?;
        if ranks.len() != size as usize || ranks[self.rank as usize].host != host {
            return Err(self.root_lost());
        }

        let remote = (0..).zip(&ranks).filter(|(_, hello)| hello.host != host);
        let contacts: BTreeMap<_, _> = remote.clone().map(|(rank, hello)| (rank, hello.contact.clone())).collect();
        if contacts.is_empty() {
            return Ok((id, ranks, None));
        }
        let check = || self.check().map_err(io::Error::other);
        let mesh = listeners.connect(self.rank, &contacts, &secret.derive("mesh", id), &check).map_err(unwrapped)?;
        let connections =
            Connections::start(process, mesh, remote.map(|(rank, hello)| (hello.process, rank)).collect())?;
        Ok((id, ranks, Some(connections)))
    }

    /// Tells the root how this rank has fared, and waits until all are ready.
    pub fn finish<T>(&self, outcome: Result<T, GroupError>) -> Result<T, GroupError> {
        let own = match outcome {
            Ok(joined) => return self.say(&()).and_then(|()| self.wait_for::<()>()).map(|()| joined),
            Err(error) => error,
        };
        let cause = if own.cause == Cause::System { Cause::PeerFailed } else { own.cause };
        let told = GroupError::new(cause, format!("rank {} gave up: {own}", self.rank));
        let Some(line) = &mut *self.line.borrow_mut() else { return Err(own) };
        // A peer that has gone may have been sent away, and then the root has said why.
        if let (Cause::PeerLost, Ok(Some(Err(first)))) = (own.cause, line.hear::<()>()) {
            return Err(first);
        }
        _ = line.say::<()>(Err(&told), &never_wait);
        Err(own)
    }

    /// Fails once the group cannot be formed any more.
    pub fn check(&self) -> Result<(), GroupError> {
        self.hear::<()>().map(drop)
    }

    fn check_time(&self, missing: impl Fn() -> String) -> Result<(), GroupError> {
        (self.interrupt)()?;
        if Instant::now() < self.deadline {
            return Ok(());
        }
        let GroupSettings { name, link_timeout, .. } = self.settings;
        Err(GroupError::new(Cause::Timeout, format!("{name:?} was not formed within {link_timeout:?}: {}", missing())))
    }

    fn check_root(&self) -> Result<(), GroupError> {
        self.check_time(|| format!("its root at {} does not answer", self.request.root))
    }

    fn root_lost(&self) -> GroupError {
        if let Some(error) = failure_of_own_root(self.request.root) {
            return error;
        }
        let name = &self.settings.name;
        let how = "exited, was killed, gave up, has formed a group already or cannot be reached";
        GroupError::new(Cause::PeerLost, format!("{name:?} cannot be formed: its root at {} {how}", self.request.root))
    }

    fn try_call(&self) -> Result<(), CallError> {
        let check = || self.check_root().map_err(io::Error::other);
        let socket = admission::call(self.request.root, &self.request.secret, self.rank, &check)?;
        self.line.replace(Some(Line::new(socket)));
        Ok(())
    }

    fn call(&self) -> Result<(), GroupError> {
        loop {
            let cause = match self.try_call() {
                Ok(()) => return Ok(()),
                Err(CallError::Final(error)) => return Err(unwrapped(error)),
                Err(CallError::Absent) if self.request.root_state != RootState::Awaited => return Err(self.root_lost()),
                Err(CallError::Absent) => "nothing listens there".to_owned(),
                Err(CallError::Failed(error)) => error.to_string(),
            };
            self.check_time(|| format!("its root at {} cannot be reached: {cause}", self.request.root))?;
            std::thread::sleep(PAUSE);
        }
    }

    fn say(&self, message: &impl Serialize) -> Result<(), GroupError> {
        let check = || self.check_root().map_err(io::Error::other);
        let said = self.line.borrow().as_ref().map(|line| line.say(Ok(message), &check));
        // A root that has hung up may have said why.
        if matches!(said, Some(Ok(()))) { Ok(()) } else { self.check().and(Err(self.root_lost())) }
    }

    fn hear<T: DeserializeOwned>(&self) -> Result<Option<T>, GroupError> {
        self.check_root()?;
        let heard = self.line.borrow_mut().as_mut().and_then(|line| line.hear().ok());
        heard.ok_or_else(|| self.root_lost())?.transpose()
    }

    fn wait_for<T: DeserializeOwned>(&self) -> Result<T, GroupError> {
        loop {
            if let Some(message) = self.hear()? {
                return Ok(message);
            }
            if let Some(line) = &*self.line.borrow() {
                readable(&[line.socket.descriptor()?], Some(PAUSE));
            }
        }
    }
}
