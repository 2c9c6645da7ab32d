//! Logical and bitwise operators, and choices by a mask.

use ops::elementwise::{choose, test};
use ops::formulas::logic::*;

use crate::prelude::*;

/// `out = self & other`.
#[operator(bitwise_and_tensor)]
#[takes(self_, other: INTEGERS + BOOL + U16)]
fn aclnnBitwiseAndTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(AND, [&self_, &other], &out)
}

/// `out = self & other`.
#[operator(bitwise_and_scalar)]
#[takes(self_: INTEGERS + BOOL + U16)]
fn aclnnBitwiseAndScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(AND, [&self_, &other], &out)
}

/// `selfRef &= other`.
#[operator(bitwise_and_tensor)]
#[takes(selfRef, other: INTEGERS + BOOL + U16)]
fn aclnnInplaceBitwiseAndTensor(selfRef: ConstInOut, other: Input) -> Plan {
    map(AND, [&selfRef, &other], &selfRef)
}

/// `selfRef &= other`.
#[operator(bitwise_and_scalar)]
#[takes(selfRef: INTEGERS + BOOL + U16)]
fn aclnnInplaceBitwiseAndScalar(selfRef: ConstInOut, other: Scalar) -> Plan {
    map(AND, [&selfRef, &other], &selfRef)
}

/// `out = self | other`.
#[operator(bitwise_or_tensor)]
#[takes(self_, other: INTEGERS + BOOL + WIDE_UNSIGNED)]
fn aclnnBitwiseOrTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(OR, [&self_, &other], &out)
}

/// `out = self | other`.
#[operator(bitwise_or_scalar)]
#[takes(self_: INTEGERS + BOOL + U16 + (U32 + U64).on(P350))]
fn aclnnBitwiseOrScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(OR, [&self_, &other], &out)
}

/// `out = self ^ other`.
#[operator(bitwise_xor_tensor)]
#[takes(self_, other: INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnBitwiseXorTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(XOR, [&self_, &other], &out)
}

/// `out = self ^ other`.
#[operator(bitwise_xor_scalar)]
#[takes(self_: INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnBitwiseXorScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(XOR, [&self_, &other], &out)
}

/// `out = ~self`, which for booleans is `!self`.
#[operator(bitwise_not)]
#[takes(self_: INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnBitwiseNot(self_: Input, out: Output) -> Plan {
    let all_bits = Scalar::from(if self_.dtype() == DType::Bool { 1 } else { -1 });
    map_as(self_.dtype(), XOR, [&self_, &all_bits], &out)
}

/// Whether neither element is 0.
#[operator(logical_and)]
#[takes(self_, other: ORDINARY + BF16.on(OLDER))]
fn aclnnLogicalAnd(self_: Input, other: Input, out: Output) -> Plan {
    test(LOGICAL_AND, [&self_, &other], &out)
}

/// Whether either element is not 0.
#[operator(logical_or)]
#[takes(self_, other: ORDINARY; out: ORDINARY + WIDE_UNSIGNED.on(P350))]
fn aclnnLogicalOr(self_: Input, other: Input, out: Output) -> Plan {
    test(LOGICAL_OR, [&self_, &other], &out)
}

/// Whether each element is 0.
#[operator(logical_not)]
#[takes(self_, out: REALS + BOOL + BF16.on(OLDER))]
fn aclnnLogicalNot(self_: Input, out: Output) -> Plan {
    test(LOGICAL_NOT, [&self_], &out)
}

/// `out = condition ? self : other`.
#[operator(s_where)]
#[takes(condition: BOOL + U8; self_, other, out: EVERY + BF16.on(P310P | P310B))]
fn aclnnSWhere(condition: Input, self_: Input, other: Input, out: Output) -> Plan {
    choose(promote(&[&self_, &other]), [&condition, &self_, &other], &out)
}

/// Sets the elements where `mask` is true to `value`.
#[operator(masked_fill_scalar)]
#[takes(selfRef: FLOATS + BOOL + I8 + I32 + I64; mask: BOOL)]
fn aclnnInplaceMaskedFillScalar(selfRef: InOut, mask: Input, value: Scalar) -> Plan {
    choose(selfRef.dtype(), [&mask, &value, &selfRef], &selfRef)
}

/// Sets the elements where `mask` is true to the one element of `value`.
#[operator(masked_fill_tensor)]
#[takes(selfRef: FLOATS + BOOL + I8 + I32 + I64)]
#[takes(mask: BOOL)]
#[takes(value: FLOATS + BOOL + I8 + I32 + I64 + BF16.on(OLDER))]
fn aclnnInplaceMaskedFillTensor(selfRef: InOut, mask: Input, value: Input) -> Plan {
    value.expect_sizes(&[])?;
    choose(selfRef.dtype(), [&mask, &value.broadcast_to(&[])?, &selfRef], &selfRef)
}

/// `aclnnBitwiseXorTensor` in place.
#[operator(bitwise_xor_tensor)]
#[takes(selfRef, other: INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnInplaceBitwiseXorTensor(selfRef: InOut, other: Input) -> Plan {
    map(XOR, [&selfRef, &other], &selfRef)
}

/// `aclnnBitwiseXorScalar` in place.
#[operator(bitwise_xor_scalar)]
#[takes(selfRef: INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnInplaceBitwiseXorScalar(selfRef: InOut, other: Scalar) -> Plan {
    map(XOR, [&selfRef, &other], &selfRef)
}

/// `out = self << shiftBits`.
#[operator(left_shift)]
#[takes(self_, shiftBits, out: INTEGERS + WIDE_UNSIGNED)]
fn aclnnLeftShift(self_: Input, shiftBits: Input, out: Output) -> Plan {
    map(SHIFT_LEFT, [&self_, &shiftBits], &out)
}

/// `out = self << shiftBits`.
#[operator(left_shift)]
#[takes(self_, out: INTEGERS + WIDE_UNSIGNED)]
fn aclnnLeftShifts(self_: Input, shiftBits: Scalar, out: Output) -> Plan {
    map(SHIFT_LEFT, [&self_, &shiftBits], &out)
}

/// `out = input >> shiftBits`, which keeps the sign.
#[operator(right_shift)]
#[takes(input, shiftBits, out: INTEGERS + WIDE_UNSIGNED)]
fn aclnnRightShift(input: Input, shiftBits: Input, out: Output) -> Plan {
    map(SHIFT_RIGHT, [&input, &shiftBits], &out)
}

/// Whether exactly one of the elements is 0.
#[operator(logical_xor)]
#[takes(self_, other, out: ORDINARY)]
fn aclnnLogicalXor(self_: Input, other: Input, out: Output) -> Plan {
    test(LOGICAL_XOR, [&self_, &other], &out)
}

/// `aclnnLogicalAnd` in place.
#[operator(logical_and)]
#[takes(selfRef, other: ORDINARY + BF16)]
fn aclnnInplaceLogicalAnd(selfRef: InOut, other: Input) -> Plan {
    test(LOGICAL_AND, [&selfRef, &other], &selfRef)
}

/// `aclnnLogicalOr` in place.
#[operator(logical_or)]
#[takes(selfRef, other: ORDINARY)]
fn aclnnInplaceLogicalOr(selfRef: InOut, other: Input) -> Plan {
    test(LOGICAL_OR, [&selfRef, &other], &selfRef)
}

/// `aclnnLogicalNot` in place.
#[operator(logical_not)]
#[takes(selfRef: REALS + BOOL + BF16)]
fn aclnnInplaceLogicalNot(selfRef: InOut) -> Plan {
    test(LOGICAL_NOT, [&selfRef], &selfRef)
}
