//! Gradients of activation functions.

use ops::formulas::activation::*;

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
