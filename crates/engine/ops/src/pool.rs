//! The threads that help with large jobs. They sleep between jobs, and end when none has come for a while.
//!
//! A job's own thread takes pieces too, and waits only for those that others have begun. So it loses nothing by a
//! helper that is slow to wake, busy with another job, or could not be started.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use dtype::cpu::DefaultFloatMode;
use sim::host::threads;

/// How long a thread polls before it sleeps: enough to span the gap between two operators of a Python program.
const POLLING: Duration = Duration::from_micros(200);
const LIFE_WHEN_IDLE: Duration = Duration::from_millis(500);

type Body<'a> = dyn Fn(Range<usize>) + Sync + 'a;

struct Shared {
    /// Only good while some item is unfinished.
    body: &'static Body<'static>,
    count: usize,
    piece: usize,
    /// The first item that nobody has taken.
    next: AtomicUsize,
    finished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    ended: Condvar,
}

impl Shared {
    fn is_open(&self) -> bool {
        self.next.load(Ordering::Relaxed) < self.count
    }

    fn is_done(&self) -> bool {
        self.finished.load(Ordering::Acquire) == self.count
    }

    fn work(&self) {
        loop {
            let start = self.next.fetch_add(self.piece, Ordering::Relaxed);
            if start >= self.count {
                return;
            }
            let items = start..self.count.min(start + self.piece);
            let mut finished = items.len();
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.body)(items))) {
                lock(&self.panic).get_or_insert(panic);
                finished += self.count.saturating_sub(self.next.swap(self.count, Ordering::Relaxed));
            }
            if self.finished.fetch_add(finished, Ordering::AcqRel) + finished == self.count {
                let _waiter_is_asleep_or_will_see_it = lock(&self.panic);
                self.ended.notify_one();
            }
        }
    }
}

struct Pool {
    jobs: Vec<Arc<Shared>>,
    helpers: usize,
    asleep: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { jobs: Vec::new(), helpers: 0, asleep: 0 });
static WANTED: Condvar = Condvar::new();
/// Counts the jobs, for helpers to poll.
static POSTED: AtomicUsize = AtomicUsize::new(0);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn poll(is_over: &dyn Fn() -> bool) {
    let start = Instant::now();
    while !is_over() && start.elapsed() < POLLING {
        std::hint::spin_loop();
    }
}

fn help() {
    let _mode = DefaultFloatMode::enter();
    let mut pool = lock(&POOL);
    let mut is_wanted = true;
    loop {
        if let Some(job) = pool.jobs.iter().find(|job| job.is_open()).cloned() {
            let posted = POSTED.load(Ordering::Relaxed);
            drop(pool);
            job.work();
            poll(&|| POSTED.load(Ordering::Relaxed) != posted);
            pool = lock(&POOL);
            is_wanted = true;
        } else if is_wanted && !threads::exiting() {
            pool.asleep += 1;
            let (woken, wait) = WANTED.wait_timeout(pool, LIFE_WHEN_IDLE).unwrap_or_else(PoisonError::into_inner);
            pool = woken;
            pool.asleep -= 1;
            is_wanted = !wait.timed_out();
        } else {
            pool.helpers -= 1;
            return;
        }
    }
}

fn wake_all() {
    let _none_is_about_to_sleep = lock(&POOL);
    WANTED.notify_all();
}

/// Calls `body` with each `piece` items of `0..count`, here and on about `helpers` other threads, of `most` in all.
pub(crate) fn share(count: usize, piece: usize, [helpers, most]: [usize; 2], body: &Body) {
    // A forked child has none of the threads, and their lock may be held for ever.
    static PROCESS: OnceLock<u32> = OnceLock::new();
    let process = std::process::id();
    if *PROCESS.get_or_init(|| process) != process {
        return body(0..count);
    }
    #[allow(unsafe_code)]
    // SAFETY: it is called only for unfinished items, and this function neither returns nor unwinds until all are.
    let body = unsafe { std::mem::transmute::<&Body, &'static Body<'static>>(body) };
    let (next, finished, panic, ended) = Default::default();
    let job = Arc::new(Shared { body, count, piece, next, finished, panic, ended });

    let mut pool = lock(&POOL);
    pool.jobs.push(job.clone());
    POSTED.fetch_add(1, Ordering::Relaxed);
    let woken = helpers.min(pool.asleep);
    let started = (helpers * pool.jobs.len()).min(most).saturating_sub(pool.helpers);
    pool.helpers += started;
    drop(pool);
    (0..woken).for_each(|_| WANTED.notify_one());
    for _ in 0..started {
        if !matches!(catch_unwind(|| threads::spawn("npushim-ops", wake_all, help)), Ok(Ok(()))) {
            lock(&POOL).helpers -= 1;
        }
    }

    job.work();
    lock(&POOL).jobs.retain(|other| !Arc::ptr_eq(other, &job));
    poll(&|| job.is_done());
    let ended = job.ended.wait_while(lock(&job.panic), |_| !job.is_done());
    let panic = ended.unwrap_or_else(PoisonError::into_inner).take();
    if let Some(panic) = panic {
        resume_unwind(panic);
    }
}
