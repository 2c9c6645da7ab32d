//! Gradients of activation functions.

use crate::prelude::*;

#[operator(gelu_backward)]
fn aclnnGeluBackward(gradOutput: Input, self_: Input, gradInput: ConstOutput) -> Plan;

#[operator(gelu_backward_v2)]
fn aclnnGeluBackwardV2(gradOutput: Input, self_: Input, approximate: MutStr, gradInput: Output) -> Plan;

#[operator(sigmoid_backward)]
fn aclnnSigmoidBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan;

#[operator(silu_backward)]
fn aclnnSiluBackward(gradOutput: Input, self_: Input, gradInput: Output) -> Plan;

#[operator(tanh_backward)]
fn aclnnTanhBackward(gradOutput: Input, output: Input, gradInput: Output) -> Plan;

#[operator(threshold_backward)]
fn aclnnThresholdBackward(gradOutput: Input, self_: Input, threshold: Scalar, out: Output) -> Plan;
