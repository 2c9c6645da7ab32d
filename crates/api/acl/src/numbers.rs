//! Single elements, for the tasks that compute without an operator.

use dtype::DType;
use half::{bf16, f16};

/// The integer of `dtype` that `bytes` begin with.
pub fn decode_integer(dtype: DType, bytes: &[u8]) -> i128 {
    let mut wide = [0; 16];
    wide[..dtype.size()].copy_from_slice(&bytes[..dtype.size()]);
    let unused = if matches!(dtype, DType::U32 | DType::U64) { 0 } else { 128 - 8 * dtype.size() };
    i128::from_le_bytes(wide) << unused >> unused
}

/// The element that `bytes` begin with: an integer, fp16, bf16 or fp32.
pub fn decode(dtype: DType, bytes: &[u8]) -> f64 {
    let bits = decode_integer(dtype, bytes);
    match dtype {
        DType::F16 => f16::from_bits(bits as u16).to_f64(),
        DType::Bf16 => bf16::from_bits(bits as u16).to_f64(),
        DType::F32 => f32::from_bits(bits as u32).into(),
        _ => bits as f64,
    }
}

/// The reverse of [`decode`]. An integer wraps around.
pub fn encode(dtype: DType, value: f64) -> [u8; 8] {
    let bits = match dtype {
        DType::F16 => f16::from_f64(value).to_bits().into(),
        DType::Bf16 => bf16::from_f64(value).to_bits().into(),
        DType::F32 => (value as f32).to_bits().into(),
        _ => value as i128 as u64,
    };
    bits.to_le_bytes()
}
