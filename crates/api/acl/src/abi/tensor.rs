//! The description of a tensor, for offline models and the graph engine's operators.

pub struct aclTensorDesc;

/// The least and the greatest value.
pub type aclTensorRange = [i64; 2];
