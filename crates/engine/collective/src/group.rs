//! One rank's handle on a group of ranks: its members, its segment, and leaving it. It waits for no peer.

use std::collections::BTreeMap;
use std::os::unix::net::UnixDatagram;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sim::DeviceId;
use sim::host::descriptor::Descriptor;
use sim::memory::Exposed;

use crate::error::{Cause, GroupError, OperationError, name_ranks};
use crate::fingerprint::fingerprint;
use crate::futex::TICK;
use crate::lingering;
use crate::operation::Sequence;
use crate::pending::PendingOperations;
use crate::process::{Peer, Process};
use crate::remote::{Connections, RemoteRanks};
use crate::segment::{ErrorFlag, RankStatus, Segment, SegmentFile};

#[derive(Clone)]
pub struct GroupSettings {
    /// For messages.
    pub name: String,
    /// What the API puts before `AllReduce` or `Send` in the name of a function.
    pub call_prefix: &'static str,
    /// How long the host waits for peers to join the group, or to link with it.
    pub link_timeout: Duration,
    /// How long a running task waits for its peers. `None` is for ever.
    pub run_timeout: Option<Duration>,
    /// Otherwise ranks that wait for each other do so until a timeout, as on hardware.
    pub finds_deadlocks: bool,
    /// Whether the ranks' first calls are compared when they link. Every call is compared when it runs.
    pub compares_at_link: bool,
    /// The size of the hardware's staging buffer, on which ranks that link must agree.
    pub buffer_megabytes: u32,
}

/// Where a rank runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RankPlacement {
    /// Several simulated servers may share the host.
    pub server: String,
    pub device: DeviceId,
}

#[derive(Clone)]
pub(crate) struct GroupMember {
    pub peer: Arc<Peer>,
    pub place: RankPlacement,
    /// Equal for the ranks of one host.
    pub host: u32,
    /// If it is on another host, its rank in the group that made the connections.
    pub remote: Option<u32>,
}

/// What a group has in common with those that are split from it.
#[derive(Clone)]
pub(crate) struct GroupResources {
    pub file: Arc<SegmentFile>,
    pub connections: Option<Arc<Connections>>,
    pub has_cores_for_all: bool,
}

pub struct Group {
    pub(crate) process: &'static Process,
    /// The same on every rank.
    pub(crate) id: u64,
    pub(crate) rank: u32,
    pub(crate) members: Vec<GroupMember>,
    pub(crate) settings: GroupSettings,
    pub(crate) segment: Arc<Segment>,
    /// `None` if all ranks are on this host.
    pub(crate) remote: Option<RemoteRanks>,
    /// The ranks may use at least as many cores as there are ranks, so a waiter may spin.
    pub(crate) has_cores_for_all: bool,
    pub(crate) pending: Arc<PendingOperations>,
    /// Collectives so far.
    pub(crate) rounds: AtomicU64,
    /// Bound sockets that keep others from joining as this rank.
    pub(crate) claims: Mutex<Vec<Descriptor<UnixDatagram>>>,
    /// What peers may map of this rank's memory.
    pub(crate) window: Mutex<Option<Exposed>>,
    pub(crate) is_presumed: AtomicBool,
    pub(crate) closing: AtomicBool,
    closed: AtomicBool,
    /// How often each split was made, so that a repeated one gets a new id.
    splits: Mutex<BTreeMap<u64, u64>>,
}

impl Group {
    pub(crate) fn open(
        process: &'static Process,
        GroupResources { file, connections, has_cores_for_all }: GroupResources,
        id: u64,
        rank: u32,
        members: Vec<GroupMember>,
        settings: GroupSettings,
    ) -> Result<Arc<Self>, GroupError> {
        let segment = Arc::new(file.segment(id, members.iter().map(|member| member.remote.is_some()).collect())?);
        let peers: BTreeMap<_, _> =
            (0..).zip(&members).filter_map(|(rank, member)| Some((rank, member.remote?))).collect();
        let connections = connections.filter(|_| !peers.is_empty());
        let group = Arc::new(Self {
            remote: connections.map(|connections| RemoteRanks::new(connections, id, rank, segment.clone(), peers)),
            segment,
            process,
            id,
            rank,
            members,
            settings,
            has_cores_for_all,
            pending: Arc::new(PendingOperations::new(id, rank)),
            rounds: AtomicU64::new(0),
            claims: Mutex::default(),
            window: Mutex::default(),
            is_presumed: AtomicBool::new(false),
            closing: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            splits: Mutex::default(),
        });
        group.segment.rank_status(rank).buffer_megabytes.store(group.settings.buffer_megabytes, SeqCst);
        process.add_rank(&group.pending);
        Ok(group)
    }

    /// A group of some of these ranks, in which this one is `ranks[rank]`. It waits for nobody.
    pub fn split(
        &self,
        label: impl Serialize,
        ranks: &[u32],
        rank: u32,
        settings: GroupSettings,
    ) -> Result<Arc<Self>, GroupError> {
        let split = fingerprint((self.id, label, ranks));
        let repeat = *self.splits.lock().entry(split).and_modify(|count| *count += 1).or_default();
        let members = ranks.iter().map(|&rank| self.members[rank as usize].clone()).collect();
        let resources = GroupResources {
            file: self.segment.file.clone(),
            connections: self.remote.as_ref().map(|remote| remote.connections.clone()),
            has_cores_for_all: self.has_cores_for_all,
        };
        Self::open(self.process, resources, fingerprint((split, repeat)), rank, members, settings)
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.members.len() as u32
    }

