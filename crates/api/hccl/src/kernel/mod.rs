//! The tasks of MC2 kernels. On hardware a kernel is the client of a server on the AI CPU or the CCU, which moves
//! the data. Here the kernel's own thread does a committed round when it first needs it.

mod client;
mod rounds;
mod server;
mod writes;

pub use client::Client;
pub use rounds::{Even, Uneven};
pub use server::{Server, read_tiling};
pub use writes::WindowWrite;

/// For what hangs or stops the server on hardware. Kernels rarely look at results, so it fails the launch too.
pub fn fatal<T>(reply: ffi::Reply<T>) -> ffi::Reply<T> {
    reply.inspect_err(|rejection| ascend::failure::fail_kernel(rejection.message()))
}
