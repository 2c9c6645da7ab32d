//! MC2 for compiled kernels: the windows that a launch shares with its peers, and the `Hccl` calls of its cores.

mod calls;
mod session;
mod windows;

pub use calls::{HcclCalls, TaskRequest};
pub use windows::LaunchPeers;

pub use crate::kernel::{EvenTask, UnevenTask};
