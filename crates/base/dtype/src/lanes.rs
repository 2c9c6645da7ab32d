//! How each type is loaded, combined and stored. All of it is inlined into the loop, and vectorized there.

use std::array;

use half::{bf16, f16};

use crate::cpu::{Cpu, LANES};
use crate::float8;

/// What a reduction accumulates in.
pub trait Accumulator: Copy {
    fn sum(self, other: Self) -> Self;
    fn product(self, other: Self) -> Self;
    fn larger(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
}

/// Reads [`LANES`] elements.
pub trait Load {
    type Accumulator: Accumulator;
    const SIZE: usize;
    fn load<C: Cpu>(bytes: &[u8]) -> [Self::Accumulator; LANES];
}

/// Writes [`LANES`] elements.
pub trait Store: Load {
    fn store<C: Cpu>(values: [Self::Accumulator; LANES], bytes: &mut [u8]);

    /// The nearest finite value.
    #[inline(always)]
    fn saturate(value: Self::Accumulator) -> Self::Accumulator {
        value
    }
}

#[inline(always)]
fn decode<const SIZE: usize, T>(bytes: &[u8], element: impl Fn([u8; SIZE]) -> T) -> [T; LANES] {
    let elements = &bytes.as_chunks().0[..LANES];
    array::from_fn(|lane| element(elements[lane]))
}

#[inline(always)]
fn encode<const SIZE: usize, T: Copy>(values: [T; LANES], bytes: &mut [u8], element: impl Fn(T) -> [u8; SIZE]) {
    let elements = &mut bytes.as_chunks_mut().0[..LANES];
    for lane in 0..LANES {
        elements[lane] = element(values[lane]);
    }
}

macro_rules! native {
    ($type:ty $(, $saturate:item)?) => {
        impl Load for $type {
            type Accumulator = Self;
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn load<C: Cpu>(bytes: &[u8]) -> [Self; LANES] {
                decode(bytes, Self::from_ne_bytes)
            }
        }

        impl Store for $type {
            #[inline(always)]
            fn store<C: Cpu>(values: [Self; LANES], bytes: &mut [u8]) {
                encode(values, bytes, Self::to_ne_bytes);
            }

            $(#[inline(always)] $saturate)?
        }
    };
}

macro_rules! number {
    ($type:ty, $($method:ident = $function:expr),*) => {
        impl Accumulator for $type {$(
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                $function(self, other)
            }
        )*}
    };
}

macro_rules! integers {
    ($sum:ident, $product:ident: $($type:ty),*) => {$(
        native!($type);
        number!($type, sum = Self::$sum, product = Self::$product, larger = Ord::max, smaller = Ord::min);
    )*};
}

integers!(saturating_add, saturating_mul: i8, u8);
integers!(wrapping_add, wrapping_mul: i16, i32, i64, i128, u16, u32, u64);

macro_rules! floats {
    ($($type:ty),*) => {$(
        native!($type, fn saturate(value: Self) -> Self {
            if value.is_nan() { 0.0 } else { value.clamp(Self::MIN, Self::MAX) }
        });
        number!(
            $type,
            sum = std::ops::Add::add,
            product = std::ops::Mul::mul,
            larger = |a: Self, b: Self| if b > a || b.is_nan() { b } else { a },
            smaller = |a: Self, b: Self| if b < a || b.is_nan() { b } else { a }
        );
    )*};
}

floats!(f32, f64);

impl Load for f16 {
    type Accumulator = f32;
    const SIZE: usize = 2;

    #[inline(always)]
    fn load<C: Cpu>(bytes: &[u8]) -> [f32; LANES] {
        C::widen(decode(bytes, Self::from_ne_bytes))
    }
}

impl Store for f16 {
    #[inline(always)]
    fn store<C: Cpu>(values: [f32; LANES], bytes: &mut [u8]) {
        encode(C::narrow(values), bytes, Self::to_ne_bytes);
    }

    #[inline(always)]
    fn saturate(value: f32) -> f32 {
        f32::saturate(value).clamp(Self::MIN.to_f32_const(), Self::MAX.to_f32_const())
    }
}

// The conversions of `half` branch, which keeps them out of vector registers.
impl Load for bf16 {
    type Accumulator = f32;
    const SIZE: usize = 2;

    #[inline(always)]
    fn load<C: Cpu>(bytes: &[u8]) -> [f32; LANES] {
        decode(bytes, |element| f32::from_bits(u32::from(u16::from_ne_bytes(element)) << 16))
    }
}

impl Store for bf16 {
    #[inline(always)]
    fn store<C: Cpu>(values: [f32; LANES], bytes: &mut [u8]) {
        encode(values, bytes, |value| {
            let bits = value.to_bits();
            let nearest_even = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
            ((if value.is_nan() { bits | 0x40_0000 } else { nearest_even } >> 16) as u16).to_ne_bytes()
        });
    }

    #[inline(always)]
    fn saturate(value: f32) -> f32 {
        f32::saturate(value).clamp(Self::MIN.to_f32_const(), Self::MAX.to_f32_const())
    }
}

const fn signed_byte(code: u8) -> f32 {
    code as i8 as f32
}

macro_rules! quantized {
    ($($name:ident = $decode:path),*) => {$(
        /// One byte that stands for an `f32`.
        pub struct $name;

        impl Load for $name {
            type Accumulator = f32;
            const SIZE: usize = 1;

            #[inline(always)]
            fn load<C: Cpu>(bytes: &[u8]) -> [f32; LANES] {
                static VALUES: [f32; 256] = {
                    let mut values = [0.0; 256];
                    let mut code = 0;
                    while code < values.len() {
                        values[code] = $decode(code as u8);
                        code += 1;
                    }
                    values
                };
                decode(bytes, |[code]| VALUES[usize::from(code)])
            }
        }
    )*};
}

quantized!(QuantizedI8 = signed_byte, HiF8 = float8::hifloat8, F8E4M3 = float8::e4m3fn, F8E5M2 = float8::e5m2);
