//! Mixtures of experts.

use ops::copy::generate;
use ops::nn::experts::{Combination, Counts, Gating, Groups, Quantization, Routing};

use crate::element_types::A2;
use crate::prelude::*;

fn refuse_padding(is_padded: bool) -> Result {
    if is_padded { Err(Error::Unsupported("paddedMode".to_owned())) } else { Ok(()) }
}

/// The `k` largest of `softmax(x)`, with their experts. A finished token gets one past the last expert.
/// `rowIdxOut[t, j]` is `j * tokens + t`.
#[operator(moe_gating_top_k_softmax)]
#[takes(x: FLOATS.on(A2) + UNKNOWN.on(P350))]
fn aclnnMoeGatingTopKSoftmax(
    x: Input,
    finishedOptional: Option<Input>,
    k: i64,
    yOut: ConstOutput,
    expertIdxOut: ConstOutput,
    rowIdxOut: ConstOutput,
) -> Plan {
    let finished = present(finishedOptional);
    let gating = Gating { chosen: k, groups: Groups::ONE, sigmoid_epsilon: None, factor: 1.0, bias: None, finished };
    let job = gating.choose(&x, [&yOut, &expertIdxOut], None)?;
    rowIdxOut.expect_shape(yOut.shape())?;
    let tokens = yOut.count() as i64 / k;
    let rules = || {
        rule!(matches!(x.rank(), 2 | 3), "x has shape {:?}, and must have 2 or 3 dimensions", x.shape());
        rule!(k <= 1024, "k is {k}, and must be at most 1024");
        one_type(&[&x, &yOut])
    };
    Ok(job.then(generate(&rowIdxOut, move |index| index as i64 % k * tokens + index as i64 / k))).under(rules())
}

/// Scores the experts by softmax (`normType` 0) or sigmoid (1). By score plus bias, it keeps `kGroup` of the groups, each
/// as good as its best expert (`groupSelectMode` 0) or its best two (1), and chooses `k` experts. The weights are their
/// scores times the factor, and sigmoids are first divided by their sum. With `outFlag`, `outOut` gets all scores.
#[operator(moe_gating_top_k)]
#[takes(x, biasOptional: FLOATS.on(RECENT))]
fn aclnnMoeGatingTopK(
    x: Input,
    biasOptional: Option<Input>,
    k: i64,
    kGroup: i64,
    groupCount: i64,
    groupSelectMode: i64,
    renorm: i64,
    normType: i64,
    outFlag: bool,
    routedScalingFactor: f64,
    eps: f64,
    yOut: ConstOutput,
    expertIdxOut: ConstOutput,
    outOut: Option<ConstOutput>,
) -> Plan {
    x.expect_rank(2)?;
    ensure!(matches!(groupSelectMode, 0 | 1), "groupSelectMode is {groupSelectMode}, and must be 0 or 1");
    ensure!(matches!(normType, 0 | 1), "normType is {normType}, and must be 0 or 1");
    ensure!(renorm == 0, "renorm is {renorm}, and must be 0");
    let bias = present::<Tensor>(biasOptional);
    let groups = Groups { count: groupCount, kept: kGroup, ranked_by: groupSelectMode as usize + 1 };
    let sigmoid_epsilon = (normType == 1).then_some(eps as f32);
    let gating = Gating {
        chosen: k,
        groups,
        sigmoid_epsilon,
        factor: routedScalingFactor as f32,
        bias: bias.clone(),
        finished: None,
    };
    let job = gating.choose(&x, [&yOut, &expertIdxOut], present(outOut).filter(|_| outFlag))?;
    let rules = || {
        let size = x.shape()[1] / groupCount as usize;
        rule!(size >= groups.ranked_by, "a group has one expert, and groupSelectMode is 1");
        let padded = size.next_multiple_of(32) * groupCount as usize;
        rule!(
            kGroup == groupCount || padded <= 2048,
            "the groups, each padded to a multiple of 32, hold {padded} experts, and may hold 2048"
        );
        rule!(x.shape()[1] <= 2048, "x has {} experts, and may have 2048", x.shape()[1]);
        one_type(&[&x, &yOut, bias.as_ref().unwrap_or(&x)])
    };
    Ok(job).under(rules())
}

