//! Attention, its caches and rotary embeddings.

use crate::prelude::*;

#[operator(apply_rotary_pos_emb)]
fn aclnnApplyRotaryPosEmb(queryRef: InOut, keyRef: InOut, cos: Input, sin: Input, layout: i64) -> Plan;

#[operator(flash_attention_score_grad)]
fn aclnnFlashAttentionScoreGradV2(
    query: Input, keyIn: Input, value: Input, dy: Input, pseShiftOptional: Input, dropMaskOptional: Input,
    paddingMaskOptional: Input, attenMaskOptional: Input, softmaxMaxOptional: Input, softmaxSumOptional: Input,
    softmaxInOptional: Input, attentionInOptional: Input, prefixOptional: Ints, qStartIdxOptional: Ints,
    kvStartIdxOptional: Ints, scaleValue: f64, keepProb: f64, preTokens: i64, nextTokens: i64, headNum: i64,
    inputLayout: MutStr, innerPrecise: i64, sparseMode: i64, pseType: i64, dqOut: Input, dkOut: Input, dvOut: Input,
    dpseOut: Input,
) -> Plan;

#[operator(flash_attention_score)]
fn aclnnFlashAttentionScoreV2(
    query: Input, key: Input, value: Input, realShiftOptional: Input, dropMaskOptional: Input,
    paddingMaskOptional: Input, attenMaskOptional: Input, prefixOptional: Ints, qStartIdxOptional: Ints,
    kvStartIdxOptional: Ints, scaleValue: f64, keepProb: f64, preTokens: i64, nextTokens: i64, headNum: i64,
    inputLayout: MutStr, innerPrecise: i64, sparseMode: i64, pseType: i64, softmaxMaxOut: Input, softmaxSumOut: Input,
    softmaxOutOut: Input, attentionOutOut: Input,
) -> Plan;

#[operator(flash_attention_score_grad)]
fn aclnnFlashAttentionUnpaddingScoreGradV2(
    query: Input, keyIn: Input, value: Input, dy: Input, pseShiftOptional: Input, dropMaskOptional: Input,
    paddingMaskOptional: Input, attenMaskOptional: Input, softmaxMaxOptional: Input, softmaxSumOptional: Input,
    softmaxInOptional: Input, attentionInOptional: Input, prefixOptional: Ints, actualSeqQLenOptional: Ints,
    actualSeqKvLenOptional: Ints, qStartIdxOptional: Ints, kvStartIdxOptional: Ints, scaleValue: f64, keepProb: f64,
    preTokens: i64, nextTokens: i64, headNum: i64, inputLayout: MutStr, innerPrecise: i64, sparseMode: i64,
    pseType: i64, dqOut: Input, dkOut: Input, dvOut: Input, dpseOut: Input,
) -> Plan;

#[operator(flash_attention_score_grad)]
fn aclnnFlashAttentionUnpaddingScoreGradV3(
    query: Input, queryRope: Input, keyIn: Input, keyInRope: Input, value: Input, dy: Input, pseShiftOptional: Input,
    dropMaskOptional: Input, paddingMaskOptional: Input, attenMaskOptional: Input, softmaxMaxOptional: Input,
    softmaxSumOptional: Input, softmaxInOptional: Input, attentionInOptional: Input, prefixOptional: Ints,
    actualSeqQLenOptional: Ints, actualSeqKvLenOptional: Ints, qStartIdxOptional: Ints, kvStartIdxOptional: Ints,
    scaleValue: f64, keepProb: f64, preTokens: i64, nextTokens: i64, headNum: i64, inputLayout: MutStr,
    innerPrecise: i64, sparseMode: i64, pseType: i64, dqOut: Input, dqRopeOut: Input, dkOut: Input, dkRopeOut: Input,
    dvOut: Input, dpseOut: Input,
) -> Plan;

