//! Decoders for the 8-bit floats. Every value is exact in `f32`.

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
