//! Arithmetic on two or three operands.

use crate::prelude::*;

pub(super) const ADD: Formula<3> = formula!(|x, y, alpha| x.plus(alpha.times(y)));
const SUBTRACT: Formula<3> = formula!(|x, y, alpha| x.minus(alpha.times(y)));
pub(super) const MULTIPLY: Formula<2> = formula!(|x, y| x.times(y));
pub(super) const DIVIDE: Formula<2> = formula!(float: |x, y| x / y);
pub(super) const ADD_PRODUCT: Formula<4> = formula!(|x, a, b, value| x.plus(value.times(a).times(b)));
pub(super) const ADD_QUOTIENT: Formula<4> = formula!(float: |x, a, b, value| x + value * a / b);
/// From the nearer end, so that a weight of 1 gives `end` exactly.
pub(super) const LERP: Formula<3> =
    formula!(float: |x, end, w| if w.abs() < 0.5 { x + w * (end - x) } else { end - (end - x) * (1.0 - w) });
const LARGER: Formula<2> = formula!(|x, y| x.larger(y));
const SMALLER: Formula<2> = formula!(|x, y| x.smaller(y));
const POWER: Formula<2> = formula!(float: |x, y| x.powf(y), integer: whole_power(x, y));
const FLOOR_DIVIDE: Formula<2> = formula!(
    float: |x, y| if y == 0.0 { x / y } else { ((x - x % y) / y).round() - T::truth(has_other_sign(x % y, y)) },
    integer: whole_quotient(x, y) - T::truth(has_other_sign(whole_rest(x, y), y))
);
const REMAINDER: Formula<2> = formula!(float: |x, y| floored(x % y, y), integer: floored(whole_rest(x, y), y));

/// `alpha` has no say in the type.
fn scaled(formula: Formula<3>, x: &Tensor, y: &Tensor, alpha: &Scalar, out: &Tensor) -> Plan {
    let dtype = promote(&[x, y]);
    ensure!(dtype.is_float() || !alpha.dtype().is_float(), "alpha is {}, and the operands are {dtype}", alpha.dtype());
    map_as(dtype, formula, [x, y, alpha], out)
}

fn whole_power(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    let bits = (0..i64::BITS - exponent.leading_zeros()).rev().map(|bit| exponent >> bit & 1 == 1);
    bits.fold(1, |power, is_set| power.times(power).times(if is_set { base } else { 1 }))
}

/// A kernel does not trap on a division by 0. What a device gives is not specified; this gives 0.
fn whole_quotient(x: i64, y: i64) -> i64 {
    if y == 0 { 0 } else { x.wrapping_div(y) }
}

fn whole_rest(x: i64, y: i64) -> i64 {
    x.checked_rem(y).unwrap_or(0)
}

fn has_other_sign<T: Number>(rest: T, divisor: T) -> bool {
    rest.is_true() && (rest < T::ZERO) != (divisor < T::ZERO)
}

/// What `%` left, with the sign of the divisor in place of the dividend's.
fn floored<T: Number>(rest: T, divisor: T) -> T {
    if has_other_sign(rest, divisor) { rest + divisor } else { rest }
}

/// A division by mode: 0 is exact, 1 rounds toward zero and 2 rounds down.
fn division(mode: c_int) -> Result<Formula<2>> {
    match mode {
        0 => Ok(DIVIDE),
        1 => Ok(formula!(float: |x, y| (x / y).trunc(), integer: whole_quotient(x, y))),
        2 => Ok(FLOOR_DIVIDE),
        _ => Err(Error::Invalid(format!("mode is {mode}, and must be 0, 1 or 2"))),
    }
}

/// `out = self + alpha * other`.
#[operator(add)]
fn aclnnAdd(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    scaled(ADD, &self_, &other, &alpha, &out)
}

/// `selfRef += alpha * other`.
#[operator(add)]
fn aclnnInplaceAdd(selfRef: ConstInOut, other: Input, alpha: Scalar) -> Plan {
    scaled(ADD, &selfRef, &other, &alpha, &selfRef)
}

/// `out = self + alpha * other`.
#[operator(add)]
fn aclnnAdds(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    scaled(ADD, &self_, &other, &alpha, &out)
}

/// `selfRef += alpha * other`.
#[operator(add)]
fn aclnnInplaceAdds(selfRef: ConstInOut, other: Scalar, alpha: Scalar) -> Plan {
    scaled(ADD, &selfRef, &other, &alpha, &selfRef)
}

/// `out = self - alpha * other`.
#[operator(sub)]
fn aclnnSub(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT, &self_, &other, &alpha, &out)
}

