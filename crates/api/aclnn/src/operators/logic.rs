//! Logical and bitwise operators, and choices by a mask.

use ops::elementwise::{choose, test};
use ops::formulas::logic::*;

use crate::prelude::*;

/// `out = self & other`.
#[operator(bitwise_and_tensor)]
fn aclnnBitwiseAndTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(AND, [&self_, &other], &out)
}

/// `out = self & other`.
#[operator(bitwise_and_scalar)]
fn aclnnBitwiseAndScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(AND, [&self_, &other], &out)
}

/// `selfRef &= other`.
#[operator(bitwise_and_tensor)]
fn aclnnInplaceBitwiseAndTensor(selfRef: ConstInOut, other: Input) -> Plan {
    map(AND, [&selfRef, &other], &selfRef)
}

/// `selfRef &= other`.
#[operator(bitwise_and_scalar)]
fn aclnnInplaceBitwiseAndScalar(selfRef: ConstInOut, other: Scalar) -> Plan {
    map(AND, [&selfRef, &other], &selfRef)
}

/// `out = self | other`.
#[operator(bitwise_or_tensor)]
fn aclnnBitwiseOrTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(OR, [&self_, &other], &out)
}

/// `out = self | other`.
#[operator(bitwise_or_scalar)]
fn aclnnBitwiseOrScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(OR, [&self_, &other], &out)
}

/// `out = self ^ other`.
#[operator(bitwise_xor_tensor)]
fn aclnnBitwiseXorTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(XOR, [&self_, &other], &out)
}

/// `out = self ^ other`.
#[operator(bitwise_xor_scalar)]
fn aclnnBitwiseXorScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(XOR, [&self_, &other], &out)
}

/// `out = ~self`, which for booleans is `!self`.
#[operator(bitwise_not)]
fn aclnnBitwiseNot(self_: Input, out: Output) -> Plan {
    let all_bits = Scalar::from(if self_.dtype() == DType::Bool { 1 } else { -1 });
    map_as(self_.dtype(), XOR, [&self_, &all_bits], &out)
}

/// Whether neither element is 0.
#[operator(logical_and)]
fn aclnnLogicalAnd(self_: Input, other: Input, out: Output) -> Plan {
    test(LOGICAL_AND, [&self_, &other], &out)
}

/// Whether either element is not 0.
#[operator(logical_or)]
fn aclnnLogicalOr(self_: Input, other: Input, out: Output) -> Plan {
    test(LOGICAL_OR, [&self_, &other], &out)
}

/// Whether each element is 0.
#[operator(logical_not)]
fn aclnnLogicalNot(self_: Input, out: Output) -> Plan {
    test(LOGICAL_NOT, [&self_], &out)
}

/// `out = condition ? self : other`.
#[operator(s_where)]
fn aclnnSWhere(condition: Input, self_: Input, other: Input, out: Output) -> Plan {
    choose(promote(&[&self_, &other]), [&condition, &self_, &other], &out)
}

/// Sets the elements where `mask` is true to `value`.
#[operator(masked_fill_scalar)]
fn aclnnInplaceMaskedFillScalar(selfRef: InOut, mask: Input, value: Scalar) -> Plan {
    choose(selfRef.dtype(), [&mask, &value, &selfRef], &selfRef)
}

/// Sets the elements where `mask` is true to the one element of `value`.
#[operator(masked_fill_tensor)]
fn aclnnInplaceMaskedFillTensor(selfRef: InOut, mask: Input, value: Input) -> Plan {
    value.expect_sizes(&[])?;
    choose(selfRef.dtype(), [&mask, &value, &selfRef], &selfRef)
}
