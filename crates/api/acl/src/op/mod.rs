//! The graph engine's single operators. Those of `operators` and BLAS's run. For any other the preparation works, so that
//! the failure comes from the call that names the operator.

mod attributes;
mod call;
mod execute;
mod operands;
mod operators;
mod single;
mod tensor;

pub(crate) use single::{constant, execute};
pub(crate) use tensor::{OwnedDescription, dims_of};
