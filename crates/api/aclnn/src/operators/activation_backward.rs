//! Gradients of activation functions.

use ops::formulas::activation::*;

use crate::prelude::*;

/// The gradient of the tanh approximation of GELU.
#[operator(gelu_backward)]
fn aclnnGeluBackward(gradOutput: Input, self_: Input, gradInput: ConstOutput) -> Plan {
    map(TANH_GELU_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of GELU. `approximate` is "none" or "tanh".
#[operator(gelu_backward_v2)]
fn aclnnGeluBackwardV2(gradOutput: Input, self_: Input, approximate: MutStr, gradInput: Output) -> Plan {
    ensure!(matches!(approximate, "none" | "tanh"), "approximate is {approximate:?}, and must be none or tanh");
    map(if approximate == "tanh" { TANH_GELU_BACKWARD } else { EXACT_GELU_BACKWARD }, [&gradOutput, &self_], &gradInput)
}

/// The gradient of the sigmoid, from its `output`.
#[operator(sigmoid_backward)]
fn aclnnSigmoidBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(SIGMOID_BACKWARD, [&gradOutput, &output], &gradInput)
}

/// The gradient of `self * sigmoid(self)`.
#[operator(silu_backward)]
fn aclnnSiluBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan {
    map(SILU_BACKWARD, [&gradOutput, &self_], &gradInput)
}

/// The gradient of tanh, from its `output`.
#[operator(tanh_backward)]
fn aclnnTanhBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(TANH_BACKWARD, [&gradOutput, &output], &gradInput)
}

/// `gradOutput`, with 0 where `self` is at most `threshold`.
#[operator(threshold_backward)]
fn aclnnThresholdBackward(gradOutput: Input, self_: Input, threshold: Scalar, out: Output) -> Plan {
    map(THRESHOLD_BACKWARD, [&gradOutput, &self_, &threshold], &out)
}
