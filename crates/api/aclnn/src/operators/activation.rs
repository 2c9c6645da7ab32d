//! Activation functions.

use ops::formulas::activation::*;

use crate::prelude::*;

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
    let dim = x.dim(dim)?;
    let x = x.at_least_1d();
    let size = x.shape()[dim];
    ensure!(size.is_multiple_of(2), "dimension {dim} of x has the odd size {size}");
    let [a, b] = [0, size / 2].map(|start| x.narrow(dim, start, size / 2));
    map(SWIGLU, [&a, &b], &out)
}

#[operator(geglu)]
fn aclnnGeGluV3(self_: Input, dim: i64, approximate: i64, activateLeft: bool, out: Output, outGelu: Output) -> Plan;
