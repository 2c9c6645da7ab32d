//! Matrix products.

use crate::prelude::*;

#[operator(dual_level_quant_matmul_nz)]
fn aclnnDualLevelQuantMatmulWeightNz(
    x1: Input, x2: Input, x1Level0Scale: Input, x2Level0Scale: Input, x1Level1Scale: Input, x2Level1Scale: Input,
    optionalBias: Input, transposeX1: bool, transposeX2: bool, level0GroupSize: i64, level1GroupSize: i64, out: Output,
) -> Plan;

#[operator(ffn_v2)]
fn aclnnFFNV2(
    x: Input, weight1: Input, weight2: Input, expertTokens: Ints, bias1: Input, bias2: Input, scale: Input,
    offset: Input, deqScale1: Input, deqScale2: Input, antiquantScale1: Input, antiquantScale2: Input,
    antiquantOffset1: Input, antiquantOffset2: Input, activation: Str, innerPrecise: i64, tokensIndexFlag: bool,
    y: Input,
) -> Plan;

#[operator(fused_linear_cross_entropy_loss_grad)]
fn aclnnFusedLinearCrossEntropyLossGrad(
    grad: Input, input: Input, weight: Input, targetMask: Input, maskedTarget: Input, labelSmoothing: f32,
    logitsMaxOptional: Input, sumExpLogitsOptional: Input, softmaxOptional: Input, inputGradOut: Output,
    weightGradOut: Output,
) -> Plan;

#[operator(fused_linear_online_max_sum)]
fn aclnnFusedLinearOnlineMaxSum(
    input: Input, weight: Input, target: Input, vocabStartIndex: i64, vocabEndIndex: i64, logitsMaxLocalOut: Output,
    sumExpLogitsLocalOut: Output, predictedLogitsLocalOut: Output, targetMaskOut: Output, maskedTargetOut: Output,
    vocabParallelLogitsOutOptional: Output,
) -> Plan;

#[operator(fused_matmul)]
fn aclnnFusedMatmul(x1: Input, x2: Input, bias: Input, x3: Input, fusedOpType: Str, cubeMathType: i8, y: Input) -> Plan;

#[operator(fused_quant_matmul)]
fn aclnnFusedQuantMatmul(
    x1: Input, x2: Input, x1Scale: Input, x2Scale: Input, yScaleOptional: Input, x1OffsetOptional: Input,
    x2OffsetOptional: Input, yOffsetOptional: Input, biasOptional: Input, x3Optional: Input, fusedOpType: Str,
    groupSizeOptional: i64, out: Output,
) -> Plan;

#[operator(fused_quant_matmul_weight_nz)]
fn aclnnFusedQuantMatmulWeightNz(
    x1: Input, x2: Input, x1Scale: Input, x2Scale: Input, yScaleOptional: Input, x1OffsetOptional: Input,
    x2OffsetOptional: Input, yOffsetOptional: Input, biasOptional: Input, x3Optional: Input, fusedOpType: Str,
    groupSizeOptional: i64, out: Output,
) -> Plan;

#[operator(grouped_matmul)]
fn aclnnGroupedMatmul(
    x: Inputs, weight: Inputs, biasOptional: Inputs, scaleOptional: Inputs, offsetOptional: Inputs,
    antiquantScaleOptional: Inputs, antiquantOffsetOptional: Inputs, groupListOptional: Ints, splitItem: i64, y: Inputs,
) -> Plan;

#[operator(grouped_matmul_finalize_routing_v2)]
fn aclnnGroupedMatmulFinalizeRoutingV2(
    x1: Input, x2: Output, scaleOptional: Input, biasOptional: Input, offsetOptional: Input,
    antiquantScaleOptional: Input, antiquantOffsetOptional: Input, pertokenScaleOptional: Input,
    groupListOptional: Input, sharedInputOptional: Input, logitOptional: Input, rowIndexOptional: Input, dtype: i64,
    sharedInputWeight: f32, sharedInputOffset: i64, transposeX1: bool, transposeX2: bool, groupListType: i64,
    out: Output,
) -> Plan;

#[operator(grouped_matmul_finalize_routing_weight_nz)]
fn aclnnGroupedMatmulFinalizeRoutingWeightNz(
    x1: Input, x2: Input, scale: Input, bias: Input, pertokenScaleOptional: Input, groupList: Input, sharedInput: Input,
    logit: Input, rowIndex: Input, dtype: i64, sharedInputWeight: f32, sharedInputOffset: i64, transposeX1: bool,
    transposeX2: bool, groupListType: i64, out: Output,
) -> Plan;

#[operator(grouped_matmul_swiglu_quant_weight_nz)]
fn aclnnGroupedMatmulSwigluQuantWeightNZ(
    x: Input, weight: Input, bias: Input, offset: Input, weightScale: Input, xScale: Input, groupList: Input,
    output: Output, outputScale: Output, outputOffset: Output,
) -> Plan;

#[operator(baddbmm)]
fn aclnnInplaceBaddbmm(
    selfRef: Input, batch1: Input, batch2: Input, beta: Scalar, alpha: Scalar, cubeMathType: i8,
) -> Plan;

#[operator(quant_matmul_dequant)]
fn aclnnQuantMatmulDequant(
    x: Input, weight: Input, weightScale: Input, biasOptional: Input, xScaleOptional: Input, xOffsetOptional: Input,
    smoothScaleOptional: Input, xQuantMode: MutStr, transposeWeight: bool, out: Input,
) -> Plan;

#[operator(quant_matmul_reduce_sum)]
fn aclnnQuantMatmulReduceSumWeightNz(
    x1: Input, x2: Input, x1Scale: Input, x2Scale: Input, yScale: Input, x1Offset: Input, x2Offset: Input,
    yOffset: Input, bias: Input, transposeX1: bool, transposeX2: bool, groupSize: i64, dims: Ints, keepDims: bool,
    out: Output,
) -> Plan;

#[operator(quant_matmul_v4)]
fn aclnnQuantMatmulV4(
    x1: Input, x2: Input, scale: Input, offset: Input, pertokenScaleOptional: Input, bias: Input, transposeX1: bool,
    transposeX2: bool, out: Input,
) -> Plan;

#[operator(rotate_quant)]
fn aclnnRotateQuant(
    x: Input, rotation: Input, alpha: Input, axis: i64, roundMode: MutStr, scaleAlg: i64, dstTypeMax: f64, trans: bool,
    yOut: Output, scaleOut: Output,
) -> Plan;

#[operator(transpose_batch_mat_mul)]
fn aclnnTransposeBatchMatMulWeightNz(
    x1: Input, x2: Input, bias: Input, scale: Input, permX1: Ints, permX2: Ints, permY: Ints, cubeMathType: i8,
    batchSplitFactor: i32, out: Output,
) -> Plan;

#[operator(transpose_quant_batch_mat_mul)]
fn aclnnTransposeQuantBatchMatMul(
    x1: Input, x2: Input, bias: Input, x1Scale: Input, x2Scale: Input, dtype: i32, groupSize: i64, permX1: Ints,
    permX2: Ints, permY: Ints, batchSplitFactor: i32, out: Output,
) -> Plan;

#[operator(weight_quant_batch_matmul_v3)]
fn aclnnWeightQuantBatchMatmulV3(
    x: Input, weight: Input, antiquantScale: Input, antiquantOffsetOptional: Input, quantScaleOptional: Input,
    quantOffsetOptional: Input, biasOptional: Input, antiquantGroupSize: i32, innerPrecise: i32, y: Input,
) -> Plan;
