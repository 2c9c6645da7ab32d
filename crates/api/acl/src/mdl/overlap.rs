//! Finds two threads that run one model at once.
//!
//! The program's locks cannot be seen, and an overlap that happens by chance would make the verdict a matter of luck.
//! So under `--check all` a thread that starts a run first lets every other get as far as it can: either one of them
//! starts a run too, or they all come to sleep, as they do on a lock.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use check::{Finding, FindingKind, Severity};
use sim::Call;
use sim::host::sleepers;

use crate::prelude::*;

/// How long a thread may stay busy, or sleep by the clock, before it is no longer waited for.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(1);

/// The threads that are in a run of any model, once for each, and those that have outlasted our patience.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static RESTLESS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// The calls that are running a model.
#[derive(Default)]
pub(super) struct Callers(Mutex<Vec<Call>>);

/// One of them.
pub(super) struct Turn<'a>(&'a Callers, Call);

impl Callers {
    /// `None` unless races are looked for.
    pub fn enter(&self, model: &str) -> Option<Turn<'_>> {
        ffi::process::checker().filter(|(checker, _)| checker.is_deep())?;
        let call = ffi::current_call();
        let other = {
            let mut calls = self.0.lock();
            calls.push(call);
            calls.iter().find(|other| other.thread != call.thread).copied()
        };
        RUNNING.lock().push(call.thread);
        let turn = Turn(self, call);
        match other {
            Some(other) => {
                let message = format!("two threads run {model} at once, and share its working memory");
                let fix =
                    "hold a lock from filling the inputs to the end of the run, or load the model once for each thread";
                let finding = Finding::new(FindingKind::Race, Severity::Error, call.name, message);
                ffi::process::report(&finding.with("run", other, None).here("run").fixed_by(fix.to_owned()));
            }
            None => self.wait_for_others(),
        }
        Some(turn)
    }

    fn wait_for_others(&self) {
        let started = Instant::now();
        let mut before = None;
        while self.0.lock().len() == 1 {
            let excused: BTreeSet<_> = RESTLESS.lock().iter().chain(&*RUNNING.lock()).copied().collect();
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

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let thread = self.1.thread;
        self.0.0.lock().retain(|call| call.thread != thread);
        RUNNING.lock().retain(|&other| other != thread);
    }
}
