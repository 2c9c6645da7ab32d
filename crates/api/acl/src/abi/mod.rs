//! The vendor's types and constants, with a module for each header.
#![allow(non_camel_case_types, non_snake_case)]

mod allocator;
mod blas;
mod dcmi;
mod dump;
mod dvpp;
mod graph_engine_codes;
mod hal;
mod lower_runtime;
mod model;
mod native;
mod operator;
mod pool;
mod prof;
mod rt;
mod stand_in;
mod tdt;
mod tdt_queue;
mod tensor;

pub use allocator::*;
pub use ascend::abi::*;
pub use blas::*;
pub use dcmi::*;
pub use dump::*;
pub use dvpp::*;
pub use graph_engine_codes::*;
pub use hal::*;
pub use lower_runtime::*;
pub use model::*;
pub use native::*;
pub use operator::*;
pub use pool::*;
pub use prof::*;
pub use rt::*;
pub use stand_in::*;
pub use tdt::*;
pub use tdt_queue::*;
pub use tensor::*;
