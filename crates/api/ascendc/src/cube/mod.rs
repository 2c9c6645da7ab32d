//! The cube core's instructions, and the products of the `Matmul` class.

mod fixpipe;
mod load;
mod matmul;
mod matrix;
mod mmad;

pub const TABLES: &[crate::call::Table] = &[load::TABLE, mmad::TABLE, fixpipe::TABLE, matmul::TABLE];
