//! Walking through tensors a block at a time.

use std::ops::Range;

use crate::sorting::outermost_first;
use crate::{Result, Tensor, TensorMut};

/// Elements handled at a time: few enough that a block of each operand stays in the first cache.
pub(crate) const BLOCK: usize = 1024;

/// The start and the length of each block of `range`.
pub(crate) fn blocks(range: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    range.clone().step_by(BLOCK).map(move |start| (start, BLOCK.min(range.end - start)))
}

/// Broadcasts the operands to `out`, and orders all dimensions as `out`'s lie in memory.
pub(crate) fn align(operands: &[&Tensor], out: &TensorMut) -> Result<(Vec<Tensor>, TensorMut)> {
    let order = outermost_first(out.layout().strides());
    let mut aligned = Vec::with_capacity(operands.len());
    for operand in operands {
        aligned.push(operand.broadcast_to(out.shape())?.permute(&order));
    }
    Ok((aligned, out.permute(&order)))
}
