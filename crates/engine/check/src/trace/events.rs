//! Builds the events of Chrome's trace format.

use std::collections::BTreeSet;

use nix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

/// A moment on one track. Every process of the machine has the same clock.
#[derive(Clone, Copy)]
pub struct Moment {
    pub track: u32,
    pub micros: f64,
}

impl Moment {
    pub fn now(track: u32) -> Self {
        let time = clock_gettime(ClockId::CLOCK_MONOTONIC).map(std::time::Duration::from).unwrap_or_default();
        Self { track, micros: time.as_nanos() as f64 / 1000.0 }
    }
}

/// Events that are about to be written.
#[derive(Default)]
pub struct EventBatch {
    pub process: u32,
    pub events: Vec<String>,
    named: BTreeSet<u32>,
    arrows: u64,
}

/// The kernel keeps 15 bytes of a name, which may end inside a character.
fn read_name(path: &str) -> String {
    String::from_utf8_lossy(std::fs::read(path).unwrap_or_default().trim_ascii_end()).into_owned()
}

impl EventBatch {
    pub fn of_this_process(rank: Option<u32>) -> Self {
        let mut batch = Self { process: std::process::id(), ..Self::default() };
        let program = read_name("/proc/self/comm");
        let name = rank.map(|rank| format!("rank {rank} ({program})")).unwrap_or(program);
        batch.add("M", "process_name", Moment { track: batch.process, micros: 0.0 }, json!({"args": {"name": name}}));
        batch
    }

    /// Adds an event of the format's type `phase`, with more `fields`.
    pub fn add(&mut self, phase: &str, name: &str, moment: Moment, mut fields: Value) {
        fields["ph"] = json!(phase);
        fields["name"] = json!(name);
        fields["pid"] = json!(self.process);
        fields["tid"] = json!(moment.track);
        fields["ts"] = json!(moment.micros);
        self.events.push(input::json::escape(fields.to_string()));
    }

    pub fn name_track(&mut self, track: u32, name: impl FnOnce() -> String) {
        if self.named.insert(track) {
            self.add("M", "thread_name", Moment { track, micros: 0.0 }, json!({"args": {"name": name()}}));
        }
    }

    /// Now, on this thread's track.
    pub fn here(&mut self) -> Moment {
        // Asked anew, since a forked child inherits what its parent's thread remembered.
        let thread = nix::unistd::gettid().as_raw() as u32;
        self.name_track(thread, || read_name("/proc/thread-self/comm"));
        Moment::now(thread)
    }

    pub fn arrow(&mut self, from: Moment, to: Moment) {
        self.arrows += 1;
        let id = format!("{:#x}", u64::from(self.process) << 40 | self.arrows);
        self.add("s", "wait", from, json!({"cat": "wait", "id": id}));
        self.add("f", "wait", to, json!({"cat": "wait", "id": id, "bp": "e"}));
    }
}
