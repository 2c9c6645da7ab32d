//! Hands each frame from another host to its group's inbox, and carries queries between processes.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Weak};
use std::time::Duration;

use network::{Frame, Mesh, Receiver};
use parking_lot::{Condvar, Mutex};

use super::inbox::Inbox;
use super::message::Message;
use crate::process::{Process, ProcessId, Relay};
use crate::view::ByteView;

/// A rank waits for its peers after a few messages, so no job comes near this.
const MOST_EARLY_BYTES: usize = 256 << 20;
/// What keeping a message costs beside its frame.
const OVERHEAD: usize = 256;

enum Route {
    /// Peers have split a group off before this rank did.
    Early(Vec<(u32, Frame)>),
    Open(Arc<Inbox>),
    Closed,
}

#[derive(Default)]
struct Routes {
    groups: BTreeMap<u64, Route>,
    early_bytes: usize,
}

pub struct Router {
    pub mesh: Arc<Mesh>,
    process: &'static Process,
    /// A peer in each remote process.
    peers: BTreeMap<ProcessId, u32>,
    routes: Mutex<Routes>,
    last_ticket: AtomicU64,
    answers: Mutex<BTreeMap<u64, Option<Frame>>>,
    answered: Condvar,
}

/// Closes the connections when the last group that uses them is gone.
pub struct Connections(pub(super) Arc<Router>);

impl Connections {
    pub fn start(process: &'static Process, mesh: Arc<Mesh>, peers: BTreeMap<ProcessId, u32>) -> io::Result<Self> {
        let router = Arc::new(Router {
            mesh,
            process,
            peers,
            routes: Mutex::default(),
            last_ticket: AtomicU64::new(0),
            answers: Mutex::default(),
            answered: Condvar::new(),
        });
        router.mesh.start(router.clone())?;
        process.add_relay(Arc::downgrade(&router) as Weak<dyn Relay>);
        Ok(Self(router))
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        self.0.mesh.close();
    }
}

impl Router {
    pub fn open(&self, inbox: &Arc<Inbox>) {
        let mut routes = self.routes.lock();
        let Some(Route::Early(early)) = routes.groups.insert(inbox.group, Route::Open(inbox.clone())) else { return };
        for (peer, mut frame) in early {
            routes.early_bytes -= frame.len() + OVERHEAD;
            if let Some((_, message)) = Message::decode(&mut frame) {
                inbox.apply(peer, message, frame, |to, reply| self.mesh.send(to, reply));
            }
        }
    }

    pub fn close(&self, group: u64) {
        self.routes.lock().groups.insert(group, Route::Closed);
    }

    pub fn tell_all(&self, inbox: &Inbox, message: &Message, payload: ByteView) {
        if let Some(frame) = message.encode(inbox.group, payload) {
            inbox.peers.values().for_each(|&peer| self.mesh.send(peer, Frame::from(&frame[..])));
        }
    }

    /// Goes before all that ends a rank's part. Peers for which a third rank's arrival is still on its way wait for it.
    pub fn tell_progress(&self, inbox: &Inbox) {
        let barrier = inbox.segment.group_status().passed.load(SeqCst);
        self.tell_all(inbox, &Message::Passed { barrier }, ByteView::EMPTY);
    }

    fn route(&self, peer: u32, group: u64, message: Message, mut payload: Frame) -> Option<()> {
        let mut routes = self.routes.lock();
        let Routes { groups, early_bytes } = &mut *routes;
        match groups.entry(group).or_insert(Route::Early(Vec::new())) {
            Route::Open(inbox) => inbox.apply(peer, message, payload, |to, reply| self.mesh.send(to, reply)),
            Route::Early(early) => {
                let frame = message.encode(group, ByteView::of_slice(&mut payload))?;
                *early_bytes += frame.len() + OVERHEAD;
                (*early_bytes <= MOST_EARLY_BYTES).then(|| early.push((peer, frame)))
            }
            Route::Closed => Some(()),
        }
    }
}

impl Receiver for Router {
    fn receive(&self, peer: u32, mut frame: Frame) -> Option<()> {
        match Message::decode(&mut frame)? {
            (_, Message::Query { ticket }) => {
                let mut text = self.process.answer_relayed(&frame)?;
                let answer = |text| Message::Answer { ticket }.encode(0, text);
                self.mesh.send(peer, answer(ByteView::of_slice(&mut text)).or_else(|| answer(ByteView::EMPTY))?);
            }
            (_, Message::Answer { ticket }) => {
                if let Some(answer) = self.answers.lock().get_mut(&ticket) {
                    *answer = Some(frame);
                    self.answered.notify_all();
                }
            }
            (group, message) => self.route(peer, group, message, frame)?,
        }
        Some(())
    }

    fn before_closing(&self) {
        for route in self.routes.lock().groups.values() {
            if let Route::Open(inbox) = route {
                self.tell_progress(inbox);
            }
        }
    }
}

impl Relay for Router {
    fn ask(&self, process: ProcessId, query: &mut [u8], timeout: Duration) -> Option<io::Result<Vec<u8>>> {
        let peer = *self.peers.get(&process).filter(|&&peer| self.mesh.loss(peer, self).is_none())?;
        let ticket = self.last_ticket.fetch_add(1, Relaxed);
        let frame = Message::Query { ticket }.encode(0, ByteView::of_slice(query))?;
        self.answers.lock().insert(ticket, None);
        self.mesh.send(peer, frame);
        let mut answers = self.answers.lock();
        self.answered.wait_while_for(&mut answers, |answers| answers[&ticket].is_none(), timeout);
        Some(answers.remove(&ticket).flatten().map(|answer| answer.to_vec()).ok_or(ErrorKind::WouldBlock.into()))
    }
}
