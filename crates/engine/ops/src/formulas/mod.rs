//! The formulas of elementwise operators, for [`map`](crate::elementwise::map) and its kin.

pub mod activation;
pub mod arithmetic;
pub mod logic;
pub mod loss;
pub mod special;
pub mod unary;
