//! Losses over classes.

use ops::nn::loss::Likelihood;
use ops::nn::loss_terms::softmax_cross_entropy;

use crate::prelude::*;

/// The weighted negative log likelihood of each target class, and the sum of the weights.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(nll_loss)]
#[takes(self_: FLOATS; target: U8 + I32 + I64)]
fn aclnnNLLLoss(
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    out: Output,
    totalWeightOut: Output,
) -> Plan {
    let likelihood = Likelihood::new(&self_, &target, &weight, reduction.try_into()?, ignoreIndex)?;
    likelihood.forward(self_.clone(), out.clone(), totalWeightOut.clone())
}

/// The gradient of `aclnnNLLLoss`.
#[operator(nll_loss_backward)]
#[takes(self_: FLOATS; target: U8 + I32 + I64)]
fn aclnnNLLLossBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    totalWeight: Input,
    out: Output,
) -> Plan {
    out.expect_shape(self_.shape())?;
    let likelihood = Likelihood::new(&self_, &target, &weight, reduction.try_into()?, ignoreIndex)?;
    likelihood.backward(gradOutput.clone(), totalWeight.clone(), out.clone())
}

/// For each row, the cross entropy of `labels` and the softmax of `features`, and its gradient.
#[operator(softmax_cross_entropy_with_logits)]
#[takes(features, labels, loss, backprop: FLOATS)]
fn aclnnSoftmaxCrossEntropyWithLogits(features: Input, labels: MutInput, loss: Output, backprop: Output) -> Plan {
    softmax_cross_entropy(&features, &labels, &loss, &backprop)
}
