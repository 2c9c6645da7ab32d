//! Logical and bitwise operators, and choices by a mask.

use crate::prelude::*;

#[operator(bitwise_and_scalar)]
fn aclnnBitwiseAndScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(bitwise_and_tensor)]
fn aclnnBitwiseAndTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(bitwise_not)]
fn aclnnBitwiseNot(self_: Input, out: Output) -> Plan;

#[operator(bitwise_or_tensor)]
fn aclnnBitwiseOrTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(masked_fill_scalar)]
fn aclnnInplaceMaskedFillScalar(selfRef: InOut, mask: Input, value: Scalar) -> Plan;

#[operator(masked_fill_tensor)]
fn aclnnInplaceMaskedFillTensor(selfRef: InOut, mask: Input, value: Input) -> Plan;

#[operator(logical_and)]
fn aclnnLogicalAnd(self_: Input, other: Input, out: Output) -> Plan;

#[operator(logical_not)]
fn aclnnLogicalNot(self_: Input, out: Output) -> Plan;

#[operator(logical_or)]
fn aclnnLogicalOr(self_: Input, other: Input, out: Output) -> Plan;

#[operator(s_where)]
fn aclnnSWhere(condition: Input, self_: Input, other: Input, out: Output) -> Plan;
