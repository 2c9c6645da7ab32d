//! One rank's connections in use: sending, receiving, telling whether a peer is lost, and closing.
//!
//! libfabric works only while it is called. A rank that waits does that itself for a moment, which spares it two
//! wake-ups. At all other times the mesh's thread does, and sleeps between frames.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sim::host::descriptor::Descriptor;
use sim::host::threads;

use crate::fabric::{Completion, Fabric, Queue};
use crate::frame::Frame;
use crate::socket::{Socket, readable};

// The mesh's own frames. All others are longer.
const GOODBYE: u8 = 0;
const PING: u8 = 1;
const PONG: u8 = 2;

/// The thread stays away for this long after a rank has polled.
const STAND_BACK: Duration = Duration::from_millis(8);
/// For this long a rank sleeps on libfabric's alarm itself, where nothing else can wake it.
const RECEIVE_ASLEEP: Duration = Duration::from_millis(10);
/// Not every provider raises its alarm when there is room to send again.
const RETRY_SENDS: Duration = Duration::from_millis(10);
/// Frames may come after their sender's watch socket has closed, until they have paused for this long.
const DRAIN: Duration = Duration::from_millis(200);
/// How long peers get to take our last frames. A socket that is closed under them may lose some.
const LINGER: Duration = Duration::from_secs(10);
/// For this much of that time, the caller waits too.
const LINGER_IN_CALL: Duration = Duration::from_millis(500);
const LINGER_AT_EXIT: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// It closed its connections, exited or was killed.
    Ended,
    /// Its host does not answer.
    Unreachable,
    /// It sent what no rank would.
    Garbled,
}

pub trait Receiver: Send + Sync {
    /// Gets frames one at a time, each peer's in order. `None` drops the peer.
    fn receive(&self, from: u32, frame: Frame) -> Option<()>;

    /// The last chance to send.
    fn before_closing(&self);
}

struct Peer {
    watch: Mutex<Option<Socket>>,
    /// What the watch socket has said, and when that was or a frame last came.
    suspected: Mutex<Option<(Loss, Instant)>>,
    loss: OnceLock<Loss>,
    owes_pong: AtomicBool,
}

pub struct Mesh {
    fabric: Mutex<Fabric>,
    /// Held while frames are handed over, which keeps their order.
    receiving: Mutex<Vec<Completion>>,
    peers: BTreeMap<u32, Peer>,
    alarm: Descriptor<OwnedFd>,
    /// The end that wakes the thread, and the thread's.
    wake: [Descriptor<UnixDatagram>; 2],
    began: Instant,
    /// In microseconds since `began`.
    stands_back_until: AtomicU64,
    /// Ranks that have handed over.
    sleepers: AtomicU32,
    is_standing_back: AtomicBool,
    /// The thread sleeps on the alarm, which another's use of the library may have disarmed.
    is_watching: AtomicBool,
    is_closing: AtomicBool,
    /// Hangs up when the thread has let go of everything.
    ended: Mutex<Option<mpsc::Receiver<()>>>,
}

impl Mesh {
    pub(crate) fn new(fabric: Fabric, watches: BTreeMap<u32, Socket>) -> io::Result<Arc<Self>> {
        let peer = |watch| Peer {
            watch: Mutex::new(Some(watch)),
            suspected: Mutex::new(None),
            loss: OnceLock::new(),
            owes_pong: AtomicBool::new(false),
        };
        let (waker, woken) = UnixDatagram::pair()?;
        waker.set_nonblocking(true)?;
        woken.set_nonblocking(true)?;
        Ok(Arc::new(Self {
            alarm: fabric.alarm(Queue::Completions)?,
            fabric: Mutex::new(fabric),
            receiving: Mutex::default(),
            peers: watches.into_iter().map(|(rank, watch)| (rank, peer(watch))).collect(),
            wake: [Descriptor::new(waker)?, Descriptor::new(woken)?],
            began: Instant::now(),
            stands_back_until: AtomicU64::new(0),
            sleepers: AtomicU32::new(0),
            is_standing_back: AtomicBool::new(false),
            is_watching: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
            ended: Mutex::new(None),
        }))
    }

