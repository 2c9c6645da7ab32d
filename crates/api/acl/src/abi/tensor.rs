//! The description of a tensor, for offline models and the graph engine's operators.

pub struct aclTensorDesc;
