//! Writing whole slices, diagonals and windows by their indices.

use ops::common_type;
use ops::copy::{generate, reading_first};
use ops::formulas::arithmetic::MULTIPLY;
use ops::index::{Combine, Selection};

use crate::prelude::*;

fn slices(tensor: &Tensor, dim: i64, index: &Tensor) -> Result<Selection> {
    let index = index.at_least_1d();
    index.expect_rank(1)?;
    Selection::select(tensor, tensor.dim(dim)?, &index)
}

fn put_slices(target: &TensorMut, dim: i64, index: &Tensor, source: &Tensor, combine: Combine) -> Plan {
    let picks = slices(target, dim, index)?;
    source.expect_sizes(picks.shape())?;
    picks.update(target, source, combine)
}

fn fill_slices(target: &TensorMut, dim: i64, index: &Tensor, value: &Scalar) -> Plan {
    slices(target, dim, index)?.update(target, value, Combine::Replace)
}

/// Indices that are on the host, and so are checked in the first phase.
fn host_index(tensor: &Tensor, dim: i64, index: &[i64]) -> Result<Tensor> {
    let size = tensor.at_least_1d().shape()[tensor.dim(dim)?] as i64;
    ensure!(
        index.iter().all(|index| (-size..size).contains(index)),
        "index is {index:?}, for a dimension of size {size}"
    );
    Ok(Tensor::of(DType::I64, &[index.len()], index))
}

/// Plans the change of a tensor from some inputs.
type Change = Box<dyn Fn(&[Tensor], &TensorMut) -> Plan>;

/// `out` becomes a copy of `base` with a change.
fn changed_copy(base: &Tensor, inputs: &[&Tensor], out: &TensorMut, change: Change) -> Plan {
    out.expect_shape(base.shape())?;
    let base = base.clone();
    let inputs = inputs.iter().copied().cloned().collect();
    reading_first(inputs, out, move |inputs, out| Ok(copy(&base, out)?.then(change(inputs, out)?)))
}

/// A tensor of `shape` whose elements are `position` of their row-major index, and the job that fills it.
fn positions(shape: &[usize], position: Box<dyn Fn(usize) -> usize + Sync>) -> (TensorMut, Job) {
    let index = TensorMut::zeros(DType::I64, shape);
    let job = generate(&index, move |at| position(at) as i64);
    (index, job)
}

/// Copies the slices of `source` along `dim` to the places that `index` names.
#[operator(index_copy)]
#[takes(selfRef: ORDINARY + (U32 + U64).on(P350); index: INDICES)]
fn aclnnInplaceIndexCopy(selfRef: Output, dim: i64, index: Input, source: Input) -> Plan {
    put_slices(&selfRef, dim, &index, &source, Combine::Replace)
}

/// Sets the slices along `dim` that `index` names to `value`.
#[operator(index_fill_tensor)]
#[takes(selfRef: FLOATS + BOOL + I32 + I64 + (I8 + U8 + I16 + F64).on(P350))]
fn aclnnInplaceIndexFillTensor(selfRef: Output, dim: i64, index: Ints, value: Scalar) -> Plan {
    fill_slices(&selfRef, dim, &host_index(&selfRef, dim, index)?, &value)
}

/// `aclnnInplaceIndexCopy` on a copy of `selfRef`.
#[operator(index_copy)]
#[takes(selfRef: ORDINARY + (U32 + U64).on(P350); index: INDICES)]
fn aclnnIndexCopy(selfRef: MutInput, dim: i64, index: Input, source: Input, outRef: Output) -> Plan {
    let change =
        move |inputs: &[Tensor], out: &TensorMut| put_slices(out, dim, &inputs[0], &inputs[1], Combine::Replace);
    changed_copy(&selfRef, &[&index, &source], &outRef, Box::new(change))
}

/// A copy of `self`, with `alpha` times the slices of `source` along `dim` added at the places that `index` names.
#[operator(index_add)]
#[takes(self_, out: REALS + BOOL)]
fn aclnnIndexAdd(self_: Input, dim: i64, index: Input, source: Input, alpha: Scalar, out: Output) -> Plan {
    let (mut terms, mut job) = (Tensor::clone(&source), Job::default());
    if alpha.get::<f64>() != 1.0 {
        let scaled = TensorMut::zeros(source.dtype(), source.shape());
        job = map(MULTIPLY, [&source, &alpha], &scaled)?;
        terms = scaled.into();
    }
    let change = move |inputs: &[Tensor], out: &TensorMut| put_slices(out, dim, &inputs[0], &inputs[1], Combine::Add);
    Ok(job.then(changed_copy(&self_, &[&index, &terms], &out, Box::new(change))?))
}

