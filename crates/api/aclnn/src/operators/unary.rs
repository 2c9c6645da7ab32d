//! Functions of one element.

use ops::formulas::unary::*;

use crate::prelude::*;

/// The absolute value.
#[operator(abs)]
fn aclnnAbs(self_: Input, out: Output) -> Plan {
    map(ABS, [&self_], &out)
}

/// `out = -self`.
#[operator(neg)]
fn aclnnNeg(self_: Input, out: Output) -> Plan {
    map(NEGATE, [&self_], &out)
}

/// Rounds up to a whole number.
#[operator(ceil)]
fn aclnnCeil(self_: Input, out: Output) -> Plan {
    map(CEIL, [&self_], &out)
}

/// Rounds to the nearest whole number, ties to even.
#[operator(round)]
fn aclnnRound(self_: Input, out: Output) -> Plan {
    map(ROUND, [&self_], &out)
}

/// Rounds toward zero.
#[operator(trunc)]
fn aclnnTrunc(self_: Input, out: Output) -> Plan {
    map(TRUNC, [&self_], &out)
}

/// Rounds down to a whole number.
#[operator(floor)]
fn aclnnFloor(self_: Input, out: Output) -> Plan {
    map(FLOOR, [&self_], &out)
}

/// `out = 1 / self`.
#[operator(reciprocal)]
fn aclnnReciprocal(self_: Input, out: Output) -> Plan {
    map(RECIPROCAL, [&self_], &out)
}

/// The reciprocal, in place.
#[operator(reciprocal)]
fn aclnnInplaceReciprocal(selfRef: InOut) -> Plan {
    map(RECIPROCAL, [&selfRef], &selfRef)
}

/// The square root.
#[operator(sqrt)]
fn aclnnSqrt(self_: Input, out: Output) -> Plan {
    map(SQRT, [&self_], &out)
}

/// The square root, in place.
#[operator(sqrt)]
fn aclnnInplaceSqrt(selfRef: InOut) -> Plan {
    map(SQRT, [&selfRef], &selfRef)
}

/// `out = 1 / sqrt(self)`.
#[operator(rsqrt)]
fn aclnnRsqrt(self_: Input, out: Output) -> Plan {
    map(RSQRT, [&self_], &out)
}

/// `1 / sqrt(selfRef)`, in place.
#[operator(rsqrt)]
fn aclnnInplaceRsqrt(selfRef: InOut) -> Plan {
    map(RSQRT, [&selfRef], &selfRef)
}

/// The natural logarithm.
#[operator(log)]
fn aclnnLog(self_: Input, out: Output) -> Plan {
    map(LOG, [&self_], &out)
}

/// The natural logarithm, in place.
#[operator(log)]
fn aclnnInplaceLog(selfRef: InOut) -> Plan {
    map(LOG, [&selfRef], &selfRef)
}

/// The logarithm to base 2.
#[operator(log2)]
fn aclnnLog2(self_: Input, out: Output) -> Plan {
    map(LOG2, [&self_], &out)
}

/// The logarithm to base 10.
#[operator(log10)]
fn aclnnLog10(self_: Input, out: Output) -> Plan {
    map(LOG10, [&self_], &out)
}

/// `log(1 + self)`.
#[operator(log1p)]
fn aclnnLog1p(self_: Input, out: Output) -> Plan {
    map(LOG1P, [&self_], &out)
}

/// `exp(self) - 1`.
#[operator(expm1)]
fn aclnnExpm1(self_: Input, out: Output) -> Plan {
    map(EXPM1, [&self_], &out)
}

/// The error function.
#[operator(erf)]
fn aclnnErf(self_: Input, out: Output) -> Plan {
    map(ERF, [&self_], &out)
}

/// The hyperbolic tangent.
#[operator(tanh)]
fn aclnnTanh(self_: Input, out: Output) -> Plan {
    map(TANH, [&self_], &out)
}

/// The hyperbolic tangent, in place.
#[operator(tanh)]
fn aclnnInplaceTanh(selfRef: InOut) -> Plan {
    map(TANH, [&selfRef], &selfRef)
}

/// -1, 0 or 1. NaN gives 0.
#[operator(sign)]
fn aclnnSign(self_: Input, result: Output) -> Plan {
    map(SIGN, [&self_], &result)
}

/// The exponential.
#[operator(exp)]
fn aclnnExp(self_: Input, out: Output) -> Plan {
    map(EXP, [&self_], &out)
}

/// The exponential, in place.
#[operator(exp)]
fn aclnnInplaceExp(selfRef: InOut) -> Plan {
    map(EXP, [&selfRef], &selfRef)
}

/// The sine.
#[operator(sin)]
fn aclnnSin(self_: Input, out: Output) -> Plan {
    map(SIN, [&self_], &out)
}

/// The sine, in place.
#[operator(sin)]
fn aclnnInplaceSin(selfRef: InOut) -> Plan {
    map(SIN, [&selfRef], &selfRef)
}

/// The cosine.
#[operator(cos)]
fn aclnnCos(input: Input, out: Output) -> Plan {
    map(COS, [&input], &out)
}

/// The cosine, in place.
#[operator(cos)]
fn aclnnInplaceCos(inputRef: InOut) -> Plan {
    map(COS, [&inputRef], &inputRef)
}
