//! Abstract Unix sockets between the processes of one user. They leave nothing in the file system.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};

use nix::errno::Errno;
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, getsockopt, recvmsg, sendmsg, sockopt};
use nix::unistd::geteuid;

/// A number for a name. It comes from the kernel, so a forked child gets other ones.
pub fn random() -> io::Result<u64> {
    Ok(getrandom::u64()?)
}

pub fn address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("npushim/{}/{name}", geteuid()))
}

/// The process at the other end, if it is this user's. Abstract sockets have no permissions of their own.
pub fn peer(connection: &UnixStream) -> Option<i32> {
    let credentials = getsockopt(connection, sockopt::PeerCredentials).ok()?;
    (credentials.uid() == geteuid().as_raw()).then(|| credentials.pid())
}

/// Sends all of `bytes`, with `file` attached to the first. It never raises `SIGPIPE`.
pub fn send(connection: &UnixStream, mut bytes: &[u8], file: Option<BorrowedFd>) -> io::Result<()> {
    let mut file = file.map(|file| [file.as_raw_fd()]);
    while !bytes.is_empty() {
        let data = [IoSlice::new(bytes)];
        let rights = file.as_ref().map(|file| ControlMessage::ScmRights(file));
        match sendmsg::<()>(connection.as_raw_fd(), &data, rights.as_slice(), MsgFlags::MSG_NOSIGNAL, None) {
            Err(Errno::EINTR) => {}
            sent => {
                bytes = &bytes[sent?..];
                file = None;
            }
        }
    }
    Ok(())
}

/// Reads once. Gives the number of bytes, and the file that came with them.
pub fn receive(connection: &UnixStream, into: &mut [u8]) -> io::Result<(usize, Option<File>)> {
    let mut space = nix::cmsg_space!([i32; 1]);
    loop {
        let mut data = [IoSliceMut::new(into)];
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
        return Ok((message.bytes, file));
    }
}
