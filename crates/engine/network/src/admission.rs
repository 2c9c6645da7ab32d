//! How both ends of a socket prove that they know the secret, before anything else that they send is used.
//!
//! The caller greets, and the listener greets back: a mark, a version and a random number. The caller sends its rank
//! and its proof, and the listener its own proof, or zeros to refuse. Every part has a fixed length.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use sim::host::descriptor::Descriptor;

use crate::secret::{self, Proof, Secret};
use crate::socket::{Check, PAUSE, Socket, never_wait, readable};

const MARK: &[u8; 8] = b"npushim\0";
/// Raise it with any change to what crosses the network.
const WIRE_FORMAT: u32 = 1;
/// The mark and the version.
const HEADING: usize = 16;
const GREETING: usize = HEADING + 32;
const CLAIM: usize = size_of::<u32>() + size_of::<Proof>();
const REFUSAL: Proof = [0; 32];

/// Beyond these, a caller is dropped. A true one calls again.
const MOST_CALLERS: usize = 128;
const LONGEST_ADMISSION: Duration = Duration::from_secs(10);
/// Instead of the longest, once descriptors have run out.
const SHORTEST_ADMISSION: Duration = Duration::from_secs(1);
const ACCEPTS_AT_ONCE: usize = 16;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

fn greeting() -> io::Result<Vec<u8>> {
    let version = Sha256::digest(format!("{} {WIRE_FORMAT}", env!("CARGO_PKG_VERSION")));
    Ok([&MARK[..], &version[..HEADING - MARK.len()], &secret::random()?].concat())
}

/// Why a call did not get through.
pub enum CallError {
    /// Nothing listens there.
    Absent,
    /// It may get through later.
    Failed(io::Error),
    /// It never will, or the check has ended it.
    Final(io::Error),
}

/// Calls once, as `rank`.
pub fn call(address: SocketAddr, secret: &Secret, rank: u32, check: Check) -> Result<Socket, CallError> {
    let stream = match TcpStream::connect_timeout(&address, CONNECT_TIMEOUT) {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => return Err(CallError::Absent),
        Err(error) if error.raw_os_error() == Some(libc::EMFILE) => return Err(CallError::Final(error)),
        stream => stream.map_err(CallError::Failed)?,
    };
    // The kernel may give a caller the very port that it calls.
    if stream.local_addr().is_ok_and(|own| own == address) {
        return Err(CallError::Absent);
    }
    let socket = Socket::new(stream).map_err(CallError::Final)?;
    let exchange = |sent: &[u8], len| {
        socket.send(sent, &never_wait).map_err(CallError::Failed)?;
        let mut answer = Vec::new();
        while !socket.fill(&mut answer, len).map_err(CallError::Failed)? {
            check().map_err(CallError::Final)?;
            readable(&[socket.descriptor().map_err(CallError::Final)?], Some(PAUSE));
        }
        Ok(answer)
    };
    let refuse = |why| Err(CallError::Final(io::Error::new(ErrorKind::PermissionDenied, format!("{address} {why}"))));

    let own = greeting().map_err(CallError::Final)?;
    let theirs = exchange(&own, GREETING)?;
    if !theirs.starts_with(MARK) {
        return refuse("is not npushim");
    }
    if theirs[..HEADING] != own[..HEADING] {
        return refuse("runs another version of npushim; use the same on every host");
    }
    let rank = rank.to_le_bytes();
    let claim = [&rank[..], &secret.prove(&[b"caller", &own, &theirs, &rank])].concat();
    if !secret.accepts(&[b"listener", &own, &theirs, &rank], &exchange(&claim, size_of::<Proof>())?) {
        return refuse("has another secret, or belongs to another job");
    }
    Ok(socket)
}

/// One that has proved nothing yet.
struct Caller {
    socket: Socket,
    since: Instant,
    heard: Vec<u8>,
    /// Ours, once it was sent.
    greeting: Option<Vec<u8>>,
}

