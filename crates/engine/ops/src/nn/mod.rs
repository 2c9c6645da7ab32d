//! The operators of neural networks that are more than one formula.

pub mod attention;
mod checks;
pub mod convolution;
pub mod embedding;
pub mod loss;
pub mod loss_terms;
pub mod normalization;
pub mod optimizer;
pub mod pooling;
pub mod random;
pub mod scaling;
pub mod rotary;
pub mod softmax;
