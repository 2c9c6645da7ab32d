//! The lender's thread. It sleeps in `poll` unless a borrower comes or goes.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::{Loan, Shares, Token, wire};
use crate::host::fork::ClosedInChild;
use crate::host::{socket, threads};

struct Borrower {
    /// Before the connection, so that it is dropped before the borrower hears us hang up.
    loan: Option<Loan>,
    pid: i32,
    connection: ClosedInChild<UnixStream>,
}

/// Starts listening, and returns the number in the socket's name.
pub fn start(shares: &'static Shares) -> io::Result<u32> {
    let (lender, listener) = loop {
        let lender = wire::random()?;
        match UnixListener::bind_addr(&wire::address(lender)?) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            bound => break (lender, ClosedInChild::new(bound?)),
        }
    };
    listener.set_nonblocking(true)?;
    let (bell, ear) = UnixStream::pair()?;
    threads::spawn("npushim-share", move || _ = bell.shutdown(Shutdown::Both), move || serve(shares, &listener, &ear))?;
    Ok(lender)
}

fn serve(shares: &Shares, listener: &UnixListener, ear: &UnixStream) {
    let mut borrowers = Vec::<Borrower>::new();
    while !threads::exiting() {
        let watched =
            borrowers.iter().map(|borrower| borrower.connection.as_fd()).chain([listener.as_fd(), ear.as_fd()]);
        let mut watched: Vec<_> = watched.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        _ = poll(&mut watched, PollTimeout::NONE);
        let spoke: Vec<_> = watched.iter().map(|fd| fd.any() == Some(true)).collect();

        let mut spoke = spoke.into_iter();
        borrowers.retain_mut(|borrower| spoke.next() != Some(true) || hear(shares, borrower));
        match listener.accept() {
            Ok((connection, _)) => {
                if let (Some(pid), Ok(())) = (socket::peer(&connection), connection.set_nonblocking(true)) {
                    borrowers.push(Borrower { loan: None, pid, connection: ClosedInChild::new(connection) });
                }
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // Out of descriptors, most likely. The listener stays readable, so do not spin.
            Err(_) => std::thread::sleep(Duration::from_millis(50)),
        }
    }
    // Borrowers outlive us, and dropping a loan here could be the last use, which would zero their bytes.
    shares.0.lock().still_lent.extend(borrowers.into_iter().filter_map(|borrower| borrower.loan));
}

/// Answers a request, and says whether the borrower stays.
fn hear(shares: &Shares, borrower: &mut Borrower) -> bool {
    let mut token = [0; 8];
    if borrower.loan.is_some() || (&*borrower.connection).read_exact(&mut token).is_err() {
        return false;
    }
    let outcome = shares.lend(Token(u64::from_ne_bytes(token)), borrower.pid);
    let answered = wire::answer(&borrower.connection, &outcome).is_ok();
    borrower.loan = outcome.ok();
    answered && borrower.loan.is_some()
}