#[operator(flash_attention_score)]
fn aclnnFlashAttentionVarLenScoreV2(
    query: Input, key: Input, value: Input, realShiftOptional: Input, dropMaskOptional: Input,
    paddingMaskOptional: Input, attenMaskOptional: Input, prefixOptional: Ints, actualSeqQLenOptional: Ints,
    actualSeqKvLenOptional: Ints, qStartIdxOptional: Ints, kvStartIdxOptional: Ints, scaleValue: f64, keepProb: f64,
    preTokens: i64, nextTokens: i64, headNum: i64, inputLayout: MutStr, innerPrecise: i64, sparseMode: i64,
    pseType: i64, softmaxMaxOut: Input, softmaxSumOut: Input, softmaxOutOut: Input, attentionOutOut: Input,
) -> Plan;

#[operator(flash_attention_score)]
fn aclnnFlashAttentionVarLenScoreV3(
    query: Input, queryRope: Input, key: Input, keyRope: Input, value: Input, realShiftOptional: Input,
    dropMaskOptional: Input, paddingMaskOptional: Input, attenMaskOptional: Input, prefixOptional: Ints,
    actualSeqQLenOptional: Ints, actualSeqKvLenOptional: Ints, qStartIdxOptional: Ints, kvStartIdxOptional: Ints,
    scaleValue: f64, keepProb: f64, preTokens: i64, nextTokens: i64, headNum: i64, inputLayout: MutStr,
    innerPrecise: i64, sparseMode: i64, pseType: i64, softmaxMaxOut: Input, softmaxSumOut: Input, softmaxOutOut: Input,
    attentionOutOut: Input,
) -> Plan;

#[operator(mla_prolog_v2_weight_nz)]
fn aclnnMlaPrologV2WeightNz(
    tokenX: Input, weightDq: Input, weightUqQr: Input, weightUk: Input, weightDkvKr: Input, rmsnormGammaCq: Input,
    rmsnormGammaCkv: Input, ropeSin: Input, ropeCos: Input, cacheIndex: Input, kvCacheRef: InOut, krCacheRef: InOut,
    dequantScaleXOptional: Input, dequantScaleWDqOptional: Input, dequantScaleWUqQrOptional: Input,
    dequantScaleWDkvKrOptional: Input, quantScaleCkvOptional: Input, quantScaleCkrOptional: Input,
    smoothScalesCqOptional: Input, rmsnormEpsilonCq: f64, rmsnormEpsilonCkv: f64, cacheModeOptional: MutStr,
    queryOut: Input, queryRopeOut: Input, dequantScaleQNopeOutOptional: Input,
) -> Plan;

#[operator(mla_prolog_v3_weight_nz)]
fn aclnnMlaPrologV3WeightNz(
    tokenX: Input, weightDq: Input, weightUqQr: Input, weightUk: Input, weightDkvKr: Input, rmsnormGammaCq: Input,
    rmsnormGammaCkv: Input, ropeSin: Input, ropeCos: Input, kvCacheRef: InOut, krCacheRef: InOut,
    cacheIndexOptional: Input, dequantScaleXOptional: Input, dequantScaleWDqOptional: Input,
    dequantScaleWUqQrOptional: Input, dequantScaleWDkvKrOptional: Input, quantScaleCkvOptional: Input,
    quantScaleCkrOptional: Input, smoothScalesCqOptional: Input, actualSeqLenOptional: Input, rmsnormEpsilonCq: f64,
    rmsnormEpsilonCkv: f64, cacheModeOptional: MutStr, queryNormFlag: bool, weightQuantMode: i64, kvCacheQuantMode: i64,
    queryQuantMode: i64, ckvkrRepoMode: i64, quantScaleRepoMode: i64, tileSize: i64, kNopeClipAlpha: f64,
    qcQrScale: f64, kcScale: f64, queryOut: Input, queryRopeOut: Input, dequantScaleQNopeOutOptional: Input,
    queryNormOutOptional: Input, dequantScaleQNormOutOptional: Input,
) -> Plan;

#[operator(nsa_compress)]
fn aclnnNsaCompress(
    input: Input, weight: Input, actSeqLenOptional: Ints, layoutOptional: MutStr, compressBlockSize: i64,
    compressStride: i64, actSeqLenType: i64, output: Output,
) -> Plan;

