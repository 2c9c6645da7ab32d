//! Makes threads that can meet in a call do so.
//!
//! The program's locks cannot be seen, and an overlap that happens by chance would make a verdict a matter of luck.
//! So a thread first lets every other get as far as it can: into such a call too, or to sleep, as on a lock.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sim::host::sleepers;

/// How long a thread may stay busy, or sleep by the clock, before it is no longer waited for.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(1);

/// The threads that are in such a call, once for each, and those that have outlasted our patience.
static ARRIVED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static RESTLESS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// While it lives, no other thread waits for this one.
pub struct Arrival(u32);

impl Arrival {
    /// `None` unless races are looked for.
    pub fn new() -> Option<Self> {
        crate::process::checker().filter(|(checker, _)| checker.is_deep())?;
        let thread = sim::Call::current().thread;
        ARRIVED.lock().push(thread);
        Some(Self(thread))
    }

    /// Returns when the other threads can get no further, or `has_met` holds.
    pub fn wait_for_others(&self, has_met: impl Fn() -> bool) {
        let started = Instant::now();
        let mut before = None;
        while !has_met() {
            let excused: BTreeSet<_> = RESTLESS.lock().iter().chain(&*ARRIVED.lock()).copied().collect();
            let now = sleepers::all_asleep(|thread| excused.contains(&thread));
            match &now {
                // A thread that woke between two looks has other counts.
                Some(_) if now == before => return,
                Some(_) if before.is_none() => {}
                _ if started.elapsed() > PATIENCE => {
                    let Some(threads) = sleepers::live_threads() else { return };
                    let is_awake = |&thread: &u32| sleepers::all_asleep(|other| other != thread).is_none();
                    let restless: Vec<_> =
                        threads.into_iter().filter(|it| !excused.contains(it)).filter(is_awake).collect();
                    return RESTLESS.lock().extend(restless);
                }
                _ => std::thread::sleep(PAUSE),
            }
            before = now;
        }
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        ARRIVED.lock().retain(|&thread| thread != self.0);
    }
}
