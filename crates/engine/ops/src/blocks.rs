//! The order in which to go through tensors, and how much to take at a time.

use std::ops::Range;

use crate::sorting::outermost_first;
use crate::{DType, Result, Tensor, TensorMut};

/// Elements handled at a time: few enough that a block of each operand stays in the first cache.
pub(crate) const BLOCK: usize = 1024;

/// `range` in runs of at most `len`.
pub(crate) fn runs(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let run = start..range.end.min(start + len);
        start = run.end;
        (!run.is_empty()).then_some(run)
    })
}

/// The start and the length of each block of `range`.
pub(crate) fn blocks(range: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    runs(range, BLOCK).map(|run| (run.start, run.len()))
}

/// The runs of a transposed tensor that share a cache line.
const BAND: usize = 16;
/// The most elements in a band, which should stay in the second cache.
const LARGEST_BAND: usize = 1 << 17;

/// How many rows of `len` elements to take at a time.
pub(crate) fn rows_at_once(len: usize, is_transposed: bool) -> usize {
    match len.max(1) {
        len if is_transposed => (BLOCK / len).max(BAND.min(LARGEST_BAND / len)).max(1),
        // One at a time, they can be used where they lie.
        len if len > BLOCK / 2 => 1,
        len => BLOCK / len,
    }
}

/// Elements cut into blocks, each of which is whole runs or lies in one.
#[derive(Clone, Copy)]
pub(crate) struct Cuts {
    count: usize,
    /// No block crosses a multiple of this.
    stretch: usize,
    per_stretch: usize,
    /// The size of a whole block.
    pub step: usize,
}

impl Cuts {
    /// `count` is a multiple of `run`, and neither is 0. A long run is cut every `longest` elements.
    pub fn new(count: usize, run: usize, longest: usize, is_transposed: bool) -> Self {
        let (stretch, step) = match rows_at_once(run, is_transposed) {
            1 => (run, longest.min(run)),
            rows => (count, rows * run),
        };
        Self { count, stretch, per_stretch: stretch.div_ceil(step), step }
    }

    /// For tensors of one shape, which is not empty. Those of a type that `is_direct` need no buffer.
    pub fn through(inputs: &[Tensor], outputs: &[TensorMut], is_direct: &dyn Fn(DType) -> bool) -> Self {
        let count = outputs[0].count();
        let mut run = count;
        let mut is_transposed = false;
        // Each start of a block stalls the streams from memory, but buffers should stay in the first cache.
        let mut longest = 16 * BLOCK;
        for tensor in inputs.iter().chain(outputs.iter().map(|output| &**output)) {
            let (len, stride) = tensor.layout().run();
            run = run.min(len);
            is_transposed |= tensor.layout().is_transposed();
            longest = longest.min(match stride {
                0 if len == count => 3 * BLOCK,
                1 if is_direct(tensor.dtype()) => longest,
                _ => BLOCK,
            });
        }
        Self::new(count, run, longest, is_transposed)
    }

    pub fn blocks(&self) -> usize {
        self.count / self.stretch * self.per_stretch
    }

    pub fn block(&self, index: usize) -> Range<usize> {
        let base = index / self.per_stretch * self.stretch;
        let start = base + index % self.per_stretch * self.step;
        start..(start + self.step).min(base + self.stretch)
    }
}

/// Broadcasts the operands to `out`, and orders all dimensions as `out`'s lie in memory. If an operand lies across
/// that order, its innermost dimension comes last but one, so that its patches use whole cache lines.
pub(crate) fn align(operands: &[&Tensor], out: &TensorMut) -> Result<(Vec<Tensor>, TensorMut)> {
    let mut aligned = Vec::with_capacity(operands.len());
    let mut is_flat = out.layout().flat_stride().is_some();
    for operand in operands {
        let operand = operand.broadcast_to(out.shape())?;
        is_flat &= operand.layout().flat_stride().is_some();
        aligned.push(operand);
    }
    if is_flat {
        return Ok((aligned, out.clone()));
    }
    let mut order = outermost_first(out.layout().strides());
    if let Some(last) = order.iter().rposition(|&dim| out.shape()[dim] > 1) {
        let across = aligned.iter().find_map(|operand| {
            let step = |place: usize| operand.layout().strides()[order[place]].abs();
            (0..last).find(|&place| step(place) == 1 && step(last) > 1 && out.shape()[order[place]] >= BAND / 2)
        });
        if let Some(place) = across {
            let dim = order.remove(place);
            order.insert(last - 1, dim);
        }
    }
    for operand in &mut aligned {
        *operand = operand.permute(&order);
    }
    Ok((aligned, out.permute(&order)))
}
