//! Gradients of activation functions.

use ops::formulas::activation::*;
use ops::plain::evaluate;

use crate::prelude::*;

/// The gradient of the tanh approximation of GELU.
#[operator(gelu_backward)]
#[takes(gradOutput | self_: FLOATS + BF16.on(OLDER))]
fn aclnnGeluBackward(gradOutput: Input, self_: Input, gradInput: ConstOutput) -> Plan {
    map(TANH_GELU_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of GELU. `approximate` is "none" or "tanh".
#[operator(gelu_backward_v2)]
#[takes(gradOutput | self_: FLOATS + BF16.on(OLDER))]
fn aclnnGeluBackwardV2(gradOutput: Input, self_: Input, approximate: MutStr, gradInput: Output) -> Plan {
    ensure!(matches!(approximate, "none" | "tanh"), "approximate is {approximate:?}, and must be none or tanh");
    map(if approximate == "tanh" { TANH_GELU_BACKWARD } else { EXACT_GELU_BACKWARD }, [&gradOutput, &self_], &gradInput)
}

/// The gradient of the sigmoid, from its `output`.
#[operator(sigmoid_backward)]
#[takes(gradOutput: INEXACT; output, gradInput: INEXACT + BF16.on(OLDER))]
fn aclnnSigmoidBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(SIGMOID_BACKWARD, [&gradOutput, &output], &gradInput)
}

/// The gradient of `self * sigmoid(self)`.
#[operator(silu_backward)]
#[takes(gradOutput, self_: FLOATS; gradInput: FLOATS + BF16.on(OLDER))]
fn aclnnSiluBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan {
    map(SILU_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of tanh, from its `output`.
#[operator(tanh_backward)]
#[takes(gradOutput, output, gradInput: FLOATS + F64)]
fn aclnnTanhBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(TANH_BACKWARD, [&gradOutput, &output], &gradInput)
}

/// `gradOutput`, with 0 where `self` is at most `threshold`.
#[operator(threshold_backward)]
#[takes(gradOutput, self_: FLOATS + I8 + U8 + I32 + (BOOL + I16 + I64 + WIDE_UNSIGNED + F64 + COMPLEX).on(P350))]
fn aclnnThresholdBackward(gradOutput: Input, self_: Input, threshold: Scalar, out: Output) -> Plan {
    map(THRESHOLD_BACKWARD, [&gradOutput, &self_, &threshold], &out)
}

/// The gradient of `aclnnSoftplus`.
#[operator(softplus_backward)]
#[takes(gradOutput, gradInput: FLOATS + F64; self_: REALS + BOOL)]
fn aclnnSoftplusBackward(gradOutput: Input, self_: Input, beta: Scalar, threshold: Scalar, gradInput: Output) -> Plan {
    map(SOFTPLUS_BACKWARD, [&gradOutput, &self_, &beta, &threshold], &gradInput)
}

/// `gradOutput`, with 0 where `self` is not between `min` and `max`.
#[operator(hardtanh_backward)]
#[takes(gradOutput, self_, out: FLOATS)]
fn aclnnHardtanhBackward(gradOutput: Input, self_: Input, min: Scalar, max: Scalar, out: Output) -> Plan {
    map(HARD_TANH_BACKWARD, [&gradOutput, &self_, &min, &max], &out)
}

/// The gradient of `aclnnHardsigmoid`.
#[operator(hardsigmoid_backward)]
#[takes(gradOutput, self_: FLOATS)]
fn aclnnHardsigmoidBackward(gradOutput: Input, self_: Input, out: Output) -> Plan {
    map(HARD_SIGMOID_BACKWARD, [&gradOutput, &self_], &out)
}

/// The gradient of `aclnnHardswish`. At -3 and 3 the slopes are -0.5 and 1.5.
#[operator(hardswish_backward)]
#[takes(gradOutput, self_: FLOATS)]
fn aclnnHardswishBackward(gradOutput: Input, self_: Input, out: Output) -> Plan {
    evaluate(INNER_HARD_SWISH_BACKWARD, [&gradOutput, &self_], &out)
}

/// The gradient of `aclnnHardswish`. At -3 and 3 the slopes are 0 and 1.
#[operator(hardswish_backward_v2)]
#[takes(gradOutput, self_: FLOATS)]
fn aclnnHardswishBackwardV2(gradOutput: Input, self_: Input, out: Output) -> Plan {
    map(HARD_SWISH_BACKWARD, [&gradOutput, &self_], &out)
}

/// The gradient of `aclnnLeakyRelu`. `self` may be its result, unless the slope is negative.
#[operator(leaky_relu_backward)]
#[takes(gradOutput, self_: FLOATS + F64)]
fn aclnnLeakyReluBackward(
    gradOutput: Input,
    self_: Input,
    negativeSlope: Scalar,
    selfIsResult: bool,
    out: Output,
) -> Plan {
    ensure!(!selfIsResult || negativeSlope.get::<f64>() >= 0.0, "selfIsResult is true, and negativeSlope is negative");
    map(LEAKY_RELU_BACKWARD, [&gradOutput, &self_, &negativeSlope], &out)
}

/// The gradient of `aclnnElu`.
#[operator(elu_backward)]
#[takes(gradOutput: FLOATS)]
fn aclnnEluBackward(
    gradOutput: Input,
    alpha: Scalar,
    scale: Scalar,
    inputScale: Scalar,
    isResult: bool,
    selfOrResult: Input,
    gradInput: Output,
) -> Plan {
    ensure!(!isResult || alpha.get::<f64>() >= 0.0, "isResult is true, and alpha is negative");
    let function = if isResult { ELU_BACKWARD_FROM_RESULT } else { ELU_BACKWARD };
    evaluate(function, [&gradOutput, &selfOrResult, &alpha, &scale, &inputScale], &gradInput)
}

/// The gradient of `aclnnMish`.
#[operator(mish_backward)]
#[takes(gradOutput, self_, gradInput: FLOATS)]
fn aclnnMishBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan {
    map(MISH_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of `aclnnLogSigmoid`. `buffer` is not used.
#[operator(logsigmoid_backward)]
#[takes(gradOutput, self_: FLOATS)]
fn aclnnLogSigmoidBackward(gradOutput: Input, self_: Input, buffer: Option<Input>, gradInput: Output) -> Plan {
    _ = buffer;
    evaluate(LOG_SIGMOID_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of `aclnnHardshrink`.
#[operator(hardshrink_backward)]
#[takes(gradOutput, self_, gradInput: FLOATS)]
fn aclnnHardshrinkBackward(gradOutput: Input, self_: Input, lambd: Scalar, gradInput: Output) -> Plan {
    evaluate(SHRINK_BACKWARD, [&gradOutput, &self_, &lambd], &gradInput)
}

/// The gradient of `aclnnSoftshrink`.
#[operator(softshrink_backward)]
#[takes(gradOutput, self_, gradInput: FLOATS + BF16.on(P310B))]
fn aclnnSoftshrinkBackward(gradOutput: Input, self_: Input, lambda: Scalar, gradInput: Output) -> Plan {
    evaluate(SHRINK_BACKWARD, [&gradOutput, &self_, &lambda], &gradInput)
}
