//! The HCCL collectives API, and the tasks of MC2 kernels. The `collective` crate moves the data.
//!
//! The entry points are in `comm_api`, `data_api` and `kernel_api`. They check their arguments by the rules in
//! `products`, and hand on to `creation`, `request` and `kernel`. `compiled` puts `kernel` behind the
//! instructions of a compiled kernel.

pub mod abi;
mod api;
mod comm_api;
mod communicator;
pub mod compiled;
mod config;
mod creation;
mod data_api;
mod failure;
pub mod fused;
mod group_depth;
mod grouping;
mod hosts;
mod job;
mod kernel;
mod kernel_api;
mod memory;
mod prelude;
mod products;
mod rank_table;
mod request;
mod root_info;
mod variables;
