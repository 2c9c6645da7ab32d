//! Starts and stops our own threads. They take none of the program's signals, and those that are idle are
//! gone by the time it exits, so that leak checkers see nothing of them.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use parking_lot::Mutex;

use super::limits::has_room_for;
use super::{fork, sanitizer};

/// How long exit waits for a thread that is inside the program's code.
const EXIT_TIMEOUT: Duration = Duration::from_millis(100);
/// As large as a C thread's, since the program's callbacks run here.
const STACK: usize = 8 << 20;

struct OwnThread {
    thread: JoinHandle<()>,
    wake: Box<dyn Fn() + Send>,
}

static RUNNING: Mutex<Vec<OwnThread>> = Mutex::new(Vec::new());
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

/// Starts a thread. `wake` must make it look at [`exiting`].
pub fn spawn(
    name: &str,
    wake: impl Fn() + Send + 'static,
    body: impl FnOnce() + Send + 'static,
) -> std::io::Result<()> {
    if !has_room_for(STACK) {
        return Err(std::io::Error::other("`ulimit -v` leaves no room for another thread"));
    }
    // A fault in a stand-in must still reach the program's handler.
    let mut blocked = SigSet::all();
    for synchronous in [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGFPE, Signal::SIGILL, Signal::SIGTRAP] {
        blocked.remove(synchronous);
    }
    let before = blocked.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let builder = Builder::new().name(name.to_owned()).stack_size(STACK);
    let spawned = builder.spawn(|| sanitizer::hidden(|| _ = catch_unwind(AssertUnwindSafe(body))));
    before.thread_set_mask()?;

    let mut running = RUNNING.lock();
    for finished in running.extract_if(.., |running| running.thread.is_finished()) {
        _ = finished.thread.join();
    }
    running.push(OwnThread { thread: spawned?, wake: Box::new(wake) });
    Ok(())
}

/// Runs after the exit handlers and destructors of everything that links to us.
#[used]
#[unsafe(link_section = ".fini_array")]
static STOP_AT_EXIT: extern "C" fn() = stop;

extern "C" fn stop() {
    if fork::in_child() {
        return;
    }
    sanitizer::hidden(|| {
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
    });
}
