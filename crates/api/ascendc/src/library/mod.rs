//! The high-level library, but for its elementwise functions, which are among the vector pipe's formulas.
//!
//! Each function is one piece of the vector pipe's work, in `f32`. None uses the temporary buffer that it is given.

mod normalize;
mod quantize;
mod reduce;
mod shape;
mod softmax;

pub const TABLES: &[crate::call::Table] =
    &[softmax::TABLE, normalize::TABLE, quantize::TABLE, reduce::TABLE, shape::TABLE];
