//! Operators on strided tensors, on the CPU.
//!
//! An operator is a function that checks its arguments and returns a [`Job`]. It touches no element until the job
//! runs, so it can be planned on [placeholders](TensorMut::placeholder) to find out whether it would work, and what
//! it would read and write. It reads [`Tensor`]s and writes [`TensorMut`]s.
//!
//! Elements of every type are read into, and written from, one of three [`Number`] types. So an operator is
//! compiled three times at most, however many types and layouts it serves.
#![deny(unsafe_code)]

mod access;
mod blocks;
pub mod complex;
mod convert;
pub mod copy;
pub mod counting;
pub mod elementwise;
mod error;
mod fold;
pub mod formula;
pub mod formulas;
pub mod index;
mod job;
mod layout;
pub mod linalg;
pub mod matmul;
pub mod nn;
mod number;
pub mod order;
pub mod packed;
pub mod parallel;
mod parts;
mod patch;
pub mod plain;
mod pool;
pub mod quantize;
mod real;
pub mod reduce;
pub mod rows;
mod scalar;
pub mod scratch;
mod sorting;
pub mod statistics;
mod storage;
mod tensor;
mod types;
pub mod unique;
mod view;
mod walk;

pub use dtype::{DType, cpu, wide};
pub use error::{Error, Result};
pub use formula::Formula;
pub use input::ensure;
pub use job::{Job, Objection, Plan, Repeatable};
pub use layout::{Layout, Stripe, broadcast_shapes};
pub use number::Number;
pub use real::Real;
pub use scalar::Scalar;
pub use storage::Loan;
pub use tensor::{Tensor, TensorMut, promote};
pub use types::{common_type, computes_with, is_float8};
