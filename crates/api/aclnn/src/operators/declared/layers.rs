//! Layers, losses and optimizers.

use crate::prelude::*;

#[operator(advance_step)]
fn aclnnAdvanceStep(
    inputTokens: Input, sampledTokenIds: Input, inputPositions: Input, seqLens: Input, slotMapping: Input,
    blockTables: Input, numSeqs: i64, numQueries: i64, blockSize: i64,
) -> Plan;

#[operator(advance_step_v2)]
fn aclnnAdvanceStepV2(
    inputTokens: Input, sampledTokenIds: Input, inputPositions: Input, seqLens: Input, slotMapping: Input,
    blockTables: Input, specToken: Input, acceptedNum: Input, numSeqs: i64, numQueries: i64, blockSize: i64,
) -> Plan;

#[operator(apply_adam)]
fn aclnnApplyAdam(
    varRef: InOut, m: Input, v: Input, beta1Power: Input, beta2Power: Input, lr: Input, beta1: Input, beta2: Input,
    epsilon: Input, grad: Input, useLocking: bool, useNesterov: bool,
) -> Plan;

#[operator(apply_adam_w)]
fn aclnnApplyAdamW(
    varRef: InOut, mRef: InOut, vRef: InOut, beta1Power: Input, beta2Power: Input, lr: Input, weightDecay: Input,
    beta1: Input, beta2: Input, eps: Input, grad: Input, maxGradNormOptional: Input, amsgrad: bool, maximize: bool,
) -> Plan;

#[operator(convolution)]
fn aclnnConvDepthwise2d(
    self_: Input, weight: Input, kernelSize: Ints, bias: Input, stride: Ints, padding: Ints, dilation: Ints,
    out: Output, cubeMathType: i8,
) -> Plan;

#[operator(cross_entropy_loss)]
fn aclnnCrossEntropyLoss(
    input: Input, target: Input, weightOptional: Input, reductionOptional: MutStr, ignoreIndex: i64,
    labelSmoothing: f64, lseSquareScaleForZloss: f64, returnZloss: bool, lossOut: Input, logProbOut: Input,
    zlossOut: Input, lseForZlossOut: Input,
) -> Plan;

#[operator(cross_entropy_loss_grad)]
fn aclnnCrossEntropyLossGrad(
    gradLoss: Input, logProb: Input, target: Input, weightOptional: Input, gradZlossOptional: Input,
    lseForZlossOptional: Input, reductionOptional: MutStr, ignoreIndex: i64, labelSmoothing: f64,
    lseSquareScaleForZloss: f64, out: Input,
) -> Plan;

#[operator(deformable_conv2d)]
fn aclnnDeformableConv2d(
    x: Input, weight: Input, offset: Input, biasOptional: Input, kernelSize: Ints, stride: Ints, padding: Ints,
    dilation: Ints, groups: i64, deformableGroups: i64, modulated: bool, out: Output, deformOutOptional: Output,
) -> Plan;

#[operator(convolution_backward)]
fn aclnnDeformableConv2dBackward(
    input: Input, gradOutput: Input, offsetOut: Input, weight: Input, offset: Input, kernelSize: Ints, stride: Ints,
    padding: Ints, dilation: Ints, groups: i64, deformableGroups: i64, modulated: bool, gradInput: Output,
    gradWeight: Output, gradOffset: Output, gradBias: Output,
) -> Plan;

#[operator(fused_cross_entropy_loss_with_max_sum)]
fn aclnnFusedCrossEntropyLossWithMaxSum(
    logitsMax: Input, sumExpLogits: Input, predictedLogits: Input, labelSmoothing: f32, inputOptional: Input,
    weightOptional: Input, vocabParallelLogitsOptional: Input, lossOut: Output, softMaxOutOptional: Output,
) -> Plan;

#[operator(fused_sgd)]
fn aclnnFusedSgd(
    paramsRef: Inputs, gradsRef: Inputs, momentumBufferListOptionalRef: Inputs, gradScaleOptional: Input,
    weightDecay: f32, momentum: f32, lr: f32, dampening: f32, nesterov: bool, maximize: bool, isFirstStep: bool,
) -> Plan;

#[operator(lightning_indexer)]
fn aclnnLightningIndexer(
    query: Input, key: Input, weights: Input, actualSeqLengthsQueryOptional: Input, actualSeqLengthsKeyOptional: Input,
    blockTableOptional: Input, layoutQueryOptional: MutStr, layoutKeyOptional: MutStr, sparseCount: i64,
    sparseMode: i64, preTokens: i64, nextTokens: i64, returnValues: bool, sparseIndicesOut: Input,
    sparseValuesOut: Input,
) -> Plan;

#[operator(quant_convolution)]
fn aclnnQuantConvolution(
    input: Input, weight: Input, bias: Input, scale: Input, offset: Input, stride: Ints, padding: Ints, dilation: Ints,
    transposed: bool, outputPadding: Ints, groups: i64, offsetx: i32, roundMode: Str, output: Output,
) -> Plan;

#[operator(recurrent_gated_delta_rule)]
fn aclnnRecurrentGatedDeltaRule(
    query: Input, key: Input, value: Input, beta: Input, stateRef: InOut, actualSeqLengths: Input,
    ssmStateIndices: Input, g: Input, gk: Input, numAcceptedTokens: Input, scaleValue: f32, out: Output,
) -> Plan;

#[operator(sleep)]
fn aclnnSleep(cycles: Ints) -> Plan;

#[operator(sparse_flash_attention)]
fn aclnnSparseFlashAttention(
    query: Input, key: Input, value: Input, sparseIndices: Input, blockTableOptional: Input,
    actualSeqLengthsQueryOptional: Input, actualSeqLengthsKvOptional: Input, queryRopeOptional: Input,
    keyRopeOptional: Input, scaleValue: f64, sparseBlockSizeOptional: i64, layoutQueryOptional: MutStr,
    layoutKvOptional: MutStr, sparseMode: i64, preTokens: i64, nextTokens: i64, attentionMode: i64,
    returnSoftmaxLse: bool, attentionOut: Input, softmaxMax: Input, softmaxSum: Input,
) -> Plan;
