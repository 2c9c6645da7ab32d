//! Attention for training, on sequences that lie one after another.

use super::training_request::Training;
use crate::prelude::*;

/// As `aclnnFlashAttentionScore`, in the layout TND. The lengths are running totals, and a sequence sees only itself.
/// The softmax's maxima and sums hold one `[N, S, 8]` for each sequence in turn.
#[operator(flash_attention_score)]
#[takes(query, key, value: FLOATS.on(RECENT))]
fn aclnnFlashAttentionVarLenScore(
    query: Input,
    key: Input,
    value: Input,
    realShiftOptional: Option<Input>,
    dropMaskOptional: Option<Input>,
    paddingMaskOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    prefixOptional: Option<Ints>,
    actualSeqQLenOptional: Option<Ints>,
    actualSeqKvLenOptional: Option<Ints>,
    scaleValue: f64,
    keepProb: f64,
    preTokens: i64,
    nextTokens: i64,
    headNum: i64,
    inputLayout: MutStr,
    innerPrecise: i64,
    sparseMode: i64,
    softmaxMaxOut: ConstOutput,
    softmaxSumOut: ConstOutput,
    softmaxOutOut: Option<ConstOutput>,
    attentionOutOut: ConstOutput,
) -> Plan {
    _ = (innerPrecise, paddingMaskOptional, prefixOptional, softmaxOutOut);
    let request = Training {
        layout: inputLayout,
        heads: headNum,
        scale: scaleValue,
        bias: realShiftOptional,
        mask: attenMaskOptional,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
        keep: keepProb,
        drop_mask: dropMaskOptional,
        totals: [actualSeqQLenOptional, actualSeqKvLenOptional],
        ..Training::default()
    };
    request.forward([&query, &key, &value], [&attentionOutOut, &softmaxMaxOut, &softmaxSumOut])
}

/// The gradients of `aclnnFlashAttentionVarLenScore`.
#[operator(flash_attention_score_grad)]
#[takes(query, keyIn, value, dy: FLOATS.on(RECENT))]
fn aclnnFlashAttentionUnpaddingScoreGrad(
    query: Input,
    keyIn: Input,
    value: Input,
    dy: Input,
    pseShiftOptional: Option<Input>,
    dropMaskOptional: Option<Input>,
    paddingMaskOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    softmaxMaxOptional: Option<Input>,
    softmaxSumOptional: Option<Input>,
    softmaxInOptional: Option<Input>,
    attentionInOptional: Option<Input>,
    prefixOptional: Option<Ints>,
    actualSeqQLenOptional: Option<Ints>,
    actualSeqKvLenOptional: Option<Ints>,
    scaleValue: f64,
    keepProb: f64,
    preTokens: i64,
    nextTokens: i64,
    headNum: i64,
    inputLayout: MutStr,
    innerPrecise: i64,
    sparseMode: i64,
    dqOut: ConstOutput,
    dkOut: ConstOutput,
    dvOut: ConstOutput,
    dpseOut: Option<ConstOutput>,
) -> Plan {
    _ = (innerPrecise, paddingMaskOptional, prefixOptional, softmaxInOptional);
    let request = Training {
        layout: inputLayout,
        heads: headNum,
        scale: scaleValue,
        bias: pseShiftOptional,
        mask: attenMaskOptional,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
        keep: keepProb,
        drop_mask: dropMaskOptional,
        totals: [actualSeqQLenOptional, actualSeqKvLenOptional],
        ..Training::default()
    };
    let saved = [attentionInOptional, softmaxMaxOptional, softmaxSumOptional];
    request.backward([&query, &keyIn, &value], saved, &dy, [&dqOut, &dkOut, &dvOut], dpseOut)
}
