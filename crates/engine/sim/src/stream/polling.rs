//! Finds out whether the program is polling memory that deferred work will write.
//!
//! A pause must not finish such work, or a missing synchronize would show only on a fast machine. But a program may
//! wait by reading a flag until it changes, and that must end. The two differ in what they read: a write is run once
//! its destination was read in two separate looks. So the first read always finds the old bytes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rangemap::RangeSet;

use super::task::{Blocking, Op};
use crate::host::page_use::{WatchedPages, overlaps};
use crate::id::Point;
use crate::memory::{Access, Memory, Region};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);
/// In how many looks a destination must have been read.
const READS: u32 = 2;

/// Memory that a deferred task will write.
#[derive(Clone, Copy)]
pub(super) struct DeferredWrite {
    pub task: Point,
    pub region: Region,
}

fn span(region: &Region) -> Range<usize> {
    region.addr().get()..region.addr().get() + region.size()
}

/// Adds what `op` writes. The many parts of a strided view count as the one range around them.
pub(super) fn add_writes(op: &Op, task: Point, memory: &Memory, writes: &mut impl Extend<DeferredWrite>) {
    let mut ranges = Vec::<(Region, usize)>::new();
    op.for_each_write(|region| match ranges.last_mut() {
        _ if region.size() == 0 => {}
        Some((first, end)) if first.block() == region.block() && first.block() != 0 => {
            *end = span(&region).end.max(*end);
            if region.addr().get() < first.addr().get() {
                *first = region;
            }
        }
        _ => ranges.push((region, span(&region).end)),
    });
    let whole = |(first, end): (Region, usize)| {
        let region = memory.region(first.addr(), end - first.addr().get()).ok();
        region.filter(|region| region.block() == first.block()).unwrap_or(first)
    };
    writes.extend(ranges.into_iter().map(whole).map(|region| DeferredWrite { task, region }));
}

/// The device memory that calls and tasks have read since the last look. The host can poll it only through them.
#[derive(Default)]
pub(super) struct DeviceReads {
    is_wanted: AtomicBool,
    ranges: Mutex<RangeSet<usize>>,
    /// A kernel has run, which may have read anything.
    by_kernel: AtomicBool,
}

impl DeviceReads {
    #[inline]
    pub fn note(&self, op: &Op) {
        if self.is_wanted.load(Relaxed) {
            self.record(op);
        }
    }

    #[cold]
    fn record(&self, op: &Op) {
        if op.blocking() == Blocking::Program {
            self.by_kernel.store(true, Relaxed);
        }
        op.for_each_access(|access| {
            if let Access::Read(region) = access
                && region.place().is_device()
                && region.size() > 0
            {
                self.ranges.lock().insert(span(&region));
            }
        });
    }

    /// Whether a kernel has started since this was last asked.
    pub fn take_kernel(&self) -> bool {
        self.by_kernel.swap(false, Relaxed)
    }

    fn take_ranges(&self) -> RangeSet<usize> {
        std::mem::take(&mut self.ranges.lock())
    }
}

/// A deferred write, as one look sees it.
pub(super) struct Candidate {
    pub write: DeferredWrite,
    /// A kernel may be waiting for it.
    pub is_read_by_kernel: bool,
}

/// Belongs to the watcher, which uses it without the scheduler's lock.
pub(super) struct PollDetector {
    memory: &'static Memory,
    device_reads: &'static DeviceReads,
    /// The host's bytes that are watched, and their pages.
    watched: Option<(Vec<Range<usize>>, WatchedPages)>,
    /// In how many looks each task's destination was read.
    reads: BTreeMap<Point, u32>,
    /// Looks grow rarer from here on.
    last_news: Instant,
    last_look: Instant,
    last_cost: Duration,
}

impl PollDetector {
    pub fn new(memory: &'static Memory, device_reads: &'static DeviceReads) -> Self {
        let now = Instant::now();
        Self {
            memory,
            device_reads,
            watched: None,
            reads: BTreeMap::new(),
            last_news: now,
            last_look: now,
            last_cost: Duration::ZERO,
        }
    }

    /// Says that there are new writes to watch.
    pub fn look_soon(&mut self) {
        self.last_news = Instant::now();
    }

    pub fn next_look(&self) -> Instant {
        let calm = self.last_look.saturating_duration_since(self.last_news);
        self.last_look + (calm / 4).max(self.last_cost).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)
    }

    pub fn is_watching(&self) -> bool {
        self.device_reads.is_wanted.load(Relaxed)
    }

    pub fn stop(&mut self) {
        self.device_reads.is_wanted.store(false, Relaxed);
        self.device_reads.take_ranges();
        self.watched = None;
        self.reads.clear();
    }

    /// The tasks that somebody waits for, or may wait for unseen.
    pub fn look(&mut self, candidates: &[Candidate]) -> Vec<Point> {
        let start = Instant::now();
        self.device_reads.is_wanted.store(true, Relaxed);
        let on_device = self.device_reads.take_ranges();
        let on_host = self.watched.as_ref().map(|(_, pages)| pages.touched()).unwrap_or_default();
        let mut awaited = Vec::new();
        let mut reads = BTreeMap::new();
        let mut host_bytes = Vec::new();
        let mut has_news = false;
        // A task that will find its memory freed writes nothing.
        for candidate in candidates.iter().filter(|candidate| self.memory.is_live(&candidate.write.region)) {
            let DeferredWrite { task, region } = candidate.write;
            let range = span(&region);
            let was_read = if region.place().is_device() {
                // Another process may poll it, or the host under another address.
                if !self.memory.is_private(&region) {
                    awaited.push(task);
                }
                candidate.is_read_by_kernel || on_device.overlaps(&range)
            } else {
                match self.memory.bytes(&region) {
                    Ok(bytes) if bytes.as_ptr().addr() == range.start => host_bytes.push((range.clone(), bytes)),
                    _ => awaited.push(task),
                }
                overlaps(&on_host, &range)
            };
            let before = self.reads.get(&task).copied().unwrap_or(0);
            let count = reads.entry(task).or_insert(before);
            if was_read {
                *count = before + 1;
                has_news = true;
            }
        }
        awaited.extend(reads.iter().filter(|&(_, &count)| count >= READS).map(|(&task, _)| task));
        self.reads = reads;

        let ranges: Vec<_> = host_bytes.iter().map(|(range, _)| range.clone()).collect();
        match &mut self.watched {
            Some((same, pages)) if *same == ranges && !on_host.is_empty() => pages.clear(),
            Some((same, _)) if *same == ranges => {}
            watched => {
                // The old watch goes first, since it takes its advice back.
                *watched = None;
                // SAFETY: tasks are to write these bytes, and `host_bytes` keeps them mapped.
                *watched = Some((ranges.clone(), unsafe { WatchedPages::new(ranges) }));
            }
        }
        self.last_look = Instant::now();
        self.last_cost = self.last_look - start;
        if has_news {
            self.last_news = self.last_look;
        }
        awaited
    }
}
