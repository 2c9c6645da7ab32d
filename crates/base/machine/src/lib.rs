//! What a simulated machine consists of. Everything that differs between products is a table here.
#![forbid(unsafe_code)]

mod ascend;
mod error;
mod file;
mod houmo;
mod machine;
mod product;
mod soc;

pub use ascend::Ascend;
pub use error::{MachineError, UnknownSoc};
pub use houmo::{Chip, Houmo, HoumoProduct};
pub use input::Size;
pub use machine::Machine;
pub use product::{Driver, Feature, MemoryKind, Product, Simt};
pub use soc::Soc;

/// Bytes in a kibibyte.
pub const KIB: u64 = 1 << 10;
/// Bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;
/// Bytes in a gibibyte.
pub const GIB: u64 = 1 << 30;
