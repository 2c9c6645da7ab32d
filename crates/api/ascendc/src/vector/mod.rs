//! The vector pipe's instructions. The first numbers of most say which elements they work on; see `walk`.

mod cast;
mod compare;
mod elementwise;
mod formulas;
mod rearrange;
mod reduce;
mod sort;
mod walk;

pub use cast::quantize;

pub const TABLES: &[crate::call::Table] =
    &[walk::TABLE, formulas::TABLE, cast::TABLE, compare::TABLE, reduce::TABLE, rearrange::TABLE, sort::TABLE];
