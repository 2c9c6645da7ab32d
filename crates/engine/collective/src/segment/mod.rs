//! The layout of the memory that a group's ranks share: its segment. It starts as zeros, and costs only the pages that
//! are used. This file hands out references to its atomics; the protocols that use them are elsewhere.
//!
//! In order, a segment holds the group's status, each rank's status, three call slots for each rank, two shared
//! results, a channel for each ordered pair of ranks, and a log of errors. The status and slots of a rank on another
//! host lie in a mirror, which has the same layout and is this rank's alone.

mod records;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64};

use serde::{Deserialize, Serialize};
use sim::memory::{Bytes, SharedFile};

pub use self::records::{CallHeader, Channel, ErrorFlag, GroupStatus, KernelStatus, RankStatus, ResultHeader};
use crate::call::CollectiveCall;
use crate::error::{Cause, GroupError};
use crate::view::ByteView;

/// The most input that a slot can carry.
pub const PAYLOAD: usize = 8 << 10;
/// How many segments a file holds: that of the first group, and those of groups split from it.
const MAX_GROUPS: usize = 1 << 16;
const DIRECTORY: usize = MAX_GROUPS * size_of::<u64>();
const LOG: usize = 256 << 10;
const CACHE_LINE: usize = 128;
/// A multiple of every CPU's page size.
const PAGE: usize = 64 << 10;

/// # Safety
/// The type holds only atomics, so it is valid when zero and while other processes change it.
unsafe trait AllAtomic {}

macro_rules! all_atomic {
    ($($type:ty),*) => {$(
        // SAFETY: see the type's fields.
        unsafe impl AllAtomic for $type {}
    )*};
}
all_atomic!(AtomicU8, AtomicU64, GroupStatus, RankStatus, Channel, CallHeader, ResultHeader);

#[inline]
fn array<T: AllAtomic>(bytes: &Bytes, offset: usize, count: usize) -> &[T] {
    let start = bytes.as_ptr().wrapping_add(offset).cast::<T>();
    assert!(offset + count * size_of::<T>() <= bytes.size() && start.is_aligned());
    // SAFETY: in range and aligned, and `T` is `AllAtomic`.
    unsafe { std::slice::from_raw_parts(start, count) }
}

/// Where one rank puts one collective.
pub struct CallSlot<'a> {
    pub header: &'a CallHeader,
    /// The blocks of a call that lists them.
    pub lists: &'a [AtomicU64],
    /// A copy of a small input.
    pub payload: ByteView<'a>,
}

/// Collectives use two slots in turn, so that a rank may post its next while others still read its last.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SlotKind {
    Even,
    Odd,
    /// The rank's first call, which peers compare with theirs when they link.
    Link,
}

/// The file with the segments of a group and of all that are split from it.
pub struct SegmentFile {
    shared: SharedFile,
    /// The id of each segment's group.
    directory: Bytes,
    segment_size: usize,
}

impl SegmentFile {
    pub fn new(file: SharedFile, ranks: u32) -> Result<Arc<Self>, GroupError> {
        let directory = file.map(0, DIRECTORY)?;
        Ok(Arc::new(Self { shared: file, directory, segment_size: SegmentLayout::of(ranks as usize).size }))
    }

    /// The segment of a group, whichever of its ranks asks first. `is_remote` has an entry for each rank.
    pub fn segment(self: &Arc<Self>, group: u64, is_remote: Vec<bool>) -> Result<Segment, GroupError> {
        let id = group.max(1);
        let claim =
            |entry: &AtomicU64| entry.compare_exchange(0, id, SeqCst, SeqCst).err().is_none_or(|owner| owner == id);
        let index = array(&self.directory, 0, MAX_GROUPS).iter().position(claim).ok_or_else(|| {
            GroupError::new(Cause::System, format!("npushim splits at most {} groups from one", MAX_GROUPS - 1))
        })?;
        let offset = (DIRECTORY + index * self.segment_size) as u64;
        let layout = SegmentLayout::of(is_remote.len());
        let local_ranks = is_remote.iter().filter(|&&is_remote| !is_remote).count() as u64;
        let mirror = if is_remote.contains(&true) {
            let bytes = SharedFile::create("npushim-mirror")?.map(0, layout.results.next_multiple_of(PAGE))?;
            Some(Mirror { bytes, is_remote })
        } else {
            None
        };
        let bytes = self.shared.map(offset, layout.size)?;
        Ok(Segment { bytes, mirror, local_ranks, file: self.clone(), offset, layout })
    }
}

/// Offsets and sizes in a segment, in bytes.
struct SegmentLayout {
    ranks: usize,
    slot_size: usize,
    slots: usize,
    results: usize,
    channels: usize,
    log: usize,
    size: usize,
}

impl SegmentLayout {
    fn of(ranks: usize) -> Self {
        let slot_size = (Self::payload(ranks) + PAYLOAD).next_multiple_of(CACHE_LINE);
        let slots = size_of::<GroupStatus>() + ranks * size_of::<RankStatus>();
        let results = slots + 3 * ranks * slot_size;
        let channels = results + 2 * slot_size;
        let log = channels + ranks * ranks * size_of::<Channel>();
        Self { ranks, slot_size, slots, results, channels, log, size: (log + LOG).next_multiple_of(PAGE) }
    }

