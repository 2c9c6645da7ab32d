//! The copies that `SetInput` had to queue behind runs that still use the input.
//!
//! To the program such a copy is done, so whatever else touches its target waits for it first.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rangemap::RangeMap;
use sim::memory::Region;
use sim::observe::running;
use sim::stream::{Point, Scheduler, StreamId};

use crate::view::addresses;

/// By the addresses of their targets.
static QUEUED: LazyLock<Mutex<RangeMap<usize, Point>>> = LazyLock::new(Mutex::default);
/// So that most calls take no lock.
static HAS_QUEUED: AtomicBool = AtomicBool::new(false);

pub fn queued(target: &[Region], copy: Point) {
    let mut queued = QUEUED.lock();
    target.iter().for_each(|region| queued.insert(addresses(region), copy));
    HAS_QUEUED.store(true, Ordering::Release);
}

/// The host has seen `copy` end. A later copy to its target is still to be waited for.
pub fn seen(target: &[Region], copy: Point) {
    let mut queued = QUEUED.lock();
    let entries = target.iter().flat_map(|region| queued.overlapping(addresses(region)));
    let ended: Vec<_> = entries.filter(|(_, point)| **point == copy).map(|(range, _)| range.clone()).collect();
    ended.into_iter().for_each(|range| queued.remove(range));
    HAS_QUEUED.store(!queued.is_empty(), Ordering::Release);
}

/// Waits for the copies to `regions`, but for those on the stream `except`.
pub fn wait(scheduler: &'static Scheduler, regions: &[Region], except: Option<StreamId>) {
    // A stand-in would wait for its own run.
    if !HAS_QUEUED.load(Ordering::Acquire) || running().is_some() {
        return;
    }
    let copies: Vec<_> = {
        let queued = QUEUED.lock();
        let entries = regions.iter().flat_map(|region| queued.overlapping(addresses(region)));
        entries.map(|(_, &copy)| copy).filter(|copy| Some(copy.stream) != except).collect()
    };
    for copy in copies {
        // A copy that failed has spoilt its target, and the stream's next sync reports it.
        _ = scheduler.reach(copy, None);
    }
}
