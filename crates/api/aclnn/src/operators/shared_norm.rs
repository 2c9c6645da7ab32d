//! The steps of a batch normalization whose batch is spread over several devices.

use ops::nn::shared_norm::{combine, input_gradient, normalize, statistics, sum_gradients};

use crate::prelude::*;

/// The mean of each channel, and `1 / sqrt(variance + eps)`.
#[operator(batch_norm_stats)]
#[takes(input: F16 + F32 + BF16.on(P350); mean, invstd: F32)]
fn aclnnBatchNormStats(input: Input, eps: f64, mean: Output, invstd: Output) -> Plan {
    statistics(&input, eps, [&mean, &invstd])
}

/// Combines the results of `aclnnBatchNormStats`, a row for each device, and updates the running statistics.
#[operator(batch_norm_gather_stats_with_counts)]
#[takes(input, mean, invstd, runningMean, runningVar, counts, meanAll, invstdAll: FLOATS)]
fn aclnnBatchNormGatherStatsWithCounts(
    input: Input,
    mean: Input,
    invstd: Input,
    runningMean: Option<InOut>,
    runningVar: Option<InOut>,
    momentum: f64,
    eps: f64,
    counts: Input,
    meanAll: Output,
    invstdAll: Output,
) -> Plan {
    _ = input;
    let running = [runningMean, runningVar].map(present);
    combine(
        [&mean, &invstd, &counts],
        [running[0].as_ref(), running[1].as_ref()],
        [momentum, eps],
        [&meanAll, &invstdAll],
    )
}

/// `(input - mean) * invstd * weight + bias`, with those of each channel.
#[operator(batch_norm_elemt)]
#[takes(input: FLOATS)]
fn aclnnBatchNormElemt(
    input: Input,
    weight: Option<Input>,
    bias: Option<Input>,
    mean: MutInput,
    invstd: MutInput,
    eps: f64,
    output: Output,
) -> Plan {
    _ = eps;
    normalize(&input, [Some(&mean), Some(&invstd), present(weight).as_ref(), present(bias).as_ref()], &output)
}

/// Each channel's sums of `gradOut` and of `gradOut * (input - mean)`, and the gradients of its weight and bias.
#[operator(batch_norm_backward_reduce)]
#[takes(gradOut, input: FLOATS)]
fn aclnnBatchNormReduceBackward(
    gradOut: Input,
    input: Input,
    mean: Input,
    invstd: Input,
    weight: Option<Input>,
    inputG: bool,
    weightG: bool,
    biasG: bool,
    sumDy: Option<Output>,
    sumDyXmu: Option<Output>,
    gradWeight: Option<Output>,
    gradBias: Option<Output>,
) -> Plan {
    _ = weight;
    let [total, moment, _] = wanted(&[inputG, inputG, false], [sumDy, sumDyXmu, None])?;
    let [weight, bias, _] = wanted(&[weightG, biasG, false], [gradWeight, gradBias, None])?;
    sum_gradients([&gradOut, &input], [&mean, &invstd], [total, moment, weight, bias])
}

/// The gradient of the input, from all devices' sums. `counter` has each device's number of elements in a channel.
#[operator(batch_norm_elemt_backward)]
#[takes(gradOut, input, mean, invstd, weight, sumDy, sumDyXmu, gradInput: FLOATS; counter: I32 + F16 + F32)]
fn aclnnBatchNormElemtBackward(
    gradOut: Input,
    input: Input,
    mean: Input,
    invstd: Input,
    weight: Option<Input>,
    sumDy: Input,
    sumDyXmu: Input,
    counter: MutInput,
    gradInput: Output,
) -> Plan {
    let weight = present(weight);
    let factors = [Some(&*mean), Some(&invstd), weight.as_ref(), Some(&sumDy), Some(&sumDyXmu)];
    input_gradient([&gradOut, &input], factors, &counter, &gradInput)
}
