//! The three types that arithmetic is done in, and their conversions from and to every element type.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use dtype::float8;
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use crate::storage::Storage;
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

    /// Reads a run of elements of `dtype` that is not empty.
    #[doc(hidden)]
    fn load(storage: &Storage, dtype: DType, first: isize, stride: isize, into: &mut [Self]);

    #[doc(hidden)]
    fn store(storage: &Storage, dtype: DType, first: isize, stride: isize, from: &[Self]);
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

/// Unlike `to_f32` it has no branch, so loops over it are vectorized.
#[inline(always)]
fn widen_bf16(element: bf16) -> f32 {
    f32::from_bits(u32::from(element.to_bits()) << 16)
}

/// The CPU converts fp16 many at a time, which pays from this many on.
const FEW_HALVES: usize = 16;
const HALVES: usize = 256;

fn load_f16<T>(storage: &Storage, first: isize, stride: isize, into: &mut [T], widen: impl Fn(f32) -> T) {
    let mut halves = [f16::ZERO; HALVES];
    let mut singles = [0.0; HALVES];
    for (chunk, done) in into.chunks_mut(HALVES).zip((0..).step_by(HALVES)) {
        let halves = &mut halves[..chunk.len()];
        let singles = &mut singles[..chunk.len()];
        storage.load(first + done * stride, stride, halves, |half| half);
        halves.convert_to_f32_slice(singles);
        chunk.iter_mut().zip(singles).for_each(|(slot, single)| *slot = widen(*single));
    }
}

fn store_f16<T: Copy>(storage: &Storage, first: isize, stride: isize, from: &[T], narrow: impl Fn(T) -> f32) {
    let mut halves = [f16::ZERO; HALVES];
    let mut singles = [0.0; HALVES];
    for (chunk, done) in from.chunks(HALVES).zip((0..).step_by(HALVES)) {
        let halves = &mut halves[..chunk.len()];
        let singles = &mut singles[..chunk.len()];
        singles.iter_mut().zip(chunk).for_each(|(single, value)| *single = narrow(*value));
        halves.convert_from_f32_slice(singles);
        storage.store(first + done * stride, stride, halves, |half| half);
    }
}

macro_rules! number {
    ($T:ty, $dtype:ident, $plus:path, $minus:path, $times:path, $run:path) => {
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
                macro_rules! round_trip {
                    ($E:ty, $widen:expr, $narrow:expr) => {
                        Some(self).map($narrow).map_or(self, $widen)
                    };
                }
                conversions!(dtype, $T, round_trip)
            }

            fn load(storage: &Storage, dtype: DType, first: isize, stride: isize, into: &mut [Self]) {
                if dtype == DType::F16 && into.len() >= FEW_HALVES {
                    return load_f16(storage, first, stride, into, |value| value as $T);
                }
                macro_rules! load {
                    ($E:ty, $widen:expr, $narrow:expr) => {
                        storage.load::<$E, $T>(first, stride, into, $widen)
                    };
                }
                $run(
                    #[inline(always)]
                    || conversions!(dtype, $T, load),
                )
            }

            fn store(storage: &Storage, dtype: DType, first: isize, stride: isize, from: &[Self]) {
                if dtype == DType::F16 && from.len() >= FEW_HALVES {
                    return store_f16(storage, first, stride, from, |value| value as f32);
                }
                macro_rules! store {
                    ($E:ty, $widen:expr, $narrow:expr) => {
                        storage.store::<$E, $T>(first, stride, from, $narrow)
                    };
                }
                $run(
                    #[inline(always)]
                    || conversions!(dtype, $T, store),
                )
            }
        }
    };
}
number!(f32, F32, Add::add, Sub::sub, Mul::mul, cpu::vectorized);
number!(f64, F64, Add::add, Sub::sub, Mul::mul, cpu::portable);
number!(i64, I64, i64::wrapping_add, i64::wrapping_sub, i64::wrapping_mul, cpu::portable);
