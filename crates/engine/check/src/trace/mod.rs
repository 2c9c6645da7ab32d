//! A timeline in Chrome's trace format: calls on each thread, tasks on each stream, waits, memory and findings.

mod file;
mod streams;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::Finding;
use crate::stderr::say_once;
pub use file::TraceFile;
use nix::time::{ClockId, clock_gettime};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use sim::host::fork;

pub struct Tracer {
    path: PathBuf,
    rank: Option<u32>,
    state: Mutex<State>,
}

struct State {
    file: TraceFile,
    page: Page,
    streams: streams::Streams,
}

/// A moment on one track. Every process of the machine has the same clock.
#[derive(Clone, Copy)]
struct Spot {
    track: u32,
    micros: f64,
}

impl Spot {
    fn now(track: u32) -> Self {
        let time = clock_gettime(ClockId::CLOCK_MONOTONIC).map(std::time::Duration::from).unwrap_or_default();
        Self { track, micros: time.as_nanos() as f64 / 1000.0 }
    }
}

/// Events that are about to be written.
#[derive(Default)]
struct Page {
    process: u32,
    events: Vec<String>,
    named: BTreeSet<u32>,
    arrows: u64,
}

/// The kernel keeps 15 bytes of a name, which may end inside a character.
fn read_name(path: &str) -> String {
    String::from_utf8_lossy(std::fs::read(path).unwrap_or_default().trim_ascii_end()).into_owned()
}

impl Page {
    fn of_this_process(rank: Option<u32>) -> Self {
        let (mut page, program) =
            (Self { process: std::process::id(), ..Self::default() }, read_name("/proc/self/comm"));
        let name = rank.map(|rank| format!("rank {rank} ({program})")).unwrap_or(program);
        page.add("M", "process_name", Spot { track: page.process, micros: 0.0 }, json!({"args": {"name": name}}));
        page
    }

    /// Adds an event of the format's type `phase`, with more `fields`.
    fn add(&mut self, phase: &str, name: &str, spot: Spot, mut fields: Value) {
        let common =
            [("ph", json!(phase)), ("name", json!(name)), ("pid", json!(self.process)), ("tid", json!(spot.track))];
        common.into_iter().for_each(|(key, value)| fields[key] = value);
        fields["ts"] = json!(spot.micros);
        self.events.push(input::json::escape(fields.to_string()));
    }

    fn name_track(&mut self, track: u32, name: impl FnOnce() -> String) {
        if self.named.insert(track) {
            self.add("M", "thread_name", Spot { track, micros: 0.0 }, json!({"args": {"name": name()}}));
        }
    }

    /// Now, on this thread's track.
    fn here(&mut self) -> Spot {
        // Asked anew, since a forked child inherits what its parent's thread remembered.
        let thread = nix::unistd::gettid().as_raw() as u32;
        self.name_track(thread, || read_name("/proc/thread-self/comm"));
        Spot::now(thread)
    }

    fn arrow(&mut self, from: Spot, to: Spot) {
        self.arrows += 1;
        let id = format!("{:#x}", u64::from(self.process) << 40 | self.arrows);
        self.add("s", "wait", from, json!({"cat": "wait", "id": id}));
        self.add("f", "wait", to, json!({"cat": "wait", "id": id, "bp": "e"}));
    }
}

impl Tracer {
    /// Starts a trace, or with `continued` adds this process to one.
    pub fn open(path: &Path, continued: bool, rank: Option<u32>) -> Result<Self, String> {
        let file =
            TraceFile::open(path, continued).map_err(|error| format!("cannot write the trace {path:?}: {error}"))?;
        let state = Mutex::new(State { file, page: Page::default(), streams: streams::Streams::default() });
        Ok(Self { path: path.to_owned(), rank, state })
    }

    /// Nothing is buffered, so a crash loses nothing.
    fn write(&self, compose: impl FnOnce(&mut State)) {
        // Its simulator is of no use to such a child, and the lock's holder may no longer exist.
        if fork::in_child() {
            return;
        }
        let state = &mut *self.state.lock();
        if state.page.process != std::process::id() {
            state.page = Page::of_this_process(self.rank);
        }
        compose(state);
        let events = std::mem::take(&mut state.page.events);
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
        self.write(|State { page, .. }| {
            let spot = page.here();
            page.add(phase, name, spot, fields);
        });
    }
}
