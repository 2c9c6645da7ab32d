//! Normalizations.

use ops::nn::normalization::Normalization;

use crate::prelude::*;

/// Normalizes each group of channels of each sample.
#[operator(group_norm)]
#[takes(self_: FLOATS)]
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
    let statistics = [Some(meanOut.clone()), Some(rstdOut.clone())];
    let job = normalization.forward([present(gamma), present(beta)], eps, &out, statistics)?;
    let shape = [N as usize, group as usize];
    Ok(job.insisting_on(&meanOut, &shape).insisting_on(&rstdOut, &shape))
}

/// Normalizes over the last dimensions. `rstdOutOptional` gets `1 / sqrt(variance + eps)`.
/// The weight and the bias are both fp32, or both of the type of `input`.
#[operator(layer_norm)]
#[takes(input, weightOptional, biasOptional, out, meanOutOptional, rstdOutOptional: FLOATS)]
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
    let shape = sizes(normalizedShape)?;
    let mut job = Normalization::layer(&input, &shape)?.forward(parameters.clone(), eps, &out, statistics)?;
    for parameter in parameters.iter().flatten() {
        job = job.insisting_on(parameter, &shape);
        if parameter.dtype() != DType::F32 {
            job = insist_on_type(job, parameter, &input);
        }
    }
    if let [Some(weight), Some(bias)] = &parameters {
        job = insist_on_type(job, bias, weight);
    }
    Ok(job)
}

/// The gradients of `aclnnLayerNorm` that `outputMask` asks for.
#[operator(layer_norm_backward)]
#[takes(gradOut, input, mean, rstd, weightOptional, biasOptional, gradInputOut, gradWeightOut, gradBiasOut: FLOATS + BF16.on(OLDER))]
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
#[takes(x, gamma, yOut: FLOATS + UNKNOWN.on(P310B))]
fn aclnnRmsNorm(x: Input, gamma: Input, epsilon: f64, yOut: ConstOutput, rstdOut: ConstOutput) -> Plan {
    let normalization = Normalization::root_mean_square(&x, gamma.shape())?;
    normalization.forward([Some(gamma.clone()), None], epsilon, &yOut, [None, present(Some(rstdOut))])
}

/// The gradients of `aclnnRmsNorm`.
#[operator(rms_norm_grad)]
#[takes(dy, x, gamma, dxOut: FLOATS.except(P310B); rstd, dgammaOut: F32.except(P310B))]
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
