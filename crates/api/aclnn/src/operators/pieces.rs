//! Operators that cut a tensor into pieces, or give it another shape.

use super::linalg::of_one_type;
use super::shape::{copy_view, sliced};
use crate::prelude::*;

/// Copies the pieces of `lengths` along `dim`, which are all of it.
fn split(x: &Tensor, dim: usize, lengths: &[usize], outs: &[Output]) -> Plan {
    ensure!(outs.len() == lengths.len(), "out has {} tensors, for {} pieces", outs.len(), lengths.len());
    let (x, lengths) = (x.clone(), lengths.to_vec());
    let outs: Vec<_> = outs.iter().map(|out| TensorMut::clone(out)).collect();
    _ = copy_pieces(&x, dim, &lengths, &outs)?;
    Ok(Job::new(&[&x], &[]).writing(&outs).step(move || {
        // An earlier piece may be written where a later one lies.
        let x = outs.iter().try_fold(x, |x, out| x.apart_from(out))?;
        copy_pieces(&x, dim, &lengths, &outs)?.run()
    }))
}

fn copy_pieces(x: &Tensor, dim: usize, lengths: &[usize], outs: &[TensorMut]) -> Plan {
    let mut end = 0;
    let copies = lengths.iter().zip(outs).map(|(&len, out)| {
        end += len;
        copy_view(&x.narrow(dim, end - len, len), out)
    });
    copies.collect()
}

/// A dimension that exists, and its size.
fn dimension(x: &Tensor, dim: i64) -> Result<(usize, usize)> {
    ensure!(x.rank() > 0, "{} has no dimension to cut", x.name());
    x.dim(dim).map(|dim| (dim, x.shape()[dim]))
}

/// Cuts along `dim` into pieces of `splitSections` elements. The last may be shorter.
#[operator(split_tensor)]
#[takes(self_, out: ORDINARY + BF16 + WIDE_UNSIGNED.on(P350))]
fn aclnnSplitTensor(self_: Input, splitSections: u64, dim: i64, out: Outputs) -> Plan {
    let (dim, size) = dimension(&self_, dim)?;
    let len = splitSections as usize;
    ensure!((len == 0) == (size == 0), "splitSections is {len}, for a dimension of size {size}");
    let count = if size == 0 { 1 } else { size.div_ceil(len) };
    ensure!(out.len() == count, "out has {} tensors, for {count} pieces", out.len());
    split(&self_, dim, &(0..count).map(|piece| len.min(size - piece * len)).collect::<Vec<_>>(), &out)
}

/// Cuts along `dim` into pieces of the given sizes.
#[operator(split_with_size)]
#[takes(self_, out: ORDINARY + BF16 + WIDE_UNSIGNED.on(P350))]
fn aclnnSplitWithSize(self_: Input, splitSize: Ints, dim: i64, out: Outputs) -> Plan {
    let (dim, size) = dimension(&self_, dim)?;
    let lengths = sizes(splitSize)?;
    let total = lengths.iter().copied().fold(0, usize::saturating_add);
    ensure!(total == size, "splitSize is {splitSize:?}, for a dimension of size {size}");
    split(&self_, dim, &lengths, &out)
}

/// `aclnnSlice` along each of `axes`.
#[operator(slice_v2)]
#[takes(self_: FLOATS + BOOL + I8 + U8 + INDICES)]
fn aclnnSliceV2(self_: Input, starts: Ints, ends: Ints, axes: Ints, steps: Ints, out: Output) -> Plan {
    ensure!(
        [starts, ends, steps].iter().all(|it| it.len() == axes.len()),
        "starts, ends, axes and steps differ in length"
    );
    let mut view = self_.at_least_1d();
    for (index, dim) in self_.dims(axes)?.into_iter().enumerate() {
        view = sliced(&view, dim, starts[index], ends[index], steps[index])?;
    }
    of_one_type(copy_view(&view, &out.at_least_1d())?, &self_, &[&out])
}

/// A matrix whose rows are the dimensions before `axis`, and whose columns are the others.
#[operator(flatten)]
#[takes(self_: EVERY - COMPLEX - F64)]
fn aclnnFlatten(self_: Input, axis: i64, out: Output) -> Plan {
    let (rows, columns) = self_.shape().split_at(self_.dim(axis)?);
    let shape = [rows.iter().product(), columns.iter().product()];
    out.expect_shape(&shape)?;
    let job = match out.reshape(self_.shape()) {
        Some(view) => copy(&self_, &view)?,
        None => {
            let dense = TensorMut::zeros(self_.dtype(), &shape);
            copy(&self_, &dense.start(self_.shape())?)?.then(copy(&dense, &out)?)
        }
    };
    of_one_type(job, &self_, &[&out])
}
