//! Element types, and reductions over bytes of any alignment.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
pub mod cpu;
pub mod float8;
mod fold;
mod lanes;
mod reduce_op;
mod reduction;
mod types;

pub use reduce_op::{Overflow, ReduceOp};
pub use reduction::{NotReducible, Reduction};
pub use types::{Category, DType};
