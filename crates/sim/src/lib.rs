//! Simulated devices: memory that the host cannot touch, and streams that really defer their work.
//!
//! This crate knows no vendor's names or codes. Locks nest in one order: streams, then memory.

pub mod host;
pub mod memory;
pub mod share;
pub mod stream;

use std::path::PathBuf;

use options::Schedule;

use memory::{Ledger, Memory, MemoryError};
use share::Shares;
use stream::Scheduler;

/// A device's position in [`Config::capacities`].
pub type DeviceId = u32;

/// The program's call that something came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: &'static str,
    /// The system's id of the calling thread.
    pub thread: u32,
}

#[derive(Default)]
pub struct Config {
    /// Bytes of memory on each device.
    pub capacities: Vec<u64>,
    /// The file through which several processes share those devices.
    pub ledger: Option<PathBuf>,
    pub schedule: Schedule,
}

/// One process's view of the machine. It lives as long as the process, since exit handlers may still call in.
pub struct Sim {
    pub memory: &'static Memory,
    pub streams: &'static Scheduler,
    pub shares: &'static Shares,
}

impl Sim {
    pub fn start(config: Config) -> Result<Self, MemoryError> {
        let memory = leak(Memory::new(leak(Ledger::open(config.capacities, config.ledger.as_deref())?)));
        Ok(Self { memory, streams: leak(Scheduler::new(memory, config.schedule)), shares: leak(Shares::default()) })
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
