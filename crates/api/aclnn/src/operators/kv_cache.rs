//! Paged caches of keys and values. Slot s is row `s % blockSize` of block `s / blockSize`.

use ops::nn::cache::Slots;
use ops::nn::normalization::Normalization;
use ops::nn::rotary::Pairing;

use crate::element_types::A2;
use crate::prelude::*;

/// A cache with its blocks and their rows first. In the mode PA_NZ, a block is in strips of 32 bytes.
fn by_slots(cache: &Tensor, mode: Option<Str>) -> Result<Tensor> {
    cache.expect_rank(4)?;
    match mode.unwrap_or_default() {
        "" | "Norm" => Ok(cache.clone()),
        "PA_NZ" => {
            let (name, shape, strip) = (cache.name(), cache.shape(), 32 / cache.dtype().size());
            let needed = format!("[blocks, N * D / {strip}, blockSize, {strip}]; a plain cache needs the mode Norm");
            ensure!(shape[3] == strip, "{name} has shape {shape:?}, and in the mode PA_NZ must have {needed}");
            Ok(cache.transpose(1, 2))
        }
        other => Err(Error::Invalid(format!("the cache mode is {other:?}, and must be Norm or PA_NZ"))),
    }
}

/// The slots that `mapping` lists.
fn listed(mapping: &Tensor, cache: &Tensor) -> Result<Slots> {
    let shape = &cache.shape()[..2];
    Slots::at(mapping, vec![shape[0] * shape[1]], shape)
}

/// Writes each token of `[tokens, N, D]` to its slot of `[blocks, blockSize, N, D]`. A negative slot is skipped.
/// Compression, and scatter modes but "None", are not simulated.
#[operator(scatter_pa_kv_cache)]
#[takes(key: UNKNOWN; slotMapping: INDICES)]
fn aclnnScatterPaKvCache(
    key: Input,
    keyCacheRef: InOut,
    slotMapping: Input,
    value: Input,
    valueCacheRef: InOut,
    compressLensOptional: Option<Input>,
    compressSeqOffsetOptional: Option<Input>,
    seqLensOptional: Option<Input>,
    cacheModeOptional: Option<MutStr>,
    scatterModeOptional: Option<MutStr>,
    stridesOptional: Option<Ints>,
    offsetsOptional: Option<Ints>,
) -> Plan {
    // These belong to another scatter mode.
    _ = (stridesOptional, offsetsOptional);
    let is_compressed =
        [compressLensOptional, compressSeqOffsetOptional, seqLensOptional].into_iter().find_map(present::<Tensor>);
    if is_compressed.is_some() || !matches!(scatterModeOptional, None | Some("" | "None")) {
        return Err(Error::Unsupported("compression and scatter modes of a cache".to_owned()));
    }
    key.expect_rank(3)?;
    slotMapping.expect_shape(&key.shape()[..1])?;
    let mut job = Job::default();
    for (rows, cache) in [(&key, &keyCacheRef), (&value, &valueCacheRef)] {
        if rows.shape() != [0] {
            let cache = cache.writable(by_slots(cache, cacheModeOptional)?);
            job = job.then(listed(&slotMapping, &cache)?.store(rows, &cache)?);
        }
    }
    Ok(job)
}

/// Reads the rows of each sequence through its row of `blockTables`, and packs them. `seqLens` has their numbers, or
/// running totals from 0. A sequence starts with the block that holds its `seqOffsetOptional`.
#[operator(gather_pa_kv_cache)]
#[takes(keyCache: UNKNOWN)]
fn aclnnGatherPaKvCache(
    keyCache: Input,
    valueCache: Input,
    blockTables: Input,
    seqLens: Input,
    keyRef: InOut,
    valueRef: InOut,
    seqOffsetOptional: Option<Input>,
    cacheMode: Option<MutStr>,
    isSeqLensCumsum: bool,
) -> Plan {
    let indices: Vec<_> =
        [blockTables.clone(), seqLens.clone()].into_iter().chain(present(seqOffsetOptional)).collect();
    let mut job = Job::default();
    for (cache, rows) in [(&keyCache, &keyRef), (&valueCache, &valueRef)] {
        let cache = by_slots(cache, cacheMode)?;
        let shape = [cache.shape()[0], cache.shape()[1]];
        let slots = Slots::of_sequences(indices.clone(), isSeqLensCumsum, shape, rows.at_least_1d().shape()[0])?;
        job = job.then(slots.fetch(&cache, rows)?);
    }
    Ok(job)
}

