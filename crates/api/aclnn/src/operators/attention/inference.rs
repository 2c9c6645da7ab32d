//! Attention for prefill and decode, in the versions that PyTorch calls.

use super::conventions::{refuse_any, unsupported};
use super::inference_request::{Dequantization, Inference};
use crate::prelude::*;

/// As `aclnnFusedInferAttentionScoreV2`. The rope parts lengthen each query and key.
#[operator(fused_infer_attention_score_v3)]
#[takes(query: (HALVES + I8).on(A2) + UNKNOWN.on(P350); key, value: (HALVES + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
#[max_workspace]
fn aclnnFusedInferAttentionScoreV3(
    query: Input,
    key: Inputs,
    value: Inputs,
    pseShiftOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    actualSeqLengthsOptional: Option<Ints>,
    actualSeqLengthsKvOptional: Option<Ints>,
    deqScale1Optional: Option<Input>,
    quantScale1Optional: Option<Input>,
    deqScale2Optional: Option<Input>,
    quantScale2Optional: Option<Input>,
    quantOffset2Optional: Option<Input>,
    antiquantScaleOptional: Option<Input>,
    antiquantOffsetOptional: Option<Input>,
    blockTableOptional: Option<Input>,
    queryPaddingSizeOptional: Option<Input>,
    kvPaddingSizeOptional: Option<Input>,
    keyAntiquantScaleOptional: Option<Input>,
    keyAntiquantOffsetOptional: Option<Input>,
    valueAntiquantScaleOptional: Option<Input>,
    valueAntiquantOffsetOptional: Option<Input>,
    keySharedPrefixOptional: Option<Input>,
    valueSharedPrefixOptional: Option<Input>,
    actualSharedPrefixLenOptional: Option<Ints>,
    queryRopeOptional: Option<Input>,
    keyRopeOptional: Option<Input>,
    keyRopeAntiquantScaleOptional: Option<Input>,
    numHeads: i64,
    scaleValue: f64,
    preTokens: i64,
    nextTokens: i64,
    inputLayout: MutStr,
    numKeyValueHeads: i64,
    sparseMode: i64,
    innerPrecise: i64,
    blockSize: i64,
    antiquantMode: i64,
    softmaxLseFlag: bool,
    keyAntiquantMode: i64,
    valueAntiquantMode: i64,
    attentionOut: ConstOutput,
    softmaxLse: Option<ConstOutput>,
) -> Plan {
    _ = (innerPrecise, actualSharedPrefixLenOptional);
    refuse_any(&[deqScale1Optional, quantScale1Optional, deqScale2Optional, quantScale2Optional], &[])?;
    refuse_any(&[queryPaddingSizeOptional, kvPaddingSizeOptional, keySharedPrefixOptional], &[])?;
    refuse_any(&[quantOffset2Optional, valueSharedPrefixOptional, keyRopeAntiquantScaleOptional], &[])?;
    let request = Inference {
        key,
        value,
        bias: pseShiftOptional,
        mask: attenMaskOptional,
        lengths: [actualSeqLengthsOptional, actualSeqLengthsKvOptional],
        block_table: blockTableOptional,
        block_size: blockSize,
        ropes: [queryRopeOptional, keyRopeOptional],
        sinks: None,
        both_dequantized: Dequantization([antiquantScaleOptional, antiquantOffsetOptional], antiquantMode),
        dequantized: [
            Dequantization([keyAntiquantScaleOptional, keyAntiquantOffsetOptional], keyAntiquantMode),
            Dequantization([valueAntiquantScaleOptional, valueAntiquantOffsetOptional], valueAntiquantMode),
        ],
        heads: [numHeads, numKeyValueHeads],
        scale: scaleValue,
        layout: inputLayout,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
    };
    request.plan(&query, &attentionOut, (softmaxLseFlag, softmaxLse))
}

/// As `aclnnFusedInferAttentionScoreV3`. A head's sink is the score of one more key, whose value is zero.
#[operator(fused_infer_attention_score_v4)]
#[takes(query: (HALVES + I8).on(A2) + UNKNOWN.on(P350); key, value: (HALVES + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
#[max_workspace]
fn aclnnFusedInferAttentionScoreV4(
    query: Input,
    key: Inputs,
    value: Inputs,
    pseShiftOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    actualSeqLengthsOptional: Option<Ints>,
    actualSeqLengthsKvOptional: Option<Ints>,
    deqScale1Optional: Option<Input>,
    quantScale1Optional: Option<Input>,
    deqScale2Optional: Option<Input>,
    quantScale2Optional: Option<Input>,
    quantOffset2Optional: Option<Input>,
    antiquantScaleOptional: Option<Input>,
    antiquantOffsetOptional: Option<Input>,
    blockTableOptional: Option<Input>,
    queryPaddingSizeOptional: Option<Input>,
    kvPaddingSizeOptional: Option<Input>,
    keyAntiquantScaleOptional: Option<Input>,
    keyAntiquantOffsetOptional: Option<Input>,
    valueAntiquantScaleOptional: Option<Input>,
    valueAntiquantOffsetOptional: Option<Input>,
    keySharedPrefixOptional: Option<Input>,
    valueSharedPrefixOptional: Option<Input>,
    actualSharedPrefixLenOptional: Option<Ints>,
    queryRopeOptional: Option<Input>,
    keyRopeOptional: Option<Input>,
    keyRopeAntiquantScaleOptional: Option<Input>,
    dequantScaleQueryOptional: Option<Input>,
    learnableSinkOptional: Option<Input>,
    numHeads: i64,
    scaleValue: f64,
    preTokens: i64,
    nextTokens: i64,
    inputLayout: MutStr,
    numKeyValueHeads: i64,
    sparseMode: i64,
    innerPrecise: i64,
    blockSize: i64,
    antiquantMode: i64,
    softmaxLseFlag: bool,
    keyAntiquantMode: i64,
    valueAntiquantMode: i64,
    queryQuantMode: i64,
    attentionOut: ConstOutput,
    softmaxLse: Option<ConstOutput>,
) -> Plan {
    _ = (innerPrecise, actualSharedPrefixLenOptional, queryQuantMode);
    refuse_any(&[deqScale1Optional, quantScale1Optional, deqScale2Optional, quantScale2Optional], &[])?;
    refuse_any(&[queryPaddingSizeOptional, kvPaddingSizeOptional, keySharedPrefixOptional], &[])?;
    refuse_any(&[quantOffset2Optional, valueSharedPrefixOptional], &[])?;
    refuse_any(&[keyRopeAntiquantScaleOptional, dequantScaleQueryOptional], &[])?;
    let request = Inference {
        key,
        value,
        bias: pseShiftOptional,
        mask: attenMaskOptional,
        lengths: [actualSeqLengthsOptional, actualSeqLengthsKvOptional],
        block_table: blockTableOptional,
        block_size: blockSize,
        ropes: [queryRopeOptional, keyRopeOptional],
        sinks: learnableSinkOptional,
        both_dequantized: Dequantization([antiquantScaleOptional, antiquantOffsetOptional], antiquantMode),
        dequantized: [
            Dequantization([keyAntiquantScaleOptional, keyAntiquantOffsetOptional], keyAntiquantMode),
            Dequantization([valueAntiquantScaleOptional, valueAntiquantOffsetOptional], valueAntiquantMode),
        ],
        heads: [numHeads, numKeyValueHeads],
        scale: scaleValue,
        layout: inputLayout,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
    };
    request.plan(&query, &attentionOut, (softmaxLseFlag, softmaxLse))
}

