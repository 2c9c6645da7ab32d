//! Kernels. Device code never runs here: a host function that the user registers stands in for each.

mod arguments;
mod binary;
mod launch;
pub mod stand_in;

pub use arguments::{ArgumentsBuilder, KernelArguments};
pub use binary::{BINARIES, FUNCTIONS, KernelBinary, KernelFunction};
pub use launch::{FailedLaunch, KernelLaunch, LaunchShape};
