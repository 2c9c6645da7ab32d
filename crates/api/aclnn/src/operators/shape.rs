//! Operators that only move elements.

use ops::copy::{copy_triangle, reading_first};

use crate::prelude::*;

/// Copies a view of the input, whose shape `out` must have.
pub(super) fn copy_view(view: &Tensor, out: &TensorMut) -> Plan {
    out.expect_shape(view.shape())?;
    copy(view, out)
}

/// `tensor[start:end:step]` along `dim`, as in Python.
pub(super) fn sliced(tensor: &Tensor, dim: usize, start: i64, end: i64, step: i64) -> Result<Tensor> {
    ensure!(step > 0, "step is {step}, and must be positive");
    let size = tensor.shape()[dim] as i64;
    let [start, end] = [start, end].map(|bound| (if bound < 0 { bound + size } else { bound }).clamp(0, size) as usize);
    Ok(tensor.slice(dim, start, end.saturating_sub(start).div_ceil(step as usize), step as isize))
}

fn concatenate(parts: Vec<Tensor>, dim: usize, out: &TensorMut) -> Plan {
    reading_first(parts, out, move |parts, out| copy_side_by_side(parts, dim, out))
}

fn copy_side_by_side(parts: &[Tensor], dim: usize, out: &TensorMut) -> Plan {
    let mut shape = out.shape().to_vec();
    parts.iter().try_for_each(|part| part.expect_rank(shape.len()))?;
    shape[dim] = parts.iter().map(|part| part.shape()[dim]).sum();
    out.expect_shape(&shape)?;
    let mut end = 0;
    let copies = parts.iter().map(|part| {
        shape[dim] = part.shape()[dim];
        part.expect_shape(&shape)?;
        end += shape[dim];
        copy(part, &out.narrow(dim, end - shape[dim], shape[dim]))
    });
    copies.collect()
}

/// `size * times`, for a count that the caller gave.
fn repeated(size: usize, times: i64) -> Result<usize> {
    let product = usize::try_from(times).ok().and_then(|times| size.checked_mul(times));
    product.ok_or_else(|| Error::Invalid(format!("a dimension of size {size} cannot be repeated {times} times")))
}

/// A row-major copy of `tensor` in another shape of as many elements, and the job that makes it.
fn reshaped(tensor: &Tensor, shape: &[usize]) -> Result<(TensorMut, Job)> {
    let result = TensorMut::zeros(tensor.dtype(), shape);
    let job = result.reshape(tensor.shape()).map(|view| copy(tensor, &view)).transpose()?;
    Ok((result, job.unwrap_or_default()))
}

/// Joins the tensors along `dim`. Those of shape [0] are left out.
#[operator(cat)]
#[takes(tensors, out: ORDINARY + WIDE_UNSIGNED.on(P350) + BF16.on(P310B) - C128 + FP8 + FP4)]
fn aclnnCat(tensors: Inputs, dim: i64, out: Output) -> Plan {
    ensure!(!tensors.is_empty() && out.rank() > 0, "there must be a tensor, and a dimension to join along");
    let parts: Vec<_> = tensors.into_iter().filter_map(|tensor| present(Some(tensor))).collect();
    if parts.is_empty() && out.is_empty() { Ok(Job::default()) } else { concatenate(parts, out.dim(dim)?, &out) }
}

/// Joins the tensors along a new dimension `dim`.
#[operator(stack)]
#[takes(tensors, out: EVERY)]
fn aclnnStack(tensors: Inputs, dim: i64, out: Output) -> Plan {
    ensure!(!tensors.is_empty() && out.rank() > 0, "there must be a tensor, and a dimension to join along");
    let dim = out.dim(dim)?;
    tensors.iter().try_for_each(|tensor| tensor.expect_rank(out.rank() - 1))?;
    concatenate(tensors.iter().map(|tensor| tensor.unsqueeze(dim)).collect(), dim, &out)
}

