//! What a caller prepares for an operator of the graph engine. No such operator runs but BLAS's, but the preparation
//! works, so that the failure comes from the call that names the operator.

mod attributes;
mod execute;
mod tensor;

pub(crate) use execute::refuse;
pub(crate) use tensor::{OwnedDescription, dims_of};
