//! The thread that answers other processes' queries, and the asking side. It sleeps in `poll` between queries.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Weak};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{AddressFamily, Shutdown, SockFlag, SockType, UnixAddr, connect, shutdown};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sim::host::descriptor::Descriptor;
use sim::host::{socket, threads};
use sim::memory::SharedFile;
use sim::stream::StreamId;
use sim::{DeviceId, Sim};

use super::id::ProcessId;
use super::state::Process;
use super::waits::MissingCall;
use super::wire;
use crate::error::GroupError;

/// A process that is stopped in a debugger must not keep its peers from noticing anything else.
const TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize)]
pub enum PeerQuery {
    /// The file that holds its device memory.
    Memory,
    /// What keeps a rank from making a call.
    Stall(MissingCall),
    /// Ends a wait that is part of a deadlock.
    FailWait { wait: u64, error: GroupError },
}

fn start_thread(process: &'static Process) -> io::Result<()> {
    let listener = UnixListener::bind_addr(&process.id.address()?)?;
    listener.set_nonblocking(true)?;
    let listener = Arc::new(Descriptor::new(listener)?);
    let shared = listener.clone();
    threads::spawn(
        "npushim-ranks",
        move || _ = shared.get().map(|listener| shutdown(listener.as_raw_fd(), Shutdown::Both)),
        move || _ = serve(process, &listener),
    )
}

/// Returns when the process exits, or the program has closed the listener.
fn serve(process: &Process, listener: &Descriptor<UnixListener>) -> io::Result<()> {
    while !threads::exiting() {
        // A thread that sleeps in `accept` would hold the lowest free number, which the program may count on.
        let mut watched = [PollFd::new(listener.get()?.as_fd(), PollFlags::POLLIN)];
        _ = poll(&mut watched, PollTimeout::NONE);
        if watched[0].revents().is_some_and(|events| events.contains(PollFlags::POLLHUP)) {
            break;
        }
        match listener.get()?.accept().and_then(|(connection, _)| Descriptor::new(connection)) {
            Ok(connection) => _ = connection.get().and_then(|connection| answer(process, connection)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // Out of descriptors, most likely.
            Err(_) => std::thread::sleep(TIMEOUT),
        }
    }
    Ok(())
}

fn set_timeouts(connection: &UnixStream) -> io::Result<()> {
    connection.set_read_timeout(Some(TIMEOUT))?;
    connection.set_write_timeout(Some(TIMEOUT))
}

fn answer(process: &Process, connection: &UnixStream) -> io::Result<()> {
    socket::peer(connection).ok_or(ErrorKind::PermissionDenied)?;
    set_timeouts(connection)?;
    match wire::receive(connection)?.0 {
        PeerQuery::Memory => {
            wire::send(connection, &(), Some(process.sim.memory.file().map_err(io::Error::other)?.descriptor()?))
        }
        PeerQuery::Stall(call) => wire::send(connection, &process.stall(&call), None),
        PeerQuery::FailWait { wait, error } => {
            process.waits.fail(wait, error);
            wire::send(connection, &(), None)
        }
    }
}

fn ask<T: DeserializeOwned>(process: ProcessId, query: &PeerQuery) -> io::Result<(T, Option<File>)> {
    // The standard library cannot set a timeout before it connects.
    let unconnected = nix::sys::socket::socket(AddressFamily::Unix, SockType::Stream, SockFlag::SOCK_CLOEXEC, None)?;
    let kept = Descriptor::new(UnixStream::from(unconnected))?;
    let connection = kept.get()?;
    set_timeouts(connection)?;
    let address = process.address()?;
    connect(connection.as_raw_fd(), &UnixAddr::new_abstract(address.as_abstract_name().unwrap_or_default())?)?;
    socket::peer(connection).ok_or(ErrorKind::PermissionDenied)?;
    wire::send(connection, query, None)?;
    wire::receive(kept.get()?)
}

impl Process {
    /// Makes this process reachable for peers. `streams_of` lists the streams that can hold a device's operations.
    pub fn start(sim: &'static Sim, streams_of: fn(DeviceId) -> Vec<StreamId>) -> Result<&'static Self, GroupError> {
        let process = Box::leak(Box::new(Self::new(sim, streams_of)?));
        start_thread(process)?;
        Ok(process)
    }

    /// Asks a process of this or another host. The error is `WouldBlock` if it does not answer just now.
    pub(crate) fn ask<T: DeserializeOwned>(&self, id: ProcessId, query: &PeerQuery) -> io::Result<T> {
        let relays: Vec<_> = self.relays.lock().iter().filter_map(Weak::upgrade).collect();
        let mut text = serde_json::to_vec(query)?;
        match relays.iter().find_map(|relay| relay.ask(id, &mut text, TIMEOUT)) {
            Some(answer) => Ok(serde_json::from_slice(&answer?)?),
            None => Ok(ask(id, query)?.0),
        }
    }

    /// The answer to another host's query. `None` if no process there would ask that.
    pub(crate) fn answer_relayed(&self, query: &[u8]) -> Option<Vec<u8>> {
        match serde_json::from_slice(query).ok()? {
            PeerQuery::Memory => None,
            PeerQuery::Stall(call) => serde_json::to_vec(&self.stall(&call)).ok(),
            PeerQuery::FailWait { wait, error } => {
                self.waits.fail(wait, error);
                serde_json::to_vec(&()).ok()
            }
        }
    }

    /// `None` if that process does not answer just now.
    pub(crate) fn fetch_memory(&self, id: ProcessId) -> Result<Option<SharedFile>, GroupError> {
        if id == self.id {
            return Ok(Some(self.sim.memory.file()?));
        }
        match ask::<()>(id, &PeerQuery::Memory) {
            Ok((_, file)) => Ok(file.map(SharedFile::new).transpose()?),
            Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => Err(error.into()),
            Err(_) => {
                std::thread::sleep(TIMEOUT / 10);
                Ok(None)
            }
        }
    }
}