/// Adds `value` before and after each dimension, from the last, as the pairs in `pad` say. A negative count cuts.
#[operator(constant_pad_nd)]
#[takes(self_: EVERY + FP8 + FP4)]
fn aclnnConstantPadNd(self_: Input, pad: Ints, value: Scalar, out: Output) -> Plan {
    let (pairs, odd) = pad.as_chunks::<2>();
    ensure!(odd.is_empty() && pairs.len() <= self_.rank(), "pad is {pad:?}, for a tensor of shape {:?}", self_.shape());
    out.expect_rank(self_.rank())?;
    let mut kept = self_.clone();
    let mut place = out.clone();
    let mut shape = self_.shape().to_vec();
    for (dim, &[before, after]) in (0..self_.rank()).rev().zip(pairs) {
        let size = shape[dim] as i64;
        let len = size.saturating_add(before.min(0)).saturating_add(after.min(0));
        ensure!(len >= 0, "pad is {pad:?}, which cuts more than the {size} elements of dimension {dim}");
        shape[dim] = size.saturating_add(before).saturating_add(after) as usize;
        ensure!(out.shape()[dim] == shape[dim], "dimension {dim} of out must have size {}", shape[dim]);
        kept = kept.narrow(dim, (-before).max(0) as usize, len as usize);
        place = place.narrow(dim, before.max(0) as usize, len as usize);
    }
    out.expect_shape(&shape)?;
    reading_first(vec![kept], &out, move |kept, out| Ok(copy(&value, out)?.then(copy(&kept[0], &place)?)))
}

/// Extends the last dimension by its mirror images, as far to each side as `padding` says.
#[operator(reflection_pad1d)]
#[takes(self_, out: REALS + BOOL + COMPLEX.on(RECENT) + WIDE_UNSIGNED.on(P350) + FP8)]
fn aclnnReflectionPad1d(self_: Input, padding: Ints, out: Output) -> Plan {
    let (&[.., size], &[before, after]) = (self_.shape(), padding) else {
        return Err(Error::Invalid(format!("padding is {padding:?}, for a tensor of shape {:?}", self_.shape())));
    };
    ensure!(padding.iter().all(|pad| (0..size as i64).contains(pad)), "padding is {padding:?}, for {size} elements");
    let last = self_.rank() - 1;
    let before = before as usize;
    let after = after as usize;
    out.expect_rank(self_.rank())?;
    let left = self_.narrow(last, 1, before).flip(last);
    let right = self_.flip(last).narrow(last, 1, after);
    concatenate(vec![left, self_.clone(), right], last, &out)
}

/// Reverses the order along `dims`.
#[operator(flip)]
#[takes(self_: ORDINARY + WIDE_UNSIGNED.on(P350))]
fn aclnnFlip(self_: Input, dims: Ints, out: Output) -> Plan {
    let flipped = self_.dims(dims)?.into_iter().fold(self_.at_least_1d(), |tensor, dim| tensor.flip(dim));
    copy_view(&flipped, &out.at_least_1d())
}

/// Dimension `i` of `out` is dimension `dims[i]` of `self`.
#[operator(permute)]
#[takes(self_: EVERY + FP8)]
fn aclnnPermute(self_: Input, dims: Ints, out: Output) -> Plan {
    self_.expect_rank(dims.len())?;
    copy_view(&self_.permute(&self_.dims(dims)?), &out)
}

/// `self[start:end:step]` along `dim`, as in Python.
#[operator(slice)]
#[takes(self_: REALS + BOOL - I16 - F64)]
fn aclnnSlice(self_: Input, dim: i64, start: i64, end: i64, step: i64, out: Output) -> Plan {
    copy_view(&sliced(&self_.at_least_1d(), self_.dim(dim)?, start, end, step)?, &out)
}

/// Tiles `self` as often along each dimension as `repeats` says.
#[operator(repeat)]
#[takes(self_: ORDINARY + U32 + U64 + U16.on(RECENT | P310P) + BF16.on(OLDER) + FP8)]
fn aclnnRepeat(self_: Input, repeats: Ints, out: Output) -> Plan {
    ensure!(repeats.len() >= self_.rank(), "repeats is {repeats:?}, for a tensor of shape {:?}", self_.shape());
    out.expect_rank(repeats.len())?;
    let tensor = (self_.rank()..repeats.len()).fold(self_.clone(), |tensor, _| tensor.unsqueeze(0));
    let sizes = tensor.shape().iter().zip(repeats).map(|(&size, &times)| repeated(size, times));
    out.expect_shape(&sizes.collect::<Result<Vec<_>>>()?)?;
    if out.is_empty() {
        return Ok(Job::default());
    }
    let mut source = tensor.clone();
    let mut tiles = out.clone();
    for (dim, &size) in tensor.shape().iter().enumerate().rev() {
        source = source.unsqueeze(dim);
        tiles = tiles.split(dim, repeats[dim] as usize, size);
    }
    copy(&source, &tiles)
}

