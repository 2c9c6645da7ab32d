//! Spreads large jobs over threads that end with the job. None is ever idle, so none spins, outlives the program's
//! use of us, or is missed after `fork`.

use std::cell::Cell;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The least work that pays for starting a thread, in units of about one element's addition.
const WORK_PER_THREAD: usize = 1 << 17;
/// More pieces than threads, so that a thread that starts late or is descheduled holds nobody up.
const PIECES_PER_THREAD: usize = 16;

/// Runs its argument, which is all that a helping thread does.
pub type Wrapper = fn(&dyn Fn());

static WRAPPER: OnceLock<Wrapper> = OnceLock::new();

thread_local!(static IS_SPLIT: Cell<bool> = const { Cell::new(false) });

/// Has every helping thread run inside `wrapper`. The first one given stays.
pub fn wrap_threads(wrapper: Wrapper) {
    _ = WRAPPER.set(wrapper);
}

/// `OMP_NUM_THREADS`, as for the libraries that we stand beside, and at most one for each CPU.
fn thread_limit() -> usize {
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let cpus = thread::available_parallelism().map_or(1, usize::from);
        let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|text| text.split(',').next()?.trim().parse().ok());
        asked.unwrap_or(cpus).clamp(1, cpus)
    })
}

/// How many threads `work` deserves. They start one after another, so each further one must earn more.
pub(crate) fn threads_for(work: usize) -> usize {
    if IS_SPLIT.get() { 1 } else { (2 * work / WORK_PER_THREAD).isqrt().clamp(1, thread_limit()) }
}

/// Calls `body` with ranges that together are `0..count`. An item takes about as long as `cost` additions.
pub(crate) fn for_ranges(count: usize, cost: usize, body: &(dyn Fn(Range<usize>) + Sync)) {
    let threads = threads_for(count.saturating_mul(cost).min(usize::MAX / 2)).min(count);
    if threads <= 1 {
        return if count > 0 {
            body(0..count)
        };
    }
    let piece = count.div_ceil(threads * PIECES_PER_THREAD);
    let next = AtomicUsize::new(0);
    let work = || {
        let _split = Split::enter();
        let starts = std::iter::repeat_with(|| next.fetch_add(piece, Ordering::Relaxed));
        starts.take_while(|&start| start < count).for_each(|start| body(start..count.min(start + piece)));
    };
    let wrapper = WRAPPER.get().copied().unwrap_or(|work| work());
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().name("npushim-ops".to_owned()).spawn_scoped(scope, || wrapper(&work));
        // If the system has no thread to give, the others do its share.
        let helpers: Vec<_> = (1..threads).flat_map(spawn).collect();
        work();
        // Left to the scope, a helper's lack of memory would become a panic.
        let outcomes: Vec<_> = helpers.into_iter().map(|helper| helper.join()).collect();
        if let Some(cause) = outcomes.into_iter().find_map(Result::err) {
            resume_unwind(cause);
        }
    });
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
