//! Vector code for the conversions that models make at size. Each function says whether it has code for the type, and
//! gives what [`Number`](crate::Number)'s plain loops do.

use dtype::cpu::{self, Cpu, LANES, VectorLoop};
use half::{bf16, f16};

use crate::{DType, wide};

/// Converts each element of `$bytes`, if the CPU has wide instructions.
macro_rules! widen {
    ($bytes:ident => $into:ident: $T:ty, |$element:ident: $E:ty| $value:expr) => {
        wide!(
            |$bytes: &[u8], $into: &mut [$T]| for (slot, &element) in $into.iter_mut().zip($bytes.as_chunks().0) {
                let $element = <$E>::from_ne_bytes(element);
                *slot = $value;
            },
            else return false
        )
    };
}

/// The reverse.
macro_rules! narrow {
    ($from:ident => $bytes:ident, |$value:ident: $T:ty| $element:expr) => {
        wide!(
            |$from: &[$T], $bytes: &mut [u8]| for (slot, &$value) in $bytes.as_chunks_mut().0.iter_mut().zip($from) {
                *slot = $element.to_ne_bytes();
            },
            else return false
        )
    };
}

/// Unlike `to_f32` it has no branch.
#[inline(always)]
pub fn widen_bf16(element: bf16) -> f32 {
    f32::from_bits(u32::from(element.to_bits()) << 16)
}

#[inline(always)]
fn narrow_to_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let nearest_even = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    (if value.is_nan() { bits | 0x40_0000 } else { nearest_even } >> 16) as u16
}

pub fn to_f32(dtype: DType, bytes: &[u8], into: &mut [f32]) -> bool {
    match dtype {
        DType::F16 => cpu::run(WidenHalves(bytes.as_chunks().0, into)),
        DType::Bf16 => widen!(bytes => into: f32, |element: bf16| widen_bf16(element)),
        DType::Bool => widen!(bytes => into: f32, |element: u8| f32::from(element.min(1))),
        DType::U8 => widen!(bytes => into: f32, |element: u8| f32::from(element)),
        DType::I8 => widen!(bytes => into: f32, |element: i8| f32::from(element)),
        DType::I32 => widen!(bytes => into: f32, |element: i32| element as f32),
        _ => return false,
    }
    true
}

pub fn from_f32(dtype: DType, from: &[f32], bytes: &mut [u8]) -> bool {
    match dtype {
        DType::F16 => cpu::run(NarrowHalves(from, bytes.as_chunks_mut().0)),
        DType::Bf16 => narrow!(from => bytes, |value: f32| narrow_to_bf16(value)),
        DType::Bool => narrow!(from => bytes, |value: f32| u8::from(value != 0.0)),
        _ => return false,
    }
    true
}

pub fn to_f64(dtype: DType, bytes: &[u8], into: &mut [f64]) -> bool {
    match dtype {
        DType::F32 => widen!(bytes => into: f64, |element: f32| f64::from(element)),
        DType::Bf16 => widen!(bytes => into: f64, |element: bf16| f64::from(widen_bf16(element))),
        DType::F16 => {
            let mut singles = [0.0; 2 * LANES];
            for (into, bytes) in into.chunks_mut(2 * LANES).zip(bytes.chunks(4 * LANES)) {
                to_f32(dtype, bytes, &mut singles[..into.len()]);
                into.iter_mut().zip(&singles).for_each(|(slot, &single)| *slot = single.into());
            }
        }
        _ => return false,
    }
    true
}

pub fn from_f64(dtype: DType, from: &[f64], bytes: &mut [u8]) -> bool {
    match dtype {
        DType::F32 => narrow!(from => bytes, |value: f64| (value as f32)),
        DType::F16 | DType::Bf16 if cpu::is_wide() => {
            let mut singles = [0.0; 2 * LANES];
            for (from, bytes) in from.chunks(2 * LANES).zip(bytes.chunks_mut(4 * LANES)) {
                singles.iter_mut().zip(from).for_each(|(slot, &value)| *slot = value as f32);
                from_f32(dtype, &singles[..from.len()], bytes);
            }
        }
        _ => return false,
    }
    true
}

pub fn to_i64(dtype: DType, bytes: &[u8], into: &mut [i64]) -> bool {
    match dtype {
        DType::Bool => widen!(bytes => into: i64, |element: u8| i64::from(element.min(1))),
        DType::I32 => widen!(bytes => into: i64, |element: i32| i64::from(element)),
        _ => return false,
    }
    true
}

pub fn from_i64(dtype: DType, from: &[i64], bytes: &mut [u8]) -> bool {
    match dtype {
        DType::Bool => narrow!(from => bytes, |value: i64| u8::from(value != 0)),
        DType::I32 => narrow!(from => bytes, |value: i64| (value as i32)),
        _ => return false,
    }
    true
}

/// Applies `convert` to each group of lanes, and to the rest with padding.
#[inline(always)]
fn by_lanes<A: Copy + Default, B: Copy>(from: &[A], into: &mut [B], convert: impl Fn([A; LANES]) -> [B; LANES]) {
    let (groups, rest) = from.as_chunks();
    let (results, last) = into.as_chunks_mut();
    for (result, &group) in results.iter_mut().zip(groups) {
        *result = convert(group);
    }
    if !rest.is_empty() {
        let mut group = [A::default(); LANES];
        group[..rest.len()].copy_from_slice(rest);
        last.copy_from_slice(&convert(group)[..rest.len()]);
    }
}

struct WidenHalves<'a>(&'a [[u8; 2]], &'a mut [f32]);

impl VectorLoop for WidenHalves<'_> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self) {
        by_lanes(
            self.0,
            self.1,
            #[inline(always)]
            |group| C::widen(zerocopy::transmute!(group)),
        );
    }
}

struct NarrowHalves<'a>(&'a [f32], &'a mut [[u8; 2]]);

impl VectorLoop for NarrowHalves<'_> {
    type Output = ();

    #[inline(always)]
    fn run<C: Cpu>(self) {
        by_lanes(
            self.0,
            self.1,
            #[inline(always)]
            |group| -> [[u8; 2]; LANES] {
                let halves: [f16; LANES] = C::narrow(group);
                zerocopy::transmute!(halves)
            },
        );
    }
}