#[operator(nsa_compress_attention)]
fn aclnnNsaCompressAttention(
    query: Input, key: Input, value: Input, attenMaskOptional: Input, topkMaskOptional: Input,
    actualSeqQLenOptional: Ints, actualCmpSeqKvLenOptional: Ints, actualSelSeqKvLenOptional: Ints, scaleValue: f64,
    headNum: i64, inputLayout: MutStr, sparseMode: i64, compressBlockSize: i64, compressStride: i64,
    selectBlockSize: i64, selectBlockCount: i64, softmaxMaxOut: Input, softmaxSumOut: Input, attentionOutOut: Input,
    topkIndicesOut: Input,
) -> Plan;

#[operator(nsa_compress_attention_infer)]
fn aclnnNsaCompressAttentionInfer(
    query: Input, key: Input, value: Input, attentionMaskOptional: Input, blockTableOptional: Input,
    actualQSeqLenOptional: Ints, actualCmpKvSeqLenOptional: Ints, actualSelKvSeqLenOptional: Ints,
    topKMaskOptional: Input, numHeads: i64, numKeyValueHeads: i64, selectBlockSize: i64, selectBlockCount: i64,
    compressBlockSize: i64, compressBlockStride: i64, scaleValue: f64, layoutOptional: MutStr, pageBlockSize: i64,
    sparseMode: i64, output: Input, topKOutput: Input,
) -> Plan;

#[operator(nsa_compress_grad)]
fn aclnnNsaCompressGrad(
    outputGrad: Input, input: Input, weight: Input, actSeqLenOptionalOptional: Ints, compressBlockSize: i64,
    compressStride: i64, actSeqLenType: i64, layoutOptionalOptional: MutStr, inputGradOut: Input, weightGradOut: Input,
) -> Plan;

#[operator(nsa_compress_with_cache)]
fn aclnnNsaCompressWithCache(
    input: Input, weight: Input, slotMapping: Input, actSeqLenOptional: Ints, blockTableOptional: Input,
    layoutOptional: MutStr, compressBlockSize: i64, compressStride: i64, actSeqLenType: i64, pageBlockSize: i64,
    outputCache: Output,
) -> Plan;

#[operator(nsa_selected_attention)]
fn aclnnNsaSelectedAttention(
    query: Input, key: Input, value: Input, topkIndices: Input, attenMaskOptional: Input, actualSeqQLenOptional: Ints,
    actualSeqKvLenOptional: Ints, scaleValue: f64, headNum: i64, inputLayout: MutStr, sparseMode: i64,
    selectedBlockSize: i64, selectedBlockCount: i64, softmaxMaxOut: Input, softmaxSumOut: Input, attentionOut: Input,
) -> Plan;

#[operator(nsa_selected_attention_grad)]
fn aclnnNsaSelectedAttentionGrad(
    query: Input, key: Input, value: Input, attentionOut: Input, attentionOutGrad: Input, softmaxMax: Input,
    softmaxSum: Input, topkIndices: Input, actualSeqQLenOptional: Ints, actualSeqKvLenOptional: Ints,
    attenMaskOptional: Input, scaleValue: f64, selectedBlockSize: i64, selectedBlockCount: i64, headNum: i64,
    inputLayout: MutStr, sparseMode: i64, dqOut: Input, dkOut: Input, dvOut: Input,
) -> Plan;

#[operator(nsa_selected_attention_infer)]
fn aclnnNsaSelectedAttentionInfer(
    query: Input, key: Input, value: Input, topkIndices: Input, attenMaskOptional: Input, blockTableOptional: Input,
    actualQSeqLenOptional: Ints, actualKvSeqLenOptional: Ints, layoutOptional: MutStr, numHeads: i64,
    numKeyValueHeads: i64, selectBlockSize: i64, selectBlockCount: i64, pageBlockSize: i64, scaleValue: f64,
    sparseMode: i64, output: Output,
) -> Plan;

#[operator(prompt_flash_attention)]
fn aclnnPromptFlashAttention(
    query: Input, key: Input, value: Input, pseShift: Input, attenMask: Input, actualSeqLengths: Ints, numHeads: i64,
    scaleValue: f64, preTokens: i64, nextTokens: i64, inputLayout: MutStr, numKeyValueHeads: i64, attentionOut: Input,
) -> Plan;
