//! Plain TCP sockets that never block, and that the kernel watches for a dead link.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use sim::host::descriptor::Descriptor;
use socket2::{SockRef, TcpKeepalive};

/// The longest sleep between two calls of a [`Check`].
pub const PAUSE: Duration = Duration::from_millis(50);
/// A host that answers no probe for this long is lost. Its kernel answers, so a stopped process is not.
const SILENCE: Duration = Duration::from_secs(6);
const PROBE_EVERY: Duration = Duration::from_secs(1);

/// Called while a wait lasts. An error ends the wait.
pub type Check<'a> = &'a dyn Fn() -> io::Result<()>;

/// The [`Check`] that gives up at once.
pub fn never_wait() -> io::Result<()> {
    Err(ErrorKind::WouldBlock.into())
}

/// Sleeps until one of `sockets` can be read, or has failed. Says which.
pub fn readable(sockets: &[BorrowedFd], timeout: Option<Duration>) -> Vec<bool> {
    let mut watched: Vec<_> = sockets.iter().map(|&socket| PollFd::new(socket, PollFlags::POLLIN)).collect();
    _ = poll(&mut watched, timeout.and_then(|timeout| PollTimeout::try_from(timeout).ok()));
    watched.iter().map(|socket| socket.any() == Some(true)).collect()
}

pub struct Socket(Descriptor<TcpStream>);

impl Socket {
    pub(crate) fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let options = SockRef::from(&stream);
        options.set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE_EVERY).with_interval(PROBE_EVERY))?;
        options.set_tcp_user_timeout(Some(SILENCE))?;
        Descriptor::new(stream).map(Self)
    }

    pub fn descriptor(&self) -> io::Result<BorrowedFd<'_>> {
        Ok(self.0.get()?.as_fd())
    }

    /// Appends what has come to `bytes`, until they are `len` long. Says whether they are.
    pub fn fill(&self, bytes: &mut Vec<u8>, len: usize) -> io::Result<bool> {
        let missing = len.saturating_sub(bytes.len());
        match self.0.get()?.take(missing as u64).read_to_end(bytes) {
            Ok(_) if bytes.len() < len => Err(ErrorKind::UnexpectedEof.into()),
            Ok(_) => Ok(true),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn send(&self, mut bytes: &[u8], check: Check) -> io::Result<()> {
        while !bytes.is_empty() {
            match self.0.get()?.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    check()?;
                    let pause = PollTimeout::try_from(PAUSE).ok();
                    _ = poll(&mut [PollFd::new(self.descriptor()?, PollFlags::POLLOUT)], pause);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
