//! The codes of the 8-bit floats. Every value is exact in `f32`.

use crate::DType;

/// `2^exponent * significand / 2^fraction_bits`, with the sign of `code`.
const fn scaled(code: u8, significand: u8, fraction_bits: u32, exponent: i32) -> f32 {
    let power = f32::from_bits(((exponent - fraction_bits as i32 + 127) as u32) << 23);
    signed(code, significand as f32 * power)
}

const fn signed(code: u8, magnitude: f32) -> f32 {
    if code & 0x80 == 0 { magnitude } else { -magnitude }
}

/// A finite code of a format with IEEE 754's layout.
const fn ieee(code: u8, fraction_bits: u32, bias: i32) -> f32 {
    let one = 1 << fraction_bits;
    let fraction = code & (one - 1);
    match (code & 0x7f) >> fraction_bits {
        0 => scaled(code, fraction, fraction_bits, 1 - bias),
        exponent => scaled(code, one + fraction, fraction_bits, exponent as i32 - bias),
    }
}

/// Four exponent bits, three fraction bits, and no infinity.
pub const fn e4m3fn(code: u8) -> f32 {
    if code & 0x7f == 0x7f { f32::NAN } else { ieee(code, 3, 7) }
}

/// Five exponent bits and two fraction bits.
pub const fn e5m2(code: u8) -> f32 {
    match code & 0x7f {
        0x7c => signed(code, f32::INFINITY),
        0x7d.. => f32::NAN,
        _ => ieee(code, 2, 15),
    }
}

/// HiFloat8, where a prefix says how many of the bits are exponent.
pub const fn hifloat8(code: u8) -> f32 {
    let low = code & 0x7f;
    let (exponent_bits, fraction_bits) = match low {
        0x00 => return if code == 0 { 0.0 } else { f32::NAN },
        0x6f => return signed(code, f32::INFINITY),
        0x01..=0x07 => return scaled(code, 1, 0, low as i32 - 23),
        0x08..=0x0f => return scaled(code, low, 3, 0),
        0x10..=0x1f => (1, 3),
        0x20..=0x3f => (2, 3),
        0x40..=0x5f => (3, 2),
        _ => (4, 1),
    };
    // The exponent is sign and magnitude, and the magnitude's leading one is not stored.
    let field = (low >> fraction_bits) as i32;
    let top = 1 << (exponent_bits - 1);
    let magnitude = top + (field & (top - 1));
    let one = 1 << fraction_bits;
    scaled(code, one + (low & (one - 1)), fraction_bits, if field & top == 0 { magnitude } else { -magnitude })
}

/// A power of two, with no sign and no zero.
pub const fn e8m0(code: u8) -> f32 {
    match code {
        0 => f32::MIN_POSITIVE / 2.0,
        0xff => f32::NAN,
        _ => f32::from_bits((code as u32) << 23),
    }
}

macro_rules! tabulated {
    ($decode:ident) => {
        &const {
            let mut values = [0.0; 256];
            let mut code = 0;
            while code < values.len() {
                values[code] = $decode(code as u8);
                code += 1;
            }
            values
        }
    };
}

/// The value of each code of `dtype`, which is an 8-bit float.
#[inline]
pub fn values(dtype: DType) -> &'static [f32; 256] {
    match dtype {
        DType::F8E4M3 => tabulated!(e4m3fn),
        DType::F8E5M2 => tabulated!(e5m2),
        DType::F8E8M0 => tabulated!(e8m0),
        _ => tabulated!(hifloat8),
    }
}

/// The nearest code of `dtype`, which is an 8-bit float. What is too large becomes infinite, or NaN for want of that.
pub fn encode(dtype: DType, value: f32) -> u8 {
    match dtype {
        DType::F8E4M3 => to_ieee(value, 3, 7, 0x7f),
        DType::F8E5M2 => to_ieee(value, 2, 15, 0x7c),
        DType::F8E8M0 if value.is_nan() => 0xff,
        DType::F8E8M0 if value.abs() <= e8m0(0) => 0,
        DType::F8E8M0 => ((value.abs().to_bits() + (1 << 22)) >> 23) as u8,
        _ => to_hifloat8(value),
    }
}

fn exponent(value: f32) -> i32 {
    (value.to_bits() >> 23 & 0xff) as i32 - 127
}

fn sign(value: f32) -> u8 {
    u8::from(value.is_sign_negative()) << 7
}

/// Ties go to the even code.
fn to_ieee(value: f32, fraction_bits: u32, bias: i32, overflow: u8) -> u8 {
    if value.is_nan() {
        return sign(value) | 0x7f;
    }
    let exponent = exponent(value).clamp(1 - bias, bias + 2);
    let steps = (value.abs() / scaled(0, 1, fraction_bits, exponent)).round_ties_even();
    sign(value) | (((exponent + bias - 1) << fraction_bits) as f32 + steps).min(f32::from(overflow)) as u8
}

/// Ties go away from zero.
fn to_hifloat8(value: f32) -> u8 {
    if value.is_nan() {
        return 0x80;
    }
    let exponent_bits = |exponent: i32| (u32::BITS - exponent.unsigned_abs().leading_zeros()) as usize;
    let fraction_bits = |exponent: i32| [3, 3, 3, 2, 1, 0][exponent_bits(exponent)];
    let step = |exponent: i32| scaled(0, 1, fraction_bits(exponent), exponent);
    let spacing = step(exponent(value).clamp(-22, 15));
    let rounded = (value.abs() / spacing).round() * spacing;
    match exponent(rounded) {
        _ if rounded > hifloat8(0x6e) => sign(value) | 0x6f,
        ..-22 => 0,
        exponent @ ..-15 => sign(value) | (exponent + 23) as u8,
        exponent => {
            let top = (1 << exponent_bits(exponent)) >> 1;
            let field = exponent.unsigned_abs() as u8 - if exponent > 0 { top } else { 0 };
            let fraction = (rounded / step(exponent)) as u8 - (1 << fraction_bits(exponent));
            let prefix = [0x08, 0x10, 0x20, 0x40, 0x60][exponent_bits(exponent)];
            sign(value) | prefix | field << fraction_bits(exponent) | fraction
        }
    }
}
