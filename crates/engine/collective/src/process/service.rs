//! The thread that answers other processes, and the asking side. It sleeps in `accept` between questions.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use nix::sys::socket::{AddressFamily, Shutdown, SockFlag, SockType, UnixAddr, connect, shutdown};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sim::host::fork::ClosedInChild;
use sim::host::{socket, threads};
use sim::memory::SharedFile;

use super::{Process, ProcessId, wire};
use crate::Error;
use crate::deadlock::Need;

/// A process that is stopped in a debugger must not keep its peers from noticing anything else.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The file that holds its device memory.
    Memory,
    /// What keeps a rank from making a call.
    Stall(Need),
    /// Ends a wait that is part of a deadlock.
    Condemn { wait: u64, verdict: Error },
}

pub fn start(process: &'static Process) -> io::Result<()> {
    let listener = Arc::new(ClosedInChild::new(UnixListener::bind_addr(&process.id.address()?)?));
    let shared = listener.clone();
    threads::spawn(
        "npushim-ranks",
        move || _ = shutdown(shared.as_raw_fd(), Shutdown::Both),
        move || {
            while !threads::exiting() {
                match listener.accept() {
                    Ok((connection, _)) => _ = answer(process, &ClosedInChild::new(connection)),
                    Err(error) if error.kind() == ErrorKind::InvalidInput => return,
                    // Out of descriptors, most likely.
                    Err(_) => std::thread::sleep(PATIENCE),
                }
            }
        },
    )
}

fn set_patience(connection: &UnixStream) -> io::Result<()> {
    connection.set_read_timeout(Some(PATIENCE))?;
    connection.set_write_timeout(Some(PATIENCE))
}

fn answer(process: &Process, connection: &UnixStream) -> io::Result<()> {
    socket::peer(connection).ok_or(ErrorKind::PermissionDenied)?;
    set_patience(connection)?;
    match wire::receive(connection)?.0 {
        Request::Memory => {
            wire::send(connection, &(), Some(process.sim.memory.file().map_err(io::Error::other)?.as_fd()))
        }
        Request::Stall(need) => wire::send(connection, &process.stall(&need), None),
        Request::Condemn { wait, verdict } => {
            process.waits.condemn(wait, verdict);
            wire::send(connection, &(), None)
        }
    }
}

pub fn ask<T: DeserializeOwned>(process: ProcessId, request: &Request) -> io::Result<(T, Option<File>)> {
    // The standard library cannot set a timeout before it connects.
    let unconnected = nix::sys::socket::socket(AddressFamily::Unix, SockType::Stream, SockFlag::SOCK_CLOEXEC, None)?;
    let connection = ClosedInChild::new(UnixStream::from(unconnected));
    set_patience(&connection)?;
    let address = process.address()?;
    connect(connection.as_raw_fd(), &UnixAddr::new_abstract(address.as_abstract_name().unwrap_or_default())?)?;
    socket::peer(&connection).ok_or(ErrorKind::PermissionDenied)?;
    wire::send(&connection, request, None)?;
    wire::receive(&connection)
}

impl Process {
    /// `None` if that process does not answer just now.
    pub(crate) fn fetch_memory(&self, id: ProcessId) -> Result<Option<SharedFile>, Error> {
        if id == self.id {
            return Ok(Some(SharedFile::new(self.sim.memory.file()?)));
        }
        match ask::<()>(id, &Request::Memory) {
            Ok((_, file)) => Ok(file.map(SharedFile::new)),
            Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => Err(error.into()),
            Err(_) => {
                std::thread::sleep(PATIENCE / 10);
                Ok(None)
            }
        }
    }
}