    /// Starts the thread, which lasts until [`Self::close`] or the exit.
    pub fn start(self: &Arc<Self>, receiver: Arc<dyn Receiver>) -> io::Result<()> {
        let weak = Arc::downgrade(self);
        let wake = move || weak.upgrade().iter().for_each(|mesh| mesh.wake());
        let mesh = self.clone();
        let (running, ended) = mpsc::channel();
        *self.ended.lock() = Some(ended);
        threads::spawn("npushim-network", wake, move || {
            if mesh.serve(&*receiver).is_err() {
                mesh.lose_all();
                return std::mem::forget(mesh);
            }
            mesh.peers.keys().for_each(|&peer| mesh.lose(peer, Loss::Ended));
            drop((receiver, mesh));
            Frame::free_spares();
            drop(running);
        })
    }

    /// Says goodbye after all that was sent, and gives the peers a moment to take it.
    pub fn close(&self) {
        self.is_closing.store(true, SeqCst);
        self.wake();
        _ = self.ended.lock().take().map(|ended| ended.recv_timeout(LINGER_IN_CALL));
    }

    /// It does not wait. A frame has more than one byte, and at most [`Frame::MAX`].
    pub fn send(&self, peer: u32, frame: Frame) {
        if self.peers.get(&peer).is_some_and(|peer| peer.loss.get().is_none()) && self.is_intact() {
            self.fabric.lock().send(peer, frame);
            self.end_watch();
        }
    }

    /// It is not once the program has closed our descriptors. libfabric's numbers may be the program's by then.
    fn is_intact(&self) -> bool {
        let is_intact = self.alarm.is_open();
        if !is_intact {
            self.lose_all();
        }
        is_intact
    }

    fn lose_all(&self) {
        self.peers.values().for_each(|peer| _ = peer.loss.set(Loss::Unreachable));
    }

    fn end_watch(&self) {
        if self.is_watching.swap(false, SeqCst) {
            self.wake();
        }
    }

    fn signal(&self, peer: u32, signal: u8) {
        self.send(peer, Frame::from(&[signal][..]));
    }

    fn wake(&self) {
        _ = self.wake[0].get().and_then(|waker| waker.send(&[0]));
    }

    fn clock(&self, ahead: Duration) -> u64 {
        (self.began.elapsed() + ahead).as_micros() as u64
    }

    /// Receives on this thread. One that then sleeps until a frame has come does so in [`Self::hand_over`].
    pub fn poll(&self, receiver: &dyn Receiver) {
        self.stands_back_until.store(self.clock(STAND_BACK), Relaxed);
        if let Some(mut done) = self.receiving.try_lock() {
            self.receive(&mut done, receiver);
            self.end_watch();
        }
    }

    /// As [`Self::poll`], but it sleeps between frames, for as long as `goes_on` and a few milliseconds at most.
    pub fn receive_while(&self, receiver: &dyn Receiver, goes_on: &dyn Fn() -> bool) {
        // With the lock, no other thread can take the frame that this one sleeps for.
        let Some(mut done) = self.receiving.try_lock() else { return };
        let deadline = Instant::now() + RECEIVE_ASLEEP;
        while goes_on() && Instant::now() < deadline {
            self.stands_back_until.store(self.clock(STAND_BACK), Relaxed);
            if !self.receive(&mut done, receiver) {
                let Ok(alarm) = self.alarm.get() else { break };
                if self.fabric.lock().may_sleep(Queue::Completions) {
                    readable(&[alarm.as_fd()], Some(RECEIVE_ASLEEP));
                }
            }
            self.end_watch();
        }
    }

    /// Has the mesh's thread receive for as long as `sleep` lasts.
    pub fn hand_over<T>(&self, sleep: impl FnOnce() -> T) -> T {
        self.sleepers.fetch_add(1, SeqCst);
        if self.is_standing_back.swap(false, SeqCst) {
            self.wake();
        }
        let outcome = sleep();
        self.sleepers.fetch_sub(1, SeqCst);
        outcome
    }

    /// Says whether the library had anything.
    fn receive(&self, done: &mut Vec<Completion>, receiver: &dyn Receiver) -> bool {
        let was_busy = self.is_intact() && self.fabric.lock().progress(done);
        for completion in done.drain(..) {
            let (rank, frame) = match completion {
                Completion::Received(rank, frame) => (rank, frame),
                Completion::Ended(rank) => {
                    self.lose(rank, Loss::Ended);
                    continue;
                }
            };
            let peer = &self.peers[&rank];
            if let Some((_, since)) = &mut *peer.suspected.lock() {
                *since = Instant::now();
            }
            match frame[..] {
                _ if peer.loss.get().is_some() => {}
                [GOODBYE] => self.lose(rank, Loss::Ended),
                [PING] => self.signal(rank, PONG),
                [PONG] => peer.owes_pong.store(false, SeqCst),
                _ => receiver.receive(rank, frame).unwrap_or_else(|| self.lose(rank, Loss::Garbled)),
            }
        }
        was_busy
    }

