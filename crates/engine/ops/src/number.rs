//! The three types that arithmetic is done in, and their conversions from and to every element type.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use dtype::float8;
use half::{bf16, f16};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::convert::{self, widen_bf16};
use crate::{DType, cpu};

/// `f32` for fp8, fp16, bf16 and fp32; `f64` for fp64; `i64` for integers and booleans.
pub trait Number:
    Copy
    + Default
    + PartialOrd
    + Send
    + Sync
    + Sum
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + FromBytes
    + IntoBytes
    + Immutable
    + 'static
{
    const DTYPE: DType;
    const ZERO: Self;
    const ONE: Self;

    fn of(value: f64) -> Self;

    fn to_f64(self) -> f64;

    /// Addition that wraps around for integers, where `+` may panic.
    fn plus(self, other: Self) -> Self;

    /// Subtraction that wraps around for integers.
    fn minus(self, other: Self) -> Self;

    /// Multiplication that wraps around for integers.
    fn times(self, other: Self) -> Self;

    /// The value after a trip through `dtype`.
    fn rounded_to(self, dtype: DType) -> Self;

    /// 1 or 0.
    #[inline(always)]
    fn truth(holds: bool) -> Self {
        if holds { Self::ONE } else { Self::ZERO }
    }

    #[inline(always)]
    fn is_true(self) -> bool {
        self != Self::ZERO
    }

    #[inline(always)]
    fn is_unordered(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// The maximum, which is NaN if either is.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self > other || self.is_unordered() { self } else { other }
    }

    /// The minimum, which is NaN if either is.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if self < other || self.is_unordered() { self } else { other }
    }

    /// Converts the bytes of as many elements of `dtype`.
    #[doc(hidden)]
    fn widen(dtype: DType, bytes: &[u8], into: &mut [Self]);

    #[doc(hidden)]
    fn narrow(dtype: DType, from: &[Self], bytes: &mut [u8]);
}

/// Evaluates the expression with `$T` as the [`Number`] for a [`DType`].
#[macro_export]
macro_rules! with_number {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            dtype if dtype.is_float() => $crate::with_real!(dtype, $T => $body),
            _ => {
                type $T = i64;
                $body
            }
        }
    };
}

/// Evaluates the expression with `$T` as `f64` for fp64, and otherwise as `f32`.
#[macro_export]
macro_rules! with_real {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype == $crate::DType::F64 {
            type $T = f64;
            $body
        } else {
            type $T = f32;
            $body
        }
    };
}

/// Evaluates the expression with `$T` as a [`Number`] that holds both a [`DType`]'s values and any index.
#[macro_export]
macro_rules! with_exact {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype.is_float() {
            type $T = f64;
            $body
        } else {
            type $T = i64;
            $body
        }
    };
}

/// Calls `$access!(Element, widen, narrow)` with the conversions between a `DType`'s elements and `$T`.
macro_rules! conversions {
    ($dtype:expr, $T:ty, $access:ident) => {
        match $dtype {
            DType::Bool => $access!(u8, |e| <$T>::truth(e != 0), |x: $T| u8::from(x.is_true())),
            DType::U8 => $access!(u8, |e| e as $T, |x| x as i64 as u8),
            DType::I8 => $access!(i8, |e| e as $T, |x| x as i64 as i8),
            DType::U16 => $access!(u16, |e| e as $T, |x| x as i64 as u16),
            DType::I16 => $access!(i16, |e| e as $T, |x| x as i64 as i16),
            DType::U32 => $access!(u32, |e| e as $T, |x| x as i64 as u32),
            DType::I32 => $access!(i32, |e| e as $T, |x| x as i64 as i32),
            DType::I64 => $access!(i64, |e| e as $T, |x| x as i64),
            DType::U64 => $access!(u64, |e| e as $T, |x| x as u64),
            dtype @ (DType::HiF8 | DType::F8E4M3 | DType::F8E5M2 | DType::F8E8M0) => {
                $access!(u8, |e| float8::values(dtype)[usize::from(e)] as $T, |x| float8::encode(dtype, x as f32))
            }
            DType::F16 => $access!(f16, |e: f16| e.to_f32() as $T, |x| f16::from_f32(x as f32)),
            DType::Bf16 => $access!(bf16, |e| widen_bf16(e) as $T, |x| bf16::from_f32(x as f32)),
            DType::F32 => $access!(f32, |e| e as $T, |x| x as f32),
            DType::F64 => $access!(f64, |e| e as $T, |x| x as f64),
            _ => unreachable!("no tensor has this type"),
        }
    };
}

/// Gives a closure's parameter its type.
#[inline(always)]
fn apply<A, B>(convert: impl Fn(A) -> B, value: A) -> B {
    convert(value)
}

macro_rules! number {
    ($T:ty, $dtype:ident, $plus:path, $minus:path, $times:path, $widen_many:path, $narrow_many:path) => {
        impl Number for $T {
            const DTYPE: DType = DType::$dtype;
            const ZERO: Self = 0 as $T;
            const ONE: Self = 1 as $T;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $T
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                $minus(self, other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }

            fn rounded_to(self, dtype: DType) -> Self {
                let mut bytes = [0; 8];
                let mut value = [self];
                Self::narrow(dtype, &value, &mut bytes[..dtype.size()]);
                Self::widen(dtype, &bytes[..dtype.size()], &mut value);
                value[0]
            }

            #[inline(never)]
            fn widen(dtype: DType, bytes: &[u8], into: &mut [Self]) {
                macro_rules! widen {
                    ($E:ty, $widen:expr, $narrow:expr) => {
                        for (slot, &element) in into.iter_mut().zip(bytes.as_chunks().0) {
                            *slot = apply::<$E, $T>($widen, <$E>::from_ne_bytes(element));
                            cpu::keep_scalar();
                        }
                    };
                }
                if into.len() < FEW || !$widen_many(dtype, bytes, into) {
                    conversions!(dtype, $T, widen)
                }
            }

            #[inline(never)]
            fn narrow(dtype: DType, from: &[Self], bytes: &mut [u8]) {
                macro_rules! narrow {
                    ($E:ty, $widen:expr, $narrow:expr) => {
                        for (slot, &value) in bytes.as_chunks_mut().0.iter_mut().zip(from) {
                            *slot = <$E>::to_ne_bytes(apply::<$T, $E>($narrow, value));
                            cpu::keep_scalar();
                        }
                    };
                }
                if from.len() < FEW || !$narrow_many(dtype, from, bytes) {
                    conversions!(dtype, $T, narrow)
                }
            }
        }
    };
}
number!(f32, F32, Add::add, Sub::sub, Mul::mul, convert::to_f32, convert::from_f32);
number!(f64, F64, Add::add, Sub::sub, Mul::mul, convert::to_f64, convert::from_f64);
number!(i64, I64, i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul, convert::to_i64, convert::from_i64);

/// Vector code pays from this many elements on.
const FEW: usize = 8;