    pub fn settings(&self) -> &GroupSettings {
        &self.settings
    }

    pub fn place(&self, rank: u32) -> &RankPlacement {
        &self.members[rank as usize].place
    }

    /// Whether its ranks were started apart, and count as one job only because no others came.
    pub fn is_presumed(&self) -> bool {
        self.is_presumed.load(SeqCst)
    }

    /// Whether `rank` is on another host.
    #[inline]
    pub fn is_remote(&self, rank: u32) -> bool {
        self.members[rank as usize].remote.is_some()
    }

    /// Whether `rank` was on this host, and its process has ended.
    pub(crate) fn is_dead(&self, rank: u32) -> bool {
        !self.is_remote(rank) && !self.process.is_alive(self.members[rank as usize].peer.id)
    }

    #[inline]
    pub(crate) fn device(&self) -> DeviceId {
        self.place(self.rank).device
    }

    /// Says that this thread of the program makes calls for this rank.
    #[inline]
    pub fn note_caller(&self) {
        self.process.note_caller(self.device());
    }

    /// Runs `submit`, which enqueues an operation and puts it in a stream. Between the two, no stream shows it.
    #[inline]
    pub fn submitting<T>(&self, submit: impl FnOnce() -> T) -> T {
        self.pending.submitters.fetch_add(1, SeqCst);
        let outcome = submit();
        self.pending.submitters.fetch_sub(1, SeqCst);
        outcome
    }

    /// Whether some thread is inside [`Self::submitting`].
    pub fn is_submitting(&self) -> bool {
        self.pending.submitters.load(SeqCst) > 0
    }

    /// Leaves the group. Operations that are still pending get `grace` to finish, and then fail.
    pub fn close(&self, grace: Duration) {
        let status = self.segment.rank_status(self.rank);
        let deadline = Instant::now() + grace;
        if self.closing.swap(true, SeqCst) {
            return;
        }
        let idle = || self.pending.queue.lock().is_empty().then_some(());
        while idle().is_none() && Instant::now() < deadline {
            self.process.sim.streams.hurry();
            status.futex.sleep_unless(idle, TICK);
        }
        self.closed.store(true, SeqCst);
        self.claims.lock().clear();
        status.left.store(true, SeqCst);
        self.segment.group_status().departures.fetch_add(1, SeqCst);
        self.segment.wake_all();
        if let Some(remote) = &self.remote {
            remote.leave();
        }
        if let Some(window) = self.window.lock().take().filter(|_| status.is_mapped.load(SeqCst)) {
            let neighbours = (0..).zip(&self.members).filter(|(_, member)| member.remote.is_none());
            lingering::keep(window, &self.segment, neighbours.map(|(rank, member)| (rank, member.peer.id)).collect());
        }
        lingering::release(self.process);
    }

    #[inline]
    pub(crate) fn check_open(&self) -> Result<(), GroupError> {
        if self.closed.load(SeqCst) {
            return Err(GroupError::new(
                Cause::Closed,
                format!("{} left the group before this call was done", self.who()),
            ));
        }
        Ok(())
    }

    /// This rank, for messages.
    pub(crate) fn who(&self) -> String {
        format!("rank {} of {:?}", self.rank, self.settings.name)
    }

    /// The ranks that have yet to make a collective call.
    pub(crate) fn absent(&self, is_present: impl Fn(&RankStatus) -> bool) -> Vec<(u32, Sequence)> {
        let absent = (0..self.size()).filter(|&rank| !is_present(self.segment.rank_status(rank)));
        absent.map(|rank| (rank, Sequence::Collective)).collect()
    }

    /// Sets `flags`, which fails their sequences for every rank, since this one can no longer keep in step there.
    #[cold]
    pub(crate) fn give_up<'a>(
        &self,
        flags: impl IntoIterator<Item = &'a ErrorFlag>,
        error: impl Into<OperationError>,
    ) -> OperationError {
        let error = error.into();
        let reason = error.for_peers(&self.who());
        let flags = Vec::from_iter(flags);
        flags.iter().for_each(|flag| self.segment.set_error(flag, &reason));
        if let Some(remote) = &self.remote {
            remote.fail(&flags, &reason);
        }
        error
    }

    /// Shows each rank's call. In a large group, ranks that made the same one share a line.
    pub(crate) fn mismatch(&self, calls: Vec<(u32, String)>) -> GroupError {
        const LINE_FOR_EACH: usize = 16;
        let mut lines = Vec::<(Vec<u32>, &String)>::new();
        for (rank, call) in &calls {
            match lines.iter_mut().find(|(_, other)| calls.len() > LINE_FOR_EACH && *other == call) {
                Some((ranks, _)) => ranks.push(*rank),
                None => lines.push((vec![*rank], call)),
            }
        }
        let GroupSettings { name, call_prefix, .. } = &self.settings;
        let lines = lines.into_iter().map(|(ranks, call)| format!("\n  {}: {call_prefix}{call}", name_ranks(ranks)));
        GroupError::new(
            Cause::Mismatch,
            format!("the ranks of {name:?} made different calls:{}", String::from_iter(lines)),
        )
    }
}
