//! Element types, and reductions over bytes of any alignment.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
pub mod cpu;
mod element;
pub mod float8;
mod kernel;
mod reduction;

use std::fmt;

pub use reduction::{NotReducible, Overflow, ReduceOp, Reduction};

/// The type of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DType {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    HiF8,
    F8E4M3,
    F8E5M2,
    F8E8M0,
}

use DType::*;

impl DType {
    /// In the order of their discriminants.
    pub const ALL: [Self; 17] =
        [I8, I16, I32, I64, I128, U8, U16, U32, U64, F16, Bf16, F32, F64, HiF8, F8E4M3, F8E5M2, F8E8M0];

    /// In bytes.
    pub const fn size(self) -> usize {
        match self {
            I8 | U8 | HiF8 | F8E4M3 | F8E5M2 | F8E8M0 => 1,
            I16 | U16 | F16 | Bf16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
            I128 => 16,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            I8 => "int8",
            I16 => "int16",
            I32 => "int32",
            I64 => "int64",
            I128 => "int128",
            U8 => "uint8",
            U16 => "uint16",
            U32 => "uint32",
            U64 => "uint64",
            F16 => "fp16",
            Bf16 => "bf16",
            F32 => "fp32",
            F64 => "fp64",
            HiF8 => "hifloat8",
            F8E4M3 => "fp8_e4m3fn",
            F8E5M2 => "fp8_e5m2",
            F8E8M0 => "fp8_e8m0",
        })
    }
}
