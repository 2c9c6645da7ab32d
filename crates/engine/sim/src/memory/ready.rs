//! Which pages of a range of the memory file hold what the program should see.
//!
//! New device memory reads as [`UNWRITTEN`], but a file's holes read as zeros, and a reused page holds old bytes.
//! Filling a block when it is allocated would commit all of it, so each page is made ready when it is first used.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rangemap::RangeSet;

use super::bytes::Bytes;

/// Any number of these bytes is NaN in every IEEE, brain and 8-bit float type, and -1 as an integer.
pub const UNWRITTEN: u8 = 0xFF;
/// The bytes that become ready together. It divides every host's page size.
pub const GRAIN: usize = 4096;

const NEW: u8 = 0;
const FILLING: u8 = 1;
const READY: u8 = 2;
/// A process that takes this long to fill one page has died.
const PATIENCE: Duration = Duration::from_secs(5);

/// A byte for each page, in the memory file, through which processes agree on who fills it.
pub struct Marks {
    /// Where they are in the file.
    pub offset: u64,
    pub bytes: Bytes,
    /// Keeps that part of the file.
    pub _held: Box<dyn Any + Send + Sync>,
}

impl Marks {
    fn of(&self, pages: &Range<usize>) -> &[AtomicU8] {
        &self.bytes.atomics()[pages.start / GRAIN..pages.end.div_ceil(GRAIN)]
    }
}

#[derive(Default)]
struct State {
    /// Other processes may have made more ready.
    ready: RangeSet<usize>,
    marks: Option<Marks>,
}

/// Ranges are offsets into the storage that this describes.
#[derive(Default)]
pub struct ReadyPages(Mutex<State>);

impl ReadyPages {
    /// Whether it is certain that `range` is ready. It never waits, since memory's lock is held.
    #[inline]
    pub fn covers(&self, range: &Range<usize>) -> bool {
        self.0.try_lock().is_some_and(|state| state.ready.get(&range.start).is_some_and(|run| range.end <= run.end))
    }

    /// Makes the pages of `range` ready. `storage` is the bytes of those pages. Pages that lie wholly in
    /// `skipped` are not filled.
    pub fn prepare(&self, storage: &Bytes, range: Range<usize>, skipped: Range<usize>) {
        let pages = whole_pages(&range);
        let State { ready, marks } = &mut *self.0.lock();
        let fill = |page: usize| {
            if page < skipped.start || skipped.end < page + GRAIN {
                storage.part(page - pages.start, GRAIN).fill([UNWRITTEN; 4]);
            }
        };
        for gap in ready.gaps(&pages) {
            let starts = gap.clone().step_by(GRAIN);
            if let Some(marks) = marks {
                marks.of(&gap).iter().zip(starts).for_each(|(mark, page)| fill_once(mark, || fill(page)));
            } else {
                let before = gap.start..gap.end.min(skipped.start.next_multiple_of(GRAIN));
                let after = gap.start.max(before.end).max(skipped.end / GRAIN * GRAIN)..gap.end;
                before.step_by(GRAIN).chain(after.step_by(GRAIN)).for_each(fill);
            }
        }
        ready.insert(pages);
    }

    /// Makes whole pages new again.
    pub fn forget(&self, pages: Range<usize>) {
        let State { ready, marks } = &mut *self.0.lock();
        if let Some(marks) = marks {
            marks.of(&pages).iter().for_each(|mark| mark.store(NEW, Release));
        }
        ready.remove(pages);
    }

    /// Where the marks are. `make` is called if there are none yet.
    pub fn share<E>(&self, make: impl FnOnce() -> Result<Marks, E>) -> Result<u64, E> {
        let State { ready, marks } = &mut *self.0.lock();
        if let Some(marks) = marks {
            return Ok(marks.offset);
        }
        let marks = marks.insert(make()?);
        ready.iter().flat_map(|run| marks.of(run)).for_each(|mark| mark.store(READY, Release));
        Ok(marks.offset)
    }

    pub fn marks_offset(&self) -> Option<u64> {
        self.0.lock().marks.as_ref().map(|marks| marks.offset)
    }
}

pub fn whole_pages(range: &Range<usize>) -> Range<usize> {
    range.start / GRAIN * GRAIN..range.end.next_multiple_of(GRAIN)
}

fn fill_once(mark: &AtomicU8, fill: impl FnOnce()) {
    match mark.compare_exchange(NEW, FILLING, Acquire, Acquire) {
        Ok(_) => fill(),
        Err(FILLING) => {
            let deadline = Instant::now() + PATIENCE;
            while mark.load(Acquire) == FILLING && Instant::now() < deadline {
                std::thread::sleep(Duration::from_micros(10));
            }
        }
        Err(_) => return,
    }
    mark.store(READY, Release);
}
