//! Attention for training.

use ops::nn::random::Generator;

use super::conventions::refuse_any;
use super::training_request::Training;
use crate::prelude::*;

/// `dropout(softmax(mask(scaleValue * (query @ key^T + realShift)))) @ value`. In the mask, true hides.
/// The layouts BNSD, BSND, BSH and SBH and the sparse modes 0 to 4 are simulated.
#[operator(flash_attention_score)]
#[takes(query, key, value: FLOATS.on(RECENT))]
fn aclnnFlashAttentionScore(
    query: Input,
    key: Input,
    value: Input,
    realShiftOptional: Option<Input>,
    dropMaskOptional: Option<Input>,
    paddingMaskOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    prefixOptional: Option<Ints>,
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
        ..Training::default()
    };
    request.forward([&query, &key, &value], [&attentionOutOut, &softmaxMaxOut, &softmaxSumOut])
}

/// The gradients of `aclnnFlashAttentionScore`.
#[operator(flash_attention_score_grad)]
#[takes(query, keyIn, value, dy: FLOATS.on(RECENT))]
fn aclnnFlashAttentionScoreGrad(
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
        ..Training::default()
    };
    let saved = [attentionInOptional, softmaxMaxOptional, softmaxSumOptional];
    request.backward([&query, &keyIn, &value], saved, &dy, [&dqOut, &dkOut, &dvOut], dpseOut)
}

/// The gradients of `aclnnFlashAttentionScoreV4`.
#[operator(flash_attention_score_grad)]
#[takes(query, keyIn, value, dy: FLOATS.on(RECENT))]
fn aclnnFlashAttentionScoreGradV4(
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
    sinkInOptional: Option<Input>,
    queryRopeOptional: Option<Input>,
    keyRopeOptional: Option<Input>,
    dScaleQOptional: Option<Input>,
    dScaleKOptional: Option<Input>,
    dScaleVOptional: Option<Input>,
    dScaleDyOptional: Option<Input>,
    dScaleOOptional: Option<Input>,
    prefixOptional: Option<Ints>,
    actualSeqQLenOptional: Option<Ints>,
    actualSeqKvLenOptional: Option<Ints>,
    qStartIdxOptional: Option<Ints>,
    kvStartIdxOptional: Option<Ints>,
    scaleValue: f64,
    keepProb: f64,
    preTokens: i64,
    nextTokens: i64,
    headNum: i64,
    inputLayout: MutStr,
    softmaxInLayout: Option<MutStr>,
    innerPrecise: i64,
    sparseMode: i64,
    pseType: i64,
    seed: i64,
    offset: i64,
    outDtype: i64,
    dqOut: ConstOutput,
    dkOut: ConstOutput,
    dvOut: ConstOutput,
    dqRopeOut: Option<ConstOutput>,
    dkRopeOut: Option<ConstOutput>,
    dpseOut: Option<ConstOutput>,
    dsinkOut: Option<ConstOutput>,
) -> Plan {
    _ = (innerPrecise, paddingMaskOptional, prefixOptional, softmaxInOptional, outDtype);
    _ = (dqRopeOut, dkRopeOut, dsinkOut, dScaleDyOptional, dScaleOOptional);
    refuse_any(
        &[sinkInOptional, queryRopeOptional, keyRopeOptional, dScaleQOptional, dScaleKOptional, dScaleVOptional],
        &[qStartIdxOptional, kvStartIdxOptional],
    )?;
    let request = Training {
        layout: inputLayout,
        heads: headNum,
        scale: scaleValue,
        bias: pseShiftOptional,
        bias_type: Some(pseType),
        mask: attenMaskOptional,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
        keep: keepProb,
        drop_mask: dropMaskOptional,
        generator: Some(Generator::new(seed, offset)),
        totals: [actualSeqQLenOptional, actualSeqKvLenOptional],
        softmax_layout: softmaxInLayout,
    };
    let saved = [attentionInOptional, softmaxMaxOptional, softmaxSumOptional];
    request.backward([&query, &keyIn, &value], saved, &dy, [&dqOut, &dkOut, &dvOut], dpseOut)
}

/// As `aclnnFlashAttentionScore`. It also takes the layout TND. Without a mask, dropout draws from `seed` and `offset`.
#[operator(flash_attention_score)]
#[takes(query, key, value: FLOATS.on(RECENT))]
fn aclnnFlashAttentionScoreV4(
    query: Input,
    key: Input,
    value: Input,
    realShiftOptional: Option<Input>,
    dropMaskOptional: Option<Input>,
    paddingMaskOptional: Option<Input>,
    attenMaskOptional: Option<Input>,
    queryRopeOptional: Option<Input>,
    keyRopeOptional: Option<Input>,
    dScaleQOptional: Option<Input>,
    dScaleKOptional: Option<Input>,
    dScaleVOptional: Option<Input>,
    sinkOptional: Option<Input>,
    prefixOptional: Option<Ints>,
    actualSeqQLenOptional: Option<Ints>,
    actualSeqKvLenOptional: Option<Ints>,
    qStartIdxOptional: Option<Ints>,
    kvStartIdxOptional: Option<Ints>,
    scaleValue: f64,
    keepProb: f64,
    preTokens: i64,
    nextTokens: i64,
    headNum: i64,
    inputLayout: MutStr,
    innerPrecise: i64,
    sparseMode: i64,
    outDtype: i64,
    pseType: i64,
    softmaxOutLayout: Option<MutStr>,
    seed: i64,
    offset: i64,
    softmaxMaxOut: ConstOutput,
    softmaxSumOut: ConstOutput,
    softmaxOutOut: Option<ConstOutput>,
    attentionOutOut: ConstOutput,
) -> Plan {
    _ = (innerPrecise, paddingMaskOptional, prefixOptional, softmaxOutOut, outDtype);
    refuse_any(
        &[sinkOptional, queryRopeOptional, keyRopeOptional, dScaleQOptional, dScaleKOptional, dScaleVOptional],
        &[qStartIdxOptional, kvStartIdxOptional],
    )?;
    let request = Training {
        layout: inputLayout,
        heads: headNum,
        scale: scaleValue,
        bias: realShiftOptional,
        bias_type: Some(pseType),
        mask: attenMaskOptional,
        sparse_mode: sparseMode,
        band: [preTokens, nextTokens],
        keep: keepProb,
        drop_mask: dropMaskOptional,
        generator: Some(Generator::new(seed, offset)),
        totals: [actualSeqQLenOptional, actualSeqKvLenOptional],
        softmax_layout: softmaxOutLayout,
    };
    request.forward([&query, &key, &value], [&attentionOutOut, &softmaxMaxOut, &softmaxSumOut])
}
