//! A timeline in Chrome's trace format: calls on each thread, tasks on each stream, waits, memory and findings.

mod annotations;
mod events;
mod file;
mod streams;

use std::path::{Path, PathBuf};

use events::{EventBatch, Moment};
pub use file::TraceFile;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use sim::Call;
use sim::host::fork;
use sim::memory::Memory;
use sim::observe::{Observation, Observer};

use crate::Finding;
use crate::stack::{self, Resolver};
use crate::stderr::say_once;
use crate::timed_mutex::TimedMutex;

pub struct Tracer {
    path: PathBuf,
    rank: Option<u32>,
    state: Mutex<State>,
    resolver: TimedMutex<Resolver>,
}

struct State {
    file: TraceFile,
    batch: EventBatch,
    streams: streams::Streams,
}

impl Tracer {
    /// Starts a trace, or with `continued` adds this process to one.
    pub fn open(path: &Path, continued: bool, rank: Option<u32>) -> Result<Self, String> {
        let file =
            TraceFile::open(path, continued).map_err(|error| format!("cannot write the trace {path:?}: {error}"))?;
        let state = Mutex::new(State { file, batch: EventBatch::default(), streams: streams::Streams::default() });
        Ok(Self { path: path.to_owned(), rank, state, resolver: TimedMutex::default() })
    }

    /// Nothing is buffered, so a crash loses nothing.
    fn write(&self, compose: impl FnOnce(&mut State)) {
        // A forked child cannot use the simulator, and the lock's holder may no longer exist.
        if fork::in_child() {
            return;
        }
        let state = &mut *self.state.lock();
        if state.batch.process != std::process::id() {
            state.batch = EventBatch::of_this_process(self.rank);
        }
        compose(state);
        let events = std::mem::take(&mut state.batch.events);
        if !events.is_empty()
            && let Err(error) = state.file.append(&events)
        {
            say_once("trace", &format!("cannot add to the trace {:?}: {error}", self.path));
        }
    }

    /// This thread enters a function. A call that never returns has no end in the trace.
    pub fn begin_call(&self, name: &str, arguments: Map<String, Value>) {
        self.on_thread("B", name, json!({"cat": "call", "args": arguments}));
    }

    /// The user's line that made `call`. Hold no lock: the first time, it reads debug information.
    pub fn source_line(&self, call: &Call) -> Option<String> {
        if fork::in_child() {
            return None;
        }
        let key = (call.stack, call.site);
        let known = self.state.lock().streams.lines.get(&key).cloned();
        known.or_else(|| {
            let frames = self.resolver.with(|resolver| Some(resolver?.users(&stack::of(call))))?;
            let line = frames.first()?.to_string();
            self.state.lock().streams.lines.insert(key, line.clone());
            Some(line)
        })
    }

    /// This thread enters one of the program's own ranges, or with `None` leaves its innermost.
    pub fn range(&self, name: Option<&str>, source: Option<String>) {
        match name {
            Some(name) => self.on_thread("B", name, json!({"cat": "range", "args": {"source line": source}})),
            None => self.on_thread("E", "", json!({"cat": "range"})),
        }
    }

    /// Labels this process with the machine that it runs on.
    pub fn machine(&self, name: &str) {
        self.write(|State { batch, .. }| {
            let start = Moment { track: batch.process, micros: 0.0 };
            batch.add("M", "process_labels", start, json!({"args": {"labels": name}}));
        });
    }

    pub fn end_call(&self, name: &str, results: Map<String, Value>) {
        self.on_thread("E", name, json!({"cat": "call", "args": results}));
    }

    pub fn finding(&self, finding: &Finding) {
        let details = json!({"severity": finding.severity, "call": finding.call, "message": finding.message});
        self.on_thread("i", finding.kind.name(), json!({"cat": "finding", "s": "p", "args": details}));
    }

    /// Marks an injected fault.
    pub fn fault(&self, rule: &str) {
        self.on_thread("i", "fault", json!({"cat": "fault", "s": "t", "args": {"rule": rule}}));
    }

    fn on_thread(&self, phase: &str, name: &str, fields: Value) {
        self.write(|State { batch, .. }| {
            let moment = batch.here();
            batch.add(phase, name, moment, fields);
        });
    }
}

impl Observer for Tracer {
    fn observe(&self, event: &Observation, _: &Memory) {
        if !matches!(event, Observation::Submitting(_) | Observation::Resuming | Observation::Ran(_)) {
            self.write(|State { batch, streams, .. }| streams.observe(event, batch));
        }
    }
}
