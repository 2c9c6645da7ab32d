//! Rotary position embeddings.

use ops::nn::rotary::Pairing;

use crate::element_types::A2;
use crate::prelude::*;

fn pairing(mode: i64) -> Result<Pairing> {
    ensure!((0..4).contains(&mode), "mode is {mode}, and must be 0 to 3");
    Ok([Pairing::Halves, Pairing::Neighbours, Pairing::Quarters, Pairing::NeighboursToHalves][mode as usize])
}

fn table_rules(x: &Tensor, cos: &Tensor, sin: &Tensor) -> Rule {
    let (name, shape) = (x.name(), x.shape());
    rule!(matches!(x.rank(), 3 | 4), "{name} has shape {shape:?}, and must have 3 or 4 dimensions");
    let is_alike = cos.shape() == sin.shape() && cos.rank() == x.rank();
    rule!(
        is_alike,
        "cos and sin have the shapes {:?} and {:?}, and must have one, of {name}'s rank",
        cos.shape(),
        sin.shape()
    );
    let most = if is_on(A2) { 896 } else { 1024 };
    rule!(shape[x.rank() - 1] <= most, "{name} has shape {shape:?}, which must end in at most {most}");
    one_type(&[x, cos, sin])
}

/// `x * cos + r(x) * sin`, where `r` makes `(-b, a)` of each pair `(a, b)` of the last dimension. In mode 0 a pair has
/// one element from each half, in mode 1 they are neighbours, and mode 2 is mode 0 within each half. Mode 3 moves the
/// even elements before the odd ones, and goes on as mode 0.
#[operator(rotary_position_embedding)]
#[takes(x, cos, sin, out: FLOATS.on(RECENT))]
fn aclnnRotaryPositionEmbedding(x: Input, cos: Input, sin: Input, mode: i64, out: Output) -> Plan {
    pairing(mode)?.rotate(&x, [&cos, &sin], &out).under(table_rules(&x, &cos, &sin))
}

/// The gradients of `aclnnRotaryPositionEmbedding`. Those of the tables are written only if `xOptional` is given.
#[operator(rotary_position_embedding_grad)]
#[takes(dy, cos, sin, xOptional: FLOATS.on(RECENT))]
fn aclnnRotaryPositionEmbeddingGrad(
    dy: Input,
    cos: Input,
    sin: Input,
    xOptional: Option<Input>,
    mode: i64,
    dxOut: ConstOutput,
    dcosOut: Option<ConstOutput>,
    dsinOut: Option<ConstOutput>,
) -> Plan {
    let pairing = pairing(mode)?;
    let mut job = Job::default();
    if let (Some(x), Some(of_cos), Some(of_sin)) = (present::<Tensor>(xOptional), dcosOut, dsinOut) {
        of_cos.expect_shape(cos.shape())?;
        of_sin.expect_shape(sin.shape())?;
        job = pairing.table_gradients(&dy, &x, [&of_cos, &of_sin])?;
    }
    Ok(job.then(pairing.rotate_back(&dy, [&cos, &sin], &dxOut)?)).under(table_rules(&dy, &cos, &sin))
}

/// Mode 3 of `aclnnRotaryPositionEmbedding`, for `[B, N, S, 64]`.
#[operator(interleave_rope)]
#[takes(x, cos, sin, out: HALVES.on(A2) + UNKNOWN.on(P350))]
fn aclnnInterleaveRope(x: Input, cos: Input, sin: Input, out: Output) -> Plan {
    let rules = || {
        rule!(matches!(x.shape(), [_, _, _, 64]), "x has shape {:?}, and must have [B, N, S, 64]", x.shape());
        rule!(matches!(cos.shape(), [_, 1, _, _]), "cos has shape {:?}, and must have [B, 1, S or 1, 64]", cos.shape());
        table_rules(&x, &cos, &sin)
    };
    Pairing::NeighboursToHalves.rotate(&x, [&cos, &sin], &out).under(rules())
}

