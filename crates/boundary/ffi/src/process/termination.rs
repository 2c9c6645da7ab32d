//! Catches `SIGTERM` and `SIGQUIT` where they would end the process, to have its waits described. They then end it.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use sim::Call;
use sim::host::{fork, module, sanitizer, threads};

use crate::arch::{faulting_instruction, was_asleep};

const SIGNALS: [Signal; 2] = [Signal::SIGTERM, Signal::SIGQUIT];
/// The description gets this many milliseconds, in case it waits for a lock that the interrupted thread holds.
const PATIENCE: u32 = 2500;
/// How often a signal that comes at a bad moment is put off, and for how many nanoseconds.
const MAX_DELAYS: u32 = 100;
const DELAY: i64 = 200_000;

struct Installed {
    describe: fn(Signal),
    /// The code of `malloc`'s library.
    allocator: Range<usize>,
}

static INSTALLED: OnceLock<Installed> = OnceLock::new();

fn handler_of(signal: c_int) -> libc::sighandler_t {
    // SAFETY: all zeros are a valid action, and without a new one the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction
    }
}

/// Leaves alone a signal that the program handles or ignores.
pub fn install(describe: fn(Signal)) {
    _ = INSTALLED.set(Installed { describe, allocator: module::segment((libc::malloc as *const ()).addr()) });
    let ours = SigAction::new(SigHandler::SigAction(handle), SaFlags::empty(), SigSet::from_iter(SIGNALS));
    // The first process of a container is not ended by either.
    let is_fatal = |&signal: &Signal| handler_of(signal as c_int) == libc::SIG_DFL && std::process::id() != 1;
    for signal in SIGNALS.into_iter().filter(is_fatal) {
        // SAFETY: the handler ends the process as the signal would have, and this library is never unloaded.
        _ = unsafe { sigaction(signal, &ours) };
    }
}

/// Has the signal sent again shortly. It allocates nothing.
fn put_off(signal: c_int) -> bool {
    static DELAYS: AtomicU32 = AtomicU32::new(0);
    let mut timer: c_int = 0;
    // SAFETY: all zeros are valid for both structures, which the system only reads. It stores one `int`.
    DELAYS.fetch_add(1, SeqCst) < MAX_DELAYS
        && unsafe {
            let mut event: libc::sigevent = std::mem::zeroed();
            event.sigev_notify = libc::SIGEV_SIGNAL;
            event.sigev_signo = signal;
            let mut time: libc::itimerspec = std::mem::zeroed();
            time.it_value.tv_nsec = DELAY;
            libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &raw const event, &raw mut timer) == 0
                && libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const time, 0usize) == 0
        }
}

extern "C" fn handle(number: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // A later handler of the program has passed the signal on, and decides what becomes of the process.
    if handler_of(number) != (handle as *const ()).addr() {
        return;
    }
    let Ok(signal) = Signal::try_from(number) else { return };
    if let Some(installed) = INSTALLED.get().filter(|_| !fork::in_child()) {
        // SAFETY: the kernel passes one.
        let context = unsafe { &*context.cast() };
        let is_asleep = was_asleep(context);
        let may_allocate = is_asleep || !installed.allocator.contains(&faulting_instruction(context));
        let may_hold_locks = !is_asleep && Call::is_in_progress();
        if (!may_allocate || may_hold_locks) && put_off(number) {
            return;
        }
        if may_allocate {
            threads::uncancellable(|| describe_once(installed.describe, signal));
        }
    }
    // SAFETY: the default action runs no code.
    _ = unsafe { sigaction(signal, &SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty())) };
    // It is blocked until we return.
    _ = raise(signal);
}

/// On a thread of its own, which can be given up on. A second signal, as `timeout` sends, waits for the first.
fn describe_once(describe: fn(Signal), signal: Signal) {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    let work = move || {
        _ = std::panic::catch_unwind(|| threads::as_own(|| describe(signal)));
        IS_DONE.store(true, SeqCst);
    };
    if !HAS_BEGUN.swap(true, SeqCst) && sanitizer::hidden(|| std::thread::Builder::new().spawn(work).is_err()) {
        return;
    }
    for _ in (0..PATIENCE).take_while(|_| !IS_DONE.load(SeqCst)) {
        std::thread::sleep(Duration::from_millis(1));
    }
}
