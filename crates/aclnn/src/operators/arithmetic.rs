//! Arithmetic on two or three operands.

use crate::prelude::*;

pub(super) const ADD: Formula<3> = formula!(|x, y, alpha| x.plus(alpha.times(y)));
const SUBTRACT: Formula<3> = formula!(|x, y, alpha| x.minus(alpha.times(y)));
pub(super) const MULTIPLY: Formula<2> = formula!(|x, y| x.times(y));
pub(super) const DIVIDE: Formula<2> = formula!(float | x, y | x / y);
pub(super) const ADD_PRODUCT: Formula<4> = formula!(|x, a, b, value| x.plus(value.times(a).times(b)));
pub(super) const ADD_QUOTIENT: Formula<4> = formula!(float | x, a, b, value | x + value * a / b);
/// From the nearer end, so that a weight of 1 gives `end` exactly.
pub(super) const LERP: Formula<3> =
    formula!(float | x, end, w | if w.abs() < 0.5 { x + w * (end - x) } else { end - (end - x) * (1.0 - w) });
const LARGER: Formula<2> = formula!(|x, y| x.larger(y));
const SMALLER: Formula<2> = formula!(|x, y| x.smaller(y));
const POWER: Formula<2> = formula!(float |x, y| x.powf(y), integer whole_power(x, y));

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

/// What `%` left, with the sign of the divisor in place of the dividend's.
fn floored<T: Number>(rest: T, divisor: T) -> T {
    if rest.is_true() && (rest < T::ZERO) != (divisor < T::ZERO) { rest + divisor } else { rest }
}

fn divide_by_scalar(formula: Formula<2>, x: &Tensor, divisor: &Scalar, out: &Tensor) -> Plan {
    let is_defined = promote(&[x, divisor]).is_float() || divisor.get::<i64>() != 0;
    ensure!(is_defined, "other is 0, by which integers cannot be divided");
    map(formula, [x, divisor], out)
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

/// `self / other`, rounded down.
#[operator(floor_divide)]
fn aclnnFloorDivides(self_: Input, other: Scalar, out: Output) -> Plan {
    let formula = formula!(
        float |x, y| if y == 0.0 { x / y } else { ((x - x % y) / y).round() - T::truth(floored(x % y, y) != x % y) },
        integer x.wrapping_div(y) - T::truth(floored(x.wrapping_rem(y), y) != x.wrapping_rem(y))
    );
    divide_by_scalar(formula, &self_, &other, &out)
}

/// The remainder of `self / other`, with the sign of `other`.
#[operator(remainder)]
fn aclnnRemainderTensorScalar(self_: Input, other: Scalar, out: Output) -> Plan {
    divide_by_scalar(
        formula!(float |x, y| floored(x % y, y), integer floored(x.wrapping_rem(y), y)),
        &self_,
        &other,
        &out,
    )
}

/// `selfRef += value * tensor1 * tensor2`.
#[operator(addcmul)]
fn aclnnInplaceAddcmul(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map_as(promote(&[&selfRef, &tensor1, &tensor2]), ADD_PRODUCT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `selfRef += value * tensor1 / tensor2`.
#[operator(addcdiv)]
fn aclnnInplaceAddcdiv(selfRef: ConstInOut, tensor1: Input, tensor2: Input, value: Scalar) -> Plan {
    map(ADD_QUOTIENT, [&selfRef, &tensor1, &tensor2, &value], &selfRef)
}

/// `selfRef += weight * (end - selfRef)`.
#[operator(lerp_scalar)]
fn aclnnInplaceLerps(selfRef: InOut, end: Input, weight: Scalar) -> Plan {
    map(LERP, [&selfRef, &end, &weight], &selfRef)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
fn aclnnPowTensorScalar(self_: Input, exponent: Scalar, out: ConstOutput) -> Plan {
    let formula = match exponent.get::<f64>() {
        2.0 => formula!(|x| x.times(x)),
        3.0 => formula!(|x| x.times(x).times(x)),
        0.5 => formula!(float | x | x.sqrt()),
        -0.5 => formula!(float | x | 1.0 / x.sqrt()),
        _ => return map(POWER, [&self_, &exponent], &out),
    };
    map_as(promote(&[&self_, &exponent]), formula, [&self_], &out)
}

/// `self` to the power of `exponent`.
#[operator(pow)]
fn aclnnPowScalarTensor(self_: Scalar, exponent: Input, out: ConstOutput) -> Plan {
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
fn aclnnInplaceClampMax(selfRef: ConstInOut, clipValueMax: Scalar) -> Plan {
    map(SMALLER, [&selfRef, &clipValueMax], &selfRef)
}
