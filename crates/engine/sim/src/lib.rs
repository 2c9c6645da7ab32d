//! Simulated devices: memory that the host cannot touch, and streams that really defer their work.
//!
//! This crate knows no vendor's names or codes. Locks nest in one order: streams, then memory.

mod call;
pub mod host;
pub mod memory;
pub mod observe;
pub mod sabotage;
pub mod share;
pub mod stream;

use std::path::PathBuf;

use input::options::Schedule;

pub use call::Call;
use memory::{Ledger, Memory, MemoryError};
use share::Shares;
use stream::Scheduler;

/// A device's position in [`Config::capacities`].
pub type DeviceId = u32;

#[derive(Default)]
pub struct Config {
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
    pub fn start(config: Config) -> Result<Self, MemoryError> {
        let memory =
            leak(Memory::new(leak(Ledger::open(config.capacities, config.ledger.as_deref())?), config.observer));
        Ok(Self {
            memory,
            streams: leak(Scheduler::new(memory, config.schedule, config.breaks_deadlocks)),
            shares: leak(Shares::default()),
        })
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
