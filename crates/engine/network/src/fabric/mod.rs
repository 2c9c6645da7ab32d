//! One rank's libfabric objects behind a safe face. The library only ever sees buffers that are owned here.

mod abi;
mod library;

use std::collections::{BTreeMap, VecDeque};
use std::ffi::CStr;
use std::io;
use std::net::IpAddr;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::ptr::{null, null_mut, without_provenance_mut};

use sim::host::descriptor::Descriptor;

use self::library::{Handle, Info, Library};
use crate::frame::Frame;

/// Longer than any provider's address.
const NAME: usize = 128;
/// For each peer.
const RECEIVES: usize = 2;

/// A caller that waits to be accepted or rejected.
pub struct Request(Info);

pub enum ConnectionEvent {
    Request(Request, Vec<u8>),
    /// With what the peer accepted with, if we called.
    Connected(u32, Vec<u8>),
    Failed(u32, String),
}

pub enum Completion {
    Received(u32, Frame),
    /// Nothing more comes from this peer.
    Ended(u32),
}

/// A buffer that the library may be using.
struct Posted {
    peer: u32,
    is_receive: bool,
    frame: Frame,
}

struct Connection {
    endpoint: Handle<abi::Endpoint>,
    /// Frames for which the library had no room yet.
    backlog: VecDeque<Frame>,
}

/// The fields are in the order in which they must be closed.
pub struct Fabric {
    connections: BTreeMap<u32, Connection>,
    listener: Option<Handle<abi::PassiveEndpoint>>,
    completions: Handle<abi::CompletionQueue>,
    domain: Handle<abi::Domain>,
    events: Handle<abi::EventQueue>,
    fabric: Handle<abi::Fabric>,
    info: Info,
    posted: BTreeMap<usize, Posted>,
    last_context: usize,
    /// Sends that are posted or in a backlog.
    unsent: usize,
    has_backlog: bool,
}

// SAFETY: libfabric's objects belong to no thread, and each call that changes one takes `&mut self`.
unsafe impl Send for Fabric {}

impl Fabric {
    /// Listens at `address`, on a free port.
    pub fn open(address: IpAddr) -> io::Result<Self> {
        let library = Library::get()?;
        let info = library.choose(address)?;
        let mut eq = abi::EqAttr { wait_obj: abi::WAIT_FD, ..Default::default() };
        let mut cq = abi::CqAttr { format: abi::CQ_FORMAT_MSG, wait_obj: abi::WAIT_FD, ..Default::default() };
        // SAFETY: each call gets open objects of the kinds that it takes, and children are dropped before parents.
        unsafe {
            let fabric = Handle::open("open a fabric", |out| (library.fabric)((*info.1).fabric_attr, out, 0))?;
            let ops = &*fabric.tables();
            let events = Handle::open("open a queue", |out| (ops.eq_open)(fabric.fid(), &mut eq, out, null_mut()))?;
            let domain = Handle::open("open a domain", |out| (ops.domain)(fabric.fid(), info.1, out, null_mut()))?;
            let cq_open = (*domain.tables()).cq_open;
            let completions = Handle::open("open a queue", |out| cq_open(domain.fid(), &mut cq, out, null_mut()))?;
            let listener = Handle::open("listen", |out| (ops.passive_ep)(fabric.fid(), info.1, out, null_mut()))?;
            library.check("listen", (listener.ops().bind)(listener.fid(), events.fid(), 0))?;
            library.check("listen", ((*listener.tables().cm).listen)(listener.fid()))?;
            Ok(Self {
                connections: BTreeMap::new(),
                listener: Some(listener),
                completions,
                domain,
                events,
                fabric,
                info,
                posted: BTreeMap::new(),
                last_context: 0,
                unsent: 0,
                has_backlog: false,
            })
        }
    }

    pub fn provider(&self) -> String {
        // SAFETY: the library names the provider in each of its answers.
        unsafe { CStr::from_ptr((*(*self.info.1).fabric_attr).prov_name) }.to_string_lossy().into_owned()
    }

    /// What peers connect to.
    pub fn name(&self) -> io::Result<Vec<u8>> {
        let listener = self.listener.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        let mut name = vec![0; NAME];
        let mut len = NAME;
        // SAFETY: it writes at most `len` bytes.
        let code = unsafe { ((*listener.tables().cm).getname)(listener.fid(), name.as_mut_ptr(), &mut len) };
        name.truncate(len);
        self.info.0.check("tell its address", code).map(|()| name)
    }

    pub fn stop_listening(&mut self) {
        self.listener = None;
    }

