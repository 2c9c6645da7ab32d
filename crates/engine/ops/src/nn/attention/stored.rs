//! Keys and values, wherever they lie.

use std::ops::Range;

use super::super::cache::block_number;
use super::Attention;
use crate::matmul::Factor;
use crate::{DType, Job, Result, Tensor, ensure};

/// Keys or values.
pub struct Stored {
    /// One for all sequences, or one for each. They are `[batch or blocks, heads, rows, size]`, where the size may be
    /// split over several dimensions.
    tensors: Vec<Tensor>,
    /// An int8 element stands for `(element + offset) * scale`. These broadcast to `[sequences, heads, keys, size]`.
    pub scale: Option<Tensor>,
    pub offset: Option<Tensor>,
}

impl Stored {
    pub fn new(tensors: Vec<Tensor>) -> Result<Self> {
        ensure!(!tensors.is_empty(), "the list of keys or of values is empty");
        Ok(Self { tensors, scale: None, offset: None })
    }

    pub fn first(&self) -> &Tensor {
        &self.tensors[0]
    }

    pub fn heads(&self) -> usize {
        self.first().shape()[1]
    }

    pub fn size(&self) -> usize {
        self.first().shape()[3..].iter().product()
    }

    /// The tensor that holds a sequence.
    fn of(&self, number: usize) -> &Tensor {
        self.tensors.get(number).unwrap_or(self.first())
    }

    /// How many rows there are for a sequence, or in a block.
    pub fn rows(&self, number: usize) -> usize {
        self.of(number).shape()[2]
    }

    pub(super) fn list<'a>(&'a mut self, inputs: &mut Vec<&'a mut Tensor>) {
        inputs.extend(&mut self.tensors);
        inputs.extend(&mut self.scale);
        inputs.extend(&mut self.offset);
    }

    pub(super) fn check(&self, attention: &Attention, size: usize) -> Result {
        let Attention { query, key, sequences, block_table, .. } = attention;
        let name = self.first().name();
        let count = self.tensors.len();
        let is_list = count > 1;
        ensure!(
            !is_list || count == sequences.len(),
            "{name} lists {count} tensors, for {} sequences",
            sequences.len()
        );
        ensure!(
            !is_list || block_table.is_none(),
            "{name} lists {count} tensors, and with a block table must list one"
        );
        let outer = match block_table {
            Some(_) => key.first().shape()[0],
            None if is_list => 1,
            None => query.shape()[0],
        };
        for (number, tensor) in self.tensors.iter().enumerate() {
            tensor.expect_dtype(&[if self.scale.is_some() { DType::I8 } else { query.dtype() }])?;
            let shape = tensor.shape();
            let given = [shape[0], shape[1], shape[2], shape[3..].iter().product()];
            let needed = [outer, key.heads(), key.rows(number), size];
            ensure!(
                given == needed,
                "the batch or blocks, heads, rows and head size of {name} are {given:?}, and must be {needed:?}"
            );
        }
        let mut blocks = 1;
        if let Some(table) = block_table {
            table.expect_dtype(&[DType::I32])?;
            table.expect_rank(2)?;
            let (name, shape) = (table.name(), table.shape());
            ensure!(shape[0] >= sequences.len(), "{name} has shape {shape:?}, for {} sequences", sequences.len());
            blocks = shape[1];
        }
        for (number, sequence) in sequences.iter().enumerate() {
            let (needed, room) = (sequence.keys.end, blocks.saturating_mul(self.rows(number)));
            let holder = block_table.as_ref().map_or(name, Tensor::name);
            ensure!(needed <= room, "the lengths ask for {needed} keys, and {holder} has room for {room}");
        }
        for factor in self.scale.iter().chain(&self.offset) {
            factor.expect_float()?;
            self.spread(attention, factor)?;
        }
        Ok(())
    }

    /// Says that `job` reads only the rows of a paged cache that the queries may see.
    pub(super) fn declare_blocks(&self, attention: &Attention, job: Job) -> Job {
        let Some(table) = attention.block_table.clone() else { return job };
        let seen: Vec<_> =
            attention.sequences.iter().map(|it| attention.candidates(it, &(0..it.queries.len()))).collect();
        let cache = self.first().clone();
        let (blocks, rows) = (cache.shape()[0], self.rows(0));
        let find = move |visit: &mut dyn FnMut(Tensor)| {
            for (number, keys) in seen.iter().enumerate().filter(|(_, keys)| !keys.is_empty()) {
                for column in keys.start / rows..keys.end.div_ceil(rows) {
                    // A wrong number fails the job only if the mask lets it be used.
                    if let Ok(block) = block_number(&table, [number, column], blocks) {
                        visit(cache.select(0, block).narrow(1, 0, rows.min(keys.end - column * rows)));
                    }
                }
            }
            Ok(())
        };
        job.using_parts(self.first(), Box::new(find))
    }

    fn spread(&self, attention: &Attention, factor: &Tensor) -> Result<Tensor> {
        factor.broadcast_to(&[
            attention.sequences.len(),
            self.heads(),
            factor.shape()[2].max(attention.longest[1]),
            self.size(),
        ])
    }

    /// Visits `keys` of a head of a sequence as matrices with a row for each, and says which of `keys` each has.
    pub(super) fn for_matrices(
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
                    let factors = self.spread(attention, factor)?.select(0, number).select(0, head);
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
