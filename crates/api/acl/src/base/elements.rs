//! Element sizes, and the vendor's float16 conversions, which are not IEEE's.

use ascend::elements::from_acl;
use dtype::DType;
use half::f16;

use crate::prelude::*;

const SIGN: u16 = 0x8000;
const EXPONENT: u16 = 0x7C00;

/// Widens a float16. Exponent 31 is an ordinary number, so 0x7C00 gives 65536.
#[entry(ascendcl, pure)]
pub fn aclFloat16ToFloat(value: aclFloat16) -> f32 {
    let lowest_exponent_bit = 0x0400;
    if value & EXPONENT == EXPONENT {
        2.0 * f16::from_bits(value - lowest_exponent_bit).to_f32()
    } else {
        f16::from_bits(value).to_f32()
    }
}

/// Rounds to the nearest float16, ties to even. Overflow, infinity and NaN give the largest one.
#[entry(ascendcl, pure)]
pub fn aclFloatToFloat16(value: f32) -> aclFloat16 {
    let rounded = f16::from_f32(value);
    let sign = if value.is_sign_negative() { SIGN } else { 0 };
    if rounded.is_finite() { rounded.to_bits() } else { sign | f16::MAX.to_bits() }
}

/// Bytes in an element. Types that the vendor's table lacks give 8.
#[entry(ascendcl, pure)]
pub fn aclDataTypeSize(dataType: aclDataType) -> usize {
    if matches!(dataType, aclDataType::ACL_STRING | aclDataType::ACL_DT_UNDEFINED) {
        return 0;
    }
    match from_acl(dataType) {
        None | Some(DType::F4E1M2 | DType::F4E2M1 | DType::F6E2M3 | DType::F6E3M2) => 8,
        Some(dtype) => dtype.size(),
    }
}
