//! The messages between borrower and lender, and the borrower's side of the exchange.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, getsockopt, recvmsg, send, sendmsg, sockopt};
use nix::unistd::geteuid;

use super::{Loan, ShareError, Token};
use crate::host::fork::ClosedInChild;
use crate::memory::{Extent, Storage};

/// A stopped lender must not hang its borrowers for ever.
const TIMEOUT: Duration = Duration::from_secs(30);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

const GRANTED: u64 = 0;
const UNKNOWN: u64 = 1;
const NOT_ALLOWED: u64 = 2;

/// The status, the storage's offset and size, the extent's offset and size, and the note.
type Answer = [[u8; 8]; 9];

/// Not zero, and not shared with a forked twin.
pub fn random() -> io::Result<u32> {
    let mut bytes = [0; 4];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(u32::from_ne_bytes(bytes).max(1))
}

pub fn address(lender: u32) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("npushim/{}/{lender:08x}", geteuid()))
}

/// The process at the other end, if it is this user's. Abstract sockets have no permissions of their own.
pub fn peer(connection: &UnixStream) -> Option<i32> {
    let credentials = getsockopt(connection, sockopt::PeerCredentials).ok()?;
    (credentials.uid() == geteuid().as_raw()).then(|| credentials.pid())
}

pub fn answer(connection: &UnixStream, outcome: &Result<Loan, ShareError>) -> nix::Result<()> {
    let mut words = [0; 9];
    let mut files = Vec::new();
    match outcome {
        Ok(Loan { extent: Extent { storage, offset, len }, note }) => {
            words[..5].copy_from_slice(&[
                GRANTED,
                storage.offset(),
                storage.size() as u64,
                *offset as u64,
                *len as u64,
            ]);
            words[5..].copy_from_slice(&note.map(u64::from));
            files.push(storage.file().as_raw_fd());
        }
        Err(ShareError::NotAllowed(_)) => words[0] = NOT_ALLOWED,
        Err(_) => words[0] = UNKNOWN,
    }
    let bytes: Answer = words.map(u64::to_ne_bytes);
    let (data, rights) = ([IoSlice::new(bytes.as_flattened())], [ControlMessage::ScmRights(&files)]);
    sendmsg::<()>(connection.as_raw_fd(), &data, &rights[..files.len()], MsgFlags::MSG_NOSIGNAL, None).map(drop)
}

pub fn request(token: Token) -> Result<Loan, ShareError> {
    let connection = UnixStream::connect_addr(&address(token.lender())?).map_err(|error| match error.kind() {
        io::ErrorKind::ConnectionRefused => ShareError::Unknown,
        _ => error.into(),
    })?;
    peer(&connection).ok_or(ShareError::Unknown)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    send(connection.as_raw_fd(), &token.0.to_ne_bytes(), MsgFlags::MSG_NOSIGNAL).map_err(io::Error::from)?;

    let (answer, file) = receive(&connection).map_err(io::Error::from)?;
    let [status, start, size, offset, len, note @ ..] = answer.map(u64::from_ne_bytes);
    match (status, file) {
        (GRANTED, Some(file)) => {
            let storage = Arc::new(Storage::foreign(file, start, size as usize, Lease(ClosedInChild::new(connection))));
            let extent = Extent { storage, offset: offset as usize, len: len as usize };
            Ok(Loan { extent, note: note.map(|word| word as u32) })
        }
        (NOT_ALLOWED, _) => Err(ShareError::NotAllowed(std::process::id())),
        _ => Err(ShareError::Unknown),
    }
}

fn receive(connection: &UnixStream) -> nix::Result<(Answer, Option<File>)> {
    let mut answer = Answer::default();
    let mut space = nix::cmsg_space!([i32; 1]);
    loop {
        let mut data = [IoSliceMut::new(answer.as_flattened_mut())];
        let message =
            match recvmsg::<()>(connection.as_raw_fd(), &mut data, Some(&mut space), MsgFlags::MSG_CMSG_CLOEXEC) {
                Err(Errno::EINTR) => continue,
                received => received?,
            };
        // The descriptor is cut off when this process may open no more.
        let file = message.cmsgs().map_err(|_| Errno::EMFILE)?.find_map(|control| match control {
            // SAFETY: the kernel made this descriptor for us.
            ControlMessageOwned::ScmRights(files) => files.first().map(|&fd| unsafe { File::from_raw_fd(fd) }),
            _ => None,
        });
        return Ok((answer, file));
    }
}

/// The lender keeps the bytes while this connection is open.
struct Lease(ClosedInChild<UnixStream>);

impl Drop for Lease {
    /// Waits for the lender to let go, so that its next look at free memory is exact.
    fn drop(&mut self) {
        _ = self.0.set_read_timeout(Some(GOODBYE_TIMEOUT));
        _ = self.0.shutdown(Shutdown::Write);
        _ = (&*self.0).read(&mut [0]);
    }
}
