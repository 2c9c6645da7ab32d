//! The vendor's types and constants.
#![allow(non_camel_case_types, non_snake_case)]

mod modes;
mod types;

pub use ascend::abi::hccl::*;
pub use modes::*;
pub use types::*;
