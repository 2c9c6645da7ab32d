//! The element types that operators compute with, and PyTorch's rules for mixing them.

use dtype::Category;
use dtype::DType::{self, *};

/// Whether every operator can read this type. A tensor may also be of uint64, which no [`Number`](crate::Number) holds.
pub const fn computes_with(dtype: DType) -> bool {
    matches!(dtype, Bool | U8 | I8 | U16 | I16 | U32 | I32 | I64 | F16 | Bf16 | F32 | F64) || is_float8(dtype)
}

pub const fn is_float8(dtype: DType) -> bool {
    dtype.is_float() && dtype.bits() == 8
}

/// Booleans rank below integers, and those below floats.
pub(crate) fn promotion_rank(dtype: DType) -> u8 {
    u8::from(dtype != Bool) + u8::from(dtype.is_float())
}

/// The smallest type that stands for both.
pub fn common_type(a: DType, b: DType) -> DType {
    if promotion_rank(a) != promotion_rank(b) {
        return if promotion_rank(a) > promotion_rank(b) { a } else { b };
    }
    let is_unsigned = |dtype: DType| dtype.category() == Category::Unsigned;
    let (narrow, wide) = if a.bits() < b.bits() { (a, b) } else { (b, a) };
    if narrow == wide || narrow.bits() < wide.bits() && (is_unsigned(narrow) || !is_unsigned(wide)) {
        return wide;
    }
    match wide {
        _ if wide.is_float() => F32,
        U8 | I8 => I16,
        U16 | I16 => I32,
        _ => I64,
    }
}
