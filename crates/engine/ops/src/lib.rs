//! Operators on strided tensors, on the CPU.
//!
//! An operator is a function that checks its arguments and returns a [`Job`]. It touches no element until the job
//! runs, so it can be planned on [placeholders](Tensor::placeholder) to find out whether it would work.
//!
//! Elements of every type are read into, and written from, one of three [`Number`] types. So an operator is
//! compiled three times at most, however many types and layouts it serves.
#![deny(unsafe_code)]

pub mod copy;
mod element;
pub mod elementwise;
pub mod index;
mod job;
mod layout;
pub mod matmul;
pub mod nn;
mod number;
pub mod parallel;
mod real;
pub mod rows;
mod scalar;
pub mod scratch;
mod storage;
mod tensor;
mod view;

pub use dtype::cpu;
pub use element::DType;
pub use job::{Error, Job, Plan, Result};
pub use layout::{Layout, broadcast_shapes};
pub use number::Number;
pub use real::Real;
pub use scalar::Scalar;
pub use tensor::{Tensor, promote};
