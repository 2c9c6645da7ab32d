//! Gradients of activation functions.

use std::f64::consts::FRAC_1_SQRT_2;

use super::activation::{GELU_CUBIC, GELU_SCALE};
use crate::prelude::*;

const GELU_EXACT: Formula<2> = formula!(
    float: |grad, x| {
        let density = (-0.5 * x * x).exponential() * (0.5 * GELU_SCALE) as T;
        grad * (0.5 + 0.5 * (x * FRAC_1_SQRT_2 as T).error_function() + x * density)
    }
);

const GELU_TANH: Formula<2> = formula!(
    float: |grad, x| {
        let (scale, square) = (GELU_SCALE as T, GELU_CUBIC as T * x * x);
        let gate = (2.0 * scale * x * (1.0 + square)).sigmoid();
        grad * gate * (1.0 + 2.0 * x * (1.0 - gate) * scale * (1.0 + 3.0 * square))
    }
);

/// The gradient of the tanh approximation of GELU.
#[operator(gelu_backward)]
fn aclnnGeluBackward(gradOutput: Input, self_: Input, gradInput: ConstOutput) -> Plan {
    map(GELU_TANH, [&gradOutput, &self_], &gradInput)
}

/// The gradient of GELU. `approximate` is "none" or "tanh".
#[operator(gelu_backward_v2)]
fn aclnnGeluBackwardV2(gradOutput: Input, self_: Input, approximate: MutStr, gradInput: Output) -> Plan {
    ensure!(matches!(&*approximate, "none" | "tanh"), "approximate is {approximate:?}, and must be none or tanh");
    map(if approximate == "tanh" { GELU_TANH } else { GELU_EXACT }, [&gradOutput, &self_], &gradInput)
}

/// The gradient of the sigmoid, from its `output`.
#[operator(sigmoid_backward)]
fn aclnnSigmoidBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(formula!(float: |grad, y| grad * y * (1.0 - y)), [&gradOutput, &output], &gradInput)
}

/// The gradient of `self * sigmoid(self)`.
#[operator(silu_backward)]
fn aclnnSiluBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan {
    let slope = formula!(float: |grad, x| grad * x.sigmoid() * (1.0 + x * (1.0 - x.sigmoid())));
    map(slope, [&gradOutput, &self_], &gradInput)
}

/// The gradient of tanh, from its `output`.
#[operator(tanh_backward)]
fn aclnnTanhBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan {
    map(formula!(float: |grad, y| grad * (1.0 - y * y)), [&gradOutput, &output], &gradInput)
}

/// `gradOutput`, with 0 where `self` is at most `threshold`.
#[operator(threshold_backward)]
fn aclnnThresholdBackward(gradOutput: Input, self_: Input, threshold: Scalar, out: Output) -> Plan {
    let passed = formula!(|grad, x, threshold| if x <= threshold { T::ZERO } else { grad });
    map(passed, [&gradOutput, &self_, &threshold], &out)
}