    fn lose(&self, rank: u32, loss: Loss) {
        let peer = &self.peers[&rank];
        _ = peer.loss.set(loss);
        self.fabric.lock().close(rank);
        peer.watch.lock().take();
    }

    /// Whether all that `rank` had sent by the last time that this said yes has been received.
    pub fn has_caught_up(&self, rank: u32) -> bool {
        let has_answered = !self.peers[&rank].owes_pong.swap(true, SeqCst);
        if has_answered {
            self.signal(rank, PING);
        }
        has_answered
    }

    /// How a peer was lost, once all that came from it has been received. Ask again and again while waiting for it.
    pub fn loss(&self, rank: u32, receiver: &dyn Receiver) -> Option<Loss> {
        let peer = &self.peers[&rank];
        let suspected = || *peer.suspected.lock();
        let is_drained = || suspected().filter(|(_, since)| since.elapsed() >= DRAIN);
        if peer.loss.get().is_some() || !self.is_intact() {
            return peer.loss.get().copied();
        }
        if suspected().is_none() {
            let watched = peer.watch.lock().as_ref().map(|watch| watch.fill(&mut Vec::new(), 1));
            let loss = match watched.map(|watched| watched.map_err(|error| error.kind())) {
                Some(Ok(false)) if self.fabric.lock().is_known(rank) => return None,
                Some(Ok(true)) => Loss::Garbled,
                None | Some(Ok(false) | Err(ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset)) => Loss::Ended,
                Some(Err(_)) => Loss::Unreachable,
            };
            peer.suspected.lock().get_or_insert((loss, Instant::now()));
        } else if is_drained().is_some() {
            let mut done = self.receiving.lock();
            while self.receive(&mut done, receiver) && is_drained().is_some() {}
            self.end_watch();
            if let Some((loss, _)) = is_drained() {
                self.lose(rank, loss);
            }
        }
        peer.loss.get().copied()
    }

    fn serve(&self, receiver: &dyn Receiver) -> io::Result<()> {
        while !self.is_closing.load(SeqCst) && !threads::exiting() {
            self.is_standing_back.store(true, SeqCst);
            if self.sleepers.load(SeqCst) == 0 && self.clock(Duration::ZERO) < self.stands_back_until.load(SeqCst) {
                self.sleep(false, Some(STAND_BACK))?;
            } else {
                self.is_standing_back.store(false, SeqCst);
                self.work(receiver, None)?;
            }
        }
        receiver.before_closing();
        self.peers.keys().for_each(|&peer| self.signal(peer, GOODBYE));
        let mut deadline = Instant::now() + LINGER;
        while self.peers.keys().any(|&peer| self.loss(peer, receiver).is_none()) && Instant::now() < deadline {
            if threads::exiting() {
                deadline = deadline.min(Instant::now() + LINGER_AT_EXIT);
            }
            self.work(receiver, Some(RETRY_SENDS))?;
        }
        self.alarm.get().map(drop)
    }

    fn work(&self, receiver: &dyn Receiver, timeout: Option<Duration>) -> io::Result<()> {
        if self.receive(&mut self.receiving.lock(), receiver) {
            return Ok(());
        }
        self.alarm.get()?;
        self.is_watching.store(true, SeqCst);
        let mut fabric = self.fabric.lock();
        let timeout = if fabric.is_sending() { Some(RETRY_SENDS) } else { timeout };
        let may_sleep = fabric.may_sleep(Queue::Completions);
        drop(fabric);
        let slept = if may_sleep { self.sleep(true, timeout) } else { Ok(()) };
        self.is_watching.store(false, SeqCst);
        slept
    }

    fn sleep(&self, wakes_for_frames: bool, timeout: Option<Duration>) -> io::Result<()> {
        let woken = self.wake[1].get()?;
        let sockets = [woken.as_fd(), self.alarm.get()?.as_fd()];
        if readable(&sockets[..1 + usize::from(wakes_for_frames)], timeout)[0] {
            _ = self.wake[1].get()?.recv(&mut [0]);
        }
        Ok(())
    }
}
