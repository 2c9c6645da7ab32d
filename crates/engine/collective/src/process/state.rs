//! This process's ranks, peers and calling threads. It sends no message: it only probes whether a peer is alive.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::os::unix::net::UnixDatagram;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::time::Duration;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::host::descriptor::Descriptor;
use sim::host::{socket, threads};
use sim::memory::SharedFile;
use sim::stream::StreamId;
use sim::{DeviceId, Sim};

use super::id::ProcessId;
use super::waits::{MissingCall, WaitTable};
use crate::error::GroupError;
use crate::pending::PendingOperations;

/// Another process, or this one. Its memory is let go with the last group that we share with it.
pub struct Peer {
    pub id: ProcessId,
    pub memory: OnceCell<SharedFile>,
}

/// Carries queries to the processes of other hosts.
pub trait Relay: Send + Sync {
    /// `None` if it has no way to that process.
    fn ask(&self, process: ProcessId, query: &mut [u8], timeout: Duration) -> Option<io::Result<Vec<u8>>>;
}

pub struct Process {
    pub id: ProcessId,
    pub(crate) sim: &'static Sim,
    pub(crate) streams_of: fn(DeviceId) -> Vec<StreamId>,
    pub(crate) waits: WaitTable,
    /// The program's threads that have made calls for each device.
    pub(crate) callers: Mutex<BTreeMap<DeviceId, BTreeSet<u32>>>,
    /// The pending operations of each rank.
    ranks: Mutex<Vec<Weak<PendingOperations>>>,
    peers: Mutex<BTreeMap<ProcessId, Weak<Peer>>>,
    pub(super) relays: Mutex<Vec<Weak<dyn Relay>>>,
    /// Bound for as long as we live. Connecting to a datagram socket wakes nobody.
    presence: Descriptor<UnixDatagram>,
    probe: Descriptor<UnixDatagram>,
}

impl Process {
    pub(super) fn new(sim: &'static Sim, streams_of: fn(DeviceId) -> Vec<StreamId>) -> Result<Self, GroupError> {
        let id = ProcessId(socket::random()?);
        Ok(Self {
            id,
            sim,
            streams_of,
            waits: WaitTable::default(),
            callers: Mutex::default(),
            ranks: Mutex::default(),
            peers: Mutex::default(),
            relays: Mutex::default(),
            presence: Descriptor::new(UnixDatagram::bind_addr(&id.address()?)?)?,
            probe: Descriptor::new(UnixDatagram::unbound()?)?,
        })
    }

    /// It is not once the program has closed our descriptors. Peers then take it for dead.
    pub fn is_reachable(&self) -> bool {
        self.presence.is_open() && self.probe.is_open()
    }

    /// A zombie is not alive.
    pub(crate) fn is_alive(&self, id: ProcessId) -> bool {
        let probe = || match self.probe.get() {
            Ok(socket) => socket.connect_addr(&id.address()?),
            Err(_) => UnixDatagram::unbound()?.connect_addr(&id.address()?),
        };
        id == self.id || !probe().is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
    }

    pub(crate) fn peer(&self, id: ProcessId) -> Arc<Peer> {
        let mut peers = self.peers.lock();
        peers.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let peer = Arc::new(Peer { id, memory: OnceCell::new() });
            peers.retain(|_, known| known.strong_count() > 0);
            peers.insert(id, Arc::downgrade(&peer));
            peer
        })
    }

    pub(crate) fn add_relay(&self, relay: Weak<dyn Relay>) {
        let mut relays = self.relays.lock();
        relays.retain(|known| known.strong_count() > 0);
        relays.push(relay);
    }

    pub(crate) fn add_rank(&self, pending: &Arc<PendingOperations>) {
        let mut ranks = self.ranks.lock();
        ranks.retain(|known| known.strong_count() > 0);
        ranks.push(Arc::downgrade(pending));
    }

    /// Whether the program has made that call and a stream holds it, so that it only has to run.
    pub(super) fn is_pending(&self, call: &MissingCall) -> bool {
        let ranks: Vec<_> = self.ranks.lock().iter().filter_map(Weak::upgrade).collect();
        let mut matching = ranks.iter().filter(|pending| pending.group == call.group && pending.rank == call.rank);
        matching
            .any(|pending| pending.queue.lock().first(call.sequence).is_some() && pending.submitters.load(SeqCst) == 0)
    }

    #[inline]
    pub(crate) fn note_caller(&self, device: DeviceId) {
        thread_local!(static LAST: Cell<Option<DeviceId>> = const { Cell::new(None) });
        let last = LAST.replace(Some(device));
        if last != Some(device) {
            self.callers.lock().entry(device).or_default().insert(threads::current_id());
        }
    }
}
