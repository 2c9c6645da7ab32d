//! Operators that take a tensor as one row of its elements, and those that repeat or count them.

use ops::copy::generate;
use ops::counting::{bin_totals, histogram, repeated_positions};
use ops::elementwise::{choose, test};
use ops::formulas::logic::EQUAL;
use ops::index::{Combine, Selection, mask_indices};
use ops::{Objection, common_type};

use crate::prelude::*;

/// The elements as one row, and the job that copies them if no view can do.
fn flattened(tensor: &Tensor) -> Result<(Tensor, Job)> {
    if let Some(row) = tensor.reshape(&[tensor.count()]) {
        return Ok((row, Job::default()));
    }
    let (row, shaped) = row_like(tensor);
    Ok((row.into(), copy(tensor, &shaped)?))
}

/// New memory, as one row and in the shape of `tensor`.
fn row_like(tensor: &Tensor) -> (TensorMut, TensorMut) {
    let shaped = TensorMut::zeros(tensor.dtype(), tensor.shape());
    (shaped.reshape(&[tensor.count()]).expect("new memory is dense"), shaped)
}

/// Plans `update` on the elements of `target` as one row.
fn update_flat(target: &TensorMut, update: &dyn Fn(&TensorMut) -> Plan) -> Plan {
    if let Some(row) = target.reshape(&[target.count()]) {
        return update(&row);
    }
    let (row, shaped) = row_like(target);
    Ok(copy(target, &shaped)?.then(update(&row)?).then(copy(&shaped, target)?))
}

fn repeat(x: &Tensor, repeats: &Tensor, dim: usize, total: i64, out: &TensorMut) -> Plan {
    let mut shape = x.at_least_1d().shape().to_vec();
    let size = std::mem::replace(&mut shape[dim], sizes(&[total])?[0]);
    out.expect_shape(&shape)?;
    if out.is_empty() {
        return Ok(Job::default());
    }
    let (index, job) = repeated_positions(repeats, size, shape[dim])?;
    Ok(job.then(Selection::select(x, dim, &index)?.read_into(out)?))
}

/// The elements of `self` at the row-major positions in `index`.
#[operator(take)]
#[takes(self_: EVERY; index: INDICES)]
fn aclnnTake(self_: Input, index: Input, out: Output) -> Plan {
    let (row, job) = flattened(&self_)?;
    Ok(job.then(Selection::select(&row, 0, &index)?.read_into(&out)?))
}

/// Writes `source` to the row-major positions in `index`, or adds it if `accumulate`.
#[operator(put)]
#[takes(selfRef: ORDINARY; index: INDICES)]
fn aclnnInplacePut(selfRef: Output, index: Input, source: Input, accumulate: bool) -> Plan {
    ensure!(index.count() == source.count(), "index has {} elements, and source has {}", index.count(), source.count());
    let ((index, first), (source, second)) = (flattened(&index)?, flattened(&source)?);
    let combine = if accumulate { Combine::Add } else { Combine::Replace };
    let mut job = update_flat(&selfRef, &|row| Selection::select(row, 0, &index)?.update(row, &source, combine))?;
    if accumulate && selfRef.dtype() == DType::Bf16 {
        job = job.objecting(Objection::Argument("selfRef is bf16, which cannot accumulate".to_owned()));
    }
    Ok(first.then(second).then(job))
}

/// Writes the elements of `source`, in order, to the places where `mask` is true.
#[operator(masked_scatter)]
#[takes(selfRef: REALS + BOOL; mask: BOOL + U8)]
fn aclnnInplaceMaskedScatter(selfRef: Output, mask: Input, source: Input) -> Plan {
    source.expect_dtype(&[selfRef.dtype()])?;
    let ((mask, first), (source, second)) = (flattened(&mask.broadcast_to(selfRef.shape())?)?, flattened(&source)?);
    let scatter = update_flat(&selfRef, &|row| {
        let (row, mask, source) = (row.clone(), mask.clone(), source.clone());
        Ok(Job::new(&[&mask, &source], &[&row]).step(move || {
            let picks = Selection::by(&row, &mask_indices(&mask))?;
            let count = picks.shape()[0];
            ensure!(count <= source.count(), "mask is true {count} times, and source has {} elements", source.count());
            picks.update(&row, &source.narrow(0, 0, count), Combine::Replace)?.run()
        }))
    })?;
    Ok(first.then(second).then(scatter))
}

/// One row, with each element of `self` as often as `repeats` says. `outputSize` is the total.
#[operator(repeat_interleave)]
#[takes(self_: REALS + BOOL + WIDE_UNSIGNED.on(P350) - F64; repeats: INDICES)]
fn aclnnRepeatInterleave(self_: Input, repeats: Input, outputSize: i64, out: Output) -> Plan {
    let (row, job) = flattened(&self_)?;
    Ok(job.then(repeat(&row, &repeats, 0, outputSize, &out)?))
}

