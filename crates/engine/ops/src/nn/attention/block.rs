//! A block of queries, and its products with keys and values.

use std::ops::Range;

use super::super::cache::block_number;
use super::problem::{Attention, REPEATS};
use super::sequence::{Sequence, row_start};
use super::stored::Stored;
use crate::blocks::runs;
use crate::matmul::{Factor, Product};
use crate::rows::each;
use crate::{Result, Tensor, scratch};

/// The most queries in a block, over all its heads. A tall block packs its keys less often, and computes more of what
/// a causal mask hides, which only long sequences repay.
fn height(queries: usize) -> usize {
    if (2..1024).contains(&queries) { 96 } else { 192 }
}

#[inline(never)]
pub(super) fn multiply(values: &mut [f32], factor: f32) {
    each!(f32, for value in values => value * factor);
}

/// Makes `values` that many zeros, in the memory that it has.
pub(super) fn clear<T: Copy + Default>(values: &mut Vec<T>, len: usize) {
    values.clear();
    scratch::reserve(values, len);
    values.resize(len, T::default());
}

/// Some queries of one sequence, in heads that share their keys. Its rows are those of each head in turn.
pub(super) struct Block {
    number: usize,
    heads: Range<usize>,
    pub queries: Range<usize>,
    /// The number of the sequence's first score among all, for dropout.
    pub first_pair: usize,
}

impl Attention {
    /// For each sequence and head of the keys, its blocks.
    pub(super) fn blocks(&self) -> Vec<Block> {
        let group = self.heads() / self.key.heads();
        let mut blocks = Vec::new();
        let mut first_pair = 0;
        for (number, sequence) in self.sequences.iter().enumerate() {
            let count = sequence.queries.len();
            let together = (height(count) / count.max(1)).max(1);
            for shared in 0..self.key.heads() {
                for heads in runs(shared * group..(shared + 1) * group, together) {
                    scratch::reserve(&mut blocks, count.div_ceil(height(count)));
                    let block = |queries| Block { number, heads: heads.clone(), queries, first_pair };
                    blocks.extend(runs(0..count, height(count)).map(block));
                }
            }
            first_pair += self.pairs(sequence);
        }
        blocks
    }
}

impl Block {
    pub fn rows(&self) -> usize {
        self.heads.len() * self.queries.len()
    }

    /// The sequence's number, the head, and the query within the sequence.
    pub fn place(&self, row: usize) -> [usize; 3] {
        [self.number, self.heads.start + row / self.queries.len(), self.queries.start + row % self.queries.len()]
    }

    pub fn sequence<'a>(&self, attention: &'a Attention) -> &'a Sequence {
        &attention.sequences[self.number]
    }

    /// The sequence's number, and the head of the keys.
    pub fn keys(&self, attention: &Attention) -> [usize; 2] {
        [self.number, self.heads.start / (attention.heads() / attention.key.heads())]
    }

    /// Where a row starts in a tensor that is shaped like the query.
    pub fn start(&self, attention: &Attention, tensor: &Tensor, row: usize) -> usize {
        let (sequence, [_, head, query]) = (self.sequence(attention), self.place(row));
        row_start(tensor, [sequence.batch, head, sequence.queries.start + query])
    }

    /// Where a row starts in one of the [`Saved`](super::problem::Saved) statistics.
    pub fn saved_start(&self, attention: &Attention, statistic: &Tensor, is_by_sequence: bool, row: usize) -> usize {
        if !is_by_sequence {
            return self.start(attention, statistic, row);
        }
        let (sequence, [_, head, query]) = (self.sequence(attention), self.place(row));
        let before = sequence.batch * attention.query.shape()[2] + sequence.queries.start;
        (before * attention.heads() + head * sequence.queries.len() + query) * REPEATS
    }

    /// Reads its rows of a tensor that is shaped like the query, times `factor`.
    pub fn load(&self, attention: &Attention, tensor: &Tensor, factor: f32, into: &mut Vec<f32>) {
        let size = tensor.shape()[3];
        clear(into, self.rows() * size);
        for row in (0..self.rows()).step_by(self.queries.len()) {
            tensor.read(self.start(attention, tensor, row), &mut into[row * size..][..self.queries.len() * size]);
        }
        multiply(into, factor);
    }

    /// Adds the inner product of each of `rows` with each of the stored `keys`.
    pub fn add_dots(
        &self,
        attention: &Attention,
        rows: &[f32],
        stored: &Stored,
        keys: &Range<usize>,
        sums: &mut [f32],
    ) -> Result {
        stored.for_matrices(attention, self.keys(attention), keys, &mut |which, matrix| {
            let (sizes, a) = ([self.rows(), which.len(), stored.size()], Factor::in_slice(rows, stored.size(), false));
            Product { count: 1, sizes, a, b: matrix.transposed() }.add_here(
                0..self.rows(),
                &mut sums[which.start..],
                keys.len(),
            );
        })
    }

    /// Adds the stored `keys`, each times its one of a row's `weights`.
    pub fn add_weighted(
        &self,
        attention: &Attention,
        weights: &[f32],
        stored: &Stored,
        keys: &Range<usize>,
        sums: &mut [f32],
    ) -> Result {
        stored.for_matrices(attention, self.keys(attention), keys, &mut |which, b| {
            let a = Factor::in_slice(&weights[which.start..], keys.len(), false);
            let sizes = [self.rows(), stored.size(), which.len()];
            Product { count: 1, sizes, a, b }.add_here(0..self.rows(), sums, stored.size());
        })
    }
}

impl Stored {
    /// Visits `keys` of a head of a sequence as matrices with a row for each, and says which of `keys` each has.
    fn for_matrices(
        &self,
        attention: &Attention,
        [number, head]: [usize; 2],
        keys: &Range<usize>,
        visit: &mut dyn FnMut(Range<usize>, Factor<f32>),
    ) -> Result {
        let (tensor, sequence) = (self.of(number), &attention.sequences[number]);
        let (rows, size) = (self.rows(number), self.size());
        let mut key = keys.start;
        while key < keys.end {
            let (outer, row) = match &attention.block_table {
                Some(table) => (block_number(table, [number, key / rows], tensor.shape()[0])?, key % rows),
                None => (if self.tensors.len() > 1 { 0 } else { sequence.batch }, sequence.keys.start + key),
            };
            let count = (rows - row).min(keys.end - key);
            let matrix = tensor.select(0, outer).select(0, head).narrow(0, row, count);
            let which = key - keys.start..key - keys.start + count;
            if self.scale.is_some() {
                let mut values = matrix.to_vec::<f32>();
                for (factor, is_scale) in [(&self.offset, false), (&self.scale, true)] {
                    let Some(factor) = factor else { continue };
                    let factors = attention.spread_factor(self, factor)?.select(0, number).select(0, head);
                    let pairs = values.iter_mut().zip(factors.narrow(0, key, count).to_vec::<f32>());
                    pairs.for_each(|(value, factor)| *value = if is_scale { *value * factor } else { *value + factor });
                }
                visit(which, Factor::in_slice(&values, size, false));
            } else if matrix.rank() == 2 {
                visit(which, Factor::of(&matrix));
            } else {
                visit(which, Factor::reshaped(&matrix, count, size));
            }
            key += count;
        }
        Ok(())
    }
}
