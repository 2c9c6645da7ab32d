//! The element types that operators take, and PyTorch's rules for mixing them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

use DType::*;

impl DType {
    /// In bytes.
    pub const fn size(self) -> usize {
        match self {
            Bool | U8 | I8 => 1,
            U16 | I16 | F16 | Bf16 => 2,
            U32 | I32 | F32 => 4,
            I64 | F64 => 8,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, F16 | Bf16 | F32 | F64)
    }

    /// Booleans rank below integers, and those below floats.
    pub(crate) fn category(self) -> u8 {
        u8::from(self != Bool) + u8::from(self.is_float())
    }

    /// The smallest type that stands for both.
    pub fn promote(self, other: Self) -> Self {
        if self.category() != other.category() {
            return if self.category() > other.category() { self } else { other };
        }
        let is_unsigned = |dtype| matches!(dtype, U8 | U16 | U32);
        let (narrow, wide) = if self.size() < other.size() { (self, other) } else { (other, self) };
        if narrow == wide || narrow.size() < wide.size() && (is_unsigned(narrow) || !is_unsigned(wide)) {
            return wide;
        }
        match wide {
            F16 | Bf16 => F32,
            U8 | I8 => I16,
            U16 | I16 => I32,
            _ => I64,
        }
    }

    /// The type of a result that is never whole, such as a square root.
    pub fn floating(self) -> Self {
        if self.is_float() { self } else { F32 }
    }

    /// Whether a result of this type may be stored as `target` without being asked to.
    pub fn casts_to(self, target: Self) -> bool {
        self.category() <= target.category()
    }
}

impl fmt::Display for DType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Bool => "bool",
            U8 => "uint8",
            I8 => "int8",
            U16 => "uint16",
            I16 => "int16",
            U32 => "uint32",
            I32 => "int32",
            I64 => "int64",
            F16 => "fp16",
            Bf16 => "bf16",
            F32 => "fp32",
            F64 => "fp64",
        })
    }
}
