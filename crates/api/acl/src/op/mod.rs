//! What a caller prepares for an operator of the graph engine. No such operator runs, but the preparation works, so
//! that the failure comes from the call that names the operator.

mod attributes;
mod tensor;
