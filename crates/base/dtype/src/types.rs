//! The one list of element types. Each vendor's numbers are mapped to it at the boundary.

use std::fmt;

/// What sort of number an element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

macro_rules! types {
    ($($variant:ident: $name:literal, $category:ident, $bits:literal;)*) => {
        /// The type of an element. Ranks send each other its discriminant, so a new one goes last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum DType {
            $($variant),*
        }

        impl DType {
            /// In the order of their discriminants.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The width of one element. A `Bool` takes a byte.
            #[inline]
            pub const fn bits(self) -> usize {
                match self {
                    $(Self::$variant => $bits),*
                }
            }

            #[inline]
            pub const fn category(self) -> Category {
                match self {
                    $(Self::$variant => Category::$category),*
                }
            }

            /// What messages call it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }
    };
}

types! {
    I8: "int8", Signed, 8;
    I16: "int16", Signed, 16;
    I32: "int32", Signed, 32;
    I64: "int64", Signed, 64;
    I128: "int128", Signed, 128;
    U8: "uint8", Unsigned, 8;
    U16: "uint16", Unsigned, 16;
    U32: "uint32", Unsigned, 32;
    U64: "uint64", Unsigned, 64;
    F16: "fp16", Float, 16;
    Bf16: "bf16", Float, 16;
    F32: "fp32", Float, 32;
    F64: "fp64", Float, 64;
    HiF8: "hifloat8", Float, 8;
    F8E4M3: "fp8_e4m3fn", Float, 8;
    F8E5M2: "fp8_e5m2", Float, 8;
    F8E8M0: "fp8_e8m0", Float, 8;
    Bool: "bool", Bool, 8;
    U1: "uint1", Unsigned, 1;
    I4: "int4", Signed, 4;
    F6E3M2: "fp6_e3m2", Float, 6;
    F6E2M3: "fp6_e2m3", Float, 6;
    F4E2M1: "fp4_e2m1", Float, 4;
    F4E1M2: "fp4_e1m2", Float, 4;
    Complex32: "complex32", Complex, 32;
    Complex64: "complex64", Complex, 64;
    Complex128: "complex128", Complex, 128;
}

impl DType {
    /// The bytes that hold one element by itself. For an array of a type narrower than a byte, see [`Self::size_of`].
    #[inline]
    pub const fn size(self) -> usize {
        self.bits().div_ceil(8)
    }

    /// The bytes that hold `count` packed elements, or `None` if that overflows.
    pub fn size_of(self, count: usize) -> Option<usize> {
        usize::try_from((count as u128 * self.bits() as u128).div_ceil(8)).ok()
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.category(), Category::Float)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
