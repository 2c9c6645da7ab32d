//! The larger or smaller of two elements, and limits to a range.

use ops::formulas::arithmetic::{CLAMP, LARGER, SMALLER};

use crate::prelude::*;

fn clamp(x: &Tensor, low: Option<&Tensor>, high: Option<&Tensor>, out: &TensorMut) -> Plan {
    match (low, high) {
        (Some(low), Some(high)) => map(CLAMP, [x, low, high], out),
        (Some(low), None) => map(LARGER, [x, low], out),
        (None, Some(high)) => map(SMALLER, [x, high], out),
        (None, None) => Err(Error::Invalid("clipValueMin and clipValueMax are both null".to_owned())),
    }
}

/// The larger of two elements, or NaN if either is.
#[operator(maximum)]
#[takes(self_, other, out: REALS + BOOL)]
fn aclnnMaximum(self_: Input, other: Input, out: Output) -> Plan {
    map(LARGER, [&self_, &other], &out)
}

/// The smaller of two elements, or NaN if either is.
#[operator(minimum)]
#[takes(self_, other, out: REALS + BOOL)]
fn aclnnMinimum(self_: Input, other: Input, out: Output) -> Plan {
    map(SMALLER, [&self_, &other], &out)
}

/// Limits `self` to a range. One of the bounds may be null.
#[operator(clamp)]
#[takes(self_, out: REALS + BOOL + C32)]
fn aclnnClamp(self_: Input, clipValueMin: Option<Scalar>, clipValueMax: Option<Scalar>, out: Output) -> Plan {
    clamp(&self_, clipValueMin.as_deref(), clipValueMax.as_deref(), &out)
}

/// Raises what is below `clipValueMin` to it.
#[operator(clamp)]
#[takes(self_, out: REALS + C32)]
fn aclnnClampMin(self_: Input, clipValueMin: Scalar, out: Output) -> Plan {
    map(LARGER, [&self_, &clipValueMin], &out)
}

/// Lowers what is above `clipValueMax` to it.
#[operator(clamp)]
#[takes(self_, out: REALS + C32)]
fn aclnnClampMax(self_: Input, clipValueMax: Scalar, out: Output) -> Plan {
    map(SMALLER, [&self_, &clipValueMax], &out)
}

/// Lowers what is above `clipValueMax` to it.
#[operator(clamp)]
#[takes(selfRef: REALS + C32)]
fn aclnnInplaceClampMax(selfRef: ConstInOut, clipValueMax: Scalar) -> Plan {
    map(SMALLER, [&selfRef, &clipValueMax], &selfRef)
}

/// Limits each element to a range of its own. One of the bounds may be null.
#[operator(clamp)]
#[takes(self_, out: REALS)]
fn aclnnClampTensor(self_: Input, clipValueMin: Option<Input>, clipValueMax: Option<Input>, out: Output) -> Plan {
    clamp(&self_, clipValueMin.as_deref(), clipValueMax.as_deref(), &out)
}

/// Raises what is below `clipValueMin` to it.
#[operator(clamp)]
#[takes(self_, out: REALS)]
fn aclnnClampMinTensor(self_: Input, clipValueMin: Input, out: Output) -> Plan {
    map(LARGER, [&self_, &clipValueMin], &out)
}

/// `aclnnClampMinTensor` in place.
#[operator(clamp)]
#[takes(selfRef: REALS)]
fn aclnnInplaceClampMinTensor(selfRef: InOut, clipValueMin: Input) -> Plan {
    map(LARGER, [&selfRef, &clipValueMin], &selfRef)
}

/// Lowers what is above `max` to it.
#[operator(clamp)]
#[takes(self_, out: REALS)]
fn aclnnClampMaxTensor(self_: Input, max: Input, out: Output) -> Plan {
    map(SMALLER, [&self_, &max], &out)
}

/// `aclnnClampMaxTensor` in place.
#[operator(clamp)]
#[takes(selfRef: REALS)]
fn aclnnInplaceClampMaxTensor(selfRef: InOut, max: Input) -> Plan {
    map(SMALLER, [&selfRef, &max], &selfRef)
}

/// Limits `self` to a range.
#[operator(hardtanh)]
#[takes(self_: REALS)]
fn aclnnHardtanh(self_: Input, clipValueMin: Scalar, clipValueMax: Scalar, out: Output) -> Plan {
    map_as(self_.dtype(), CLAMP, [&self_, &clipValueMin, &clipValueMax], &out)
}

/// `aclnnHardtanh` in place.
#[operator(hardtanh)]
#[takes(selfRef: REALS)]
fn aclnnInplaceHardtanh(selfRef: InOut, clipValueMin: Scalar, clipValueMax: Scalar) -> Plan {
    map_as(selfRef.dtype(), CLAMP, [&selfRef, &clipValueMin, &clipValueMax], &selfRef)
}
