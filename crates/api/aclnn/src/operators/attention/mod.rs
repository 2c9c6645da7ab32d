//! Fused attention. A request holds the arguments that the versions of an operator share, and knows what they mean.

mod conventions;
mod inference;
mod inference_request;
mod inference_rules;
mod older_inference;
mod packed_training;
mod training;
mod training_request;
