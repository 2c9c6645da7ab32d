//! A package of custom operators, as `npushim build-op` writes it and the runtime reads it.

mod definition;
mod function;
pub mod package;
pub mod types;

pub use definition::{Attribute, AttributeKind, Config, Definition, InitValue, Parameter, Place, Presence, snake_case};
pub use function::{Function, Passed, Role, Slot};