/// `aclnnRotaryPositionEmbedding` of both tensors, in place. `layout` is 1 for BSND, 2 for SBND, 3 for BNSD and 4 for TND.
/// `rotaryMode` is "half", "interleave" or "quarter", for the modes 0 to 2. What lies beyond the tables' size stays.
#[operator(apply_rotary_pos_emb_v2)]
#[takes(queryRef, keyRef, cos, sin: FLOATS.except(P310B))]
fn aclnnApplyRotaryPosEmbV2(
    queryRef: InOut,
    keyRef: InOut,
    cos: Input,
    sin: Input,
    layout: i64,
    rotaryMode: MutStr,
) -> Plan {
    ensure!((1..=4).contains(&layout), "layout is {layout}, and must be 1 to 4");
    let mode = ["half", "interleave", "quarter"].iter().position(|&name| name == rotaryMode);
    let mode = mode.ok_or_else(|| {
        Error::Invalid(format!("rotaryMode is {rotaryMode:?}, and must be half, interleave or quarter"))
    })?;
    let (last, heads) = (if layout == 4 { 2 } else { 3 }, if layout < 3 { 2 } else { 1 });
    let mut job = Job::default();
    for tensor in [&*queryRef, &keyRef] {
        tensor.expect_rank(last + 1)?;
        cos.expect_rank(last + 1)?;
        let turned = tensor.narrow(last, 0, cos.shape()[last].min(tensor.shape()[last]));
        job = job.then(pairing(mode as i64)?.rotate(&turned, [&cos, &sin], &turned)?);
    }
    let rules = || {
        let size = queryRef.shape()[last];
        rule!(cos.shape()[heads] == 1, "cos has shape {:?}, and must have one head", cos.shape());
        rule!(!is_on(A2) || matches!(size, 64 | 128), "the head size is {size}, and must be 64 or 128");
        table_rules(&queryRef, &cos, &sin).and(one_type(&[&queryRef, &keyRef]))
    };
    Ok(job).under(rules())
}

/// Turns the start of each head of `[tokens, heads * headSize]`. Row `positions[t]` of the cache holds the cosines of
/// token t, and then its sines. `isNeoxStyle` chooses mode 0 of `aclnnRotaryPositionEmbedding`, and not mode 1.
/// Where `positions` has several rows, each picks as many of the angles as `mropeSection` says.
#[operator(rope_with_sin_cos_cache)]
#[takes(positions: I64.on(A2) + UNKNOWN.on(P350); queryIn, keyIn, cosSinCache: FLOATS.on(A2) + UNKNOWN.on(P350))]
fn aclnnRopeWithSinCosCache(
    positions: Input,
    queryIn: Input,
    keyIn: Input,
    cosSinCache: Input,
    mropeSection: Option<Ints>,
    headSize: i64,
    isNeoxStyle: bool,
    queryOut: Output,
    keyOut: Output,
) -> Plan {
    let pairing = if isNeoxStyle { Pairing::Halves } else { Pairing::Neighbours };
    positions.expect_dtype(&ops::index::INDEX_TYPES)?;
    cosSinCache.expect_float()?;
    cosSinCache.expect_rank(2)?;
    let (size, turned) = (headSize.max(0) as usize, cosSinCache.shape()[1]);
    ensure!(size > 0 && turned <= size, "headSize is {headSize}, and cosSinCache has rows of {turned}");
    let mut sections = sizes(mropeSection.unwrap_or_default())?;
    let mut rows = positions.clone();
    if sections.iter().all(|&count| count == 0) {
        positions.expect_rank(1)?;
        (sections, rows) = (vec![turned / 2], positions.unsqueeze(0));
    }
    let total = sections.iter().fold(0usize, |total, &count| total.saturating_add(count));
    ensure!(total == turned / 2, "mropeSection is {sections:?}, and must add up to {}", turned / 2);
    let tokens = rows.shape().last().copied().unwrap_or(0);
    rows.expect_shape(&[sections.len(), tokens])?;
    let ([cos, sin], mut job) = pairing.look_up(&cosSinCache, &rows, sections)?;
    for (x, out) in [(&queryIn, &queryOut), (&keyIn, &keyOut)] {
        let is_right = matches!(*x.shape(), [rows, width] if rows == tokens && width % size == 0);
        ensure!(is_right, "{} has shape {:?}, and must have [{tokens}, heads * {size}]", x.name(), x.shape());
        out.expect_shape(x.shape())?;
        let (x, out) = (x.split(1, x.shape()[1] / size, size), out.split(1, x.shape()[1] / size, size));
        job = job.then(pairing.rotate(&x.narrow(2, 0, turned), [&cos, &sin], &out.narrow(2, 0, turned))?);
        job = job.then(copy(&x.narrow(2, turned, size - turned), &out.narrow(2, turned, size - turned))?);
    }
    let rules = || {
        let multiple = 64 / queryIn.dtype().size();
        let is_aligned = size.is_multiple_of(multiple) && turned.is_multiple_of(multiple);
        rule!(
            is_aligned,
            "headSize is {size} and cosSinCache has rows of {turned}; both must be multiples of {multiple}"
        );
        one_type(&[&queryIn, &keyIn, &cosSinCache, &queryOut, &keyOut])
    };
    Ok(job).under(rules())
}