/// Repeats each token for each of its experts in the active range, sorted by expert. `expandedRowIdxOut` has the row of
/// each choice or -1 (`rowIdxType` 0), or the choice of each row (1). The counts are running totals
/// (`expertTokensNumType` 0), plain (1), or pairs with their experts (2). `dropPadMode` 1 cuts or pads each expert to its
/// capacity. `quantMode` is -1 for none, 0 for int8 by the given scale and offset, or 1 for int8 with a scale for each row.
#[operator(moe_init_routing_v3)]
#[takes(x: (FLOATS + I8).on(A2) + UNKNOWN.on(P350); expertIdx: I32.on(RECENT))]
fn aclnnMoeInitRoutingV3(
    x: Input,
    expertIdx: Input,
    scaleOptional: Option<Input>,
    offsetOptional: Option<Input>,
    activeNum: i64,
    expertCapacity: i64,
    expertNum: i64,
    dropPadMode: i64,
    expertTokensNumType: i64,
    expertTokensNumFlag: bool,
    quantMode: i64,
    activeExpertRangeOptional: Option<Ints>,
    rowIdxType: i64,
    expandedXOut: ConstOutput,
    expandedRowIdxOut: ConstOutput,
    expertTokensCountOrCumsumOut: Option<ConstOutput>,
    expandedScaleOut: Option<ConstOutput>,
) -> Plan {
    x.expect_rank(2)?;
    expertIdx.expect_rank(2)?;
    ensure!((1..=10240).contains(&expertNum), "expertNum is {expertNum}, and must be 1 to 10240");
    ensure!((0..=2).contains(&expertTokensNumType), "expertTokensNumType is {expertTokensNumType}, and must be 0 to 2");
    let modes = (dropPadMode, rowIdxType);
    ensure!(
        matches!(modes, (0, 0 | 1) | (1, 0)),
        "dropPadMode and rowIdxType are {modes:?}; they are 0 or 1, and not both 1"
    );
    let active = match activeExpertRangeOptional.unwrap_or_default() {
        [] => 0..expertNum,
        &[start, end] if 0 <= start && start < end && end <= expertNum => start..end,
        other => {
            return Err(Error::Invalid(format!(
                "activeExpertRangeOptional is {other:?}, which is no range of the {expertNum} experts"
            )));
        }
    };
    let (tokens, size) = (x.shape()[0], x.shape()[1]);
    let capacity = (dropPadMode == 1).then_some(expertCapacity as usize);
    if let Some(capacity) = capacity {
        ensure!((1..=tokens).contains(&capacity), "expertCapacity is {expertCapacity}, and must be 1 to {tokens}");
        ensure!(active == (0..expertNum), "dropPadMode is 1, so every expert must be active");
        expandedXOut.expect_shape(&[expertNum as usize, capacity, size])?;
    } else {
        let most = if activeNum > 0 { activeNum as usize } else { usize::MAX };
        expandedXOut.expect_shape(&[expertIdx.count().min(most), size])?;
    }
    let quantization = match (quantMode, present(scaleOptional), present(offsetOptional)) {
        (-1, scale, _) if scale.as_ref().is_none_or(|scale: &Tensor| scale.dtype() == DType::F32) => {
            Quantization::Unchanged(scale)
        }
        (0, Some(scale), Some(offset)) => Quantization::Static([scale, offset]),
        (0, ..) => return Err(Error::Invalid("quantMode is 0, which needs a scale and an offset".to_owned())),
        (1, smoothing, _) => Quantization::Dynamic(smoothing),
        _ => return Err(Error::Unsupported(format!("quantMode {quantMode} with these scales"))),
    };
    let form = [Counts::Totals, Counts::Each, Counts::Pairs][expertTokensNumType as usize];
    let routing = Routing {
        tokens: x.clone(),
        experts: expertIdx.clone(),
        active,
        capacity,
        quantization,
        out: expandedXOut.clone(),
        index: expandedRowIdxOut.clone(),
        lists_choices: rowIdxType == 1,
        counts: present(expertTokensCountOrCumsumOut).filter(|_| expertTokensNumFlag).map(|counts| (counts, form)),
        scales: present(expandedScaleOut),
    };
    routing.plan()
}

