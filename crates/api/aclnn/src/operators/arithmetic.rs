//! Arithmetic on two or three operands.

use ops::formulas::arithmetic::*;
use ops::formulas::unary::{CUBE, RECIPROCAL, RSQRT, SQRT, SQUARE};

use crate::prelude::*;

/// `alpha` has no say in the type.
fn scaled(formula: Formula<3>, x: &Tensor, y: &Tensor, alpha: &Scalar, out: &TensorMut) -> Plan {
    let dtype = promote(&[x, y]);
    ensure!(dtype.is_float() || !alpha.dtype().is_float(), "alpha is {}, and the operands are {dtype}", alpha.dtype());
    map_as(dtype, formula, [x, y, alpha], out)
}

/// Nearly every call has an `alpha` of 1.
fn added(x: &Tensor, y: &Tensor, alpha: &Scalar, out: &TensorMut) -> Plan {
    let dtype = promote(&[x, y]);
    let is_plain = dtype.is_float() && alpha.get::<f64>() == 1.0;
    if is_plain { map_as(dtype, ADD, [x, y], out) } else { scaled(ADD_SCALED, x, y, alpha, out) }
}

/// The usual exponents need no call for each element.
fn raised(x: &Tensor, exponent: &Scalar, out: &TensorMut) -> Plan {
    let dtype = promote(&[x, exponent]);
    let formula = match exponent.get::<f64>() {
        1.0 => return map(MULTIPLY, [x, exponent], out),
        2.0 => SQUARE,
        3.0 => CUBE,
        0.5 => SQRT,
        -0.5 => RSQRT,
        -1.0 if dtype.is_float() => RECIPROCAL,
        _ => return map(POWER, [x, exponent], out),
    };
    map_as(dtype, formula, [x], out)
}

/// `out = self + alpha * other`.
#[operator(add)]
#[takes(self_, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnAdd(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    added(&self_, &other, &alpha, &out)
}

/// `selfRef += alpha * other`.
#[operator(add)]
#[takes(selfRef, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceAdd(selfRef: ConstInOut, other: Input, alpha: Scalar) -> Plan {
    added(&selfRef, &other, &alpha, &selfRef)
}

/// `out = self + alpha * other`.
#[operator(add)]
#[takes(self_: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnAdds(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    added(&self_, &other, &alpha, &out)
}

/// `selfRef += alpha * other`.
#[operator(add)]
#[takes(selfRef: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceAdds(selfRef: ConstInOut, other: Scalar, alpha: Scalar) -> Plan {
    added(&selfRef, &other, &alpha, &selfRef)
}

/// `out = self - alpha * other`.
#[operator(sub)]
#[takes(self_, other: ORDINARY + C32)]
fn aclnnSub(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT_SCALED, &self_, &other, &alpha, &out)
}

/// `selfRef -= alpha * other`.
#[operator(sub)]
#[takes(selfRef, other: ORDINARY + C32)]
fn aclnnInplaceSub(selfRef: InOut, other: Input, alpha: Scalar) -> Plan {
    scaled(SUBTRACT_SCALED, &selfRef, &other, &alpha, &selfRef)
}

/// `out = self - alpha * other`.
#[operator(sub)]
#[takes(self_: ORDINARY + C32)]
fn aclnnSubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT_SCALED, &self_, &other, &alpha, &out)
}

/// `selfRef -= alpha * other`.
#[operator(sub)]
#[takes(selfRef: ORDINARY + C32)]
fn aclnnInplaceSubs(selfRef: InOut, other: Scalar, alpha: Scalar) -> Plan {
    scaled(SUBTRACT_SCALED, &selfRef, &other, &alpha, &selfRef)
}

/// `out = other - alpha * self`.
#[operator(rsub)]
#[takes(self_: NUMBERS + C32)]
fn aclnnRsubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT_SCALED, &other, &self_, &alpha, &out)
}

/// `out = other - alpha * self`.
#[operator(rsub)]
#[takes(self_, other: NUMBERS + C32)]
fn aclnnRsub(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT_SCALED, &other, &self_, &alpha, &out)
}

/// `out = self * other`.
#[operator(mul)]
#[takes(self_, other, out: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnMul(self_: Input, other: Input, out: Output) -> Plan {
    map(MULTIPLY, [&self_, &other], &out)
}

/// `selfRef *= other`.
#[operator(mul)]
#[takes(selfRef, other: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceMul(selfRef: InOut, other: Input) -> Plan {
    map(MULTIPLY, [&selfRef, &other], &selfRef)
}

