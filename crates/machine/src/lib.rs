//! What a simulated machine consists of. Everything that differs between products is a table here.
#![forbid(unsafe_code)]

mod product;

pub use product::{Driver, Feature, MemoryKind, Product, Simt};

/// Bytes in a kibibyte.
pub const KIB: u64 = 1 << 10;
/// Bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;
/// Bytes in a gibibyte.
pub const GIB: u64 = 1 << 30;
