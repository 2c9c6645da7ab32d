//! What the Houmo APIs and tools share.

pub mod clock;
mod hardware;
pub mod version;

pub use hardware::{Absent, Device, hardware};
