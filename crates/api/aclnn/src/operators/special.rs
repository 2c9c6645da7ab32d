//! The rarer exponentials and logarithms, and the error function's kin.

use ops::formulas::special::*;
use ops::plain::evaluate;

use crate::prelude::*;

/// 2 to the power of `self`.
#[operator(exp2)]
#[takes(self_: REALS + BOOL)]
fn aclnnExp2(self_: Input, out: Output) -> Plan {
    evaluate(EXP2, [&self_], &out)
}

/// `aclnnExp2` in place.
#[operator(exp2)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceExp2(selfRef: InOut) -> Plan {
    evaluate(EXP2, [&selfRef], &selfRef)
}

/// `1 - erf(self)`.
#[operator(erfc)]
#[takes(self_: FLOATS + BOOL + I64 + F64)]
fn aclnnErfc(self_: Input, out: Output) -> Plan {
    evaluate(ERFC, [&self_], &out)
}

/// `aclnnErfc` in place.
#[operator(erfc)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceErfc(selfRef: ConstInOut) -> Plan {
    evaluate(ERFC, [&selfRef], &selfRef)
}

/// The inverse of the error function.
#[operator(erfinv)]
#[takes(self_: REALS + BOOL - F64)]
fn aclnnErfinv(self_: Input, out: Output) -> Plan {
    evaluate(ERFINV, [&self_], &out)
}

/// `aclnnErfinv` in place.
#[operator(erfinv)]
#[takes(selfRef: REALS + BOOL - F64)]
fn aclnnInplaceErfinv(selfRef: ConstInOut) -> Plan {
    evaluate(ERFINV, [&selfRef], &selfRef)
}

/// `log(exp(self) + exp(other))`.
#[operator(logaddexp)]
#[takes(self_, other: EVERY - COMPLEX; out: FLOATS)]
fn aclnnLogAddExp(self_: Input, other: Input, out: Output) -> Plan {
    evaluate(LOG_ADD_EXP, [&self_, &other], &out)
}

/// `log2(exp2(self) + exp2(other))`.
#[operator(logaddexp2)]
#[takes(self_, other: EVERY - COMPLEX; out: FLOATS)]
fn aclnnLogAddExp2(self_: Input, other: Input, out: Output) -> Plan {
    evaluate(LOG_ADD_EXP2, [&self_, &other], &out)
}

/// `self * log(other)`, and 0 where `self` is 0.
#[operator(x_log_y_tensor)]
#[takes(self_, other: REALS + BOOL - F64)]
fn aclnnXLogYTensor(self_: Input, other: Input, out: Output) -> Plan {
    evaluate(X_LOG_Y, [&self_, &other], &out)
}

/// `self * log(other)`, and 0 where `self` is 0.
#[operator(x_log_y_scalar_self)]
#[takes(other: REALS + BOOL - F64)]
fn aclnnXLogYScalarSelf(self_: Scalar, other: Input, out: Output) -> Plan {
    evaluate(X_LOG_Y, [&self_, &other], &out)
}

/// `self * log(other)`, and 0 where `self` is 0.
#[operator(x_log_y_scalar_other)]
#[takes(self_: REALS + BOOL - F64)]
fn aclnnXLogYScalarOther(self_: Input, other: Scalar, out: Output) -> Plan {
    evaluate(X_LOG_Y, [&self_, &other], &out)
}

/// `aclnnXLogYScalarOther` in place.
#[operator(x_log_y_scalar_other)]
#[takes(selfRef: REALS + BOOL - F64)]
fn aclnnInplaceXLogYScalarOther(selfRef: InOut, other: Scalar) -> Plan {
    evaluate(X_LOG_Y, [&selfRef, &other], &selfRef)
}

/// `log(input / (1 - input))`, with `input` held at least `eps` from 0 and 1 unless `eps` is negative.
#[operator(logit)]
#[takes(input, out: FLOATS.on(RECENT))]
fn aclnnLogit(input: Input, eps: f64, out: ConstOutput) -> Plan {
    evaluate(LOGIT, [&input, &Scalar::from(eps)], &out)
}

/// The gradient of `aclnnLogit`.
#[operator(logit_grad)]
#[takes(x, dy, out: FLOATS.on(RECENT))]
fn aclnnLogitGrad(x: Input, dy: Input, eps: f64, out: ConstOutput) -> Plan {
    evaluate(LOGIT_BACKWARD, [&dy, &x, &Scalar::from(eps)], &out)
}