impl Caller {
    /// Its rank, once it is admitted.
    fn advance(&mut self, secret: &Secret) -> io::Result<Option<u32>> {
        let denied = || Err(ErrorKind::PermissionDenied.into());
        let Some(own) = &self.greeting else {
            if self.socket.fill(&mut self.heard, GREETING)? {
                if !self.heard.starts_with(MARK) {
                    return denied();
                }
                // Another version is greeted too, so that it can say what is wrong.
                let own = self.greeting.insert(greeting()?);
                self.socket.send(own, &never_wait)?;
                if self.heard[..HEADING] != own[..HEADING] {
                    return denied();
                }
            }
            return Ok(None);
        };
        if !self.socket.fill(&mut self.heard, GREETING + CLAIM)? {
            return Ok(None);
        }
        let (theirs, claim) = self.heard.split_at(GREETING);
        let (rank, proof) = claim.split_first_chunk().expect("a claim starts with a rank");
        if !secret.accepts(&[b"caller", theirs, own, rank], proof) {
            self.socket.send(&REFUSAL, &never_wait)?;
            return denied();
        }
        self.socket.send(&secret.prove(&[b"listener", theirs, own, rank]), &never_wait)?;
        Ok(Some(u32::from_le_bytes(*rank)))
    }
}

/// Admits many callers at once, so that a slow one delays nobody.
pub struct Listener {
    socket: Descriptor<TcpListener>,
    address: SocketAddr,
    /// Oldest first.
    callers: Vec<Caller>,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        socket.set_nonblocking(true)?;
        socket2::SockRef::from(&socket).listen(libc::SOMAXCONN)?;
        Ok(Self { address: socket.local_addr()?, socket: Descriptor::new(socket)?, callers: Vec::new() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// [`Self::admit`] has work when one of these is readable.
    pub fn descriptors(&self) -> io::Result<Vec<BorrowedFd<'_>>> {
        let callers = self.callers.iter().map(|caller| caller.socket.descriptor());
        callers.chain([self.socket.get().map(AsFd::as_fd)]).collect()
    }

    /// Those that have proved themselves since the last time, with their ranks. It does not wait.
    pub fn admit(&mut self, secret: &Secret) -> io::Result<Vec<(u32, Socket)>> {
        for _ in 0..ACCEPTS_AT_ONCE {
            let socket = match self.socket.get()?.accept().and_then(|(stream, _)| Socket::new(stream)) {
                Ok(socket) => socket,
                Err(error) if error.raw_os_error() == Some(libc::EMFILE) => {
                    self.make_room(error)?;
                    break;
                }
                Err(_) => break,
            };
            if self.callers.len() == MOST_CALLERS {
                self.drop_a_caller();
            }
            self.callers.push(Caller { socket, since: Instant::now(), heard: Vec::new(), greeting: None });
        }
        let mut admitted = Vec::new();
        for mut caller in std::mem::take(&mut self.callers) {
            match caller.advance(secret) {
                Ok(Some(rank)) => admitted.push((rank, caller.socket)),
                Ok(None) if caller.since.elapsed() < LONGEST_ADMISSION => self.callers.push(caller),
                _ => {}
            }
        }
        Ok(admitted)
    }

    fn drop_a_caller(&mut self) {
        let silent = self.callers.iter().position(|caller| caller.greeting.is_none());
        self.callers.remove(silent.unwrap_or(0));
    }

    /// Strangers give their descriptors up. If only admitted ranks hold them, `error` ends the admission.
    fn make_room(&mut self, error: io::Error) -> io::Result<()> {
        // The kernel reports the lack even when nobody calls.
        let is_called = readable(&[self.socket.get()?.as_fd()], Some(Duration::ZERO))[0];
        if is_called && self.callers.is_empty() {
            return Err(error);
        }
        self.callers.retain(|caller| !is_called || caller.since.elapsed() < SHORTEST_ADMISSION);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    const SECRET: Secret = Secret([7; 32]);

    /// Runs `callers` against a listener on the loopback address, and gives the ranks that were admitted.
    fn admitted(callers: impl FnOnce(SocketAddr) + Send) -> Vec<u32> {
        let mut listener = Listener::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = listener.address();
        let mut admitted = Vec::new();
        std::thread::scope(|scope| {
            let calling = scope.spawn(|| callers(address));
            while !calling.is_finished() {
                readable(&listener.descriptors().unwrap(), Some(PAUSE));
                admitted.extend(listener.admit(&SECRET).unwrap());
                assert!(listener.callers.len() <= MOST_CALLERS);
            }
        });
        admitted.into_iter().map(|(rank, _)| rank).collect()
    }

    fn refusal(address: SocketAddr, secret: &Secret, rank: u32) -> Option<String> {
        match call(address, secret, rank, &|| Ok(())) {
            Ok(_) => None,
            Err(CallError::Final(error)) => Some(error.to_string()),
            Err(_) => panic!("the call did not get through"),
        }
    }

    #[test]
    fn only_the_secret_admits() {
        let ranks = admitted(|address| {
            assert!(refusal(address, &Secret([8; 32]), 1).unwrap().contains("another secret"));
            assert!(refusal(address, &SECRET.derive("job", 2), 2).is_some());
            assert_eq!(refusal(address, &SECRET, 3), None);
        });
        assert_eq!(ranks, [3]);
    }

    #[test]
    fn garbage_and_silence_keep_nobody_out() {
        let ranks = admitted(|address| {
            let mut random = fastrand::Rng::with_seed(1);
            let stranger = |index| {
                let mut stream = TcpStream::connect(address).unwrap();
                let mut bytes = if index % 3 == 0 { greeting().unwrap() } else { Vec::new() };
                bytes.extend((0..random.usize(0..100) * (index % 2)).map(|_| random.u8(..)));
                _ = stream.write_all(&bytes);
                stream
            };
            let _held: Vec<_> = (0..2 * MOST_CALLERS).map(stranger).collect();
            assert_eq!(refusal(address, &SECRET, 5), None);
        });
        assert_eq!(ranks, [5]);
    }

    #[test]
    fn a_proof_cannot_be_used_again() {
        let ranks = admitted(|address| {
            let own = greeting().unwrap();
            let mut proof = None;
            for is_fresh in [true, false] {
                let mut stream = TcpStream::connect(address).unwrap();
                let mut theirs = [0; GREETING];
                stream.write_all(&own).and_then(|()| stream.read_exact(&mut theirs)).unwrap();
                let proof = proof.get_or_insert(SECRET.prove(&[b"caller", &own, &theirs, &[0; 4]]));
                let mut answer = REFUSAL;
                stream
                    .write_all(&[&[0; 4], &proof[..]].concat())
                    .and_then(|()| stream.read_exact(&mut answer))
                    .unwrap();
                assert_eq!(answer != REFUSAL, is_fresh);
            }
        });
        assert_eq!(ranks, [0]);
    }

    #[test]
    fn a_caller_of_another_version_is_greeted_and_dropped() {
        let ranks = admitted(|address| {
            let mut other = greeting().unwrap();
            other[MARK.len()] ^= 1;
            let mut stream = TcpStream::connect(address).unwrap();
            let mut answer = Vec::new();
            stream.write_all(&other).and_then(|()| stream.read_to_end(&mut answer)).unwrap();
            assert_eq!(answer.len(), GREETING);
        });
        assert!(ranks.is_empty());
    }

    #[test]
    fn a_listener_must_prove_itself_too() {
        for (changed, why) in [(0, "is not npushim"), (MARK.len(), "another version"), (HEADING, "another secret")] {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let address = listener.local_addr().unwrap();
            let calling = std::thread::spawn(move || refusal(address, &SECRET, 0));
            let mut answer = [greeting().unwrap(), vec![1; 32]].concat();
            answer[changed] ^= 1;
            let (mut stream, _) = listener.accept().unwrap();
            stream.write_all(&answer).unwrap();
            assert!(calling.join().unwrap().unwrap().contains(why));
        }
    }
}
