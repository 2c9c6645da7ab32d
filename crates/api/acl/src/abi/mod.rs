//! The vendor's types and constants, with a module for each header.
#![allow(non_camel_case_types, non_snake_case)]

mod allocator;
mod graph_engine_codes;
mod model;
mod native;
mod operator;
mod pool;
mod rt;
mod stand_in;
mod tensor;

pub use allocator::*;
pub use ascend::abi::*;
pub use graph_engine_codes::*;
pub use model::*;
pub use native::*;
pub use operator::*;
pub use pool::*;
pub use rt::*;
pub use stand_in::*;
pub use tensor::*;
