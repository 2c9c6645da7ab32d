//! What the ranks of one process share: its name among the other processes, and what it knows of them.

pub mod service;
pub mod wire;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sim::host::fork::ClosedInChild;
use sim::host::{socket, threads};
use sim::memory::SharedFile;
use sim::stream::StreamId;
use sim::{DeviceId, Sim};

use crate::deadlock::Waits;
use crate::{Error, Group};

/// Unlike a pid it is never reused, and means the same in every PID namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId(pub u64);

impl ProcessId {
    fn address(self) -> io::Result<SocketAddr> {
        socket::address(&format!("process/{:016x}", self.0))
    }
}

/// Another process, or this one. Its memory is let go with the last group that we share with it.
pub(crate) struct Peer {
    pub id: ProcessId,
    pub memory: OnceCell<SharedFile>,
}

pub struct Process {
    pub id: ProcessId,
    pub(crate) sim: &'static Sim,
    pub(crate) streams_of: fn(DeviceId) -> Vec<StreamId>,
    pub(crate) waits: Waits,
    /// The program's threads that have made calls for each device.
    pub(crate) callers: Mutex<BTreeMap<DeviceId, BTreeSet<u32>>>,
    one_thread_drives_many: AtomicBool,
    groups: Mutex<Vec<Weak<Group>>>,
    peers: Mutex<BTreeMap<ProcessId, Weak<Peer>>>,
    /// Bound for as long as we live. Connecting to a datagram socket wakes nobody.
    _presence: ClosedInChild<UnixDatagram>,
    probe: UnixDatagram,
}

impl Process {
    /// `streams_of` lists the streams that can hold a device's operations.
    pub fn start(sim: &'static Sim, streams_of: fn(DeviceId) -> Vec<StreamId>) -> Result<&'static Self, Error> {
        let id = ProcessId(u64::from_ne_bytes(socket::random()?));
        let process = Box::leak(Box::new(Self {
            id,
            sim,
            streams_of,
            waits: Waits::default(),
            callers: Mutex::default(),
            one_thread_drives_many: AtomicBool::new(false),
            groups: Mutex::default(),
            peers: Mutex::default(),
            _presence: ClosedInChild::new(UnixDatagram::bind_addr(&id.address()?)?),
            probe: UnixDatagram::unbound()?,
        }));
        service::start(process)?;
        Ok(process)
    }

    /// Whether that process is alive. A zombie is not.
    pub(crate) fn sees(&self, id: ProcessId) -> bool {
        let probe = || id.address().and_then(|address| self.probe.connect_addr(&address));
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

    pub(crate) fn enrol(&self, group: &Arc<Group>) {
        let mut groups = self.groups.lock();
        groups.retain(|known| known.strong_count() > 0);
        groups.push(Arc::downgrade(group));
    }

    pub(crate) fn groups(&self) -> Vec<Arc<Group>> {
        self.groups.lock().iter().filter_map(Weak::upgrade).collect()
    }

    #[inline]
    pub(crate) fn note_caller(&self, device: DeviceId) {
        thread_local!(static LAST: Cell<Option<DeviceId>> = const { Cell::new(None) });
        let last = LAST.replace(Some(device));
        if last != Some(device) {
            self.callers.lock().entry(device).or_default().insert(threads::current_id());
            self.one_thread_drives_many.fetch_or(last.is_some(), Relaxed);
        }
    }

    pub(crate) fn hurry(&self, device: DeviceId) {
        self.sim.streams.hurry_all(&(self.streams_of)(device));
    }

    /// A thread that drives several devices can run the work of only one. The others' must not wait for it.
    #[inline]
    pub(crate) fn hurry_other_devices(&self, own: DeviceId) {
        if !self.one_thread_drives_many.load(Relaxed) {
            return;
        }
        let callers = self.callers.lock().clone();
        let shares_a_caller = |device| Some(!callers.get(&device)?.is_disjoint(callers.get(&own)?));
        let devices = callers.keys().filter(|&&device| device != own && shares_a_caller(device) == Some(true));
        self.sim.streams.hurry_all(&devices.flat_map(|&device| (self.streams_of)(device)).collect::<Vec<_>>());
    }
}
