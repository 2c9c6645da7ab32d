//! Losses that have a term for each element.

use ops::formulas::arithmetic::SUBTRACT;
use ops::formulas::loss::*;
use ops::formulas::unary::ABS;
use ops::nn::loss::LossReduction;
use ops::nn::loss_terms::Terms;
use ops::plain::{Plain, evaluate};
use ops::{broadcast_shapes, common_type, reduce};

use crate::prelude::*;

fn terms(x: &Tensor, target: &Tensor, reduction: i64) -> Result<Terms> {
    Terms::new(x, target, reduction.try_into()?)
}

/// A divergence has one more reduction.
fn divergence_terms(x: &Tensor, target: &Tensor, reduction: i64) -> Result<Terms> {
    if reduction == 3 { Terms::averaged_over_batch(x, target) } else { terms(x, target, reduction) }
}

fn divergence_gradient(function: Plain<3>, [grad, x, target]: [&Tensor; 3], reduction: i64, out: &TensorMut) -> Plan {
    let terms = divergence_terms(x, target, reduction)?;
    terms.gradient(grad, &|grad| terms.summed_to(&|out| evaluate(function, [grad, x, target], out), out))
}

fn smooth_l1([x, target]: [&Tensor; 2], beta: f32, reduction: i64, out: &TensorMut) -> Plan {
    ensure!(beta >= 0.0, "beta is {beta}, and must not be negative");
    terms(x, target, reduction)?.loss(&|out| evaluate(SMOOTH_L1, [x, target, &Scalar::from(beta)], out), out)
}

fn smooth_l1_gradient([grad, x, target]: [&Tensor; 3], beta: f32, reduction: i64, out: &TensorMut) -> Plan {
    ensure!(beta >= 0.0, "beta is {beta}, and must not be negative");
    let chain = |grad: &Tensor| evaluate(SMOOTH_L1_BACKWARD, [grad, x, target, &Scalar::from(beta)], out);
    terms(x, target, reduction)?.gradient(grad, &chain)
}

fn integer_l1([x, target]: [&Tensor; 2], reduction: LossReduction, out: &TensorMut) -> Plan {
    let x = x.broadcast_to(&broadcast_shapes(&[x.shape(), target.shape()])?)?;
    let gaps = TensorMut::zeros(DType::I64, x.shape());
    let job = map_as(DType::I64, SUBTRACT, [&x, target], &gaps)?.with_temporary(gaps.count(), DType::I64);
    Ok(job.then(match reduction {
        LossReduction::None => map(ABS, [&gaps], out)?,
        LossReduction::Sum => map(ABS, [&gaps], &gaps)?.then(reduce::sum(&gaps, &[], DType::I64, out)?),
        LossReduction::Mean => return Err(Error::Invalid("a mean needs a floating-point self or target".to_owned())),
    }))
}

/// A weight that is left out is 1.
fn or_one(weight: Option<Input>) -> Tensor {
    present(weight).unwrap_or_else(|| Tensor::clone(&Scalar::from(1)))
}

/// The squared differences.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(mse_loss)]
#[takes(self_: FLOATS)]
fn aclnnMseLoss(self_: Input, target: Input, reduction: i64, out: Output) -> Plan {
    // Squares that are summed keep the sum's precision.
    let dtype = promote(&[&self_, &target]);
    let squares = |out: &TensorMut| map_as(common_type(dtype, out.dtype()), SQUARED_ERROR, [&self_, &target], out);
    terms(&self_, &target, reduction)?.loss(&squares, &out)
}

/// The gradient of `aclnnMseLoss`.
#[operator(mse_loss_backward)]
#[takes(self_, out: FLOATS)]
fn aclnnMseLossBackward(gradOutput: Input, self_: Input, target: Input, reduction: i64, out: Output) -> Plan {
    terms(&self_, &target, reduction)?
        .gradient(&gradOutput, &|grad| map(SQUARED_ERROR_BACKWARD, [grad, &self_, &target], &out))
}

/// The absolute differences.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(l1_loss)]
#[takes(self_ | target: FLOATS + I64)]
fn aclnnL1Loss(self_: Input, target: Input, reduction: i64, out: Output) -> Plan {
    if promote(&[&self_, &target]).is_float() {
        smooth_l1([&self_, &target], 0.0, reduction, &out)
    } else {
        integer_l1([&self_, &target], reduction.try_into()?, &out)
    }
}

/// The gradient of `aclnnL1Loss`.
#[operator(l1_loss_backward)]
#[takes(gradOutput | self_: FLOATS)]
fn aclnnL1LossBackward(gradOutput: Input, self_: Input, target: Input, reduction: i64, gradInput: Output) -> Plan {
    smooth_l1_gradient([&gradOutput, &self_, &target], 0.0, reduction, &gradInput)
}

/// The absolute differences, with a parabola for those below `beta`.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(smooth_l1_loss)]
#[takes(self_, target: FLOATS)]
fn aclnnSmoothL1Loss(self_: Input, target: Input, reduction: i64, beta: f32, result: Output) -> Plan {
    smooth_l1([&self_, &target], beta, reduction, &result)
}

/// The gradient of `aclnnSmoothL1Loss`.
#[operator(smooth_l1_loss_backward)]
#[takes(gradOut, self_, target, gradInput: FLOATS)]
fn aclnnSmoothL1LossBackward(
    gradOut: Input,
    self_: Input,
    target: Input,
    reduction: i64,
    beta: f32,
    gradInput: Output,
) -> Plan {
    smooth_l1_gradient([&gradOut, &self_, &target], beta, reduction, &gradInput)
}

