//! Older operators of attention for inference.

use super::conventions::refuse_any;
use super::inference_request::{Dequantization, Inference};
use crate::prelude::*;

/// `softmax(mask(scaleValue * query @ key^T + pseShift)) @ value`, for prefill and decode. In the mask, true hides.
/// With a block table, `key` and `value` are paged caches. They may be int8. With T in the layout, the lengths are
/// running totals, but for those of paged keys. Padding on the left, shared prefixes, and quantized queries and
/// outputs are not simulated.
#[operator(fused_infer_attention_score_v2)]
#[takes(query: (HALVES + I8).on(A2) + UNKNOWN.on(P350); key, value: (HALVES + I8 + I4 + I32).on(A2) + UNKNOWN.on(P350))]
fn aclnnFusedInferAttentionScoreV2(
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
    refuse_any(&[quantOffset2Optional, valueSharedPrefixOptional], &[])?;
    let request = Inference {
        key,
        value,
        bias: pseShiftOptional,
        mask: attenMaskOptional,
        lengths: [actualSeqLengthsOptional, actualSeqLengthsKvOptional],
        block_table: blockTableOptional,
        block_size: blockSize,
        ropes: [None, None],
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

/// The prefill of `aclnnFusedInferAttentionScoreV2`.
#[operator(prompt_flash_attention_v3)]
#[takes(query, key, value: (HALVES + I8).on(A2) + F16.on(P310P) + UNKNOWN.on(P350))]
fn aclnnPromptFlashAttentionV3(
    query: Input,
    key: Input,
    value: Input,
    pseShift: Option<Input>,
    attenMask: Option<Input>,
    actualSeqLengths: Option<Ints>,
    actualSeqLengthsKv: Option<Ints>,
    deqScale1: Option<Input>,
    quantScale1: Option<Input>,
    deqScale2: Option<Input>,
    quantScale2: Option<Input>,
    quantOffset2: Option<Input>,

    numHeads: i64,
    scaleValue: f64,
    preTokens: i64,
    nextTokens: i64,
    inputLayout: MutStr,
    numKeyValueHeads: i64,
    sparseMode: i64,
    innerPrecise: i64,
    attentionOut: ConstOutput,
) -> Plan {
    _ = innerPrecise;
    refuse_any(&[deqScale1, quantScale1, deqScale2, quantScale2, quantOffset2], &[])?;
    let request = Inference {
        key: vec![key],
        value: vec![value],
        bias: pseShift,
        mask: attenMask,
        lengths: [actualSeqLengths, actualSeqLengthsKv],
        heads: [numHeads, numKeyValueHeads],
        scale: scaleValue,
        layout: inputLayout,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
        ..Inference::default()
    };
    request.plan(&query, &attentionOut, (false, None))
}

/// The decode step of `aclnnFusedInferAttentionScoreV2`. The lengths are those of the keys.
#[operator(incre_flash_attention_v4)]
#[takes(query: HALVES.on(A2 | P310P) + UNKNOWN.on(P350); key, value: (HALVES + I8).on(A2 | P310P) + UNKNOWN.on(P350))]
fn aclnnIncreFlashAttentionV4(
    query: Input,
    key: Inputs,
    value: Inputs,
    pseShift: Option<Input>,
    attenMask: Option<Input>,
    actualSeqLengths: Option<Ints>,
    dequantScale1: Option<Input>,
    quantScale1: Option<Input>,
    dequantScale2: Option<Input>,
    quantScale2: Option<Input>,
    quantOffset2: Option<Input>,
    antiquantScale: Option<Input>,
    antiquantOffset: Option<Input>,
    blocktable: Option<Input>,
    kvPaddingSize: Option<Input>,

    numHeads: i64,
    scaleValue: f64,
    inputLayout: MutStr,
    numKeyValueHeads: i64,
    blockSize: i64,
    innerPrecise: i64,
    attentionOut: ConstOutput,
) -> Plan {
    _ = innerPrecise;
    refuse_any(&[dequantScale1, quantScale1, dequantScale2, quantScale2, quantOffset2, kvPaddingSize], &[])?;
    let rows = inputLayout.find('S').and_then(|dim| query.shape().get(dim));
    ensure!(rows == Some(&1), "query has shape {:?} in {inputLayout}, and must have one row", query.shape());
    let request = Inference {
        key,
        value,
        bias: pseShift,
        mask: attenMask,
        lengths: [None, actualSeqLengths],
        block_table: blocktable,
        block_size: blockSize,
        both_dequantized: Dequantization([antiquantScale, antiquantOffset], 0),
        heads: [numHeads, numKeyValueHeads],
        scale: scaleValue,
        layout: inputLayout,
        ..Inference::default()
    };
    request.plan(&query, &attentionOut, (false, None))
}
