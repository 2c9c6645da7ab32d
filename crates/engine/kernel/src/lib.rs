//! Runs a kernel that was compiled for the host, on simulated cores. It knows no vendor's instructions.
//!
//! Each core is a fiber on the stream's thread, and cores take turns, so a run is deterministic. The kernel's code
//! suspends its fiber for each instruction. An [`InstructionSet`] then carries that out at once, through a [`Step`].
//!
//! A core has local memories, and pipes that on a card work side by side. A step says which pipe it is on, and reaches
//! memory only through its own methods. So the checks of bounds, races and unwritten bytes cover every instruction.

mod architecture;
mod channels;
mod clock;
mod cores;
mod crash;
mod fiber;
mod global;
mod idling;
mod launch;
mod local;
mod marks;
mod mistake;
mod peers;
mod pointers;
mod polls;
mod races;
mod reports;
mod rereads;
mod schedule;
mod server;
mod shadow;
mod sites;
mod step;
mod transfers;

pub use architecture::{Architecture, Buffer, CoreId, Grid, LocalMemory, Pipe, Space};
pub use channels::Channel;
pub use clock::Token;
pub use fiber::{Port, survive};
pub use launch::Host;
pub use marks::{CLEAN, Data, Mark, UNWRITTEN};
pub use mistake::{Mistake, Outcome, Stop};
pub use peers::{Peers, Window};
pub use schedule::{InstructionSet, run};
pub use server::{Occasion, Server};
pub use shadow::Manner;
pub use step::Step;
