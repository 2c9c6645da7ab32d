//! Functions of one element.

use ops::formulas::unary::*;

use crate::checks::insist_on_type;
use crate::prelude::*;

/// The absolute value.
#[operator(abs)]
#[takes(self_: REALS + BOOL + C64.on(RECENT) + C32)]
fn aclnnAbs(self_: Input, out: Output) -> Plan {
    Ok(insist_on_type(map(ABS, [&self_], &out)?, &out, &self_))
}

/// `out = -self`.
#[operator(neg)]
#[takes(self_: NUMBERS - U8 - I16)]
fn aclnnNeg(self_: Input, out: Output) -> Plan {
    map(NEGATE, [&self_], &out)
}

/// `out = 1 / self`.
#[operator(reciprocal)]
#[takes(self_: ORDINARY; out: INEXACT)]
fn aclnnReciprocal(self_: Input, out: Output) -> Plan {
    map(RECIPROCAL, [&self_], &out)
}

/// The reciprocal, in place.
#[operator(reciprocal)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceReciprocal(selfRef: InOut) -> Plan {
    map(RECIPROCAL, [&selfRef], &selfRef)
}

/// The square root.
#[operator(sqrt)]
#[takes(self_: ORDINARY + BF16.on(P310P | P310B))]
fn aclnnSqrt(self_: Input, out: Output) -> Plan {
    map(SQRT, [&self_], &out)
}

/// The square root, in place.
#[operator(sqrt)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceSqrt(selfRef: InOut) -> Plan {
    map(SQRT, [&selfRef], &selfRef)
}

/// `out = 1 / sqrt(self)`.
#[operator(rsqrt)]
#[takes(self_: ORDINARY; out: INEXACT + BF16.on(OLDER))]
fn aclnnRsqrt(self_: Input, out: Output) -> Plan {
    map(RSQRT, [&self_], &out)
}

/// `1 / sqrt(selfRef)`, in place.
#[operator(rsqrt)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceRsqrt(selfRef: InOut) -> Plan {
    map(RSQRT, [&selfRef], &selfRef)
}

/// The natural logarithm.
#[operator(log)]
#[takes(self_: ORDINARY; out: INEXACT)]
fn aclnnLog(self_: Input, out: Output) -> Plan {
    map(LOG, [&self_], &out)
}

/// The natural logarithm, in place.
#[operator(log)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceLog(selfRef: InOut) -> Plan {
    map(LOG, [&selfRef], &selfRef)
}

/// The logarithm to base 2.
#[operator(log2)]
#[takes(self_: ORDINARY; out: INEXACT)]
fn aclnnLog2(self_: Input, out: Output) -> Plan {
    map(LOG2, [&self_], &out)
}

/// The logarithm to base 10.
#[operator(log10)]
#[takes(self_: ORDINARY + BF16.on(OLDER))]
fn aclnnLog10(self_: Input, out: Output) -> Plan {
    map(LOG10, [&self_], &out)
}

/// `log(1 + self)`.
#[operator(log1p)]
#[takes(self_: REALS + BOOL; out: FLOATS + F64)]
fn aclnnLog1p(self_: Input, out: Output) -> Plan {
    map(LOG1P, [&self_], &out)
}

/// `exp(self) - 1`.
#[operator(expm1)]
#[takes(self_: FLOATS + BOOL + I64)]
fn aclnnExpm1(self_: Input, out: Output) -> Plan {
    map(EXPM1, [&self_], &out)
}

/// The error function.
#[operator(erf)]
#[takes(self_: FLOATS + BOOL + I64 + F64)]
fn aclnnErf(self_: Input, out: Output) -> Plan {
    map(ERF, [&self_], &out)
}

/// The hyperbolic tangent.
#[operator(tanh)]
#[takes(self_, out: FLOATS + INTEGERS + BOOL)]
fn aclnnTanh(self_: Input, out: Output) -> Plan {
    map(TANH, [&self_], &out)
}

/// The hyperbolic tangent, in place.
#[operator(tanh)]
#[takes(selfRef: FLOATS)]
fn aclnnInplaceTanh(selfRef: InOut) -> Plan {
    map(TANH, [&selfRef], &selfRef)
}

/// -1, 0 or 1. NaN gives 0.
#[operator(sign)]
#[takes(self_: INEXACT + BOOL + I32 + I64 + (I8 + U8 + I16 + WIDE_UNSIGNED + BF16).on(P310P | P310B))]
fn aclnnSign(self_: Input, result: Output) -> Plan {
    map(SIGN, [&self_], &result)
}

/// The exponential.
#[operator(exp)]
#[takes(self_: INEXACT + BOOL + I64)]
fn aclnnExp(self_: Input, out: Output) -> Plan {
    map(EXP, [&self_], &out)
}

/// The exponential, in place.
#[operator(exp)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceExp(selfRef: InOut) -> Plan {
    map(EXP, [&selfRef], &selfRef)
}

/// The sine.
#[operator(sin)]
#[takes(self_: ORDINARY; out: INEXACT + BF16.on(OLDER))]
fn aclnnSin(self_: Input, out: Output) -> Plan {
    map(SIN, [&self_], &out)
}

/// The sine, in place.
#[operator(sin)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceSin(selfRef: InOut) -> Plan {
    map(SIN, [&selfRef], &selfRef)
}

/// The cosine.
#[operator(cos)]
#[takes(input: ORDINARY; out: INEXACT)]
fn aclnnCos(input: Input, out: Output) -> Plan {
    map(COS, [&input], &out)
}

/// The cosine, in place.
#[operator(cos)]
#[takes(inputRef: INEXACT)]
fn aclnnInplaceCos(inputRef: InOut) -> Plan {
    map(COS, [&inputRef], &inputRef)
}

/// `aclnnLog2` in place.
#[operator(log2)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceLog2(selfRef: ConstInOut) -> Plan {
    map(LOG2, [&selfRef], &selfRef)
}

/// `aclnnLog10` in place.
#[operator(log10)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceLog10(selfRef: InOut) -> Plan {
    map(LOG10, [&selfRef], &selfRef)
}

/// `aclnnLog1p` in place.
#[operator(log1p)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceLog1p(selfRef: InOut) -> Plan {
    map(LOG1P, [&selfRef], &selfRef)
}

/// `aclnnExpm1` in place.
#[operator(expm1)]
#[takes(selfRef: FLOATS)]
fn aclnnInplaceExpm1(selfRef: InOut) -> Plan {
    map(EXPM1, [&selfRef], &selfRef)
}

/// `aclnnErf` in place.
#[operator(erf)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceErf(selfRef: InOut) -> Plan {
    map(ERF, [&selfRef], &selfRef)
}
