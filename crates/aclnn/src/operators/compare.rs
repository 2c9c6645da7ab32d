//! Comparisons and tests.

use crate::prelude::*;

#[operator(eq_scalar)]
fn aclnnEqScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(eq_tensor)]
fn aclnnEqTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(equal)]
fn aclnnEqual(self_: Input, other: Input, out: Output) -> Plan;

#[operator(ge_scalar)]
fn aclnnGeScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(ge_tensor)]
fn aclnnGeTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(gt_scalar)]
fn aclnnGtScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(gt_tensor)]
fn aclnnGtTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(isclose)]
fn aclnnIsClose(self_: Input, other: Input, rtol: f64, atol: f64, equalNan: bool, out: Output) -> Plan;

#[operator(isfinite)]
fn aclnnIsFinite(self_: Input, out: Output) -> Plan;

#[operator(isin)]
fn aclnnIsInScalarTensor(element: Scalar, testElements: Input, assumeUnique: bool, invert: bool, out: Output) -> Plan;

#[operator(isin_tensor_scalar)]
fn aclnnIsInTensorScalar(element: Input, testElement: Scalar, assumeUnique: bool, invert: bool, out: Output) -> Plan;

#[operator(le_scalar)]
fn aclnnLeScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(le_tensor)]
fn aclnnLeTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(lt_scalar)]
fn aclnnLtScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(lt_tensor)]
fn aclnnLtTensor(self_: Input, other: Input, out: Output) -> Plan;

#[operator(ne_scalar)]
fn aclnnNeScalar(self_: Input, other: Scalar, out: Output) -> Plan;

#[operator(ne_tensor)]
fn aclnnNeTensor(self_: Input, other: Input, out: Output) -> Plan;
