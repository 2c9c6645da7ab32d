//! Copies, conversions, fills and ranges.

use crate::prelude::*;

#[operator(arange)]
fn aclnnArange(start: Scalar, end: Scalar, step: Scalar, out: Output) -> Plan;

/// Converts `self` to `dtype`, which is the type of `out`.
#[operator(cast)]
fn aclnnCast(self_: Input, dtype: aclDataType, out: Output) -> Plan {
    out.expect_dtype(&[element_type(dtype)?])?;
    out.expect_shape(self_.shape())?;
    copy(&self_, &out)
}

/// Broadcasts `src` to `selfRef`, and converts it.
#[operator(copy)]
fn aclnnInplaceCopy(selfRef: Output, src: Input) -> Plan {
    copy(&src, &selfRef)
}

#[operator(fill_scalar)]
fn aclnnInplaceFillScalar(selfRef: Output, value: Scalar) -> Plan;

#[operator(fill_tensor)]
fn aclnnInplaceFillTensor(selfRef: Output, value: Input) -> Plan;

#[operator(ones)]
fn aclnnInplaceOne(selfRef: ConstOutput) -> Plan;

#[operator(zero)]
fn aclnnInplaceZero(selfRef: Output) -> Plan;