    fn add(&mut self, peer: u32, info: *mut abi::Info) -> io::Result<&Handle<abi::Endpoint>> {
        const STEP: &str = "open a connection";
        let library = self.info.0;
        // Zero is the listener's context.
        let context = without_provenance_mut(peer as usize + 1);
        // SAFETY: the objects are open, and outlive the endpoint.
        let endpoint = unsafe {
            let open = (*self.domain.tables()).endpoint;
            let endpoint = Handle::open(STEP, |out| open(self.domain.fid(), info, out, context))?;
            let ops = endpoint.ops();
            library.check(STEP, (ops.bind)(endpoint.fid(), self.events.fid(), 0))?;
            library.check(STEP, (ops.bind)(endpoint.fid(), self.completions.fid(), abi::SEND | abi::RECV))?;
            library.check(STEP, (ops.control)(endpoint.fid(), abi::ENABLE, null_mut()))?;
            endpoint
        };
        self.connections.insert(peer, Connection { endpoint, backlog: VecDeque::new() });
        for _ in 0..RECEIVES {
            if self.post(Posted { peer, is_receive: true, frame: Frame::with_capacity(Frame::MAX) }).is_err() {
                return Err(io::Error::other("libfabric cannot take a buffer"));
            }
        }
        Ok(&self.connections[&peer].endpoint)
    }

    pub fn connect(&mut self, peer: u32, name: &[u8], data: &[u8]) -> io::Result<()> {
        #[repr(align(8))]
        struct Padded([u8; NAME]);
        let mut padded = Padded([0; NAME]);
        padded.0.get_mut(..name.len()).ok_or(io::ErrorKind::InvalidData)?.copy_from_slice(name);
        let endpoint = self.add(peer, self.info.1)?;
        // SAFETY: the library reads an address of its own format, and none is longer than `padded`.
        let code =
            unsafe { ((*endpoint.tables().cm).connect)(endpoint.fid(), padded.0.as_ptr(), data.as_ptr(), data.len()) };
        self.info.0.check("connect", code)
    }

    pub fn is_known(&self, peer: u32) -> bool {
        self.connections.contains_key(&peer)
    }

    pub fn accept(&mut self, request: Request, peer: u32, data: &[u8]) -> io::Result<()> {
        let endpoint = self.add(peer, request.0.1)?;
        // SAFETY: the endpoint was made from the request.
        let code = unsafe { ((*endpoint.tables().cm).accept)(endpoint.fid(), data.as_ptr(), data.len()) };
        self.info.0.check("accept a connection", code)
    }

    pub fn reject(&mut self, request: Request) {
        if let Some(listener) = &self.listener {
            // SAFETY: the request came from this listener, and is answered once.
            unsafe { ((*listener.tables().cm).reject)(listener.fid(), (*request.0.1).handle, null(), 0) };
        }
    }

    /// For as long as connections are made. No connection may have been closed yet.
    pub fn next_event(&mut self) -> Option<ConnectionEvent> {
        // SAFETY: the queue is open, each entry has the size that is given, and an event names an open object.
        unsafe {
            let ops = &*self.events.tables();
            loop {
                let mut kind = 0;
                let mut entry = abi::CmEntry { fid: null_mut(), info: null_mut(), data: [0; 256] };
                let read = (ops.read)(self.events.fid(), &mut kind, &mut entry, size_of_val(&entry), 0);
                if read == abi::AVAIL {
                    let mut error = abi::EqErrEntry::default();
                    if (ops.readerr)(self.events.fid(), &mut error, 0) < 0 {
                        return None;
                    }
                    match error.context.checked_sub(1) {
                        Some(peer) => {
                            return Some(ConnectionEvent::Failed(peer as u32, self.info.0.describe(error.err)));
                        }
                        None => continue,
                    }
                }
                let len = usize::try_from(read).ok()?.saturating_sub(std::mem::offset_of!(abi::CmEntry, data));
                let data = entry.data[..len.min(entry.data.len())].to_vec();
                if kind == abi::CONNREQ {
                    return Some(ConnectionEvent::Request(Request(Info(self.info.0, entry.info)), data));
                }
                if kind == abi::CONNECTED {
                    return Some(ConnectionEvent::Connected((*entry.fid).context.addr() as u32 - 1, data));
                }
            }
        }
    }

    /// Gives the frame back if the library has no room. Otherwise a failure means that the connection has ended.
    fn post(&mut self, mut posted: Posted) -> Result<(), Option<Frame>> {
        let endpoint = &self.connections.get(&posted.peer).ok_or(None)?.endpoint;
        self.last_context += 1;
        let context = without_provenance_mut(self.last_context);
        // SAFETY: the buffer has that length, and stays in `posted` until it completes or its endpoint is closed.
        let code = unsafe {
            let ops = &*endpoint.tables().msg;
            let (post, len) = if posted.is_receive { (ops.recv, Frame::MAX) } else { (ops.send, posted.frame.len()) };
            post(endpoint.fid(), posted.frame.as_mut_ptr(), len, null_mut(), 0, context)
        };
        if code != 0 {
            return Err((code == abi::AGAIN).then_some(posted.frame));
        }
        self.posted.insert(self.last_context, posted);
        Ok(())
    }

