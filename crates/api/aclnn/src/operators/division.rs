//! Quotients and remainders.

use ops::formulas::arithmetic::*;

use crate::element_types::{A2, P350};
use crate::prelude::*;

/// A division by mode: 0 is exact, 1 rounds toward zero and 2 rounds down.
fn division(mode: c_int) -> Result<Formula<2>> {
    match mode {
        0 => Ok(DIVIDE),
        1 => Ok(TRUNC_DIVIDE),
        2 => Ok(FLOOR_DIVIDE),
        _ => Err(Error::Invalid(format!("mode is {mode}, and must be 0, 1 or 2"))),
    }
}

/// `out = x / y`. Unlike PyTorch, the products before the 350 let integers give an integer, cut toward zero.
fn divide(x: &Tensor, y: &Tensor, out: &TensorMut) -> Plan {
    if [x, y, out].iter().any(|tensor| tensor.dtype().is_float()) || out.dtype() == DType::Bool || is_on(P350) {
        return map(DIVIDE, [x, y], out);
    }
    let is_exact = x.dtype() == DType::I32 && y.dtype() == DType::I32 && is_on(A2);
    let shape = ops::broadcast_shapes(&[x.shape(), y.shape()])?;
    out.expect_sizes(&shape)?;
    let quotient = TensorMut::zeros(if is_exact { DType::F64 } else { DType::F32 }, &shape);
    let job = map_as(quotient.dtype(), DIVIDE, [x, y], &quotient)?.then(copy(&quotient, out)?);
    Ok(job.needing_all(true).insisting_on(out, &shape))
}

/// `out = self / other`.
#[operator(div)]
#[takes(self_, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnDiv(self_: Input, other: Input, out: Output) -> Plan {
    divide(&self_, &other, &out)
}

/// `selfRef /= other`.
#[operator(div)]
#[takes(selfRef, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceDiv(selfRef: InOut, other: Input) -> Plan {
    divide(&selfRef, &other, &selfRef)
}

/// `out = self / other`.
#[operator(div)]
#[takes(self_: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnDivs(self_: Input, other: Scalar, out: Output) -> Plan {
    divide(&self_, &other, &out)
}

/// `selfRef /= other`.
#[operator(div)]
#[takes(selfRef: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceDivs(selfRef: InOut, other: Scalar) -> Plan {
    divide(&selfRef, &other, &selfRef)
}

/// `self / other`: exact if `mode` is 0, rounded toward zero if 1, and down if 2.
#[operator(div)]
#[takes(self_, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnDivMod(self_: Input, other: Input, mode: c_int, out: Output) -> Plan {
    map(division(mode)?, [&self_, &other], &out)
}

/// `self / other`: exact if `mode` is 0, rounded toward zero if 1, and down if 2.
#[operator(div)]
#[takes(self_: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnDivMods(self_: Input, other: Scalar, mode: c_int, out: Output) -> Plan {
    map(division(mode)?, [&self_, &other], &out)
}

/// `self / other`, rounded down.
#[operator(floor_divide)]
#[takes(self_: REALS + BOOL + C32)]
fn aclnnFloorDivides(self_: Input, other: Scalar, out: Output) -> Plan {
    map(FLOOR_DIVIDE, [&self_, &other], &out)
}

/// `self / other`, rounded down.
#[operator(floor_divide)]
#[takes(self_, other: REALS + BOOL + C32)]
fn aclnnFloorDivide(self_: Input, other: Input, out: Output) -> Plan {
    map(FLOOR_DIVIDE, [&self_, &other], &out)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
#[takes(self_: (EVERY - COMPLEX).except(P310B))]
#[takes(out: (EVERY + BF16.on(P310P | P910)).except(P310B))]
fn aclnnRemainderTensorScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(REMAINDER, [&self_, &other], &out)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
#[takes(self_ | other: (FLOATS + I32 + I64 + F64).except(P310B))]
#[takes(out: (EVERY + BF16.on(P310P | P910)).except(P310B))]
fn aclnnRemainderTensorTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(REMAINDER, [&self_, &other], &out)
}

