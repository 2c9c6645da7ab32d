//! Models: loading one, its tensors, and its runs.

mod load;
mod module;
mod ports;
mod run;
pub mod stand_in;

pub use load::{Placement, Weights};
pub use module::Module;
