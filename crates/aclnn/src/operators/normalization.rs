//! Normalizations.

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

#[operator(group_norm)]
fn aclnnGroupNorm(
    self_: Input,
    gamma: Input,
    beta: Input,
    N: i64,
    C: i64,
    HxW: i64,
    group: i64,
    eps: f64,
    out: Output,
    meanOut: Output,
    rstdOut: Output,
) -> Plan;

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
) -> Plan;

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
    gradInputOut: Output,
    gradWeightOut: Output,
    gradBiasOut: Output,
) -> Plan;

#[operator(rms_norm)]
fn aclnnRmsNorm(x: Input, gamma: Input, epsilon: f64, yOut: ConstOutput, rstdOut: ConstOutput) -> Plan;

#[operator(rms_norm_grad)]
fn aclnnRmsNormGrad(dy: Input, x: Input, rstd: Input, gamma: Input, dxOut: ConstOutput, dgammaOut: ConstOutput)
-> Plan;
