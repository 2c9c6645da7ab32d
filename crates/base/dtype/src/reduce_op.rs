//! The choices that define a reduction, apart from its element types.

use std::fmt;

/// How elements are combined. NaN wins a maximum or a minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    Sum,
    Prod,
    Max,
    Min,
}

impl ReduceOp {
    /// In the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::Sum, Self::Prod, Self::Max, Self::Min];
}

impl fmt::Display for ReduceOp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["sum", "prod", "max", "min"][*self as usize])
    }
}

/// What becomes of a floating-point result that is not finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    /// It stays, as in IEEE 754.
    #[default]
    InfNan,
    /// Infinity becomes the largest finite value of its sign, and NaN becomes 0.
    Saturate,
}
