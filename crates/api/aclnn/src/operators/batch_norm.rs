//! Batch normalization, and the gradients of group normalization.

use ops::nn::channel_norm::{BatchNorm, Statistics, channels, group_backward};

use crate::prelude::*;

/// Normalizes each channel over all samples. Only training writes the running and the saved statistics.
/// `saveInvstd` is for `aclnnBatchNormBackward` alone: some cards keep the variance there.
#[operator(batch_norm)]
#[takes(input, weight, bias, runningMean, runningVar, output: FLOATS.except(P310B))]
fn aclnnBatchNorm(
    input: Input,
    weight: Option<Input>,
    bias: Option<Input>,
    runningMean: Option<InOut>,
    runningVar: Option<InOut>,
    training: bool,
    momentum: f64,
    eps: f64,
    output: Output,
    saveMean: Option<Output>,
    saveInvstd: Option<Output>,
) -> Plan {
    let norm = BatchNorm::new(&input, present(weight).as_ref(), eps)?;
    let bias = present(bias);
    let [mean, variance] = [runningMean, runningVar].map(present);
    if !training {
        return norm.infer(bias.as_ref(), [mean.as_deref(), variance.as_deref()], &output);
    }
    let (Some(saveMean), Some(saveInvstd)) = (saveMean, saveInvstd) else {
        return Err(Error::Invalid("training needs saveMean and saveInvstd".to_owned()));
    };
    norm.train(bias.as_ref(), [mean.as_ref(), variance.as_ref()], momentum, &output, [&saveMean, &saveInvstd])
}

/// The gradients of `aclnnBatchNorm` that `outputMask` asks for.
#[operator(batch_norm_backward)]
#[takes(gradOut, input, weight, runningMean, runningVar, saveMean, saveInvstd, gradInput, gradWeight, gradBias: FLOATS)]
fn aclnnBatchNormBackward(
    gradOut: Input,
    input: Input,
    weight: Option<Input>,
    runningMean: Option<Input>,
    runningVar: Option<Input>,
    saveMean: Option<Input>,
    saveInvstd: Option<Input>,
    training: bool,
    eps: f64,
    outputMask: Bools,
    gradInput: Option<Output>,
    gradWeight: Option<Output>,
    gradBias: Option<Output>,
) -> Plan {
    let [mean, variance] = [runningMean, runningVar].map(present);
    let statistics = match (&saveMean, &saveInvstd) {
        _ if !training => Statistics::Fixed([mean.as_ref(), variance.as_ref()]),
        (Some(mean), Some(rstd)) => Statistics::Measured([mean, rstd]),
        _ => return Err(Error::Invalid("training needs saveMean and saveInvstd".to_owned())),
    };
    let outs = wanted(outputMask, [gradInput, gradWeight, gradBias])?;
    BatchNorm::new(&input, present(weight).as_ref(), eps)?.backward(&gradOut, statistics, outs)
}

/// The gradients of `aclnnGroupNorm` that `outputMask` asks for.
#[operator(group_norm_backward)]
#[takes(gradOut: FLOATS)]
fn aclnnGroupNormBackward(
    gradOut: Input,
    input: Input,
    mean: Input,
    rstd: Input,
    gamma: Option<Input>,
    N: i64,
    C: i64,
    HxW: i64,
    group: i64,
    outputMask: Bools,
    gradInput: Option<Output>,
    gradGammaOut: Option<Output>,
    gradBetaOut: Option<Output>,
) -> Plan {
    let sizes = [channels(&input)?, input.shape()[0], input.shape()[2..].iter().product()].map(|size| size as i64);
    ensure!([C, N, HxW] == sizes, "C, N and HxW are {:?}, and input has {sizes:?}", [C, N, HxW]);
    let outs = wanted(outputMask, [gradInput, gradGammaOut, gradBetaOut])?;
    group_backward([&gradOut, &input], group, present(gamma).as_ref(), [&mean, &rstd], outs)
}
