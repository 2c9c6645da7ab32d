//! The memory that a group's ranks share. It starts as zeros, and costs only the pages that are used.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};

use sim::memory::{Bytes, Location, SharedFile};

use crate::bell::Bell;
use crate::view::View;
use crate::{Call, Cause, Error};

/// The most input that a slot can carry.
pub const PAYLOAD: usize = 8 << 10;
/// Groups that one meeting can lead to, its own included.
const MAX_GROUPS: usize = 1 << 16;
const DIRECTORY: usize = MAX_GROUPS * size_of::<u64>();
const LOG: usize = 256 << 10;
const CACHE_LINE: usize = 128;
/// A multiple of every CPU's page size.
const PAGE: usize = 64 << 10;

/// # Safety
/// The type holds only atomics, so it is valid when zero and while other processes change it.
unsafe trait Shared {}

macro_rules! shared {
    ($($type:ty),*) => {$(
        // SAFETY: see the type's fields.
        unsafe impl Shared for $type {}
    )*};
}
shared!(AtomicU8, AtomicU64, Head, Seat, Channel, Header, Outcome);

#[inline]
fn array<T: Shared>(bytes: &Bytes, offset: usize, count: usize) -> &[T] {
    let start = bytes.as_ptr().wrapping_add(offset).cast::<T>();
    assert!(offset + count * size_of::<T>() <= bytes.size() && start.is_aligned());
    // SAFETY: in range and aligned, and `T` is `Shared`.
    unsafe { std::slice::from_raw_parts(start, count) }
}

/// Published by a later store to a counter.
#[repr(transparent)]
pub struct Words<const N: usize>([AtomicU64; N]);

impl<const N: usize> Words<N> {
    #[inline]
    pub fn set(&self, words: [u64; N]) {
        self.0.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
    }

    #[inline]
    pub fn get(&self) -> [u64; N] {
        self.0.each_ref().map(|word| word.load(Relaxed))
    }
}

/// Blows once and for good. It then holds the place of the reason in the log.
#[repr(transparent)]
pub struct Fuse(AtomicU64);

impl Fuse {
    #[inline]
    pub fn is_blown(&self) -> bool {
        self.0.load(SeqCst) != 0
    }
}

#[repr(C, align(128))]
pub struct Barrier {
    /// Of all ranks, since the group began.
    pub arrivals: AtomicU64,
    pub bell: Bell,
}

#[repr(C)]
pub struct Head {
    pub barrier: Barrier,
    /// For collectives.
    pub fuse: Fuse,
    /// The complement of the first meeting that a rank gave up in, so that zero stands for none.
    pub spoilt_from: AtomicU64,
    /// Waiters do not yield their core before this reading of the monotonic clock, in microseconds.
    pub no_yields_until: AtomicU64,
    /// Ranks that have left.
    pub departures: AtomicU64,
    /// Ranks that will not touch the board again.
    releases: AtomicU64,
    log_end: AtomicU64,
}

/// What one rank says of itself.
#[repr(C, align(128))]
pub struct Seat {
    /// Its own arrivals at the barrier.
    pub arrivals: AtomicU64,
    /// For everything but collectives.
    pub bell: Bell,
    pub left: AtomicBool,
    /// Its first collective is in its link slot.
    pub linked: AtomicBool,
    pub buffer_megabytes: AtomicU32,
    pub has_window: AtomicBool,
    pub window: Words<{ Location::WORDS }>,
    /// The first deadlock that ended a wait of this rank, and the monotonic clock at the last one.
    pub deadlock: Fuse,
    pub deadlocked_at: AtomicU64,
}

/// From one rank to another, one message at a time.
#[repr(C, align(128))]
pub struct Channel {
    pub posted: AtomicU64,
    pub taken: AtomicU64,
    pub fuse: Fuse,
    pub message: Words<2>,
    pub location: Words<{ Location::WORDS }>,
    /// The first message that the sender named, and the first that the receiver did.
    pub first: [Words<2>; 2],
    pub linked: [AtomicBool; 2],
}

#[repr(C, align(64))]
pub struct Header {
    pub call: Words<{ Call::WORDS }>,
    pub flags: AtomicU64,
    pub input: Words<{ Location::WORDS }>,
    pub output: Words<{ Location::WORDS }>,
}

/// Heads the result of a small AllReduce, which the last rank to arrive leaves for those that sleep.
#[repr(C, align(64))]
pub struct Outcome {
    /// The meeting that the result is of.
    pub meeting: AtomicU64,
}

/// Where one rank puts one collective.
pub struct Slot<'a> {
    pub header: &'a Header,
    pub lists: &'a [AtomicU64],
    pub payload: View<'a>,
}

/// Collectives use two slots in turn, so that a rank may post its next while others still read its last.
#[derive(Clone, Copy)]
pub enum Shelf {
    Even,
    Odd,
    Link,
}

/// The file with the boards of a meeting's group and of all that are split from it.
pub struct Hall {
    file: SharedFile,
    /// The id of each board's group.
    directory: Bytes,
    board_size: usize,
}

impl Hall {
    pub fn new(file: SharedFile, ranks: u32) -> Result<Arc<Self>, Error> {
        let directory = file.map(0, DIRECTORY)?;
        Ok(Arc::new(Self { file, directory, board_size: Layout::of(ranks as usize).size }))
    }