/// `selfRef -= alpha * other`.
#[operator(sub)]
fn aclnnInplaceSub(selfRef: InOut, other: Input, alpha: Scalar) -> Plan {
    scaled(SUBTRACT, &selfRef, &other, &alpha, &selfRef)
}

/// `out = self - alpha * other`.
#[operator(sub)]
fn aclnnSubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT, &self_, &other, &alpha, &out)
}

/// `selfRef -= alpha * other`.
#[operator(sub)]
fn aclnnInplaceSubs(selfRef: InOut, other: Scalar, alpha: Scalar) -> Plan {
    scaled(SUBTRACT, &selfRef, &other, &alpha, &selfRef)
}

/// `out = other - alpha * self`.
#[operator(rsub)]
fn aclnnRsubs(self_: Input, other: Scalar, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT, &other, &self_, &alpha, &out)
}

/// `out = other - alpha * self`.
#[operator(rsub)]
fn aclnnRsub(self_: Input, other: Input, alpha: Scalar, out: Output) -> Plan {
    scaled(SUBTRACT, &other, &self_, &alpha, &out)
}

/// `out = self * other`.
#[operator(mul)]
fn aclnnMul(self_: Input, other: Input, out: Output) -> Plan {
    map(MULTIPLY, [&self_, &other], &out)
}

/// `selfRef *= other`.
#[operator(mul)]
fn aclnnInplaceMul(selfRef: InOut, other: Input) -> Plan {
    map(MULTIPLY, [&selfRef, &other], &selfRef)
}

/// `out = self * other`.
#[operator(mul)]
fn aclnnMuls(self_: Input, other: Scalar, out: Output) -> Plan {
    map(MULTIPLY, [&self_, &other], &out)
}

/// `selfRef *= other`.
#[operator(mul)]
fn aclnnInplaceMuls(selfRef: InOut, other: Scalar) -> Plan {
    map(MULTIPLY, [&selfRef, &other], &selfRef)
}

/// `out = self / other`.
#[operator(div)]
fn aclnnDiv(self_: Input, other: Input, out: Output) -> Plan {
    map(DIVIDE, [&self_, &other], &out)
}

/// `selfRef /= other`.
#[operator(div)]
fn aclnnInplaceDiv(selfRef: InOut, other: Input) -> Plan {
    map(DIVIDE, [&selfRef, &other], &selfRef)
}

/// `out = self / other`.
#[operator(div)]
fn aclnnDivs(self_: Input, other: Scalar, out: Output) -> Plan {
    map(DIVIDE, [&self_, &other], &out)
}

/// `selfRef /= other`.
#[operator(div)]
fn aclnnInplaceDivs(selfRef: InOut, other: Scalar) -> Plan {
    map(DIVIDE, [&selfRef, &other], &selfRef)
}

/// `self / other`: exact if `mode` is 0, rounded toward zero if 1, and down if 2.
#[operator(div)]
fn aclnnDivMod(self_: Input, other: Input, mode: c_int, out: Output) -> Plan {
    map(division(mode)?, [&self_, &other], &out)
}

/// `self / other`: exact if `mode` is 0, rounded toward zero if 1, and down if 2.
#[operator(div)]
fn aclnnDivMods(self_: Input, other: Scalar, mode: c_int, out: Output) -> Plan {
    map(division(mode)?, [&self_, &other], &out)
}

/// `self / other`, rounded down.
#[operator(floor_divide)]
fn aclnnFloorDivides(self_: Input, other: Scalar, out: Output) -> Plan {
    map(FLOOR_DIVIDE, [&self_, &other], &out)
}