    /// Frames to one peer arrive in order. Those to a peer that has gone are dropped.
    pub fn send(&mut self, peer: u32, frame: Frame) {
        assert!(frame.len() <= Frame::MAX);
        if let Some(connection) = self.connections.get_mut(&peer) {
            connection.backlog.push_back(frame);
            self.unsent += 1;
            self.flush(peer);
        }
    }

    fn flush(&mut self, peer: u32) {
        while let Some(frame) = self.connections.get_mut(&peer).and_then(|to| to.backlog.pop_front()) {
            match self.post(Posted { peer, is_receive: false, frame }) {
                Ok(()) => {}
                Err(Some(frame)) => {
                    self.connections.get_mut(&peer).expect("it had the frame").backlog.push_front(frame);
                    self.has_backlog = true;
                    return;
                }
                // No later frame may get past the one that was lost.
                Err(None) => return self.close(peer),
            }
        }
    }

    pub fn is_sending(&self) -> bool {
        self.unsent > 0
    }

    pub fn peers(&self) -> Vec<u32> {
        self.connections.keys().copied().collect()
    }

    pub fn close(&mut self, peer: u32) {
        if let Some(Connection { endpoint, backlog }) = self.connections.remove(&peer) {
            drop(endpoint);
            let sends = self.posted.values().filter(|posted| posted.peer == peer && !posted.is_receive).count();
            self.unsent -= backlog.len() + sends;
            self.posted.retain(|_, posted| posted.peer != peer);
        }
    }

    /// Lets the library work, and adds what it has finished. Says whether there was anything.
    pub fn progress(&mut self, done: &mut Vec<Completion>) -> bool {
        if std::mem::take(&mut self.has_backlog) {
            self.peers().into_iter().for_each(|peer| self.flush(peer));
        }
        let queue = self.completions.fid();
        let mut entries = [abi::CqEntry::default(); 16];
        // SAFETY: the queue is open, and its entries have this format.
        let read = unsafe { ((*self.completions.tables()).read)(queue, entries.as_mut_ptr(), entries.len()) };
        if read == abi::AVAIL {
            let mut error = abi::CqErrEntry::default();
            // SAFETY: as above.
            unsafe { ((*self.completions.tables()).readerr)(queue, &mut error, 0) };
            done.extend(self.finish(error.context).map(|posted| Completion::Ended(posted.peer)));
            return true;
        }
        for entry in &entries[..read.max(0) as usize] {
            let Some(mut posted) = self.finish(entry.context).filter(|posted| posted.is_receive) else { continue };
            // SAFETY: the library has written that many bytes, into a buffer with room for the longest frame.
            unsafe { posted.frame.set_len(entry.len.min(Frame::MAX)) };
            let frame = if entry.len <= Frame::SMALL {
                Frame::from(&posted.frame[..])
            } else {
                std::mem::replace(&mut posted.frame, Frame::with_capacity(Frame::MAX))
            };
            done.push(Completion::Received(posted.peer, frame));
            // If the connection has ended, frames that came before may still be in the queue.
            _ = self.post(posted);
        }
        read > 0
    }

    fn finish(&mut self, context: usize) -> Option<Posted> {
        let posted = self.posted.remove(&context)?;
        self.unsent -= usize::from(!posted.is_receive);
        Some(posted)
    }

    fn queue(&self, queue: Queue) -> (*mut abi::Fid, &abi::FidOps) {
        match queue {
            Queue::Events => (self.events.fid(), self.events.ops()),
            Queue::Completions => (self.completions.fid(), self.completions.ops()),
        }
    }

    /// What becomes readable when `queue` has work, if [`Self::may_sleep`] has said yes.
    pub fn alarm(&self, queue: Queue) -> io::Result<Descriptor<OwnedFd>> {
        let (fid, ops) = self.queue(queue);
        let mut number = -1;
        // SAFETY: the queue was opened with a descriptor to wait on, which stays open while it is copied.
        unsafe {
            self.info.0.check("wait", (ops.control)(fid, abi::GETWAIT, (&raw mut number).cast()))?;
            Descriptor::new(BorrowedFd::borrow_raw(number).try_clone_to_owned()?)
        }
    }

    pub fn may_sleep(&mut self, queue: Queue) -> bool {
        let (mut fid, _) = self.queue(queue);
        // SAFETY: both objects are open.
        unsafe { ((*self.fabric.tables()).trywait)(self.fabric.fid(), &mut fid, 1) as isize != abi::AGAIN }
    }
}

#[derive(Clone, Copy)]
pub enum Queue {
    Events,
    Completions,
}