    /// The board of a group, whichever of its ranks asks first.
    pub fn board(self: &Arc<Self>, group: u64, ranks: u32) -> Result<Board, Error> {
        let id = group.max(1);
        let claim = |entry: &AtomicU64| entry.compare_exchange(0, id, SeqCst, SeqCst).err().is_none_or(|it| it == id);
        let index = array(&self.directory, 0, MAX_GROUPS).iter().position(claim).ok_or_else(|| {
            Error::new(Cause::System, format!("npushim splits at most {} groups from one", MAX_GROUPS - 1))
        })?;
        let (offset, layout) = ((DIRECTORY + index * self.board_size) as u64, Layout::of(ranks as usize));
        Ok(Board { bytes: self.file.map(offset, layout.size)?, hall: self.clone(), offset, layout })
    }
}

struct Layout {
    ranks: usize,
    slot_size: usize,
    slots: usize,
    outcomes: usize,
    channels: usize,
    log: usize,
    size: usize,
}

impl Layout {
    fn of(ranks: usize) -> Self {
        let slot_size = (Self::payload(ranks) + PAYLOAD).next_multiple_of(CACHE_LINE);
        let slots = size_of::<Head>() + ranks * size_of::<Seat>();
        let outcomes = slots + 3 * ranks * slot_size;
        let channels = outcomes + 2 * slot_size;
        let log = channels + ranks * ranks * size_of::<Channel>();
        Self { ranks, slot_size, slots, outcomes, channels, log, size: (log + LOG).next_multiple_of(PAGE) }
    }

    #[inline]
    fn slot(&self, rank: u32, shelf: Shelf) -> usize {
        self.slots + (shelf as usize * self.ranks + rank as usize) * self.slot_size
    }

    fn payload(ranks: usize) -> usize {
        size_of::<Header>() + (ranks * Call::WORDS_PER_RANK * size_of::<u64>()).next_multiple_of(64)
    }
}

pub struct Board {
    pub hall: Arc<Hall>,
    bytes: Bytes,
    offset: u64,
    layout: Layout,
}

impl Board {
    #[inline]
    pub fn head(&self) -> &Head {
        &array(&self.bytes, 0, 1)[0]
    }

    #[inline]
    pub fn seat(&self, rank: u32) -> &Seat {
        &array(&self.bytes, size_of::<Head>(), self.layout.ranks)[rank as usize]
    }

    #[inline]
    pub fn slot(&self, rank: u32, shelf: Shelf) -> Slot<'_> {
        let (ranks, start) = (self.layout.ranks, self.layout.slot(rank, shelf));
        Slot {
            header: &array(&self.bytes, start, 1)[0],
            lists: array(&self.bytes, start + size_of::<Header>(), ranks * Call::WORDS_PER_RANK),
            payload: View::of(&self.bytes).part(start + Layout::payload(ranks), PAYLOAD),
        }
    }

    /// Starts to fetch a slot's header and the first `len` bytes of its payload.
    #[inline]
    pub fn prefetch(&self, rank: u32, shelf: Shelf, len: usize, intent: dtype::cpu::Intent) {
        let start = self.bytes.as_ptr().addr() + self.layout.slot(rank, shelf);
        let payload = start + Layout::payload(self.layout.ranks);
        dtype::cpu::prefetch(start, intent);
        (payload..payload + len).step_by(64).for_each(|line| dtype::cpu::prefetch(line, intent));
    }

    #[inline]
    pub fn outcome(&self, shelf: Shelf) -> (&Outcome, View<'_>) {
        let start = self.layout.outcomes + shelf as usize * self.layout.slot_size;
        (&array(&self.bytes, start, 1)[0], View::of(&self.bytes).part(start + size_of::<Outcome>(), PAYLOAD))
    }

    #[inline]
    pub fn channel(&self, from: u32, to: u32) -> &Channel {
        let Layout { ranks, channels, .. } = self.layout;
        &array(&self.bytes, channels, ranks * ranks)[from as usize * ranks + to as usize]
    }

    fn log(&self) -> &[AtomicU8] {
        array(&self.bytes, self.layout.log, LOG)
    }

    /// Wakes every rank, for news that any of them may care about.
    pub fn ring_all(&self) {
        self.head().barrier.bell.ring();
        (0..self.layout.ranks as u32).for_each(|rank| self.seat(rank).bell.ring());
    }

    /// The first reason stays.
    pub fn blow(&self, fuse: &Fuse, reason: &Error) {
        if fuse.is_blown() {
            return;
        }
        let text = serde_json::to_vec(reason).unwrap_or_default();
        let start = self.head().log_end.fetch_add(text.len() as u64 + 1, SeqCst);
        self.log().iter().skip(start as usize).zip(text).for_each(|(byte, value)| byte.store(value, Relaxed));
        _ = fuse.0.compare_exchange(0, start + 1, SeqCst, SeqCst);
        self.ring_all();
    }

    #[inline]
    pub fn check(&self, fuse: &Fuse) -> Result<(), Error> {
        match fuse.0.load(SeqCst) {
            0 => Ok(()),
            mark => Err(self.reason(mark as usize - 1)),
        }
    }

    #[cold]
    fn reason(&self, start: usize) -> Error {
        let text = self.log().iter().skip(start).map(|byte| byte.load(Relaxed)).take_while(|&byte| byte != 0);
        serde_json::from_slice(&text.collect::<Vec<_>>())
            .unwrap_or_else(|_| Error::new(Cause::PeerFailed, "an earlier call between these ranks failed"))
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if self.head().releases.fetch_add(1, SeqCst) + 1 == self.layout.ranks as u64 {
            self.hall.file.discard(self.offset, self.layout.size);
        }
    }
}
