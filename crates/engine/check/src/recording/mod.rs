//! Records each device's memory and each stream's tasks for the HTML page. It only counts, and `npushim run` draws.

mod data;
mod memory;
mod stream;

use std::collections::BTreeMap;
use std::time::Duration;

pub use data::{
    ACTIVITIES, Amount, Counts, DeviceRecording, MemoryRecording, MemorySite, Recording, Sample, StreamRecording,
    TaskSite,
};
use memory::{MAX_SITES, MemoryLog};
use nix::time::{ClockId, clock_gettime};
use parking_lot::Mutex;
use sim::host::fork;
use sim::memory::{ChargeObserver, Memory};
use sim::observe::{Observation, Observer};
use sim::{Call, DeviceId};
use stream::{StreamLog, Task};

use crate::Origin;
use crate::stack::Resolver;

/// A device's further streams are counted as one.
const MAX_STREAMS: usize = 64;

#[derive(Clone, Default)]
struct DeviceLog {
    memory: MemoryLog,
    streams: BTreeMap<Option<u32>, StreamLog>,
}

/// By device. Nothing else is locked or called while this lock is held.
pub struct Recorder(Mutex<BTreeMap<DeviceId, DeviceLog>>);

fn now() -> u64 {
    let time = clock_gettime(ClockId::CLOCK_MONOTONIC).map(Duration::from).unwrap_or_default();
    time.as_secs() * 1_000_000_000 + u64::from(time.subsec_nanos())
}

impl Recorder {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// All so far. `describe` gives a device's name and capacity.
    pub fn snapshot(&self, origin: Origin, is_final: bool, describe: impl Fn(DeviceId) -> (String, u64)) -> Recording {
        let logs = self.0.lock().clone();
        let time = now();
        let mut resolver = Resolver::default();
        let mut resolve = |call: &Call| resolver.site(call);
        let mut devices = Vec::new();
        for (position, log) in logs {
            let (name, capacity) = describe(position);
            let memory = log.memory.finish(&mut resolve);
            let streams = log.streams.into_iter().map(|(number, log)| log.finish(number, &mut resolve)).collect();
            devices.push(DeviceRecording { position, name, capacity, memory, streams });
        }
        let server = std::env::var(input::options::var::RUN_SERVER).ok().and_then(|number| number.parse().ok());
        Recording { origin, server: server.unwrap_or(0), time, is_final, devices }
    }
}

impl Default for Recorder {
    fn default() -> Self {
        Self::new()
    }
}

impl ChargeObserver for Recorder {
    fn charged(&self, device: DeviceId, bytes: u64) -> u32 {
        // The clock is read under the lock, so that a log's times never go back.
        let position = self.0.lock().entry(device).or_default().memory.allocated(Call::current(), bytes, now());
        1 + device * MAX_SITES as u32 + position as u32
    }

    fn refunded(&self, ticket: u32, bytes: u64) {
        if !fork::in_child() {
            let (device, position) = ((ticket - 1) / MAX_SITES as u32, (ticket - 1) as usize % MAX_SITES);
            self.0.lock().entry(device).or_default().memory.freed(position, bytes, now());
        }
    }
}

impl Observer for Recorder {
    #[inline]
    fn observe(&self, event: &Observation, _: &Memory) {
        let Observation::Queued(queued) = event else { return };
        let Some(device) = queued.stream.device else { return };
        let task = Task::new(queued.call, queued.op);
        let logs = &mut *self.0.lock();
        let streams = &mut logs.entry(device).or_default().streams;
        let own = Some(queued.stream.number);
        let number = if streams.len() < MAX_STREAMS || streams.contains_key(&own) { own } else { None };
        streams.entry(number).or_default().queued(task, now());
    }

    fn wants_details(&self) -> bool {
        false
    }
}
