//! Activation functions.

use ops::formulas::activation::*;
use ops::plain::evaluate;

use crate::prelude::*;

fn celu(x: &Tensor, alpha: &Scalar, out: &TensorMut) -> Plan {
    ensure!(alpha.get::<f64>() != 0.0, "alpha must not be 0");
    evaluate(CELU, [x, alpha], out)
}

/// `max(self, 0)`.
#[operator(relu)]
#[takes(self_: REALS - I16 - F64)]
fn aclnnRelu(self_: Input, out: ConstOutput) -> Plan {
    map(RELU, [&self_], &out)
}

/// `max(selfRef, 0)`, in place.
#[operator(relu)]
#[takes(selfRef: REALS - I16 - F64)]
fn aclnnInplaceRelu(selfRef: InOut) -> Plan {
    map(RELU, [&selfRef], &selfRef)
}

/// Multiplies what is negative by `negativeSlope`.
#[operator(leaky_relu)]
#[takes(self_: FLOATS + F64)]
fn aclnnLeakyRelu(self_: Input, negativeSlope: Scalar, out: Output) -> Plan {
    map(LEAKY_RELU, [&self_, &negativeSlope], &out)
}

/// Replaces what is at most `threshold` by `value`.
#[operator(threshold)]
#[takes(selfRef: FLOATS + INTEGERS)]
fn aclnnInplaceThreshold(selfRef: InOut, threshold: Scalar, value: Scalar) -> Plan {
    map_as(selfRef.dtype(), THRESHOLD, [&selfRef, &threshold, &value], &selfRef)
}

/// `scale * self` where that is positive, and otherwise `scale * alpha * (exp(inputScale * self) - 1)`.
#[operator(elu)]
#[takes(self_: FLOATS + F64 + BF16.on(OLDER))]
fn aclnnElu(self_: Input, alpha: Scalar, scale: Scalar, inputScale: Scalar, out: Output) -> Plan {
    map(ELU, [&self_, &alpha, &scale, &inputScale], &out)
}

/// GELU in its tanh approximation, as on the device. `aclnnGeluV2` has the exact form.
#[operator(gelu)]
#[takes(self_: FLOATS)]
fn aclnnGelu(self_: Input, out: Output) -> Plan {
    map(TANH_GELU, [&self_], &out)
}

/// GELU: exact if `approximate` is 0, and the tanh approximation if it is 1.
#[operator(gelu_v2)]
#[takes(x: FLOATS)]
fn aclnnGeluV2(x: Input, approximate: i64, y: Output) -> Plan {
    ensure!(matches!(approximate, 0 | 1), "approximate is {approximate}, and must be 0 or 1");
    map(if approximate == 0 { EXACT_GELU } else { TANH_GELU }, [&x], &y)
}

/// `1 / (1 + exp(-self))`.
#[operator(sigmoid)]
#[takes(self_: ORDINARY; out: INEXACT + BF16.on(OLDER))]
fn aclnnSigmoid(self_: Input, out: Output) -> Plan {
    map(SIGMOID, [&self_], &out)
}

/// `self * sigmoid(self)`.
#[operator(silu)]
#[takes(self_, out: FLOATS)]
fn aclnnSilu(self_: Input, out: Output) -> Plan {
    map(SILU, [&self_], &out)
}

/// `clamp(self + 3, 0, 6) / 6`.
#[operator(hardsigmoid)]
#[takes(self_: FLOATS + I32)]
fn aclnnHardsigmoid(self_: Input, out: Output) -> Plan {
    map(HARD_SIGMOID, [&self_], &out)
}

/// `self * hardsigmoid(self)`.
#[operator(hardswish)]
#[takes(self_, out: FLOATS)]
fn aclnnHardswish(self_: Input, out: ConstOutput) -> Plan {
    map(HARD_SWISH, [&self_], &out)
}

/// `log(1 + exp(beta * self)) / beta`, or `self` where `beta * self` is above `threshold`.
#[operator(softplus)]
#[takes(self_: FLOATS)]
fn aclnnSoftplus(self_: Input, beta: Scalar, threshold: Scalar, out: Output) -> Plan {
    map(SOFTPLUS, [&self_, &beta, &threshold], &out)
}

/// `silu(a) * b`, for the halves `a` and `b` of `x` along `dim`.
#[operator(swi_glu)]
#[takes(x, out: FLOATS.on(RECENT | P310P))]
fn aclnnSwiGlu(x: Input, dim: i64, out: ConstOutput) -> Plan {
    let [a, b] = super::fused_layers::halves(&x, dim)?;
    map(SWIGLU, [&a, &b], &out)
}

