//! The HCCL collectives API, and the tasks of MC2 kernels. The `collective` crate moves the data.

pub mod abi;
mod api;
mod comm_api;
mod communicator;
mod config;
mod creation;
mod data_api;
mod failure;
pub mod fused;
mod grouping;
mod kernel;
mod kernel_api;
mod memory;
mod prelude;
mod products;
mod rank_table;
mod request;
mod variables;

use api::Api;