/// A copy of `self`, with `value` in the slices along `dim` that `index` names.
#[operator(index_fill)]
#[takes(self_: (REALS + BOOL - (I8 + U8 + I16 + F64).on(A2)).on(RECENT); index: INDICES.on(RECENT))]
fn aclnnIndexFill(self_: Input, dim: i64, index: Input, value: Scalar, out: Output) -> Plan {
    changed_copy(&self_, &[&index], &out, Box::new(move |inputs, out| fill_slices(out, dim, &inputs[0], &value)))
}

/// `aclnnIndexFill` in place.
#[operator(index_fill)]
#[takes(selfRef: (REALS + BOOL - (I8 + U8 + I16 + F64).on(A2)).on(RECENT); index: INDICES.on(RECENT))]
fn aclnnInplaceIndexFill(selfRef: Output, dim: i64, index: Input, value: Scalar) -> Plan {
    fill_slices(&selfRef, dim, &index, &value)
}

/// `aclnnIndexFill` with the indices on the host.
#[operator(index_fill_tensor)]
#[takes(self_: REALS + BOOL - (I8 + U8 + I16 + F64).on(OLDER | A2))]
fn aclnnIndexFillTensor(self_: Input, dim: i64, index: Ints, value: Scalar, out: Output) -> Plan {
    out.expect_shape(self_.shape())?;
    Ok(copy(&self_, &out)?.then(fill_slices(&out, dim, &host_index(&self_, dim, index)?, &value)?))
}

/// Sets the main diagonal to `fillValue`. With `wrap`, that of a tall matrix starts again after one row is left out.
#[operator(fill_diagonal)]
#[takes(selfRef: REALS + BOOL)]
fn aclnnInplaceFillDiagonal(selfRef: Output, fillValue: Scalar, wrap: bool) -> Plan {
    let shape = selfRef.shape();
    let is_square = shape.len() == 2 || shape.len() > 2 && shape.iter().all(|&size| size == shape[0]);
    ensure!(is_square, "selfRef has shape {shape:?}, and must be a matrix or have more dimensions, all of one size");
    let (rows, columns) = (shape[0], shape[1]);
    let count = if wrap { rows - rows / (columns + 1) } else { rows.min(columns) };
    let (row, first) = positions(&[count], Box::new(move |at| at + at / columns));
    let (column, second) = positions(&[count], Box::new(move |at| at % columns));
    let mut indices = vec![Some(column.into()); shape.len()];
    indices[0] = Some(row.into());
    Ok(first.then(second).then(Selection::by(&selfRef, &indices)?.update(&selfRef, &fillValue, Combine::Replace)?))
}

/// Adds up the windows of `size` elements, `step` apart along `dim`, that the last dimension of `gradOut` holds.
#[operator(unfold_grad)]
#[takes(gradOut, gradIn: FLOATS.on(RECENT))]
fn aclnnUnfoldGrad(gradOut: Input, inputSizes: Ints, dim: i64, size: i64, step: i64, gradIn: ConstOutput) -> Plan {
    gradIn.expect_shape(&sizes(inputSizes)?)?;
    let dim = gradIn.dim(dim)?;
    let total = TensorMut::zeros(common_type(gradIn.dtype(), DType::F32), gradIn.at_least_1d().shape());
    let mut shape = total.shape().to_vec();
    let length = shape[dim];
    ensure!(
        step > 0 && (0..=length as i64).contains(&size),
        "size is {size} and step {step}, for a dimension of size {length}"
    );
    let (size, step) = (size as usize, step as usize);
    shape[dim] = (length - size) / step + 1;
    shape.push(size);
    gradOut.expect_sizes(&shape)?;
    let (index, job) = positions(&[shape[dim], size], Box::new(move |at| at / size * step + at % size));
    let mut order: Vec<_> = (0..total.rank()).collect();
    order.insert(dim + 1, total.rank());
    let windows = gradOut.broadcast_to(&shape)?.permute(&order);
    Ok(job
        .then(Selection::select(&total, dim, &index)?.update(&total, &windows, Combine::Add)?)
        .then(copy(&total, &gradIn)?))
}
