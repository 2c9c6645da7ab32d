//! Models: loading one, its tensors, and its runs.

mod load;
mod module;
mod ports;
mod run;
pub mod stand_in;
mod turns;

pub use load::{Placement, Weights};
pub use module::Module;
