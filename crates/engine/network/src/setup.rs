//! Makes one rank's connections to the ranks of other hosts. Of each pair, the higher rank calls. Once all are made,
//! nothing listens any more.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::admission::{self, CallError, Listener};
use crate::fabric::{ConnectionEvent, Fabric, Queue};
use crate::frame::Frame;
use crate::mesh::{Mesh, Receiver};
use crate::secret::Secret;
use crate::socket::{Check, PAUSE, Socket, readable};

/// How to reach a rank.
#[derive(Clone, Serialize, Deserialize)]
pub struct Contact {
    watch: SocketAddr,
    fabric: Vec<u8>,
}

/// A rank that can be called.
pub struct Listeners {
    watch: Listener,
    fabric: Fabric,
    _standard_numbers: Arc<Vec<File>>,
}

/// Takes the numbers of closed standard streams for as long as libfabric opens sockets. What the program prints would
/// otherwise go into one of them.
fn hold_standard_numbers() -> Arc<Vec<File>> {
    static HELD: Mutex<Weak<Vec<File>>> = Mutex::new(Weak::new());
    let mut held = HELD.lock();
    held.upgrade().unwrap_or_else(|| {
        let opened = std::iter::from_fn(|| File::open("/dev/null").ok());
        let files = Arc::new(opened.take_while(|file| file.as_raw_fd() <= libc::STDERR_FILENO).collect());
        *held = Arc::downgrade(&files);
        files
    })
}

fn unreachable(peer: u32, contact: &Contact, cause: impl std::fmt::Display) -> io::Error {
    let address = contact.watch.ip();
    io::Error::new(ErrorKind::ConnectionAborted, format!("rank {peer} at {address} cannot be reached: {cause}"))
}

impl Listeners {
    pub fn open(address: IpAddr) -> io::Result<Self> {
        let _standard_numbers = hold_standard_numbers();
        Ok(Self { fabric: Fabric::open(address)?, watch: Listener::bind((address, 0).into())?, _standard_numbers })
    }

    pub fn contact(&self) -> io::Result<Contact> {
        Ok(Contact { watch: self.watch.address(), fabric: self.fabric.name()? })
    }

    /// `secret` must be this mesh's alone, since a proof on libfabric's connections holds no random number.
    pub fn connect(
        mut self,
        rank: u32,
        peers: &BTreeMap<u32, Contact>,
        secret: &Secret,
        check: Check,
    ) -> io::Result<Arc<Mesh>> {
        let watches = self.connect_watches(rank, peers, secret, check)?;
        self.connect_fabric(rank, peers, secret, check)?;
        self.fabric.stop_listening();
        Mesh::new(self.fabric, watches)
    }

    fn connect_watches(
        &mut self,
        rank: u32,
        peers: &BTreeMap<u32, Contact>,
        secret: &Secret,
        check: Check,
    ) -> io::Result<BTreeMap<u32, Socket>> {
        const ATTEMPTS: u32 = 8;
        let mut watches = BTreeMap::new();
        for (&peer, contact) in peers.range(..rank) {
            for attempt in 1.. {
                check()?;
                match admission::call(contact.watch, secret, rank, check) {
                    Ok(socket) => {
                        watches.insert(peer, socket);
                        break;
                    }
                    Err(CallError::Failed(_)) if attempt < ATTEMPTS => std::thread::sleep(PAUSE),
                    Err(CallError::Failed(error)) => return Err(unreachable(peer, contact, error)),
                    Err(CallError::Absent) => return Err(unreachable(peer, contact, "it no longer listens")),
                    Err(CallError::Final(error)) => return Err(error),
                }
            }
        }
        while watches.len() < peers.len() {
            check()?;
            readable(&self.watch.descriptors()?, Some(PAUSE));
            let admitted = self.watch.admit(secret)?.into_iter();
            watches.extend(admitted.filter(|(peer, _)| *peer > rank && peers.contains_key(peer)));
        }
        Ok(watches)
    }

