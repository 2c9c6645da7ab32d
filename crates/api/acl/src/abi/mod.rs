//! The vendor's types and constants, with a module for each header.
#![allow(non_camel_case_types, non_snake_case)]

mod allocator;
mod fragments;
mod graph_engine_codes;
mod model;
mod operator;
mod pool;
mod rt;
mod tensor;

pub use allocator::*;
pub use ascend::abi::*;
pub use fragments::*;
pub use graph_engine_codes::*;
pub use model::*;
pub use operator::*;
pub use pool::*;
pub use rt::*;
pub use tensor::*;