/// `self / other`, rounded down.
#[operator(floor_divide)]
fn aclnnFloorDivide(self_: Input, other: Input, out: Output) -> Plan {
    map(FLOOR_DIVIDE, [&self_, &other], &out)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
fn aclnnRemainderTensorScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    map(REMAINDER, [&self_, &other], &out)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
fn aclnnRemainderTensorTensor(self_: Input, other: Input, out: Output) -> Plan {
    map(REMAINDER, [&self_, &other], &out)
}

/// `selfRef += value * tensor1 * tensor2`.
#[operator(addcmul)]
fn aclnnInplaceAddcmul(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map_as(promote(&[&selfRef, &tensor1, &tensor2]), ADD_PRODUCT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `out = self + value * tensor1 * tensor2`.
#[operator(addcmul)]
fn aclnnAddcmul(self_: Input, tensor1: Input, tensor2: Input, value: Scalar, out: Output) -> Plan {
    map_as(promote(&[&self_, &tensor1, &tensor2]), ADD_PRODUCT, [&self_, &tensor1, &tensor2, &value], &out)
}

/// `selfRef += value * tensor1 / tensor2`.
#[operator(addcdiv)]
fn aclnnInplaceAddcdiv(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map(ADD_QUOTIENT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `out = self + value * tensor1 / tensor2`.
#[operator(addcdiv)]
fn aclnnAddcdiv(self_: Input, tensor1: Input, tensor2: Input, value: Scalar, out: Output) -> Plan {
    map(ADD_QUOTIENT, [&self_, &tensor1, &tensor2, &value], &out)
}

/// `selfRef += weight * (end - selfRef)`.
#[operator(lerp_scalar)]
fn aclnnInplaceLerps(selfRef: InOut, end: Input, weight: Scalar) -> Plan {
    map(LERP, [&selfRef, &end, &weight], &selfRef)
}

/// `out = self + weight * (end - self)`.
#[operator(lerp_scalar)]
fn aclnnLerps(self_: Input, end: Input, weight: Scalar, out: Output) -> Plan {
    map(LERP, [&self_, &end, &weight], &out)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
fn aclnnPowTensorScalar(self_: Input, exponent: Scalar, out: ConstOutput) -> Plan {
    let formula = match exponent.get::<f64>() {
        2.0 => formula!(|x| x.times(x)),
        3.0 => formula!(|x| x.times(x).times(x)),
        0.5 => formula!(float: |x| x.sqrt()),
        -0.5 => formula!(float: |x| 1.0 / x.sqrt()),
        _ => return map(POWER, [&self_, &exponent], &out),
    };
    map_as(promote(&[&self_, &exponent]), formula, [&self_], &out)
}

/// Raises `self` to the power of `exponent`.
#[operator(pow)]
fn aclnnInplacePowTensorScalar(self_: ConstInOut, exponent: Scalar) -> Plan {
    map(POWER, [&self_, &exponent], &self_)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
fn aclnnPowScalarTensor(self_: Scalar, exponent: Input, out: ConstOutput) -> Plan {
    map(POWER, [&self_, &exponent], &out)
}

/// `self` to the power of `exponent`.
#[operator(pow_tensor_tensor)]
fn aclnnPowTensorTensor(self_: Input, exponent: Input, out: Output) -> Plan {
    map(POWER, [&self_, &exponent], &out)
}

/// Raises `self` to the power of `exponent`.
#[operator(pow_tensor_tensor)]
fn aclnnInplacePowTensorTensor(self_: ConstInOut, exponent: Input) -> Plan {
    map(POWER, [&self_, &exponent], &self_)
}

/// The larger of two elements, or NaN if either is.
#[operator(maximum)]
fn aclnnMaximum(self_: Input, other: Input, out: Output) -> Plan {
    map(LARGER, [&self_, &other], &out)
}

/// The smaller of two elements, or NaN if either is.
#[operator(minimum)]
fn aclnnMinimum(self_: Input, other: Input, out: Output) -> Plan {
    map(SMALLER, [&self_, &other], &out)
}

/// Limits `self` to a range. One of the bounds may be null.
#[operator(clamp)]
fn aclnnClamp(self_: Input, clipValueMin: Option<Scalar>, clipValueMax: Option<Scalar>, out: Output) -> Plan {
    match (clipValueMin, clipValueMax) {
        (Some(low), Some(high)) => {
            map(formula!(|x, low, high| x.larger(low).smaller(high)), [&self_, &low, &high], &out)
        }
        (Some(low), None) => map(LARGER, [&self_, &low], &out),
        (None, Some(high)) => map(SMALLER, [&self_, &high], &out),
        (None, None) => Err(Error::Invalid("clipValueMin and clipValueMax are both null".to_owned())),
    }
}

/// Raises what is below `clipValueMin` to it.
#[operator(clamp)]
fn aclnnClampMin(self_: Input, clipValueMin: Scalar, out: Output) -> Plan {
    map(LARGER, [&self_, &clipValueMin], &out)
}

/// Lowers what is above `clipValueMax` to it.
#[operator(clamp)]
fn aclnnClampMax(self_: Input, clipValueMax: Scalar, out: Output) -> Plan {
    map(SMALLER, [&self_, &clipValueMax], &out)
}

/// Lowers what is above `clipValueMax` to it.
#[operator(clamp)]
fn aclnnInplaceClampMax(selfRef: ConstInOut, clipValueMax: Scalar) -> Plan {
    map(SMALLER, [&selfRef, &clipValueMax], &selfRef)
}
