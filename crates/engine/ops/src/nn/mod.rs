//! The operators of neural networks that are more than one formula.

pub mod attention;
pub mod bags;
pub mod cache;
pub mod channel_norm;
mod checks;
pub mod convolution;
pub mod ctc;
pub mod embedding;
pub mod experts;
pub mod grid;
pub mod loss;
pub mod loss_terms;
pub mod margin;
pub mod normalization;
pub mod optimizer;
pub mod padding;
pub mod pooling;
pub mod random;
pub mod recurrent;
pub mod resampling;
pub mod rotary;
pub mod sampling;
pub mod scaling;
mod separable;
pub mod shared_norm;
pub mod softmax;
pub mod windows;
