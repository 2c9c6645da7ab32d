//! What the ranks of one process share, and how it answers other processes. It knows no group's shared memory.

mod id;
pub mod service;
mod stall;
mod state;
mod waits;
pub mod wire;

pub use id::ProcessId;
pub use state::{Peer, Process, Relay};
pub use waits::{MissingCall, Stall, Wait};
