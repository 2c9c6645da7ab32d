//! Scaled dot-product attention and its gradients, in fp32.
//!
//! A block of queries meets its keys one tile at a time, so memory is linear in the length of a sequence.

mod backward;
mod block;
mod forward;
mod mask;
mod scores;
mod stored;

use std::ops::Range;

pub use forward::Statistics;
pub use mask::{Mask, TRIANGLE, Window};
pub use stored::Stored;

use super::random::{Generator, dropout_scale, expect_mask};
use crate::{DType, Job, Layout, Result, Tensor, TensorMut, ensure};

/// Which probabilities dropout keeps.
pub enum DropoutMask {
    Given(Tensor),
    Drawn(Generator),
}

/// Queries, and the keys that they attend to. Both are rows of one entry of the batch, unless the keys are in blocks.
pub struct Sequence {
    pub batch: usize,
    pub queries: Range<usize>,
    pub keys: Range<usize>,
}

/// Tensors are `[batch, heads, rows, size]`. Keys and values may have fewer heads, which the queries share.
pub struct Attention {
    pub query: Tensor,
    pub key: Stored,
    pub value: Stored,
    /// More elements of each query and key.
    pub rope: Option<(Tensor, Stored)>,
    /// No two share a query. What belongs to none gets zeros.
    pub sequences: Vec<Sequence>,
    /// The most queries, and the most keys, of any sequence.
    pub longest: [usize; 2],
    /// For each sequence, the entries of the keys' first dimension that hold its keys, in order.
    pub block_table: Option<Tensor>,
    pub scale: f64,
    /// Added to the scaled scores, times the factor. It is [spread](Self::spread).
    pub bias: Option<(Tensor, f64)>,
    pub mask: Option<Mask>,
    /// With the probability of a drop.
    pub dropout: Option<(DropoutMask, f64)>,
    /// For each head, the score of one more key, whose value is zero.
    pub sinks: Option<Tensor>,
}

/// What the forward pass of training keeps for the backward pass: for each query of each head, 8 times the same number.
pub struct Saved<T> {
    /// The largest score.
    pub peaks: T,
    /// The sum of the exponentials of the scores' distances from the peak.
    pub totals: T,
    /// Whether they hold one `[heads, queries, 8]` for each sequence in turn. If not, they are shaped like the query.
    pub is_by_sequence: bool,
}

const REPEATS: usize = 8;

impl Attention {
    /// Plain attention. The other fields start empty.
    pub fn new(query: Tensor, key: Stored, value: Stored, sequences: Vec<Sequence>, scale: f64) -> Self {
        let (rope, block_table, bias, mask, dropout, sinks) = Default::default();
        let longer =
            |[queries, keys]: [usize; 2], it: &Sequence| [queries.max(it.queries.len()), keys.max(it.keys.len())];
        let longest = sequences.iter().fold([0; 2], longer);
        Self { query, key, value, rope, sequences, longest, block_table, scale, bias, mask, dropout, sinks }
    }

    fn heads(&self) -> usize {
        self.query.shape()[1]
    }

    /// A mask or a bias as `[sequences, heads, queries, keys]`. It may have more rows and columns than are needed.
    fn spread(&self, tensor: &Tensor) -> Result<Tensor> {
        let [queries, keys] = self.longest;
        let mut given = tensor.shape().iter().rev();
        let [keys, queries] = [keys, queries].map(|needed| given.next().map_or(needed, |&size| size.max(needed)));
        tensor.broadcast_to(&[self.sequences.len(), self.heads(), queries, keys])
    }

    fn inputs(&mut self) -> Vec<&mut Tensor> {
        let mut inputs = vec![&mut self.query];
        self.key.list(&mut inputs);
        self.value.list(&mut inputs);
        if let Some((query, key)) = &mut self.rope {
            inputs.push(query);
            key.list(&mut inputs);
        }
        inputs.extend(&mut self.block_table);
        inputs.extend(&mut self.sinks);
        inputs.extend(self.bias.as_mut().map(|(bias, _)| bias));
        inputs.extend(self.mask.as_mut().map(|mask| &mut mask.tensor));
        if let Some((DropoutMask::Given(mask), _)) = &mut self.dropout {
            inputs.push(mask);
        }
        inputs
    }

