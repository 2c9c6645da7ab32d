//! What a simulated machine consists of. Everything that differs between products is a table here.
#![forbid(unsafe_code)]

mod ascend;
mod file;
mod houmo;
mod machine;
mod preset;
mod product;
mod soc;
mod units;

pub use ascend::Ascend;
pub use file::MachineError;
pub use houmo::{Chip, Houmo, HoumoProduct};
pub use input::Size;
pub use machine::Machine;
pub use preset::UnknownSoc;
pub use product::{Driver, Feature, MemoryKind, Product, Reserve, Simt};
pub use soc::Soc;
pub use units::{GIB, KIB, MIB};
