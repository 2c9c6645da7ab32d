//! The graph engine's single operators. Those of `table` and BLAS's run. For any other the preparation works, so that
//! the failure comes from the call that names the operator.

mod attributes;
mod execute;
mod single;
mod table;
mod tensor;

pub(crate) use single::{constant, execute};
pub(crate) use tensor::{OwnedDescription, dims_of};