    #[inline]
    fn slot(&self, rank: u32, slot_kind: SlotKind) -> usize {
        self.slots + (slot_kind as usize * self.ranks + rank as usize) * self.slot_size
    }

    fn payload(ranks: usize) -> usize {
        size_of::<CallHeader>() + (ranks * CollectiveCall::WORDS_PER_RANK * size_of::<u64>()).next_multiple_of(64)
    }
}

struct Mirror {
    bytes: Bytes,
    is_remote: Vec<bool>,
}

/// One rank's mapping of its group's segment.
pub struct Segment {
    pub file: Arc<SegmentFile>,
    /// Those that share it.
    pub local_ranks: u64,
    bytes: Bytes,
    mirror: Option<Mirror>,
    offset: u64,
    layout: SegmentLayout,
}

impl Segment {
    pub fn ranks(&self) -> usize {
        self.layout.ranks
    }

    #[inline]
    fn bytes_of(&self, rank: u32) -> &Bytes {
        match &self.mirror {
            Some(mirror) if mirror.is_remote[rank as usize] => &mirror.bytes,
            _ => &self.bytes,
        }
    }

    #[inline]
    pub fn group_status(&self) -> &GroupStatus {
        &array(&self.bytes, 0, 1)[0]
    }

    #[inline]
    pub fn rank_status(&self, rank: u32) -> &RankStatus {
        &array(self.bytes_of(rank), size_of::<GroupStatus>(), self.layout.ranks)[rank as usize]
    }

    #[inline]
    pub fn slot(&self, rank: u32, slot_kind: SlotKind) -> CallSlot<'_> {
        let ranks = self.layout.ranks;
        let start = self.layout.slot(rank, slot_kind);
        let bytes = self.bytes_of(rank);
        CallSlot {
            header: &array(bytes, start, 1)[0],
            lists: array(bytes, start + size_of::<CallHeader>(), ranks * CollectiveCall::WORDS_PER_RANK),
            payload: ByteView::of(bytes).part(start + SegmentLayout::payload(ranks), PAYLOAD),
        }
    }

    /// Starts to fetch a slot's header and the first `len` bytes of its payload.
    #[inline]
    pub fn prefetch(&self, rank: u32, slot_kind: SlotKind, len: usize, intent: dtype::cpu::Intent) {
        let start = self.bytes.as_ptr().addr() + self.layout.slot(rank, slot_kind);
        let payload = start + SegmentLayout::payload(self.layout.ranks);
        dtype::cpu::prefetch(start, intent);
        (payload..payload + len).step_by(64).for_each(|line| dtype::cpu::prefetch(line, intent));
    }

    #[inline]
    pub fn shared_result(&self, slot_kind: SlotKind) -> (&ResultHeader, ByteView<'_>) {
        let start = self.layout.results + slot_kind as usize * self.layout.slot_size;
        (&array(&self.bytes, start, 1)[0], ByteView::of(&self.bytes).part(start + size_of::<ResultHeader>(), PAYLOAD))
    }

    #[inline]
    pub fn channel(&self, from: u32, to: u32) -> &Channel {
        let SegmentLayout { ranks, channels, .. } = self.layout;
        &array(&self.bytes, channels, ranks * ranks)[from as usize * ranks + to as usize]
    }

    fn log(&self) -> &[AtomicU8] {
        array(&self.bytes, self.layout.log, LOG)
    }

    /// Wakes every rank, for a change that any of them may care about.
    pub fn wake_all(&self) {
        self.group_status().barrier.futex.wake();
        self.group_status().pollers.wake();
        (0..self.layout.ranks as u32).for_each(|rank| self.rank_status(rank).futex.wake());
    }

    /// Sets `flag` to `reason`, unless it is set, and wakes every rank.
    pub fn set_error(&self, flag: &ErrorFlag, reason: &GroupError) {
        if flag.is_set() {
            return;
        }
        let text = serde_json::to_vec(reason).unwrap_or_default();
        let start = self.group_status().log_end.fetch_add(text.len() as u64 + 1, SeqCst);
        self.log().iter().skip(start as usize).zip(text).for_each(|(byte, value)| byte.store(value, Relaxed));
        _ = flag.0.compare_exchange(0, start + 1, SeqCst, SeqCst);
        self.wake_all();
    }

    #[inline]
    pub fn check(&self, flag: &ErrorFlag) -> Result<(), GroupError> {
        match flag.0.load(SeqCst) {
            0 => Ok(()),
            mark => Err(self.reason(mark as usize - 1)),
        }
    }

    #[cold]
    fn reason(&self, start: usize) -> GroupError {
        let text = self.log().iter().skip(start).map(|byte| byte.load(Relaxed)).take_while(|&byte| byte != 0);
        serde_json::from_slice(&text.collect::<Vec<_>>())
            .unwrap_or_else(|_| GroupError::new(Cause::PeerFailed, "an earlier call between these ranks failed"))
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        if self.group_status().releases.fetch_add(1, SeqCst) + 1 == self.local_ranks {
            self.file.shared.discard(self.offset, self.layout.size);
        }
    }
}
