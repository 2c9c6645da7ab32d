//! Losses over sequences, planes and sets of classes. `reduction` is 0 (none), 1 (mean) or 2 (sum).

use ops::nn::ctc::Alignments;
use ops::nn::loss::Likelihood;
use ops::nn::margin::multilabel;

use crate::prelude::*;

/// Each sample's loss of connectionist temporal classification. An infinite one stays so, whatever `zeroInfinity` is.
/// `logAlphaOut` has the samples, the steps, and at least `2 * labels + 1` states.
#[operator(ctc_loss)]
#[takes(logProbs: F32 + F64 + (F16 + BF16).on(RECENT); targets: INDICES + BOOL + F16 + F32)]
fn aclnnCtcLoss(
    logProbs: Input,
    targets: Input,
    inputLengths: Ints,
    targetlengths: Ints,
    blank: i64,
    zeroInfinity: bool,
    negLogLikelihoodOut: Output,
    logAlphaOut: Output,
) -> Plan {
    _ = zeroInfinity;
    Alignments::new(&logProbs, &targets, [inputLengths, targetlengths], blank)?
        .forward(&negLogLikelihoodOut, &logAlphaOut)
}

/// The gradient of `aclnnCtcLoss`.
#[operator(ctc_loss_backward)]
#[takes(logProbs: F32 + F64 + (F16 + BF16).on(RECENT); targets: INDICES + BOOL + F16 + F32)]
fn aclnnCtcLossBackward(
    gradOut: Input,
    logProbs: Input,
    targets: Input,
    inputLengths: Ints,
    targetLengths: Ints,
    negLogLikelihood: Input,
    logAlpha: Input,
    blank: i64,
    zeroInfinity: bool,
    out: Output,
) -> Plan {
    let alignments = Alignments::new(&logProbs, &targets, [inputLengths, targetLengths], blank)?;
    alignments.backward(&gradOut, [&negLogLikelihood, &logAlpha], zeroInfinity, &out)
}

/// As `aclnnNLLLoss`, for each element of planes whose channels are the classes.
#[operator(nll_loss2d)]
#[takes(self_: FLOATS; target: U8 + I32 + I64)]
fn aclnnNLLLoss2d(
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    out: Output,
    totalWeightOut: Output,
) -> Plan {
    let likelihood = Likelihood::of_planes(&self_, &target, &weight, reduction.try_into()?, ignoreIndex)?;
    likelihood.forward(self_.move_last(&[1]), out.clone(), totalWeightOut.clone())
}

/// The gradient of `aclnnNLLLoss2d`.
#[operator(nll_loss2d_backward)]
#[takes(self_: FLOATS; target: U8 + I32 + I64)]
fn aclnnNLLLoss2dBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    weight: Input,
    reduction: i64,
    ignoreIndex: i64,
    totalWeight: MutInput,
    out: Output,
) -> Plan {
    out.expect_shape(self_.shape())?;
    let likelihood = Likelihood::of_planes(&self_, &target, &weight, reduction.try_into()?, ignoreIndex)?;
    likelihood.backward(gradOutput.clone(), totalWeight.clone(), out.move_last(&[1]))
}

/// The hinge loss of samples with several classes, which a row of `target` lists up to its first -1.
#[operator(multilabel_margin_loss)]
#[takes(self_: FLOATS; target: INDICES)]
fn aclnnMultilabelMarginLoss(self_: Input, target: Input, reduction: i64, out: Output, isTarget: Output) -> Plan {
    multilabel(&self_, &target, reduction.try_into()?, &out, &isTarget)
}
