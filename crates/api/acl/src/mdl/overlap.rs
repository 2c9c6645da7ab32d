//! Finds two threads that run one model at once.

use check::{Finding, FindingKind, Severity};
use ffi::lockstep::Arrival;
use sim::Call;

use crate::prelude::*;

/// The calls that are running a model.
#[derive(Default)]
pub(super) struct Callers(Mutex<Vec<Call>>);

/// One of them.
pub(super) struct Turn<'a> {
    callers: &'a Callers,
    thread: u32,
    arrival: Arrival,
}

impl Callers {
    /// `None` unless races are looked for.
    pub fn enter(&self, model: &str) -> Option<Turn<'_>> {
        let arrival = Arrival::new()?;
        let call = ffi::current_call();
        let other = {
            let mut calls = self.0.lock();
            calls.push(call);
            calls.iter().find(|other| other.thread != call.thread).copied()
        };
        let turn = Turn { callers: self, thread: call.thread, arrival };
        match other {
            Some(other) => {
                let message = format!("two threads run {model} at once, and share its working memory");
                let fix =
                    "hold a lock from filling the inputs to the end of the run, or load the model once for each thread";
                let finding = Finding::new(FindingKind::Race, Severity::Error, call.name, message);
                ffi::process::report(&finding.with("run", other, None).here("run").fixed_by(fix.to_owned()));
            }
            None => turn.arrival.wait_for_others(|| self.0.lock().len() > 1),
        }
        Some(turn)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.callers.0.lock().retain(|call| call.thread != self.thread);
    }
}
