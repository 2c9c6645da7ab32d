//! Indexing, and changes of shape.

use crate::prelude::*;

#[operator(confusion_transpose)]
fn aclnnConfusionTranspose(x: Input, perm: Ints, shape: Ints, transpose_first: bool, out: Output) -> Plan;

#[operator(gather_nd)]
fn aclnnGatherNd(self_: Input, indices: Input, negativeIndexSupport: bool, out: Output) -> Plan;

#[operator(gather_v3)]
fn aclnnGatherV3(self_: Input, dim: i64, index: Input, batchDims: i64, mode: i64, out: Output) -> Plan;

#[operator(index_add_v2)]
fn aclnnIndexAddV2(self_: Input, dim: i64, index: Input, source: Input, alpha: Scalar, mode: i64, out: Output) -> Plan;

#[operator(quant_scatter)]
fn aclnnInplaceQuantScatter(
    selfRef: InOut, indices: Input, updates: Input, quantScales: Input, quantZeroPoints: Input, axis: i64,
    quantAxis: i64, reduction: i64,
) -> Plan;

#[operator(scatter_update)]
fn aclnnInplaceScatterUpdate(data: Output, indices: Input, updates: Input, axis: i64) -> Plan;

#[operator(scatter_list)]
fn aclnnScatterList(
    varRef: Outputs, indice: Input, updates: Input, maskOptional: Input, reduceOptional: MutStr, axis: i64,
) -> Plan;

#[operator(scatter_nd)]
fn aclnnScatterNd(data: Input, indices: Input, updates: Input, out: Output) -> Plan;

#[operator(strided_slice)]
fn aclnnStridedSlice(
    self_: Input, begin: Ints, end: Ints, strides: Ints, beginMask: i64, endMask: i64, ellipsisMask: i64,
    newAxisMask: i64, shrinkAxisMask: i64, out: Output,
) -> Plan;

#[operator(top_k_top_p_sample)]
fn aclnnTopKTopPSample(
    logits: Input, topK: Input, topP: Input, q: Input, eps: f64, isNeedLogits: bool, topKGuess: i64,
    logitsSelectIdx: Input, logitsTopKPSelect: Input,
) -> Plan;

#[operator(weight_quant_preprocess)]
fn aclnnWeightQuantPreprocess(
    weight: Input, weightScale: Input, weightOffsetOptional: Input, biasOptional: Input, xDtype: aclDataType,
    xScaleDtype: aclDataType, kGroupSize: i64, outWeight: Output, outWeightScale: Output,
    outWeightOffsetOptional: Output, outBiasOptional: Output,
) -> Plan;