/// Replaces what is at most `threshold` by `value`.
#[operator(threshold)]
#[takes(self_: REALS - F64)]
fn aclnnThreshold(self_: Input, threshold: Scalar, value: Scalar, out: Output) -> Plan {
    map_as(self_.dtype(), THRESHOLD, [&self_, &threshold, &value], &out)
}

/// `aclnnLeakyRelu` in place.
#[operator(leaky_relu)]
#[takes(selfRef: FLOATS + F64)]
fn aclnnInplaceLeakyRelu(selfRef: InOut, negativeSlope: Scalar) -> Plan {
    map(LEAKY_RELU, [&selfRef, &negativeSlope], &selfRef)
}

/// `aclnnElu` in place.
#[operator(elu)]
#[takes(selfRef: FLOATS + BF16 + F64)]
fn aclnnInplaceElu(selfRef: InOut, alpha: Scalar, scale: Scalar, inputScale: Scalar) -> Plan {
    map(ELU, [&selfRef, &alpha, &scale, &inputScale], &selfRef)
}

/// `aclnnSigmoid` in place.
#[operator(sigmoid)]
#[takes(selfRef: INEXACT)]
fn aclnnInplaceSigmoid(selfRef: InOut) -> Plan {
    map(SIGMOID, [&selfRef], &selfRef)
}

/// `aclnnHardsigmoid` in place.
#[operator(hardsigmoid)]
#[takes(self_: FLOATS + I32)]
fn aclnnInplaceHardsigmoid(self_: ConstInOut) -> Plan {
    map(HARD_SIGMOID, [&self_], &self_)
}

/// `aclnnHardswish` in place.
#[operator(hardswish)]
#[takes(self_: FLOATS)]
fn aclnnInplaceHardswish(self_: ConstInOut) -> Plan {
    map(HARD_SWISH, [&self_], &self_)
}

/// `self * tanh(softplus(self))`.
#[operator(mish)]
#[takes(self_, out: FLOATS)]
fn aclnnMish(self_: Input, out: Output) -> Plan {
    map(MISH, [&self_], &out)
}

/// `aclnnMish` in place.
#[operator(mish)]
#[takes(selfRef: FLOATS)]
fn aclnnInplaceMish(selfRef: InOut) -> Plan {
    map(MISH, [&selfRef], &selfRef)
}

/// `self` where that is positive, and otherwise `alpha * (exp(self / alpha) - 1)`.
#[operator(celu)]
#[takes(self_: FLOATS + BF16.on(P310B))]
fn aclnnCelu(self_: Input, alpha: Scalar, out: Output) -> Plan {
    celu(&self_, &alpha, &out)
}

/// `aclnnCelu` in place.
#[operator(celu)]
#[takes(selfRef: FLOATS + BF16.on(P310B))]
fn aclnnInplaceCelu(selfRef: InOut, alpha: Scalar) -> Plan {
    celu(&selfRef, &alpha, &selfRef)
}

/// `log(sigmoid(self))`.
#[operator(logsigmoid)]
#[takes(self_, out: FLOATS)]
fn aclnnLogSigmoid(self_: Input, out: Output) -> Plan {
    evaluate(LOG_SIGMOID, [&self_], &out)
}

/// `log(sigmoid(self))`. `buffer` is not used.
#[operator(logsigmoid)]
#[takes(self_, out: FLOATS)]
fn aclnnLogSigmoidForward(self_: Input, out: Output, buffer: Output) -> Plan {
    _ = buffer;
    evaluate(LOG_SIGMOID, [&self_], &out)
}

/// Replaces what is within `lambd` of 0 by 0.
#[operator(hardshrink)]
#[takes(self_, out: FLOATS + BF16.on(P310B))]
fn aclnnHardshrink(self_: Input, lambd: Scalar, out: Output) -> Plan {
    evaluate(HARD_SHRINK, [&self_, &lambd], &out)
}

/// Moves each element toward 0 by `lambd`, and no further than 0.
#[operator(softshrink)]
#[takes(self_, out: FLOATS)]
fn aclnnSoftshrink(self_: Input, lambd: Scalar, out: Output) -> Plan {
    ensure!(lambd.get::<f64>() >= 0.0, "lambd is {}, and must not be negative", lambd.get::<f64>());
    evaluate(SOFT_SHRINK, [&self_, &lambd], &out)
}

/// 0 below 0, `values` at 0, and 1 above.
#[operator(heaviside)]
#[takes(input, values, out: FLOATS.on(RECENT))]
fn aclnnHeaviside(input: Input, values: Input, out: Output) -> Plan {
    evaluate(HEAVISIDE, [&input, &values], &out)
}