/// `out = self * other`.
#[operator(mul)]
#[takes(self_, out: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnMuls(self_: Input, other: Scalar, out: Output) -> Plan {
    map(MULTIPLY, [&self_, &other], &out)
}

/// `selfRef *= other`.
#[operator(mul)]
#[takes(selfRef: ORDINARY + C32)]
#[on_card(ReadsViews)]
fn aclnnInplaceMuls(selfRef: InOut, other: Scalar) -> Plan {
    map(MULTIPLY, [&selfRef, &other], &selfRef)
}

/// `selfRef += value * tensor1 * tensor2`.
#[operator(addcmul)]
#[takes(selfRef, tensor1, tensor2: REALS - I16)]
fn aclnnInplaceAddcmul(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map_as(promote(&[&selfRef, &tensor1, &tensor2]), ADD_PRODUCT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `out = self + value * tensor1 * tensor2`.
#[operator(addcmul)]
#[takes(self_, tensor1, tensor2: REALS - I16)]
fn aclnnAddcmul(self_: Input, tensor1: Input, tensor2: Input, value: Scalar, out: Output) -> Plan {
    map_as(promote(&[&self_, &tensor1, &tensor2]), ADD_PRODUCT, [&self_, &tensor1, &tensor2, &value], &out)
}

/// `selfRef += value * tensor1 / tensor2`.
#[operator(addcdiv)]
#[takes(selfRef, tensor1, tensor2: FLOATS + I64 + F64)]
fn aclnnInplaceAddcdiv(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map(ADD_QUOTIENT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `out = self + value * tensor1 / tensor2`.
#[operator(addcdiv)]
#[takes(self_, tensor1, tensor2: FLOATS + I64 + F64)]
fn aclnnAddcdiv(self_: Input, tensor1: Input, tensor2: Input, value: Scalar, out: Output) -> Plan {
    map(ADD_QUOTIENT, [&self_, &tensor1, &tensor2, &value], &out)
}

/// `selfRef += weight * (end - selfRef)`.
#[operator(lerp_scalar)]
#[takes(selfRef, end: FLOATS)]
fn aclnnInplaceLerps(selfRef: InOut, end: Input, weight: Scalar) -> Plan {
    map(LERP, [&selfRef, &end, &weight], &selfRef)
}

/// `out = self + weight * (end - self)`.
#[operator(lerp_scalar)]
#[takes(self_, end: FLOATS; out: FLOATS + F64)]
fn aclnnLerps(self_: Input, end: Input, weight: Scalar, out: Output) -> Plan {
    map(LERP, [&self_, &end, &weight], &out)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
#[takes(self_: ORDINARY + C32)]
fn aclnnPowTensorScalar(self_: Input, exponent: Scalar, out: ConstOutput) -> Plan {
    raised(&self_, &exponent, &out)
}

/// Raises `self` to the power of `exponent`.
#[operator(pow)]
#[takes(self_: ORDINARY + C32)]
fn aclnnInplacePowTensorScalar(self_: ConstInOut, exponent: Scalar) -> Plan {
    raised(&self_, &exponent, &self_)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
#[takes(exponent: ORDINARY + C32)]
fn aclnnPowScalarTensor(self_: Scalar, exponent: Input, out: ConstOutput) -> Plan {
    map(POWER, [&self_, &exponent], &out)
}

/// `self` to the power of `exponent`.
#[operator(pow_tensor_tensor)]
#[takes(self_, exponent: ORDINARY)]
fn aclnnPowTensorTensor(self_: Input, exponent: Input, out: Output) -> Plan {
    map(POWER, [&self_, &exponent], &out)
}

/// Raises `self` to the power of `exponent`.
#[operator(pow_tensor_tensor)]
#[takes(self_: NUMBERS; exponent: ORDINARY)]
fn aclnnInplacePowTensorTensor(self_: ConstInOut, exponent: Input) -> Plan {
    map(POWER, [&self_, &exponent], &self_)
}

/// `out = self + weight * (end - self)`.
#[operator(lerp_tensor)]
#[takes(self_: FLOATS)]
fn aclnnLerp(self_: Input, end: Input, weight: Input, out: Output) -> Plan {
    map(LERP, [&self_, &end, &weight], &out)
}

/// `aclnnLerp` in place.
#[operator(lerp_tensor)]
#[takes(selfRef: FLOATS)]
fn aclnnInplaceLerp(selfRef: InOut, end: Input, weight: Input) -> Plan {
    map(LERP, [&selfRef, &end, &weight], &selfRef)
}