/// Stores `rows`, `[B, 1, S, size]`, in a cache of `aclnnKvRmsNormRopeCache`.
fn store_latent(rows: &Tensor, index: &Tensor, cache: &TensorMut, mode: Str) -> Plan {
    cache.expect_rank(4)?;
    let (batch, tokens, [outer, inner, length, size]) =
        (rows.shape()[0], rows.shape()[2], [0, 1, 2, 3].map(|dim| cache.shape()[dim]));
    if mode == "Norm" {
        index.expect_shape(&[batch, tokens])?;
        cache.expect_shape(&[batch, 1, length, size])?;
        let store = |at| {
            Slots::at(&index.select(0, at), vec![length], &[1, length])?
                .store(&rows.select(0, at), &cache.select(0, at))
        };
        return (0..batch).map(store).collect();
    }
    index.expect_shape(&[batch * tokens])?;
    cache.expect_shape(&[outer, inner, 1, size])?;
    let cache = match mode {
        "PA" | "PA_BNSD" => Some(cache.clone()),
        "PA_NZ" => cache.reshape(&[outer, size / 16, inner, 16]).map(|strips| strips.transpose(1, 2)),
        _ => None,
    };
    let cache = cache.ok_or_else(|| Error::Unsupported(format!("this cache in the mode {mode:?}")))?;
    listed(index, &cache)?.store(rows, &cache)
}

/// Of `kv`, `[B, 1, S, size]`, `aclnnRmsNorm` of the start goes to `ckvCacheRef`, and `aclnnInterleaveRope` of the rest to
/// `kCacheRef`. `index` has rows of `[B, 1, L, *]` in the mode Norm, and slots of `[blocks, blockSize, 1, *]` in PA, PA_BNSD
/// and PA_NZ. A negative one is skipped. Quantized caches and the PA_BLK modes are not simulated.
#[operator(kv_rms_norm_rope_cache)]
#[takes(kv, gamma, cos, sin: HALVES.on(A2) + UNKNOWN.on(P350); index: I64.on(A2) + UNKNOWN.on(P350))]
fn aclnnKvRmsNormRopeCache(
    kv: Input,
    gamma: Input,
    cos: Input,
    sin: Input,
    index: Input,
    kCacheRef: InOut,
    ckvCacheRef: InOut,
    kRopeScaleOptional: Option<Input>,
    cKvScaleOptional: Option<Input>,
    kRopeOffsetOptional: Option<Input>,
    cKvOffsetOptional: Option<Input>,
    epsilon: f64,
    cacheModeOptional: Option<MutStr>,
    isOutputKv: bool,
    kRopeOut: Option<Output>,
    cKvOut: Option<Output>,
) -> Plan {
    if let Some(factor) = [kRopeScaleOptional, cKvScaleOptional, kRopeOffsetOptional, cKvOffsetOptional]
        .into_iter()
        .find_map(present::<Tensor>)
    {
        return Err(Error::Unsupported(factor.name().to_owned()));
    }
    gamma.expect_rank(1)?;
    let (mode, size) = (cacheModeOptional.unwrap_or("Norm"), gamma.count());
    ensure!(
        matches!(*kv.shape(), [_, 1, _, all] if all > size),
        "kv has shape {:?}, and must have [B, 1, S, more than {size}]",
        kv.shape()
    );
    let (latent, rope) = (kv.narrow(3, 0, size), kv.narrow(3, size, kv.shape()[3] - size));
    let [normalized, turned] = [(cKvOut, &latent), (kRopeOut, &rope)].map(|(out, part)| {
        present(out)
            .filter(|_| isOutputKv && mode != "Norm")
            .unwrap_or_else(|| TensorMut::zeros(kv.dtype(), part.shape()))
    });
    let job = Normalization::root_mean_square(&latent, &[size])?.forward(
        [Some(gamma.clone()), None],
        epsilon,
        &normalized,
        [None, None],
    )?;
    let job = job.then(Pairing::NeighboursToHalves.rotate(&rope, [&cos, &sin], &turned)?);
    let job = job
        .then(store_latent(&normalized, &index, &ckvCacheRef, mode)?)
        .then(store_latent(&turned, &index, &kCacheRef, mode)?);
    let rules = || {
        let sizes = [size, rope.shape()[3]];
        rule!(!is_on(A2) || sizes == [512, 64], "kv has parts of {sizes:?}, and must have [512, 64]");
        one_type(&[&kv, &gamma, &cos, &sin])
    };
    Ok(job).under(rules())
}

/// `varRef[indices[i, :]] = updates[i]`. An update with a negative index is skipped.
#[operator(scatter_nd_update)]
#[takes(varRef: FLOATS + BOOL + (I8 + I64).on(RECENT) + (I16 + I32).on(A2) + (U8 + FP8).on(P350); indices: INDICES)]
fn aclnnScatterNdUpdate(varRef: InOut, indices: Input, updates: Input) -> Plan {
    let (&depth, places) = indices.shape().split_last().unwrap_or((&0, &[]));
    let rank = varRef.rank();
    ensure!((1..=rank).contains(&depth), "indices has shape {:?}, which must end in 1 to {rank}", indices.shape());
    let (slots, row) = varRef.shape().split_at(depth);
    updates.expect_sizes(&[places, row].concat())?;
    Slots::at(&indices, slots.to_vec(), slots)?.store(&updates, &varRef)
}
