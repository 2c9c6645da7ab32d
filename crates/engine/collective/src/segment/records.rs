//! What a segment holds. Every field is an atomic that is valid when zero.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use sim::memory::BufferLocation;

use crate::call::CollectiveCall;
use crate::futex::Futex;

/// Relaxed words. A reader may trust them once it sees the counter or flag that their writer stores next.
#[repr(transparent)]
pub struct AtomicWords<const N: usize>([AtomicU64; N]);

impl<const N: usize> AtomicWords<N> {
    #[inline]
    pub fn set(&self, words: [u64; N]) {
        self.0.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
    }

    #[inline]
    pub fn get(&self) -> [u64; N] {
        self.0.each_ref().map(|word| word.load(Relaxed))
    }
}

/// Zero until an error is set, and from then on one more than that error's offset in the log.
#[repr(transparent)]
pub struct ErrorFlag(pub(super) AtomicU64);

impl ErrorFlag {
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(SeqCst) != 0
    }
}

#[repr(C, align(128))]
pub struct BarrierCounter {
    /// The arrivals of this host's ranks, since the group began.
    pub arrivals: AtomicU64,
    pub futex: Futex,
}

/// What all ranks of the group write.
#[repr(C)]
pub struct GroupStatus {
    pub barrier: BarrierCounter,
    /// The error that ended the group's collectives.
    pub error: ErrorFlag,
    /// The bitwise complement of the first barrier at which a rank gave up, so that zero stands for none.
    first_failed_barrier: AtomicU64,
    /// In a group that spans hosts, the last barrier that some rank is known to have passed.
    pub passed: AtomicU64,
    /// Waiters do not yield their core before this reading of the monotonic clock, in microseconds.
    pub no_yields_until: AtomicU64,
    /// Grows when a rank has done something that a polling kernel may be waiting for.
    pub changes: AtomicU64,
    pub pollers: Futex,
    /// Ranks that have left.
    pub departures: AtomicU64,
    /// Ranks that will not touch the segment again.
    pub(super) releases: AtomicU64,
    pub(super) log_end: AtomicU64,
}

impl GroupStatus {
    /// Notes that a rank gave up after it had arrived at barrier `number`.
    pub fn fail_barrier(&self, number: u64) {
        self.first_failed_barrier.fetch_max(!number, SeqCst);
    }

    /// Whether a rank gave up at barrier `number`, or at an earlier one.
    #[inline]
    pub fn has_failed_by(&self, number: u64) -> bool {
        let first_failed = !self.first_failed_barrier.load(SeqCst);
        first_failed <= number
    }
}

/// What one rank says of itself.
#[repr(C, align(128))]
pub struct RankStatus {
    /// Its own arrivals at the barrier.
    pub arrivals: AtomicU64,
    /// Where the rank sleeps, except at the barrier.
    pub futex: Futex,
    pub left: AtomicBool,
    /// Its first collective is in its link slot.
    pub linked: AtomicBool,
    pub buffer_megabytes: AtomicU32,
    pub has_window: AtomicBool,
    pub window: AtomicWords<{ BufferLocation::WORDS }>,
    /// Some peer has mapped that window.
    pub is_mapped: AtomicBool,
    pub kernels: KernelStatus,
    /// The first deadlock that ended a wait of this rank, and the monotonic clock at the last one.
    pub deadlock: ErrorFlag,
    pub deadlocked_at: AtomicU64,
}

/// What the peers of a rank's kernels know of them.
#[repr(C)]
pub struct KernelStatus {
    /// One more than the rank that is using this one's window, or 0.
    pub window_holder: AtomicU32,
    pub window_futex: Futex,
    /// How many kernels have begun, and a fingerprint of their names in order.
    pub launches: AtomicU64,
    pub history: AtomicU64,
    pub running: AtomicU32,
    /// Those of them that can do nothing but poll, and the group's `changes` when one last looked.
    pub polling: AtomicU32,
    pub looked_at: AtomicU64,
    /// The last round of their tasks that the rank was ready to start.
    pub offered: AtomicU64,
}

/// Sends from one rank to another, one at a time.
#[repr(C, align(128))]
pub struct Channel {
    /// How many sends were posted.
    pub posted: AtomicU64,
    /// How many of them the receiver has copied.
    pub taken: AtomicU64,
    pub error: ErrorFlag,
    pub message: AtomicWords<2>,
    pub location: AtomicWords<{ BufferLocation::WORDS }>,
    /// The first message that the sender named, and the first that the receiver did.
    pub first: [AtomicWords<2>; 2],
    pub linked: [AtomicBool; 2],
}

/// A rank's call, and where its buffers are.
#[repr(C, align(64))]
pub struct CallHeader {
    pub call: AtomicWords<{ CollectiveCall::WORDS }>,
    pub flags: AtomicU64,
    pub input: AtomicWords<{ BufferLocation::WORDS }>,
    pub output: AtomicWords<{ BufferLocation::WORDS }>,
}

/// Comes before the result of a small AllReduce, which the last rank to arrive leaves for those that sleep.
#[repr(C, align(64))]
pub struct ResultHeader {
    /// The number of the barrier that the result belongs to.
    pub barrier: AtomicU64,
}
