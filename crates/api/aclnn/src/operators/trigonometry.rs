//! The rarer circular and hyperbolic functions.

use ops::formulas::special::*;
use ops::plain::evaluate;

use crate::prelude::*;

/// The tangent.
#[operator(tan)]
#[takes(self_: ORDINARY)]
fn aclnnTan(self_: Input, out: Output) -> Plan {
    evaluate(TAN, [&self_], &out)
}

/// `aclnnTan` in place.
#[operator(tan)]
#[takes(selfRef: ORDINARY)]
fn aclnnInplaceTan(selfRef: ConstInOut) -> Plan {
    evaluate(TAN, [&selfRef], &selfRef)
}

/// The inverse sine.
#[operator(asin)]
#[takes(self_: REALS + BOOL; out: FLOATS + F64)]
fn aclnnAsin(self_: Input, out: Output) -> Plan {
    evaluate(ASIN, [&self_], &out)
}

/// `aclnnAsin` in place.
#[operator(asin)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceAsin(selfRef: InOut) -> Plan {
    evaluate(ASIN, [&selfRef], &selfRef)
}

/// The inverse cosine.
#[operator(acos)]
#[takes(input: REALS + BOOL; out: FLOATS + BF16 + F64)]
fn aclnnAcos(input: Input, out: Output) -> Plan {
    evaluate(ACOS, [&input], &out)
}

/// `aclnnAcos` in place.
#[operator(acos)]
#[takes(inputRef: FLOATS + F64)]
fn aclnnInplaceAcos(inputRef: InOut) -> Plan {
    evaluate(ACOS, [&inputRef], &inputRef)
}

/// The inverse tangent.
#[operator(atan)]
#[takes(input: REALS + BOOL; out: FLOATS + BF16 + F64)]
fn aclnnAtan(input: Input, out: Output) -> Plan {
    evaluate(ATAN, [&input], &out)
}

/// `aclnnAtan` in place.
#[operator(atan)]
#[takes(inputRef: FLOATS + F64)]
fn aclnnInplaceAtan(inputRef: InOut) -> Plan {
    evaluate(ATAN, [&inputRef], &inputRef)
}

/// `sin(pi * self) / (pi * self)`, and 1 at 0.
#[operator(sinc)]
#[takes(self_: REALS + BOOL; out: FLOATS + BF16 + F64)]
fn aclnnSinc(self_: Input, out: Output) -> Plan {
    evaluate(SINC, [&self_], &out)
}

/// `aclnnSinc` in place.
#[operator(sinc)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceSinc(selfRef: InOut) -> Plan {
    evaluate(SINC, [&selfRef], &selfRef)
}

/// The hyperbolic sine.
#[operator(sinh)]
#[takes(self_: ORDINARY; out: INEXACT)]
fn aclnnSinh(self_: Input, out: Output) -> Plan {
    evaluate(SINH, [&self_], &out)
}

/// `aclnnSinh` in place.
#[operator(sinh)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceSinh(selfRef: InOut) -> Plan {
    evaluate(SINH, [&selfRef], &selfRef)
}

/// The hyperbolic cosine.
#[operator(cosh)]
#[takes(self_: ORDINARY; out: INEXACT + BF16)]
fn aclnnCosh(self_: Input, out: Output) -> Plan {
    evaluate(COSH, [&self_], &out)
}

/// `aclnnCosh` in place.
#[operator(cosh)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceCosh(selfRef: InOut) -> Plan {
    evaluate(COSH, [&selfRef], &selfRef)
}

/// The inverse hyperbolic sine.
#[operator(asinh)]
#[takes(input: ORDINARY; out: INEXACT + BF16)]
fn aclnnAsinh(input: Input, out: Output) -> Plan {
    evaluate(ASINH, [&input], &out)
}

/// `aclnnAsinh` in place.
#[operator(asinh)]
#[takes(inputRef: INEXACT)]
fn aclnnInplaceAsinh(inputRef: InOut) -> Plan {
    evaluate(ASINH, [&inputRef], &inputRef)
}

/// The inverse hyperbolic cosine.
#[operator(acosh)]
#[takes(self_: ORDINARY; out: INEXACT + BF16)]
fn aclnnAcosh(self_: Input, out: Output) -> Plan {
    evaluate(ACOSH, [&self_], &out)
}

/// `aclnnAcosh` in place.
#[operator(acosh)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceAcosh(selfRef: InOut) -> Plan {
    evaluate(ACOSH, [&selfRef], &selfRef)
}

/// The inverse hyperbolic tangent.
#[operator(atanh)]
#[takes(input: ORDINARY; out: INEXACT + BF16)]
fn aclnnAtanh(input: Input, out: Output) -> Plan {
    evaluate(ATANH, [&input], &out)
}

/// `aclnnAtanh` in place.
#[operator(atanh)]
#[takes(inputRef: INEXACT)]
fn aclnnInplaceAtanh(inputRef: InOut) -> Plan {
    evaluate(ATANH, [&inputRef], &inputRef)
}

/// The angle of the point whose x is `other` and whose y is `self`.
#[operator(atan2)]
#[takes(self_, other: REALS + BOOL)]
fn aclnnAtan2(self_: Input, other: Input, out: Output) -> Plan {
    evaluate(ATAN2, [&self_, &other], &out)
}

/// `aclnnAtan2` in place.
#[operator(atan2)]
#[takes(selfRef, other: REALS + BOOL)]
fn aclnnInplaceAtan2(selfRef: InOut, other: MutInput) -> Plan {
    evaluate(ATAN2, [&selfRef, &other], &selfRef)
}
