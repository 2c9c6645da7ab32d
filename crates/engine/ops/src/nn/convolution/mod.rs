//! Convolution in one to three dimensions.
//!
//! A convolution reads windows of a *wide* tensor into a *narrow* one. Its input's gradient goes the other way, and
//! so does a transposed convolution, so three loops serve all six cases.

mod depthwise;
mod plan;
mod products;
mod windows;

pub use plan::{Convolution, ConvolutionSettings};