/// Repeats each token for each of its experts, sorted by expert, and keeps the first `numOutTokens`. A count that is
/// not positive is added to that of all. `sortedIndicesOut` has the row of each choice.
#[operator(moe_token_permute)]
#[takes(tokens: (FLOATS + I8).on(A2) + UNKNOWN.on(P350); indices: INDICES.on(A2) + UNKNOWN.on(P350))]
fn aclnnMoeTokenPermute(
    tokens: Input,
    indices: Input,
    numOutTokens: i64,
    paddedMode: bool,
    permuteTokensOut: ConstOutput,
    sortedIndicesOut: ConstOutput,
) -> Plan {
    refuse_padding(paddedMode)?;
    tokens.expect_rank(2)?;
    let experts = if indices.rank() == 1 { indices.unsqueeze(1) } else { indices.clone() };
    experts.expect_rank(2)?;
    let all = experts.count() as i64;
    let rows = if numOutTokens > 0 { numOutTokens.min(all) } else { (all + numOutTokens).max(0) };
    permuteTokensOut.expect_shape(&[rows as usize, tokens.shape()[1]])?;
    let routing = Routing {
        tokens: tokens.clone(),
        experts,
        active: i64::MIN..i64::MAX,
        capacity: None,
        quantization: Quantization::Unchanged(None),
        out: permuteTokensOut.clone(),
        index: sortedIndicesOut.clone(),
        lists_choices: false,
        counts: None,
        scales: None,
    };
    routing.plan()
}

/// `rows` has the row of each choice, token by token. One that was cut off is dropped.
fn unpermutation(rows: &Tensor, each: usize, weights: Option<Tensor>) -> Result<Combination> {
    rows.expect_rank(1)?;
    ensure!(
        each > 0 && rows.count().is_multiple_of(each),
        "{} has {} entries, so not {each} for each token",
        rows.name(),
        rows.count()
    );
    // The A2 tests only for the end, and would read before the start.
    let dropped = if is_on(A2) { 0 } else { -1 }..i64::MAX;
    Ok(Combination { index: rows.split(0, rows.count() / each, each), weights, dropped })
}

fn choices_of(weights: Option<&Tensor>) -> usize {
    weights.and_then(|weights| weights.shape().last().copied()).unwrap_or(1)
}

/// The gradient of `aclnnMoeTokenPermute`.
#[operator(moe_token_permute_grad)]
#[takes(permutedOutputGrad: FLOATS.on(A2) + UNKNOWN.on(P350); sortedIndices: I32.on(A2) + UNKNOWN.on(P350))]
fn aclnnMoeTokenPermuteGrad(
    permutedOutputGrad: Input,
    sortedIndices: Input,
    numTopk: i64,
    paddedMode: bool,
    out: Output,
) -> Plan {
    refuse_padding(paddedMode)?;
    unpermutation(&sortedIndices, numTopk.max(0) as usize, None)?.sum(&permutedOutputGrad, Vec::new(), None, &out)
}