/// `aclnnDivMod` in place.
#[operator(div)]
#[takes(selfRef, other: ORDINARY)]
#[on_card(ReadsViews)]
fn aclnnInplaceDivMod(selfRef: InOut, other: Input, mode: c_int) -> Plan {
    map(division(mode)?, [&selfRef, &other], &selfRef)
}

/// `aclnnDivMods` in place.
#[operator(div)]
#[takes(selfRef: ORDINARY)]
#[on_card(ReadsViews)]
fn aclnnInplaceDivMods(selfRef: InOut, other: Scalar, mode: c_int) -> Plan {
    map(division(mode)?, [&selfRef, &other], &selfRef)
}

/// `aclnnFloorDivide` in place.
#[operator(floor_divide)]
#[takes(selfRef, other: REALS + BOOL)]
fn aclnnInplaceFloorDivide(selfRef: InOut, other: Input) -> Plan {
    map(FLOOR_DIVIDE, [&selfRef, &other], &selfRef)
}

/// `aclnnFloorDivides` in place.
#[operator(floor_divide)]
#[takes(selfRef: REALS + BOOL)]
fn aclnnInplaceFloorDivides(selfRef: InOut, other: Scalar) -> Plan {
    map(FLOOR_DIVIDE, [&selfRef, &other], &selfRef)
}

/// `aclnnRemainderTensorScalar` in place.
#[operator(remainder)]
#[takes(selfRef: EVERY - COMPLEX - (F16 + F32 + F64).on(P310B))]
fn aclnnInplaceRemainderTensorScalar(selfRef: InOut, other: Scalar) -> Plan {
    map(REMAINDER, [&selfRef, &other], &selfRef)
}

/// `aclnnRemainderTensorTensor` in place.
#[operator(remainder)]
#[takes(selfRef | other: (REALS - I8 - U8 - I16).on(RECENT | P310P | P910))]
fn aclnnInplaceRemainderTensorTensor(selfRef: InOut, other: Input) -> Plan {
    map(REMAINDER, [&selfRef, &other], &selfRef)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
#[takes(other: EVERY + BF16 - COMPLEX; out: (REALS - I8 - U8 - I16).on(RECENT | P310P | P910))]
fn aclnnRemainderScalarTensor(self_: Scalar, other: Input, out: Output) -> Plan {
    map(REMAINDER, [&self_, &other], &out)
}

/// The remainder of `self / other`, with the sign of `self`.
#[operator(fmod_tensor)]
#[takes(self_, other, out: REALS - I16)]
fn aclnnFmodTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(TRUNC_REMAINDER, [&self_, &other], &out)
}

/// `aclnnFmodTensor` in place.
#[operator(fmod_tensor)]
#[takes(selfRef, other: REALS - I16)]
fn aclnnInplaceFmodTensor(selfRef: InOut, other: Input) -> Plan {
    map(TRUNC_REMAINDER, [&selfRef, &other], &selfRef)
}

/// The remainder of `self / other`, with the sign of `self`.
#[operator(fmod_scalar)]
#[takes(self_, out: REALS - I16)]
fn aclnnFmodScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(TRUNC_REMAINDER, [&self_, &other], &out)
}

/// `aclnnFmodScalar` in place.
#[operator(fmod_scalar)]
#[takes(selfRef: REALS - I16)]
fn aclnnInplaceFmodScalar(selfRef: InOut, other: Scalar) -> Plan {
    map(TRUNC_REMAINDER, [&selfRef, &other], &selfRef)
}

/// The greatest common divisor.
#[operator(gcd)]
#[takes(self_ | other: I32 + (I8 + U8).on(P350) + (I16 + I64).on(RECENT | P310P | P310B))]
#[takes(out: INTEGERS + WIDE_UNSIGNED)]
fn aclnnGcd(self_: Input, other: Input, out: Output) -> Plan {
    map(COMMON_DIVISOR, [&self_, &other], &out)
}