/// As `aclnnFusedInferAttentionScoreV4`, for the Atlas 350.
#[operator(fused_infer_attention_score_v5)]
#[takes(query, key, value: UNKNOWN.on(P350))]
#[max_workspace]
fn aclnnFusedInferAttentionScoreV5(
    query: Input,
    key: Inputs,
    value: Inputs,
    pseShiftOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    actualSeqLengthsOptional: Option<Ints>,
    actualSeqLengthsKvOptional: Option<Ints>,
    deqScale1Optional: Option<Input>,
    quantScale1Optional: Option<Input>,
    deqScale2Optional: Option<Input>,
    quantScale2Optional: Option<Input>,
    quantOffset2Optional: Option<Input>,
    antiquantScaleOptional: Option<Input>,
    antiquantOffsetOptional: Option<Input>,
    blockTableOptional: Option<Input>,
    queryPaddingSizeOptional: Option<Input>,
    kvPaddingSizeOptional: Option<Input>,
    keyAntiquantScaleOptional: Option<Input>,
    keyAntiquantOffsetOptional: Option<Input>,
    valueAntiquantScaleOptional: Option<Input>,
    valueAntiquantOffsetOptional: Option<Input>,
    keySharedPrefixOptional: Option<Input>,
    valueSharedPrefixOptional: Option<Input>,
    actualSharedPrefixLenOptional: Option<Ints>,
    queryRopeOptional: Option<Input>,
    keyRopeOptional: Option<Input>,
    keyRopeAntiquantScaleOptional: Option<Input>,
    dequantScaleQueryOptional: Option<Input>,
    learnableSinkOptional: Option<Input>,
    qStartIdxOptional: Option<Ints>,
    kvStartIdxOptional: Option<Ints>,
    numHeads: i64,
    scaleValue: f64,
    preTokens: i64,
    nextTokens: i64,
    inputLayout: MutStr,
    numKeyValueHeads: i64,
    sparseMode: i64,
    innerPrecise: i64,
    blockSize: i64,
    antiquantMode: i64,
    softmaxLseFlag: bool,
    keyAntiquantMode: i64,
    valueAntiquantMode: i64,
    queryQuantMode: i64,
    pseType: i64,
    attentionOut: ConstOutput,
    softmaxLse: Option<ConstOutput>,
) -> Plan {
    _ = (innerPrecise, actualSharedPrefixLenOptional, queryQuantMode);
    refuse_any(&[deqScale1Optional, quantScale1Optional, deqScale2Optional, quantScale2Optional], &[])?;
    refuse_any(&[queryPaddingSizeOptional, kvPaddingSizeOptional, keySharedPrefixOptional], &[])?;
    refuse_any(&[quantOffset2Optional, valueSharedPrefixOptional], &[])?;
    refuse_any(&[keyRopeAntiquantScaleOptional, dequantScaleQueryOptional], &[qStartIdxOptional, kvStartIdxOptional])?;
    if pseType != 0 {
        return unsupported(format!("pseType {pseType}"));
    }
    let request = Inference {
        key,
        value,
        bias: pseShiftOptional,
        mask: attenMaskOptional,
        lengths: [actualSeqLengthsOptional, actualSeqLengthsKvOptional],
        block_table: blockTableOptional,
        block_size: blockSize,
        ropes: [queryRopeOptional, keyRopeOptional],
        sinks: learnableSinkOptional,
        both_dequantized: Dequantization([antiquantScaleOptional, antiquantOffsetOptional], antiquantMode),
        dequantized: [
            Dequantization([keyAntiquantScaleOptional, keyAntiquantOffsetOptional], keyAntiquantMode),
            Dequantization([valueAntiquantScaleOptional, valueAntiquantOffsetOptional], valueAntiquantMode),
        ],
        heads: [numHeads, numKeyValueHeads],
        scale: scaleValue,
        layout: inputLayout,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
    };
    request.plan(&query, &attentionOut, (softmaxLseFlag, softmaxLse))
}