/// `out[t]` is the sum over j of `probs[t, j] * permutedTokens[sortedIndices[t * k + j]]`. Without `probs`, k is 1.
#[operator(moe_token_unpermute)]
#[takes(permutedTokens, probsOptional: FLOATS.on(A2 | P310P) + UNKNOWN.on(P350); sortedIndices: I32.on(A2 | P310P) + UNKNOWN.on(P350))]
fn aclnnMoeTokenUnpermute(
    permutedTokens: Input,
    sortedIndices: Input,
    probsOptional: Option<Input>,
    paddedMode: bool,
    restoreShapeOptional: Option<Ints>,
    out: Output,
) -> Plan {
    _ = restoreShapeOptional;
    refuse_padding(paddedMode)?;
    let weights = present(probsOptional);
    unpermutation(&sortedIndices, choices_of(weights.as_ref()), weights)?.sum(&permutedTokens, Vec::new(), None, &out)
}

/// The gradients of `aclnnMoeTokenUnpermute`.
#[operator(moe_token_unpermute_grad)]
#[takes(unpermutedTokensGrad, probsOptional: FLOATS.on(A2) + UNKNOWN.on(P350); sortedIndices: I32.on(A2) + UNKNOWN.on(P350))]
fn aclnnMoeTokenUnpermuteGrad(
    permuteTokens: Option<Input>,
    unpermutedTokensGrad: Input,
    sortedIndices: Input,
    probsOptional: Option<Input>,
    paddedMode: bool,
    restoreShapeOptional: Option<Ints>,
    permutedTokensGradOut: Output,
    probsGradOut: Option<Output>,
) -> Plan {
    _ = restoreShapeOptional;
    refuse_padding(paddedMode)?;
    let weights = present(probsOptional);
    let of_weights = present(permuteTokens).zip(present(probsGradOut)).filter(|_| weights.is_some());
    ensure!(
        weights.is_none() || of_weights.is_some(),
        "probsOptional is given, which needs permuteTokens and probsGradOut"
    );
    let combination = unpermutation(&sortedIndices, choices_of(weights.as_ref()), weights)?;
    combination.backward(&unpermutedTokensGrad, &permutedTokensGradOut, of_weights)
}

/// `out[t]` is `x1[t] + x2[t]` plus the sum over j of `scales[t, j] * (expandedX[row] + bias[expertIdx[t, j]])`. The row is
/// `expandedRowIdx[j * tokens + t]` in the modes 0 and 1, and `[t * k + j]` in 2 and 3. A row of -1 is dropped.
#[operator(moe_finalize_routing_v2)]
#[takes(expandedX, scalesOptional: FLOATS.on(RECENT); expandedRowIdx, expertIdxOptional: I32.on(RECENT))]
fn aclnnMoeFinalizeRoutingV2(
    expandedX: Input,
    expandedRowIdx: Input,
    x1Optional: Option<Input>,
    x2Optional: Option<Input>,
    biasOptional: Option<Input>,
    scalesOptional: Option<Input>,
    expertIdxOptional: Option<Input>,
    dropPadMode: i64,
    out: ConstOutput,
) -> Plan {
    ensure!((0..4).contains(&dropPadMode), "dropPadMode is {dropPadMode}, and must be 0 to 3");
    expandedX.expect_rank(2 + dropPadMode as usize % 2)?;
    let weights = present(scalesOptional);
    let mut combination =
        Combination { dropped: -1..0, ..unpermutation(&expandedRowIdx, choices_of(weights.as_ref()), weights)? };
    if let (0 | 1, &[tokens, each]) = (dropPadMode, combination.index.shape()) {
        combination.index = expandedRowIdx.split(0, each, tokens).transpose(0, 1);
    }
    let [x1, x2, bias, experts] = [x1Optional, x2Optional, biasOptional, expertIdxOptional].map(present::<Tensor>);
    ensure!(x1.is_some() || x2.is_none(), "x2Optional is given without x1Optional");
    ensure!(experts.is_some() || bias.is_none(), "biasOptional is given without expertIdxOptional");
    let alike: Vec<_> = [&*expandedX, &out].into_iter().chain(&x1).chain(&x2).chain(&bias).collect();
    let rules = one_type(&alike);
    combination
        .sum(&expandedX, x1.into_iter().chain(x2).collect(), bias.zip(experts).map(Into::into), &out)
        .under(rules)
}
