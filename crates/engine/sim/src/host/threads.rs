//! Starts, knows and stops our own threads. They take none of the program's signals, and those that are idle are
//! gone by the time it exits, so that leak checkers see nothing of them.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use parking_lot::Mutex;

use super::limits::has_room_for;
use super::sanitizer;

/// How long exit waits for a thread that is inside the program's code.
const EXIT_TIMEOUT: Duration = Duration::from_millis(100);
/// As large as a C thread's, since the program's callbacks run here.
const STACK: usize = 8 << 20;

struct OwnThread {
    thread: JoinHandle<()>,
    wake: Box<dyn Fn() + Send>,
}

static RUNNING: Mutex<Vec<OwnThread>> = Mutex::new(Vec::new());
/// The ids of our threads, which the program's threads may share names with.
static OWN: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
static EXITING: AtomicBool = AtomicBool::new(false);

/// Whether idle threads should return.
pub fn exiting() -> bool {
    EXITING.load(Ordering::SeqCst)
}

/// The system's id of this thread.
#[inline]
pub fn current_id() -> u32 {
    thread_local!(static ID: Cell<u32> = const { Cell::new(0) });
    ID.with(|id| {
        if id.get() == 0 {
            id.set(nix::unistd::gettid().as_raw() as u32);
        }
        id.get()
    })
}

/// This thread's `pthread_self` value.
pub fn current_pthread() -> u64 {
    nix::sys::pthread::pthread_self()
}

/// Runs `body`, which must not unwind, out of reach of `pthread_cancel`. Cancellation unwinds the stack, which our
/// frames cannot survive. A request stays pending, for the program's next cancellation point.
#[inline(always)]
pub fn uncancellable<T>(body: impl FnOnce() -> T) -> T {
    const PTHREAD_CANCEL_DISABLE: c_int = 1;
    unsafe extern "C" {
        fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
    }
    let mut before = PTHREAD_CANCEL_DISABLE;
    // SAFETY: it stores one `int`.
    unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut before) };
    let result = body();
    // SAFETY: as above. Enabling deferred cancellation is not itself a cancellation point.
    unsafe { pthread_setcancelstate(before, &mut before) };
    result
}

pub(crate) fn is_own(thread: u32) -> bool {
    OWN.lock().contains(&thread)
}

/// All but faults: one in a stand-in must still reach the program's handler.
fn program_signals() -> SigSet {
    let mut signals = SigSet::all();
    for fault in [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGFPE, Signal::SIGILL, Signal::SIGTRAP] {
        signals.remove(fault);
    }
    signals
}

/// Runs `body` as all that a new thread of ours does. A panic is passed on.
pub fn as_own(body: impl FnOnce()) {
    _ = program_signals().thread_block();
    let outcome = sanitizer::hidden(|| {
        OWN.lock().insert(current_id());
        let outcome = uncancellable(|| catch_unwind(AssertUnwindSafe(body)));
        OWN.lock().remove(&current_id());
        outcome
    });
    if let Err(panic) = outcome {
        resume_unwind(panic);
    }
}

/// Starts a thread. `wake` must make it look at [`exiting`].
pub fn spawn(
    name: &str,
    wake: impl Fn() + Send + 'static,
    body: impl FnOnce() + Send + 'static,
) -> std::io::Result<()> {
    if !has_room_for(STACK) {
        return Err(std::io::Error::other("`ulimit -v` leaves no room for another thread"));
    }
    let before = program_signals().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let spawned = Builder::new().name(name.to_owned()).stack_size(STACK).spawn(|| as_own(body));
    before.thread_set_mask()?;

    let mut running = RUNNING.lock();
    for finished in running.extract_if(.., |running| running.thread.is_finished()) {
        _ = finished.thread.join();
    }
    running.push(OwnThread { thread: spawned?, wake: Box::new(wake) });
    Ok(())
}

/// Has our idle threads return, and waits a little for the others.
pub(crate) fn stop_all() {
    let running = std::mem::take(&mut *RUNNING.lock());
    EXITING.store(true, Ordering::SeqCst);
    running.iter().for_each(|running| (running.wake)());
    let deadline = Instant::now() + EXIT_TIMEOUT;
    for OwnThread { thread, .. } in running {
        while !thread.is_finished() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(20));
        }
        if thread.is_finished() {
            _ = thread.join();
        }
    }
    // A call that comes later still gets the threads it needs.
    EXITING.store(false, Ordering::SeqCst);
}
