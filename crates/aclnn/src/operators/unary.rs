//! Functions of one element.

use crate::prelude::*;

const EXP: Formula<1> = formula!(float | x | x.exponential());
const SIN: Formula<1> = formula!(float | x | x.sin());
const COS: Formula<1> = formula!(float | x | x.cos());

/// The absolute value.
#[operator(abs)]
fn aclnnAbs(self_: Input, out: Output) -> Plan {
    map(formula!(float |x| x.abs(), integer x.wrapping_abs()), [&self_], &out)
}

/// `out = -self`.
#[operator(neg)]
fn aclnnNeg(self_: Input, out: Output) -> Plan {
    map(formula!(float |x| -x, integer x.wrapping_neg()), [&self_], &out)
}

/// Rounds up to a whole number.
#[operator(ceil)]
fn aclnnCeil(self_: Input, out: Output) -> Plan {
    map(formula!(float |x| x.ceil(), integer x), [&self_], &out)
}

/// `out = 1 / self`.
#[operator(reciprocal)]
fn aclnnReciprocal(self_: Input, out: Output) -> Plan {
    map(formula!(float | x | 1.0 / x), [&self_], &out)
}

/// The square root.
#[operator(sqrt)]
fn aclnnSqrt(self_: Input, out: Output) -> Plan {
    map(formula!(float | x | x.sqrt()), [&self_], &out)
}

/// `out = 1 / sqrt(self)`.
#[operator(rsqrt)]
fn aclnnRsqrt(self_: Input, out: Output) -> Plan {
    map(formula!(float | x | 1.0 / x.sqrt()), [&self_], &out)
}

/// The natural logarithm.
#[operator(log)]
fn aclnnLog(self_: Input, out: Output) -> Plan {
    map(formula!(float | x | x.ln()), [&self_], &out)
}

/// The hyperbolic tangent.
#[operator(tanh)]
fn aclnnTanh(self_: Input, out: Output) -> Plan {
    map(formula!(float | x | x.hyperbolic_tangent()), [&self_], &out)
}

/// -1, 0 or 1. NaN gives 0.
#[operator(sign)]
fn aclnnSign(self_: Input, result: Output) -> Plan {
    map(formula!(|x| T::truth(x > T::ZERO) - T::truth(x < T::ZERO)), [&self_], &result)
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
