//! Reading and writing by indices and masks.

use ops::broadcast_shapes;
use ops::copy::reading_first;
use ops::index::{Combine, INDEX_TYPES, Selection, mask_indices, nonzero};

use crate::prelude::*;

fn is_mask(index: &Tensor) -> bool {
    matches!(index.dtype(), DType::Bool | DType::U8)
}

/// Plans `apply` on `tensor[indices]`. What a mask picks is known only when the job runs, so then `apply` becomes a
/// step of `deferred`, which declares the tensors that `apply` uses.
fn with_picks(tensor: &Tensor, indices: &[Input], deferred: Job, apply: Box<dyn FnOnce(Selection) -> Plan>) -> Plan {
    let tensor = tensor.clone();
    let indices: Vec<_> = indices.iter().map(|index| Tensor::clone(index)).collect();
    let deferred = deferred.reading(&indices);
    let picks = move |expand: fn(&Tensor) -> Vec<Option<Tensor>>| {
        let mut expanded = Vec::new();
        for index in indices.iter().map(|index| present(Some(index))) {
            match index {
                Some(mask) if is_mask(&mask) => {
                    if mask.rank() == 0 {
                        return Err(Error::Unsupported("masks of no dimensions among indices".to_owned()));
                    }
                    let covered = tensor.shape().iter().copied().skip(expanded.len()).take(mask.rank());
                    mask.expect_shape(&covered.collect::<Vec<_>>())?;
                    expanded.extend(expand(&mask));
                }
                index => expanded.push(index),
            }
        }
        Ok((Selection::by(&tensor, &expanded)?, indices.iter().any(is_mask)))
    };
    let stand_ins =
        |mask: &Tensor| vec![Some(TensorMut::zeros(DType::I64, &[mask.count().min(1)]).into()); mask.rank()];
    match picks(stand_ins)? {
        (picks, false) => apply(picks),
        (_, true) => Ok(deferred.step(move || apply(picks(mask_indices)?.0)?.run())),
    }
}

fn select(tensor: &Tensor, dim: i64, index: &Tensor) -> Result<Selection> {
    Selection::select(tensor, tensor.dim(dim)?, index)
}

/// For the operators that hold `out` to the very shape of the picks.
fn read_exactly(picks: Selection, out: &TensorMut) -> Plan {
    let shape = picks.shape().to_vec();
    let job = picks.read_into(out)?;
    Ok(if out.is_empty() { job } else { job.insisting_on(out, &shape) })
}

fn scatter(target: &TensorMut, dim: i64, index: &Tensor, source: &Tensor, reduce: i64) -> Plan {
    let combine = match reduce {
        0 => Combine::Replace,
        1 => Combine::Add,
        2 => Combine::Multiply,
        _ => return Err(Error::Invalid(format!("reduce is {reduce}, and must be 0, 1 or 2"))),
    };
    let dim = target.dim(dim)?;
    if index.is_empty() {
        return Ok(Job::default());
    }
    let picks = Selection::along(target, dim, index)?;
    let mut source = source.at_least_1d();
    source.expect_rank(picks.shape().len())?;
    for (dim, &size) in picks.shape().iter().enumerate() {
        ensure!(size <= source.shape()[dim], "index {:?} is larger than src", index.shape());
        source = source.narrow(dim, 0, size);
    }
    picks.update(target, &source, combine)
}

fn scatter_to(out: &TensorMut, base: &Tensor, dim: i64, index: &Tensor, source: &Tensor, reduce: i64) -> Plan {
    out.expect_shape(base.shape())?;
    let base = base.clone();
    reading_first(vec![index.clone(), source.clone()], out, move |inputs, out| {
        Ok(copy(&base, out)?.then(scatter(out, dim, &inputs[0], &inputs[1], reduce)?))
    })
}

/// Lists where `tensor` is not 0, with the indices of one element along dimension `dim` of the result.
fn list_nonzero(tensor: Tensor, dim: usize, out: TensorMut) -> Plan {
    out.expect_dtype(&INDEX_TYPES)?;
    out.start(&[tensor.count(), tensor.rank()])?;
    Ok(Job::new(&[&tensor], &[&out]).step(move || {
        let found = nonzero(&tensor).transpose(1, dim);
        out.set_final_shape(found.shape());
        copy(&found, &out.start(found.shape())?)?.run()
    }))
}

/// `out = self[indices]`, as in NumPy. An index of shape [0] takes a whole dimension.
#[operator(index)]
#[takes(self_: REALS + BOOL + BF16.on(P310P | P310B) + C64.on(P350))]
fn aclnnIndex(self_: Input, indices: Inputs, out: Output) -> Plan {
    if out.is_empty() {
        return Ok(Job::default());
    }
    let out = out.clone();
    with_picks(&self_, &indices, Job::new(&[&self_], &[&out]), Box::new(move |picks| picks.read_into(&out)))
}

/// `selfRef[indices] = values`, or `+=` if `accumulate`. An index of shape [0] takes a whole dimension.
#[operator(index_put_impl)]
#[takes(selfRef, values: REALS + BOOL + BF16.on(P310P | P310B))]
fn aclnnIndexPutImpl(selfRef: Output, indices: Inputs, values: Input, accumulate: bool, r#unsafe: bool) -> Plan {
    _ = r#unsafe;
    if indices.iter().all(|index| index.shape() == [0]) || values.is_empty() {
        return Ok(Job::default());
    }
    let combine = if accumulate { Combine::Add } else { Combine::Replace };
    let deferred = Job::new(&[&values], &[&selfRef]).reading(accumulate.then_some(&**selfRef));
    let target = selfRef.clone();
    let values = values.clone();
    with_picks(&selfRef, &indices, deferred, Box::new(move |picks| picks.update(&target, &values, combine)))
}

