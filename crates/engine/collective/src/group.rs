//! One rank's handle on a group of ranks.

use std::collections::BTreeMap;
use std::os::unix::net::UnixDatagram;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sim::DeviceId;
use sim::host::fork::ClosedInChild;
use sim::memory::{Exposed, Extent, Location};

use crate::board::{Board, Fuse, Hall, Seat};
use crate::error::name_ranks;
use crate::operation::Lane;
use crate::process::Peer;
use crate::turn::Turns;
use crate::wait::{Condition, TICK, Waiter};
use crate::{Caller, Cause, Error, Place, Process, RunError, fingerprint};

#[derive(Clone)]
pub struct Settings {
    /// For messages.
    pub name: String,
    /// What the API puts before `AllReduce` or `Send` in the name of a function.
    pub call_prefix: &'static str,
    /// How long the host waits for peers.
    pub link_timeout: Duration,
    /// How long a task does. `None` is for ever.
    pub run_timeout: Option<Duration>,
    /// Whether linking compares the ranks' calls. Running them always does.
    pub compares_at_link: bool,
    /// The size of the hardware's staging buffer, on which ranks that link must agree.
    pub buffer_megabytes: u32,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub peer: Arc<Peer>,
    pub place: Place,
}

pub struct Group {
    pub(crate) process: &'static Process,
    /// The same on every rank.
    pub(crate) id: u64,
    pub(crate) rank: u32,
    pub(crate) members: Vec<Member>,
    pub(crate) settings: Settings,
    pub(crate) board: Board,
    pub(crate) has_cores_for_all: bool,
    pub(crate) turns: Mutex<Turns>,
    /// Collectives so far.
    pub(crate) rounds: AtomicU64,
    /// Keeps others from taking this rank.
    pub(crate) claim: Mutex<Option<ClosedInChild<UnixDatagram>>>,
    pub(crate) closing: AtomicBool,
    closed: AtomicBool,
    /// How often each split was made, which tells a repeat from its forerunner.
    splits: Mutex<BTreeMap<u64, u64>>,
}

impl Group {
    pub(crate) fn open(
        process: &'static Process,
        hall: &Arc<Hall>,
        id: u64,
        rank: u32,
        members: Vec<Member>,
        settings: Settings,
        has_cores_for_all: bool,
    ) -> Result<Arc<Self>, Error> {
        let group = Arc::new(Self {
            board: hall.board(id, members.len() as u32)?,
            process,
            id,
            rank,
            members,
            settings,
            has_cores_for_all,
            turns: Mutex::default(),
            rounds: AtomicU64::new(0),
            claim: Mutex::new(None),
            closing: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            splits: Mutex::default(),
        });
        group.board.seat(rank).buffer_megabytes.store(group.settings.buffer_megabytes, SeqCst);
        process.enrol(&group);
        Ok(group)
    }

