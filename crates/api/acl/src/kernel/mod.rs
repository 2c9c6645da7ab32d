//! Kernels. What `bisheng` has compiled runs, unless the user has registered a host function to stand in for it.

mod arguments;
mod binary;
mod compiled;
mod launch;
pub mod stand_in;

pub use arguments::{ArgumentsBuilder, KernelArguments};
pub use binary::{BINARIES, FUNCTIONS, KernelBinary, KernelFunction};
pub use compiled::kernel_work;
pub use launch::{FailedLaunch, KernelLaunch, LaunchShape};