    /// Replaces the inputs that `outputs` overlap by copies. Only a running job can.
    fn keep_apart_from(&mut self, outputs: &[&TensorMut]) -> Result {
        for input in self.inputs() {
            for output in outputs {
                *input = input.apart_from(output)?;
            }
        }
        Ok(())
    }

    fn check_shapes(&self, out: &Tensor) -> Result {
        let &[batch, heads, rows, size] = self.query.shape() else { return self.query.expect_rank(4) };
        self.query.expect_dtype(&[DType::F16, DType::Bf16, DType::F32])?;
        out.expect_dtype(&[self.query.dtype()])?;
        let shared = self.key.heads();
        ensure!(shared > 0 && heads % shared == 0, "{heads} heads of queries cannot share {shared} of keys");
        out.expect_shape(&[batch, heads, rows, self.value.size()])?;
        self.key.check(self, size)?;
        self.value.check(self, self.value.size())?;
        if let Some((query, key)) = &self.rope {
            query.expect_dtype(&[self.query.dtype()])?;
            query.expect_shape(&[batch, heads, rows, key.size()])?;
            key.check(self, key.size())?;
        }
        for Sequence { queries, .. } in &self.sequences {
            ensure!(queries.end <= rows, "the lengths ask for {} queries, and query has {rows}", queries.end);
        }
        Ok(())
    }

    /// Checks all but the statistics, and returns a job that reads the inputs.
    fn job(&mut self, out: &Tensor) -> Result<Job> {
        self.check_shapes(out)?;
        if let Some(sinks) = &self.sinks {
            sinks.expect_float()?;
            sinks.expect_shape(&[self.heads()])?;
        }
        if let Some((bias, factor)) = &self.bias {
            bias.expect_float()?;
            self.bias = Some((self.spread(bias)?, *factor));
        }
        if let Some(mut mask) = self.mask.take() {
            mask.tensor.expect_dtype(&[DType::Bool, DType::U8, DType::I8])?;
            if !mask.is_triangle {
                mask.tensor = self.spread(&mask.tensor)?;
            }
            self.mask = Some(mask);
        }
        let [queries, keys] = self.longest;
        Layout::check_shape(&[self.sequences.len(), self.heads(), queries, keys])?;
        if let Some((kept, dropped)) = &self.dropout {
            dropout_scale(*dropped)?;
            if let DropoutMask::Given(mask) = kept {
                expect_mask(mask, self.sequences.iter().map(|it| self.pairs(it)).sum())?;
            }
        }
        // Not by the lengths, which change between the replays of a graph while its workspace stays.
        let mut job = Job::default().with_temporary(scores::SCORES, DType::F32);
        for stored in [&self.key, &self.value].into_iter().chain(self.rope.as_ref().map(|(_, key)| key)) {
            job = stored.declare_blocks(self, job);
        }
        Ok(job.reading(self.inputs().into_iter().map(|input| &*input)))
    }

    /// The keys that any of `queries` may see.
    fn candidates(&self, sequence: &Sequence, queries: &Range<usize>) -> Range<usize> {
        match &self.mask {
            _ if queries.is_empty() => 0..0,
            Some(mask) => mask.candidates(sequence, queries),
            None => 0..sequence.keys.len(),
        }
    }

    /// How many scores a sequence has.
    fn pairs(&self, sequence: &Sequence) -> usize {
        self.heads() * sequence.queries.len() * sequence.keys.len()
    }

    fn check_saved(&self, statistics: [&Tensor; 2], is_by_sequence: bool) -> Result {
        let shape = [&self.query.shape()[..3], &[REPEATS]].concat();
        for statistic in statistics {
            statistic.expect_dtype(&[DType::F32])?;
            if !is_by_sequence || statistic.count() != Layout::count_bound(&shape) {
                statistic.expect_shape(&shape)?;
            }
        }
        Ok(())
    }

    /// Whether some rows of the query are in no sequence.
    fn has_padding(&self) -> bool {
        let shape = self.query.shape();
        self.sequences.iter().map(|it| it.queries.len()).sum::<usize>() < shape[0] * shape[2]
    }
}
