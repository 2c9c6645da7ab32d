//! The runtime's log: to the program's handler, or else to stderr. Hold no lock while logging.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once};
use std::time::{SystemTime, UNIX_EPOCH};

use check::stderr;
use sim::host::{fork, sanitizer};

use crate::abi::tcim_log_handler;
use crate::{last_error, text};

const THRESHOLD_VARIABLE: &str = "TCIM_LOG_LEVEL";

thread_local! {
    /// The handler that this thread is in, as a count of its `Arc`, or null.
    static ENTERED: Cell<*const Handler> = const { Cell::new(std::ptr::null()) };
}

/// In the order of spdlog's numbers.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Critical,
}

impl Level {
    pub const ALL: [Self; 6] = [Self::Trace, Self::Debug, Self::Info, Self::Warning, Self::Error, Self::Critical];
}

/// The program's callbacks. The last owner flushes and destroys them.
pub struct Handler {
    callbacks: tcim_log_handler,
    /// False until the registration has succeeded: a refused handler stays the caller's.
    owned: AtomicBool,
    /// How many threads are in `on_log`.
    callers: AtomicUsize,
}

// SAFETY: a handler must accept calls from any thread.
unsafe impl Send for Handler {}
// SAFETY: and from several at once.
unsafe impl Sync for Handler {}

impl Handler {
    pub fn new(callbacks: tcim_log_handler) -> Arc<Self> {
        Arc::new(Self { callbacks, owned: AtomicBool::new(false), callers: AtomicUsize::new(0) })
    }

    pub fn callbacks(&self) -> tcim_log_handler {
        self.callbacks
    }

    fn log(&self, line: &str, level: Level) {
        let Some(on_log) = self.callbacks.on_log else { return };
        let line = text::terminated(line);
        // SAFETY: the program's own callback, with its own data.
        call_back(|| unsafe { on_log(self.callbacks.user, line.as_ptr(), line.count_bytes(), level as c_int) });
    }

    fn flush(&self) {
        if let Some(flush) = self.callbacks.flush {
            // SAFETY: the program's own callback, with its own data.
            call_back(|| unsafe { flush(self.callbacks.user) });
        }
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        if *self.owned.get_mut() {
            self.flush();
            if let Some(destroy) = self.callbacks.destroy {
                // SAFETY: the program's own callback, and the last.
                call_back(|| unsafe { destroy(self.callbacks.user) });
            }
        }
    }
}

fn call_back(callback: impl FnOnce()) {
    last_error::kept(|| sanitizer::visible(callback));
}

fn enter(handler: Arc<Handler>) {
    handler.callers.fetch_add(1, Ordering::Relaxed);
    ENTERED.set(Arc::into_raw(handler));
}

fn leave() {
    let entered = ENTERED.replace(std::ptr::null());
    if !entered.is_null() {
        // SAFETY: this takes back, once, the count that `enter` kept.
        let handler = unsafe { Arc::from_raw(entered) };
        handler.callers.fetch_sub(1, Ordering::Relaxed);
    }
}

fn current() -> Option<MutexGuard<'static, Option<Arc<Handler>>>> {
    static HANDLER: Mutex<Option<Arc<Handler>>> = Mutex::new(None);
    // In a forked child the lock's holder may no longer exist.
    if fork::in_child() { HANDLER.try_lock().ok() } else { HANDLER.lock().ok() }
}

/// Takes ownership of `handler`, in place of the one before.
pub fn install(handler: Arc<Handler>) {
    extern "C" fn shut_down() {
        let last = current().and_then(|mut current| current.take());
        sanitizer::hidden(|| {
            // A handler that calls `exit` never returns.
            leave();
            // One that another thread is in cannot be destroyed, and that thread may not get to do it.
            if let Some(last) = last.filter(|last| last.callers.load(Ordering::Relaxed) > 0) {
                last.flush();
            }
        });
    }
    static AT_EXIT: Once = Once::new();
    // SAFETY: this library is never unloaded.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(shut_down) });

    handler.owned.store(true, Ordering::Release);
    let replaced = current().and_then(|mut current| current.replace(handler));
    drop(replaced);
}

/// Logs a mistake. Without a handler, stderr gets each kind once.
pub fn write(level: Level, message: &str) {
    if passes(level) && !offer(level, || message.to_owned()) && stderr::is_news("tcim", message) {
        stderr::write_line(&prefix(level), message);
    }
}

/// Logs what correct programs cause too. It reaches stderr only if the user has chosen a level.
pub fn routine(level: Level, message: impl Fn() -> String) {
    if passes(level) && !offer(level, &message) && threshold().is_some() {
        stderr::write_line(&prefix(level), &message());
    }
}

/// Gives a line to the handler, unless there is none or the handler itself caused the line.
fn offer(level: Level, message: impl FnOnce() -> String) -> bool {
    let handler = current().and_then(|current| current.clone());
    let Some(handler) = handler.filter(|_| ENTERED.get().is_null()) else { return false };
    let line = prefix(level) + &message();
    let entered = Arc::as_ptr(&handler);
    enter(handler);
    // SAFETY: `enter` keeps it alive until `leave`, which comes sooner only if this call never returns.
    unsafe { &*entered }.log(&line, level);
    leave();
    true
}

fn passes(level: Level) -> bool {
    level as i32 >= threshold().unwrap_or(Level::Info as i32)
}

fn threshold() -> Option<i32> {
    let value = std::env::var_os(THRESHOLD_VARIABLE).filter(|value| !value.is_empty())?;
    let number = value.to_str().and_then(|text| text.trim().parse().ok());
    if number.is_none() {
        let advice = "it takes a number from 0 (trace) to 5 (critical), or 6 for silence";
        stderr::say_once(THRESHOLD_VARIABLE, &format!("ignoring {THRESHOLD_VARIABLE}={value:?}; {advice}"));
    }
    number
}

fn prefix(level: Level) -> String {
    let now = SystemTime::now();
    let time = houmo::clock::local(now, c"%F %T");
    let milliseconds = now.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_millis();
    // SAFETY: this system call takes no argument and cannot fail.
    let thread = unsafe { libc::syscall(libc::SYS_gettid) };
    format!("[{time}.{milliseconds:03}] [tid {thread}] [{}] ", format!("{level:?}").to_lowercase())
}