/// The slices of `self` along `dim` that a vector of indices names.
#[operator(index_select)]
#[takes(self_: EVERY; index: INDICES)]
fn aclnnIndexSelect(self_: Input, dim: i64, index: Input, out: Output) -> Plan {
    let index = index.at_least_1d();
    index.expect_rank(1)?;
    read_exactly(select(&self_, dim, &index)?, &out)
}

/// As `aclnnIndexSelect`, where the dimensions of `index` take the place of `dim`.
#[operator(gather_v2)]
#[takes(self_: ORDINARY + U16.on(P350); index: INDICES)]
fn aclnnGatherV2(self_: Input, dim: i64, index: Input, out: Output) -> Plan {
    let picks = select(&self_, dim, &index)?;
    if index.rank() == 0 { picks.read_into(&out) } else { read_exactly(picks, &out) }
}

/// Each element of `out` is the one of `self` at the same place, but at `index` along `dim`.
#[operator(gather)]
#[takes(self_: EVERY - COMPLEX + FP8; index: INDICES)]
fn aclnnGather(self_: Input, dim: i64, index: Input, out: Output) -> Plan {
    read_exactly(Selection::along(&self_, self_.dim(dim)?, &index)?, &out)
}

/// A copy of `self` with `src` put at `index` along `dim`. `reduce` is 0 to replace, 1 to add and 2 to multiply.
#[operator(scatter)]
#[takes(self_: ORDINARY; index: INDICES)]
fn aclnnScatter(self_: Input, dim: i64, index: Input, src: Input, reduce: i64, out: Output) -> Plan {
    scatter_to(&out, &self_, dim, &index, &src, reduce)
}

/// `aclnnScatter` that adds.
#[operator(scatter_add)]
#[takes(self_: ORDINARY; index: INDICES)]
fn aclnnScatterAdd(self_: Input, dim: i64, index: Input, src: Input, out: Output) -> Plan {
    scatter_to(&out, &self_, dim, &index, &src, 1)
}

/// `aclnnScatter` in place.
#[operator(scatter)]
#[takes(selfRef: ORDINARY; index: INDICES)]
fn aclnnInplaceScatter(selfRef: Output, dim: i64, index: Input, src: Input, reduce: i64) -> Plan {
    scatter(&selfRef, dim, &index, &src, reduce)
}

/// `aclnnScatter` of one value.
#[operator(scatter)]
#[takes(self_: ORDINARY; index: INDICES)]
fn aclnnScatterValue(self_: Input, dim: i64, index: Input, value: Scalar, reduce: i64, out: Output) -> Plan {
    scatter_to(&out, &self_, dim, &index, &value.broadcast_to(index.shape())?, reduce)
}

/// `aclnnScatterValue` in place.
#[operator(scatter)]
#[takes(selfRef: ORDINARY; index: INDICES)]
fn aclnnInplaceScatterValue(selfRef: Output, dim: i64, index: Input, value: Scalar, reduce: i64) -> Plan {
    scatter(&selfRef, dim, &index, &value.broadcast_to(index.shape())?, reduce)
}

/// The elements where `mask` is true. `out` needs room for all; once the stream is synchronized,
/// `aclGetViewShape` gives its true shape.
#[operator(masked_select)]
#[takes(self_, out: REALS + BOOL + WIDE_UNSIGNED.on(P350); mask: BOOL + U8)]
fn aclnnMaskedSelect(self_: Input, mask: Input, out: Output) -> Plan {
    mask.expect_dtype(&[DType::Bool, DType::U8])?;
    out.expect_dtype(&[self_.dtype()])?;
    let shape = broadcast_shapes(&[self_.at_least_1d().shape(), mask.shape()])?;
    let tensor = self_.broadcast_to(&shape)?;
    let mask = mask.broadcast_to(&shape)?;
    out.start(&[mask.count()])?;
    let out = out.clone();
    Ok(Job::new(&[&tensor, &mask], &[&out]).step(move || {
        let picks = Selection::by(&tensor, &mask_indices(&mask))?;
        let result = out.start(picks.shape())?;
        out.set_final_shape(result.shape());
        picks.read_into(&result)?.run()
    }))
}

/// A row of indices for each element that is not 0. `out` needs room for all; once the stream is synchronized,
/// `aclGetViewShape` gives its true shape.
#[operator(nonzero)]
#[takes(self_: REALS + BOOL + WIDE_UNSIGNED.on(P350); out: I64)]
fn aclnnNonzero(self_: Input, out: Output) -> Plan {
    list_nonzero(self_.clone(), 1, out.clone())
}

/// The transpose of what `aclnnNonzero` gives.
#[operator(nonzero_v2)]
#[takes(self_: EVERY - COMPLEX; out: I64)]
fn aclnnNonzeroV2(self_: Input, out: Output) -> Plan {
    list_nonzero(self_.clone(), 0, out.clone())
}
