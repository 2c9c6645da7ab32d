//! Simulated devices: memory that the host cannot touch, and streams that really defer their work.
//!
//! This crate knows no vendor's names or codes. `stream` and `share` use `memory`, and all of them use `host`.
//! Locks nest in the same order: streams, then memory.

mod call;
mod exit;
pub mod host;
mod id;
pub mod inject;
pub mod memory;
pub mod share;
pub mod stream;
pub mod waits;

use std::path::PathBuf;

pub use call::Call;
pub use id::DeviceId;
use input::options::Schedule;
use memory::{Ledger, Memory, MemoryError};
use share::Shares;
use stream::Scheduler;
pub use stream::observe;

#[derive(Default)]
pub struct SimConfig {
    /// Bytes of memory on each device.
    pub capacities: Vec<u64>,
    /// The file through which several processes share those devices.
    pub ledger: Option<PathBuf>,
    pub schedule: Schedule,
    pub observer: Option<&'static dyn observe::Observer>,
    /// Whether waits that nothing can release fail, or hang as on a card.
    pub breaks_deadlocks: bool,
}

/// One process's view of the machine. It lives as long as the process, since exit handlers may still call in.
pub struct Sim {
    pub memory: &'static Memory,
    pub streams: &'static Scheduler,
    pub shares: &'static Shares,
}

impl Sim {
    pub fn start(config: SimConfig) -> Result<Self, MemoryError> {
        let SimConfig { capacities, ledger, schedule, observer, breaks_deadlocks } = config;
        let ledger = leak(Ledger::open(capacities, ledger.as_deref())?);
        let wants_details = observer.is_some_and(observe::Observer::wants_details);
        let memory = leak(Memory::new(ledger, observer.map(|observer| observer as _), wants_details));
        let streams = leak(Scheduler::new(memory, observer, schedule, breaks_deadlocks));
        Ok(Self { memory, streams, shares: leak(Shares::default()) })
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