    fn connect_fabric(
        &mut self,
        rank: u32,
        peers: &BTreeMap<u32, Contact>,
        secret: &Secret,
        check: Check,
    ) -> io::Result<()> {
        let own = rank.to_le_bytes();
        let claim = |peer: u32| [&own[..], &secret.prove(&[b"data", &own, &peer.to_le_bytes()])].concat();
        // Some providers pad what they pass on.
        let proven = |data: &[u8]| {
            let (peer, proof) = data.split_first_chunk()?;
            secret.accepts(&[b"data", peer, &own], proof.get(..32)?).then_some(u32::from_le_bytes(*peer))
        };
        let fabric = &mut self.fabric;
        for (&peer, contact) in peers.range(..rank) {
            fabric.connect(peer, &contact.fabric, &claim(peer))?;
        }
        let alarm = fabric.alarm(Queue::Events)?;
        let mut missing: BTreeSet<_> = peers.keys().copied().collect();
        while !missing.is_empty() {
            check()?;
            match fabric.next_event() {
                Some(ConnectionEvent::Request(request, data)) => {
                    match proven(&data).filter(|peer| missing.contains(peer) && !fabric.is_known(*peer)) {
                        Some(peer) => fabric.accept(request, peer, &claim(peer))?,
                        None => fabric.reject(request),
                    }
                }
                Some(ConnectionEvent::Connected(peer, data)) if peer < rank && proven(&data) != Some(peer) => {
                    return Err(unreachable(peer, &peers[&peer], "what answers there does not know the secret"));
                }
                Some(ConnectionEvent::Connected(peer, _)) => _ = missing.remove(&peer),
                Some(ConnectionEvent::Failed(peer, cause)) => {
                    if let Some(contact) = peers.get(&peer) {
                        return Err(unreachable(peer, contact, cause));
                    }
                }
                None => {
                    // libfabric does not say so when it has no descriptor for a caller.
                    alarm.get()?.try_clone()?;
                    if fabric.may_sleep(Queue::Events) {
                        readable(&[alarm.get()?.as_fd()], Some(PAUSE));
                    }
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Recorder(Mutex<Option<Frame>>);

impl Receiver for Recorder {
    fn receive(&self, _: u32, frame: Frame) -> Option<()> {
        *self.0.lock() = Some(frame);
        Some(())
    }

    fn before_closing(&self) {}
}

/// Connects two ranks at this host's `address`, and sends the longest frame. Gives the name of libfabric's provider.
pub fn self_test(address: IpAddr) -> io::Result<String> {
    let deadline = Instant::now() + Duration::from_secs(20);
    let check = || if Instant::now() < deadline { Ok(()) } else { Err(io::Error::from(ErrorKind::TimedOut)) };
    let secret = Secret::random()?;
    let first = Listeners::open(address)?;
    let second = Listeners::open(address)?;
    let provider = first.fabric.provider();
    let first_peers = BTreeMap::from([(1, second.contact()?)]);
    let second_peers = BTreeMap::from([(0, first.contact()?)]);
    let (sender, receiver) = std::thread::scope(|scope| {
        let calling = scope.spawn(|| second.connect(1, &second_peers, &secret, &check));
        let receiver = first.connect(0, &first_peers, &secret, &check);
        io::Result::Ok((calling.join().map_err(|_| ErrorKind::Other)??, receiver?))
    })?;

    let sent: Vec<_> = (0..Frame::MAX).map(|index| (index % 251) as u8).collect();
    let recorder = Recorder::default();
    sender.send(0, Frame::from(&sent[..]));
    while recorder.0.lock().is_none() {
        check()?;
        sender.poll(&recorder);
        receiver.poll(&recorder);
        std::thread::sleep(Duration::from_millis(1));
    }
    let is_intact = recorder.0.into_inner().is_some_and(|frame| *frame == sent);
    if is_intact { Ok(provider) } else { Err(io::Error::other("a message was changed on its way")) }
}
