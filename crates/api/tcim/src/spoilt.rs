//! The device memory that failed runs were to write. Reading it fails, by any handle, until it is written again.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rangemap::RangeMap;
use sim::memory::Region;

use crate::run_error::RunError;
use crate::view::Footprint;

/// A block's id, which is never reused, and an address in it.
type Position = (u64, usize);
type Marks = RangeMap<Position, Arc<RunError>>;

static MARKS: LazyLock<Mutex<Marks>> = LazyLock::new(Mutex::default);
/// So that a program in which nothing has failed takes no lock.
static HAS_MARKS: AtomicBool = AtomicBool::new(false);

pub fn any() -> bool {
    HAS_MARKS.load(Ordering::Acquire)
}

fn change(edit: impl FnOnce(&mut Marks)) {
    let mut marks = MARKS.lock();
    edit(&mut marks);
    HAS_MARKS.store(!marks.is_empty(), Ordering::Release);
}

fn positions(region: &Region, offsets: Range<usize>) -> Range<Position> {
    let at = |offset| (region.block(), region.addr().get() + offset);
    at(offsets.start)..at(offsets.end)
}

fn is_near(marks: &Marks, memory: &impl Footprint) -> bool {
    memory.regions().iter().any(|region| marks.overlaps(&positions(region, 0..region.size())))
}

pub fn mark(memory: &impl Footprint, cause: &Arc<RunError>) {
    change(|marks| memory.for_each_run(|region, offsets| marks.insert(positions(region, offsets), cause.clone())));
}

/// For memory that has been written.
pub fn clear(memory: &impl Footprint) {
    if any() {
        change(|marks| {
            if is_near(marks, memory) {
                memory.for_each_run(|region, offsets| marks.remove(positions(region, offsets)));
            }
        });
    }
}

/// For a block that is freed.
pub fn forget(block: u64) {
    change(|marks| marks.remove((block, 0)..(block, usize::MAX)));
}

/// The failure that spoilt some of `memory`.
pub fn cause(memory: &impl Footprint) -> Option<Arc<RunError>> {
    let marks = any().then(|| MARKS.lock()).filter(|marks| is_near(marks, memory))?;
    let mut found = None;
    memory.for_each_run(|region, offsets| {
        if found.is_none() {
            found = marks.overlapping(positions(region, offsets)).next().map(|(_, cause)| cause.clone());
        }
    });
    found
}
