//! Losses.

use crate::prelude::*;

#[operator(mse_loss)]
fn aclnnMseLoss(self_: Input, target: Input, reduction: i64, out: Output) -> Plan;

#[operator(mse_loss_backward)]
fn aclnnMseLossBackward(gradOutput: Input, self_: Input, target: Input, reduction: i64, out: Output) -> Plan;

#[operator(nll_loss)]
fn aclnnNLLLoss(
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    out: Output,
    totalWeightOut: Output,
) -> Plan;

#[operator(nll_loss_backward)]
fn aclnnNLLLossBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    totalWeight: Input,
    out: Output,
) -> Plan;

#[operator(softmax_cross_entropy_with_logits)]
fn aclnnSoftmaxCrossEntropyWithLogits(features: Input, labels: MutInput, loss: Output, backprop: Output) -> Plan;
