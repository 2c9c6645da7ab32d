//! Spreads large jobs over threads.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use crate::{Result, pool};

/// The least work that pays for waking a thread, in units of about one element's addition.
const LEAST_SHARED: usize = 1 << 17;
/// More pieces than threads, so that a thread that starts late or is descheduled holds nobody up.
const PIECES_PER_THREAD: usize = 16;
const LEAST_PIECE: usize = LEAST_SHARED / 4;

thread_local!(static IS_SPLIT: Cell<bool> = const { Cell::new(false) });

/// `OMP_NUM_THREADS`, as for the libraries that we stand beside, and at most one for each CPU.
fn thread_limit() -> usize {
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let cpus = thread::available_parallelism().map_or(1, usize::from);
        let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|text| text.split(',').next()?.trim().parse().ok());
        asked.unwrap_or(cpus).clamp(1, cpus)
    })
}

/// How many threads `work` deserves. They are woken one after another, so each further one must earn more.
pub(crate) fn threads_for(work: usize) -> usize {
    if work < LEAST_SHARED || IS_SPLIT.get() { 1 } else { (work / (LEAST_SHARED / 4)).isqrt().min(thread_limit()) }
}

/// Calls `body` with ranges that together are `0..count`. An item takes about as long as `cost` additions.
pub(crate) fn for_ranges(count: usize, cost: usize, body: &(dyn Fn(Range<usize>) + Sync)) {
    let threads = threads_for(count.saturating_mul(cost)).min(count);
    if threads <= 1 {
        return if count > 0 {
            body(0..count)
        };
    }
    let piece = count.div_ceil(threads * PIECES_PER_THREAD).max(LEAST_PIECE / cost);
    pool::share(count, piece, [threads - 1, thread_limit() - 1], &|range| {
        let _split = Split::enter();
        body(range);
    });
}

/// As [`for_ranges`]. The error is that of the first range that has one.
pub(crate) fn try_for_ranges(count: usize, cost: usize, body: &(dyn Fn(Range<usize>) -> Result + Sync)) -> Result {
    let first = Mutex::new((count, Ok(())));
    for_ranges(count, cost, &|range| {
        let start = range.start;
        if let Err(error) = body(range) {
            let mut first = first.lock().unwrap_or_else(PoisonError::into_inner);
            if start < first.0 {
                *first = (start, Err(error));
            }
        }
    });
    first.into_inner().unwrap_or_else(PoisonError::into_inner).1
}

/// While this lives, the thread's work is part of a split job, and is not split again.
struct Split;

impl Split {
    fn enter() -> Self {
        IS_SPLIT.set(true);
        Self
    }
}

impl Drop for Split {
    fn drop(&mut self) {
        IS_SPLIT.set(false);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU8, Ordering};

    use super::*;
    use crate::{DType, Error, Job, Tensor, TensorMut, reduce, scratch};

    #[test]
    fn each_item_is_done_once_while_several_jobs_share_the_helpers() {
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    for count in 1..200 {
                        let calls: Vec<_> = (0..count).map(|_| AtomicU8::new(0)).collect();
                        let call = |item: usize| _ = calls[item].fetch_add(1, Ordering::Relaxed);
                        for_ranges(count, LEAST_SHARED, &|range| range.for_each(call));
                        assert!(calls.into_iter().all(|calls| calls.into_inner() == 1));
                    }
                });
            }
        });
    }

    #[test]
    fn a_lack_of_memory_in_any_piece_fails_the_job() {
        for unlucky in 0..64 {
            let job = Job::default().step(move || {
                for_ranges(64, LEAST_SHARED, &|range| {
                    if range.contains(&unlucky) {
                        scratch::exhausted(7)
                    }
                });
                Ok(())
            });
            assert!(matches!(job.run(), Err(Error::NoMemory(7))));
        }
    }

    #[test]
    fn a_sum_does_not_depend_on_the_threads() {
        let mut random = fastrand::Rng::with_seed(1);
        let x = Tensor::of(DType::F32, &[300, 2500], &Vec::from_iter((0..750_000).map(|_| random.f32())));
        for (dims, count) in [(&[0][..], 2500), (&[1], 300), (&[0, 1], 1)] {
            let sums = || {
                let out = TensorMut::zeros(DType::F32, &[count]);
                reduce::sum(&x, dims, DType::F32, &out).unwrap().run().unwrap();
                out.to_vec::<f32>()
            };
            let shared = sums();
            let _alone = Split::enter();
            assert_eq!(sums(), shared);
        }
    }
}
