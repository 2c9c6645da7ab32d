//! Normalizations.

use ops::nn::normalization::Normalization;

use crate::prelude::*;

#[operator(add_rms_norm)]
fn aclnnAddRmsNorm(
    x1: Input,
    x2: Input,
    gamma: Input,
    epsilon: f64,
    yOut: Output,
    rstdOut: Output,
    xOut: Output,
) -> Plan;

/// Normalizes each group of channels of each sample.
#[operator(group_norm)]
fn aclnnGroupNorm(
    self_: Input,
    gamma: Option<Input>,
    beta: Option<Input>,
    N: i64,
    C: i64,
    HxW: i64,
    group: i64,
    eps: f64,
    out: Output,
    meanOut: Output,
    rstdOut: Output,
) -> Plan {
    let normalization = Normalization::group(&self_, group)?;
    let sizes = [self_.shape()[0], self_.shape()[1], self_.shape()[2..].iter().product()].map(|size| size as i64);
    ensure!([N, C, HxW] == sizes, "N, C and HxW are {:?}, and self has {sizes:?}", [N, C, HxW]);
    normalization.forward([present(gamma), present(beta)], eps, &out, [Some(meanOut.clone()), Some(rstdOut.clone())])
}

/// Normalizes over the last dimensions. `rstdOutOptional` gets `1 / sqrt(variance + eps)`.
#[operator(layer_norm)]
fn aclnnLayerNorm(
    input: Input,
    normalizedShape: Ints,
    weightOptional: Option<Input>,
    biasOptional: Option<Input>,
    eps: f64,
    out: Output,
    meanOutOptional: Option<Output>,
    rstdOutOptional: Option<Output>,
) -> Plan {
    let parameters = [weightOptional, biasOptional].map(present);
    let statistics = [meanOutOptional, rstdOutOptional].map(present);
    Normalization::layer(&input, &sizes(normalizedShape)?)?.forward(parameters, eps, &out, statistics)
}

/// The gradients of `aclnnLayerNorm` that `outputMask` asks for.
#[operator(layer_norm_backward)]
fn aclnnLayerNormBackward(
    gradOut: Input,
    input: Input,
    normalizedShape: Ints,
    mean: Input,
    rstd: Input,
    weightOptional: Option<Input>,
    biasOptional: Option<Input>,
    outputMask: Bools,
    gradInputOut: Option<Output>,
    gradWeightOut: Option<Output>,
    gradBiasOut: Option<Output>,
) -> Plan {
    _ = biasOptional;
    let outs = wanted(outputMask, [gradInputOut, gradWeightOut, gradBiasOut])?;
    let normalization = Normalization::layer(&input, &sizes(normalizedShape)?)?;
    normalization.backward(&gradOut, present(weightOptional), [Some(mean.clone()), Some(rstd.clone())], outs)
}

/// `x * rstd * gamma`, where `rstd` is `1 / sqrt(mean(x^2) + epsilon)` over `gamma`'s dimensions.
#[operator(rms_norm)]
fn aclnnRmsNorm(x: Input, gamma: Input, epsilon: f64, yOut: ConstOutput, rstdOut: ConstOutput) -> Plan {
    let normalization = Normalization::root_mean_square(&x, gamma.shape())?;
    normalization.forward([Some(gamma.clone()), None], epsilon, &yOut, [None, present(Some(rstdOut))])
}

/// The gradients of `aclnnRmsNorm`.
#[operator(rms_norm_grad)]
fn aclnnRmsNormGrad(
    dy: Input,
    x: Input,
    rstd: Input,
    gamma: Input,
    dxOut: ConstOutput,
    dgammaOut: ConstOutput,
) -> Plan {
    let normalization = Normalization::root_mean_square(&x, gamma.shape())?;
    normalization.backward(
        &dy,
        Some(gamma.clone()),
        [None, Some(rstd.clone())],
        [Some(dxOut.clone()), Some(dgammaOut.clone()), None],
    )
}
