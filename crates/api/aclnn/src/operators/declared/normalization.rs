//! Normalizations.

use crate::prelude::*;

#[operator(add_layer_norm)]
fn aclnnAddLayerNorm(
    x1: Input, x2: Input, gamma: Input, beta: Input, biasOptional: Input, epsilon: f64, additionalOutput: bool,
    yOut: Input, meanOut: Input, rstdOut: Input, xOut: Input,
) -> Plan;

#[operator(add_rms_norm_cast)]
fn aclnnAddRmsNormCast(
    x1: Input, x2: Input, gamma: Input, epsilon: f64, y1Out: Input, y2Out: Input, rstdOut: Input, xOut: Input,
) -> Plan;

#[operator(add_rms_norm_dynamic_quant_v2)]
fn aclnnAddRmsNormDynamicQuantV2(
    x1: Input, x2: Input, gamma: Input, smoothScale1Optional: Input, smoothScale2Optional: Input, betaOptional: Input,
    epsilon: f64, outputMask: Bools, y1Out: Output, y2Out: Output, xOut: Output, scale1Out: Output, scale2Out: Output,
) -> Plan;

#[operator(add_rms_norm_quant)]
fn aclnnAddRmsNormQuant(
    x1: Input, x2: Input, gamma: Input, scales1: Input, scales2Optional: Input, zeroPoints1Optional: Input,
    zeroPoints2Optional: Input, axis: i64, epsilon: f64, divMode: bool, y1Out: Output, y2Out: Output, xOut: Output,
) -> Plan;

#[operator(batch_norm_reduce)]
fn aclnnBatchNormReduce(x: Input, sum: Output, squareSum: Output) -> Plan;

#[operator(deep_norm)]
fn aclnnDeepNorm(
    x: Input, gx: Input, beta: Input, gamma: Input, alpha: f64, epsilon: f64, meanOut: Input, rstdOut: Input,
    yOut: Input,
) -> Plan;

#[operator(deep_norm_grad)]
fn aclnnDeepNormGrad(
    dy: Input, x: Input, gx: Input, gamma: Input, mean: Input, rstd: Input, alpha: f64, dxOut: Input, dgxOut: Input,
    dbetaOut: Input, dgammaOut: Input,
) -> Plan;

#[operator(layer_norm)]
fn aclnnFastLayerNorm(
    input: Input, normalizedShape: Ints, weightOptional: Input, biasOptional: Input, eps: f64, out: Output,
    meanOutOptional: Output, rstdOutOptional: Output,
) -> Plan;

#[operator(group_norm_silu)]
fn aclnnGroupNormSilu(
    self_: Input, gamma: Input, beta: Input, group: i64, eps: f64, out: Output, meanOut: Output, rstdOut: Output,
) -> Plan;

#[operator(group_norm_swish)]
fn aclnnGroupNormSwish(
    x: Input, gamma: Input, beta: Input, numGroups: i64, dataFormatOptional: MutStr, eps: f64, activateSwish: bool,
    swishScale: f64, yOut: Input, meanOut: Input, rstdOut: Input,
) -> Plan;

#[operator(group_norm_swish_grad)]
fn aclnnGroupNormSwishGrad(
    dy: Input, mean: Input, rstd: Input, x: Input, gamma: Input, beta: Input, numGroups: i64,
    dataFormatOptional: MutStr, swishScale: f64, dgammaIsRequire: bool, dbetaIsRequire: bool, dxOut: Input,
    dgammaOut: Input, dbetaOut: Input,
) -> Plan;

#[operator(inplace_add_rms_norm)]
fn aclnnInplaceAddRmsNorm(x1Ref: InOut, x2Ref: InOut, gamma: Input, epsilon: f64, rstdOut: Input) -> Plan;

#[operator(masked_softmax_with_rel_pos_bias)]
fn aclnnMaskedSoftmaxWithRelPosBias(
    x: Input, attenMaskOptional: Input, relativePosBias: Input, scaleValue: f64, innerPrecisionMode: i64, out: Input,
) -> Plan;

#[operator(rms_norm_grad_quant)]
fn aclnnRmsNormGradQuant(
    dy: Input, x: Input, rstd: Input, gamma: Input, scalesX: Input, offsetXOptional: Input, quantMode: Str,
    divMode: bool, dxOut: Output, dgammaOut: Output,
) -> Plan;

#[operator(rms_norm_quant)]
fn aclnnRmsNormQuant(x: Input, gamma: Input, beta: Input, scale: Input, offset: Input, epsilon: f64, y: Output) -> Plan;

#[operator(rms_norm_quant_v3)]
fn aclnnRmsNormQuantV3(
    x: Input, gamma: Input, scale: Input, offset: Input, beta: Input, epsilon: f64, divMode: bool, outputRstd: bool,
    y: Output, rstd: Output,
) -> Plan;

#[operator(sync_batch_norm_gather_stats)]
fn aclnnSyncBatchNormGatherStats(
    totalSum: Input, totalSquareSum: Input, sampleCount: Input, mean: Output, variance: Output, momentum: f32, eps: f32,
    batchMean: Output, batchInvstd: Output,
) -> Plan;