/// `log(1 + exp(-target * self))`.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(soft_margin_loss)]
#[takes(self_, target, out: FLOATS)]
fn aclnnSoftMarginLoss(self_: Input, target: Input, reduction: i64, out: Output) -> Plan {
    terms(&self_, &target, reduction)?.loss(&|out| evaluate(SOFT_MARGIN, [&self_, &target], out), &out)
}

/// The gradient of `aclnnSoftMarginLoss`.
#[operator(soft_margin_loss_backward)]
#[takes(gradOutput, self_, target, out: FLOATS)]
fn aclnnSoftMarginLossBackward(gradOutput: Input, self_: Input, target: Input, reduction: i64, out: Output) -> Plan {
    let chain = |grad: &Tensor| evaluate(SOFT_MARGIN_BACKWARD, [grad, &self_, &target], &out);
    terms(&self_, &target, reduction)?.gradient(&gradOutput, &chain)
}

/// The cross entropy of the probabilities `target` and `self`.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(binary_cross_entropy)]
#[takes(self_, target, weight, out: FLOATS)]
fn aclnnBinaryCrossEntropy(self_: Input, target: Input, weight: Option<Input>, reduction: i64, out: Output) -> Plan {
    let weight = or_one(weight);
    terms(&self_, &target, reduction)?.loss(&|out| evaluate(BINARY_ENTROPY, [&self_, &target, &weight], out), &out)
}

/// The gradient of `aclnnBinaryCrossEntropy`.
#[operator(binary_cross_entropy_backward)]
#[takes(gradOutput, self_, target, weightOptional, out: FLOATS)]
fn aclnnBinaryCrossEntropyBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    weightOptional: Option<Input>,
    reduction: i64,
    out: Output,
) -> Plan {
    let weight = or_one(weightOptional);
    let chain = |grad: &Tensor| evaluate(BINARY_ENTROPY_BACKWARD, [grad, &self_, &target, &weight], &out);
    terms(&self_, &target, reduction)?.gradient(&gradOutput, &chain)
}

/// The cross entropy of the probabilities `target` and `sigmoid(self)`.
/// `reduction` is 0 (none), 1 (mean) or 2 (sum).
#[operator(binary_cross_entropy_with_logits)]
#[takes(self_, target, out: FLOATS)]
fn aclnnBinaryCrossEntropyWithLogits(
    self_: Input,
    target: Input,
    weightOptional: Option<Input>,
    posWeightOptional: Option<Input>,
    reduction: i64,
    out: Output,
) -> Plan {
    let (weight, positive) = (or_one(weightOptional), or_one(posWeightOptional));
    terms(&self_, &target, reduction)?
        .loss(&|out| evaluate(LOGIT_ENTROPY, [&self_, &target, &weight, &positive], out), &out)
}

/// The gradient of `aclnnBinaryCrossEntropyWithLogits`.
#[operator(binary_cross_entropy_with_logits_backward)]
#[takes(gradOutput, self_, target, weightOptional, posWeightOptional, out: FLOATS)]
fn aclnnBinaryCrossEntropyWithLogitsBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    weightOptional: Option<Input>,
    posWeightOptional: Option<Input>,
    reduction: i64,
    out: Output,
) -> Plan {
    let (weight, positive) = (or_one(weightOptional), or_one(posWeightOptional));
    let chain = |grad: &Tensor| evaluate(LOGIT_ENTROPY_BACKWARD, [grad, &self_, &target, &weight, &positive], &out);
    terms(&self_, &target, reduction)?.gradient(&gradOutput, &chain)
}

/// The Kullback-Leibler divergence of `target` from `exp(self)`.
/// `reduction` is 0 (none), 1 (mean), 2 (sum) or 3 (the sum over the size of the first dimension).
#[operator(kl_div)]
#[takes(self_, target, out: FLOATS)]
fn aclnnKlDiv(self_: Input, target: Input, reduction: i64, logTarget: bool, out: Output) -> Plan {
    let function = if logTarget { LOG_DIVERGENCE } else { DIVERGENCE };
    divergence_terms(&self_, &target, reduction)?.loss(&|out| evaluate(function, [&self_, &target], out), &out)
}

/// The gradient of `aclnnKlDiv` for `self`.
#[operator(kl_div_backward)]
#[takes(gradOutput, self_, target, out: FLOATS.on(RECENT | P310P | P910))]
fn aclnnKlDivBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    reduction: i64,
    logTarget: bool,
    out: Output,
) -> Plan {
    let function = if logTarget { LOG_DIVERGENCE_BACKWARD } else { DIVERGENCE_BACKWARD };
    divergence_gradient(function, [&gradOutput, &self_, &target], reduction, &out)
}

/// The gradient of `aclnnKlDiv` for `target`.
#[operator(kl_div_target_backward)]
#[takes(gradOutput, self_, target, gradTarget: FLOATS.on(RECENT))]
fn aclnnKlDivTargetBackward(
    gradOutput: Input,
    self_: Input,
    target: Input,
    reduction: i64,
    logTarget: bool,
    gradTarget: Output,
) -> Plan {
    let function = if logTarget { LOG_DIVERGENCE_TARGET_BACKWARD } else { DIVERGENCE_TARGET_BACKWARD };
    divergence_gradient(function, [&gradOutput, &self_, &target], reduction, &gradTarget)
}