    /// A group of some of these ranks, in which this one is `ranks[rank]`. It waits for nobody.
    pub fn split(
        &self,
        label: impl std::hash::Hash,
        ranks: &[u32],
        rank: u32,
        settings: Settings,
    ) -> Result<Arc<Self>, Error> {
        let split = fingerprint((self.id, label, ranks));
        let repeat = *self.splits.lock().entry(split).and_modify(|count| *count += 1).or_default();
        let members = ranks.iter().map(|&rank| self.members[rank as usize].clone()).collect();
        Self::open(
            self.process,
            &self.board.hall,
            fingerprint((split, repeat)),
            rank,
            members,
            settings,
            self.has_cores_for_all,
        )
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.members.len() as u32
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn place(&self, rank: u32) -> &Place {
        &self.members[rank as usize].place
    }

    #[inline]
    pub(crate) fn device(&self) -> DeviceId {
        self.place(self.rank).device
    }

    /// Says that this thread of the program makes calls for this rank, so it is no deadlock while the thread is free.
    #[inline]
    pub fn note_caller(&self) {
        self.process.note_caller(self.device());
    }

    /// Leaves the group. Operations that are still pending get `patience` to finish, and then fail.
    pub fn close(&self, patience: Duration) {
        let (seat, deadline) = (self.board.seat(self.rank), Instant::now() + patience);
        if self.closing.swap(true, SeqCst) {
            return;
        }
        let idle = || self.turns.lock().is_empty().then_some(());
        while idle().is_none() && Instant::now() < deadline {
            self.process.hurry(self.device());
            seat.bell.sleep_unless(idle, TICK);
        }
        self.closed.store(true, SeqCst);
        self.claim.lock().take();
        seat.left.store(true, SeqCst);
        self.board.head().departures.fetch_add(1, SeqCst);
        self.board.ring_all();
    }

    #[inline]
    pub(crate) fn check_open(&self) -> Result<(), Error> {
        if self.closed.load(SeqCst) {
            return Err(Error::new(Cause::Closed, format!("{} left the group before this call was done", self.who())));
        }
        Ok(())
    }

    /// Lets peers reach an allocation for as long as the group lasts.
    pub fn open_window(&self, window: &Exposed) {
        let seat = self.board.seat(self.rank);
        seat.window.set(window.location.to_words());
        seat.has_window.store(true, SeqCst);
        self.board.ring_all();
    }

    /// A rank's window, once it has opened one.
    pub fn window(&self, rank: u32) -> Result<Extent, Error> {
        let waiter = Waiter { group: self, caller: Caller::Kernel, what: &format!("Window(of rank {rank})") };
        let seat = self.board.seat(rank);
        waiter.wait(&self.board.seat(self.rank).bell, &OpenWindow { seat, rank })?;
        Ok(waiter.memory_of(rank)?.extent(Location::from_words(seat.window.get())))
    }

    pub(crate) fn who(&self) -> String {
        format!("rank {} of {:?}", self.rank, self.settings.name)
    }

    /// The ranks that have yet to make a collective call.
    pub(crate) fn absent(&self, is_present: impl Fn(&Seat) -> bool) -> Vec<(u32, Lane)> {
        let absent = (0..self.size()).filter(|&rank| !is_present(self.board.seat(rank)));
        absent.map(|rank| (rank, Lane::Collective)).collect()
    }

    /// Ends the lanes behind `fuses` for every rank, since this one can no longer keep in step there.
    #[cold]
    pub(crate) fn give_up<'a>(
        &self,
        fuses: impl IntoIterator<Item = &'a Fuse>,
        error: impl Into<RunError>,
    ) -> RunError {
        let error = error.into();
        let reason = error.for_peers(&self.who());
        fuses.into_iter().for_each(|fuse| self.board.blow(fuse, &reason));
        error
    }

    /// Shows each rank's call. In a large group, ranks that made the same one share a line.
    pub(crate) fn mismatch(&self, calls: Vec<(u32, String)>) -> Error {
        const LINE_FOR_EACH: usize = 16;
        let mut lines = Vec::<(Vec<u32>, &String)>::new();
        for (rank, call) in &calls {
            match lines.iter_mut().find(|(_, other)| calls.len() > LINE_FOR_EACH && *other == call) {
                Some((ranks, _)) => ranks.push(*rank),
                None => lines.push((vec![*rank], call)),
            }
        }
        let Settings { name, call_prefix, .. } = &self.settings;
        let lines = lines.into_iter().map(|(ranks, call)| format!("\n  {}: {call_prefix}{call}", name_ranks(ranks)));
        Error::new(Cause::Mismatch, format!("the ranks of {name:?} made different calls:{}", String::from_iter(lines)))
    }
}

struct OpenWindow<'a> {
    seat: &'a Seat,
    rank: u32,
}

impl Condition for OpenWindow<'_> {
    fn is_met(&self) -> bool {
        self.seat.has_window.load(SeqCst)
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        vec![(self.rank, Lane::Collective)]
    }
}
