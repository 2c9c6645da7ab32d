//! The tasks of MC2 kernels. On hardware a kernel is the client of a server on the AI CPU or the CCU, which moves
//! the data. Here the kernel's own thread does a committed round when it first needs it.

mod client;
mod context;
mod rounds;
mod server;
mod writes;

pub use client::{KernelClient, TaskProgress};
pub use rounds::{EvenTask, UnevenTask};
pub use server::{KernelServer, read_tiling};
pub use writes::WindowWrite;