/// One row, with each element of `self` `repeats` times. `outputSize` is the total.
#[operator(repeat_interleave)]
#[takes(self_: REALS + BOOL + WIDE_UNSIGNED.on(P350) - F64)]
fn aclnnRepeatInterleaveInt(self_: Input, repeats: i64, outputSize: i64, out: Output) -> Plan {
    ensure!(
        repeats >= 0 && repeats.checked_mul(self_.count() as i64) == Some(outputSize),
        "{} elements, {repeats} times each, are not {outputSize}",
        self_.count()
    );
    let (row, job) = flattened(&self_)?;
    Ok(job.then(repeat(&row, &Scalar::from(repeats), 0, outputSize, &out)?))
}

/// Each slice along `dim` as often as `repeats` says. `outputSize` is the total.
#[operator(repeat_interleave)]
#[takes(self_: REALS + BOOL + WIDE_UNSIGNED.on(P350) - F64; repeats: INDICES)]
fn aclnnRepeatInterleaveWithDim(self_: Input, repeats: Input, dim: i64, outputSize: i64, out: Output) -> Plan {
    repeat(&self_, &repeats, self_.dim(dim)?, outputSize, &out)
}

/// Each position in `repeats` as often as it says. `outputSize` is the total.
#[operator(repeat_interleave)]
#[takes(repeats: INDICES)]
fn aclnnRepeatInterleaveTensor(repeats: Input, outputSize: i64, out: Output) -> Plan {
    repeats.expect_rank(1)?;
    out.expect_shape(&sizes(&[outputSize])?)?;
    let (positions, job) = repeated_positions(&repeats, repeats.count(), out.count())?;
    Ok(job.then(copy(&positions, &out)?))
}

/// The gradient of `aclnnRepeatInterleaveWithDim`.
#[operator(repeat_interleave_grad)]
#[takes(yGrad, out: FLOATS.on(RECENT); repeats: INDICES.on(RECENT))]
fn aclnnRepeatInterleaveGrad(yGrad: Input, repeats: Input, axis: i64, out: ConstOutput) -> Plan {
    let dim = out.dim(axis)?;
    let total = TensorMut::zeros(common_type(out.dtype(), DType::F32), out.at_least_1d().shape());
    yGrad.expect_rank(total.rank())?;
    let (index, job) = repeated_positions(&repeats, total.shape()[dim], yGrad.shape()[dim])?;
    let picks = Selection::select(&total, dim, &index)?;
    yGrad.expect_shape(picks.shape())?;
    Ok(job.then(picks.update(&total, &yGrad, Combine::Add)?).then(copy(&total, &out)?))
}

/// Counts the elements in `bins` equal bins from `min` to `max`, or over their own range if those are equal.
#[operator(histc)]
#[takes(self_, out: REALS - BF16 - F64)]
fn aclnnHistc(self_: Input, bins: i64, min: Scalar, max: Scalar, out: Output) -> Plan {
    ensure!(bins > 0, "bins is {bins}, and must be above 0");
    out.expect_shape(&[bins as usize])?;
    histogram(self_.clone(), [min.get(), max.get()], out.clone())
}

/// Counts each value, or adds up its `weights`. `out` has room for the largest, and for at least `minlength`.
#[operator(bincount)]
#[takes(self_: INTEGERS; weights: REALS + BOOL - BF16; out: INDICES + F32 + F64)]
fn aclnnBincount(self_: Input, weights: Option<Input>, minlength: i64, out: Output) -> Plan {
    ensure!(
        (0..=out.count() as i64).contains(&minlength),
        "minlength is {minlength}, and out has {} elements",
        out.count()
    );
    bin_totals(self_.clone(), present(weights), out.clone())
}

/// Adds a dimension of `numClasses` at `axis`, with `onValue` at the position that `self` names and `offValue` elsewhere.
#[operator(one_hot)]
#[takes(self_: INDICES + U8.on(P350); onValue, offValue, out: INDICES + F16 + F32 + (I8 + U8).on(P350))]
fn aclnnOneHot(self_: Input, numClasses: c_int, onValue: Input, offValue: Input, axis: i64, out: Output) -> Plan {
    let dim = self_.unsqueeze(0).dim(axis)?;
    let mut shape = self_.shape().to_vec();
    shape.insert(dim, sizes(&[numClasses.into()])?[0]);
    out.expect_shape(&shape)?;
    if out.is_empty() {
        return Ok(Job::default());
    }
    let classes = TensorMut::zeros(DType::I64, &[shape[dim]]);
    let labels = self_.repeat_along(dim, shape[dim]);
    let named = TensorMut::zeros(DType::Bool, out.shape());
    let job = generate(&classes, |class| class as i64).then(test(
        EQUAL,
        [&labels.move_last(&[dim]), &classes],
        &named.move_last(&[dim]),
    )?);
    let [on, off] = [&onValue, &offValue].map(|value| value.broadcast_to(&[]));
    Ok(job.then(choose(out.dtype(), [&named, &on?, &off?], &out)?))
}
