//! Matrix products. fp16 and bf16 are multiplied and summed as fp32, and rounded once.
//!
//! [`matmul`] and [`add_matmul`] are operators. A job whose factors are not plain tensors runs a [`Product`] itself.
//! Factors are converted a block at a time, so no temporary grows with them.

mod factor;
mod kernels;
mod lines;
mod loops;
mod piece;
mod plan;
mod product;
mod vector;

pub use factor::{Factor, ReadLine};
pub use kernels::Term;
pub(crate) use plan::add_scaled;
pub use plan::{add_matmul, matmul};
pub use product::{Dense, Product, accumulate_product};