/// Repeats each slice along `dim`, next to itself.
#[operator(repeat_interleave)]
#[takes(self_: FLOATS + INTEGERS + BOOL + WIDE_UNSIGNED.on(P350))]
fn aclnnRepeatInterleaveIntWithDim(self_: Input, repeats: i64, dim: i64, outputSize: i64, out: Output) -> Plan {
    _ = outputSize;
    let dim = self_.dim(dim)?;
    let tensor = self_.at_least_1d();
    let mut shape = tensor.shape().to_vec();
    shape[dim] = repeated(shape[dim], repeats)?;
    out.expect_shape(&shape)?;
    if out.is_empty() {
        return Ok(Job::default());
    }
    copy(&tensor.unsqueeze(dim + 1), &out.split(dim, tensor.shape()[dim], repeats as usize))
}

/// Shifts along `dims`, and what leaves one end enters the other. With no dimensions, `x` is taken as flat.
#[operator(roll)]
#[takes(x, out: FLOATS + BOOL + I8 + U8 + I32 + U32 + I64 + I16.on(RECENT))]
fn aclnnRoll(x: Input, shifts: Ints, dims: Ints, out: Output) -> Plan {
    out.expect_shape(x.shape())?;
    ensure!(shifts.len() == dims.len().max(1), "shifts {shifts:?} and dims {dims:?} differ in length");
    let flat = [x.count()];
    let (mut current, mut job) = reshaped(&x, if dims.is_empty() || x.rank() == 0 { &flat } else { x.shape() })?;
    for (index, shift) in shifts.iter().enumerate() {
        let dim = current.dim(dims.get(index).copied().unwrap_or(0))?;
        let size = current.shape()[dim];
        let shift = shift.rem_euclid(size.max(1) as i64) as usize;
        let parts = [current.narrow(dim, size - shift, shift), current.narrow(dim, 0, size - shift)].map(Tensor::from);
        current = TensorMut::zeros(x.dtype(), current.shape());
        job = job.then(copy_side_by_side(&parts, dim, &current)?);
    }
    current.reshape(x.shape()).map_or_else(|| Ok(Job::default()), |rolled| Ok(job.then(copy(&rolled, &out)?)))
}

/// Zeroes what is above `diagonal`.
#[operator(tril)]
#[takes(self_, out: REALS + BOOL + WIDE_UNSIGNED + C64.on(P350) + C32)]
fn aclnnTril(self_: Input, diagonal: i64, out: Output) -> Plan {
    copy_triangle(&self_, diagonal, false, &out)
}

/// Zeroes what is above `diagonal`, in place.
#[operator(tril)]
#[takes(selfRef: REALS + BOOL + WIDE_UNSIGNED + C64.on(P350) + C32)]
fn aclnnInplaceTril(selfRef: ConstInOut, diagonal: i64) -> Plan {
    copy_triangle(&selfRef, diagonal, false, &selfRef)
}

/// Zeroes what is below `diagonal`.
#[operator(triu)]
#[takes(self_: REALS + BOOL + WIDE_UNSIGNED + C64.on(P350) + C32)]
fn aclnnTriu(self_: Input, diagonal: i64, out: Output) -> Plan {
    copy_triangle(&self_, diagonal, true, &out)
}

/// Zeroes what is below `diagonal`, in place.
#[operator(triu)]
#[takes(selfRef: REALS + BOOL + WIDE_UNSIGNED + C64.on(P350) + C32)]
fn aclnnInplaceTriu(selfRef: InOut, diagonal: i64) -> Plan {
    copy_triangle(&selfRef, diagonal, true, &selfRef)
}
