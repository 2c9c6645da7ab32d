//! All that says what attention computes.

use std::ops::Range;

use super::super::random::Generator;
use super::mask::Mask;
use super::sequence::Sequence;
use super::stored::Stored;
use crate::{Result, Tensor, TensorMut};

/// Which probabilities dropout keeps.
pub enum DropoutMask {
    Given(Tensor),
    Drawn(Generator),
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

pub(super) const REPEATS: usize = 8;

impl Attention {
    /// Plain attention. The other fields start empty.
    pub fn new(query: Tensor, key: Stored, value: Stored, sequences: Vec<Sequence>, scale: f64) -> Self {
        let (rope, block_table, bias, mask, dropout, sinks) = Default::default();
        let longer =
            |[queries, keys]: [usize; 2], it: &Sequence| [queries.max(it.queries.len()), keys.max(it.keys.len())];
        let longest = sequences.iter().fold([0; 2], longer);
        Self { query, key, value, rope, sequences, longest, block_table, scale, bias, mask, dropout, sinks }
    }

    pub(super) fn heads(&self) -> usize {
        self.query.shape()[1]
    }

    /// A mask or a bias as `[sequences, heads, queries, keys]`. It may have more rows and columns than are needed.
    pub(super) fn spread(&self, tensor: &Tensor) -> Result<Tensor> {
        let [queries, keys] = self.longest;
        let mut given = tensor.shape().iter().rev();
        let [keys, queries] = [keys, queries].map(|needed| given.next().map_or(needed, |&size| size.max(needed)));
        tensor.broadcast_to(&[self.sequences.len(), self.heads(), queries, keys])
    }

    pub(super) fn inputs(&mut self) -> Vec<&mut Tensor> {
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
    pub(super) fn keep_apart_from(&mut self, outputs: &[&TensorMut]) -> Result {
        for input in self.inputs() {
            for output in outputs {
                *input = input.apart_from(output)?;
            }
        }
        Ok(())
    }

    /// The keys that any of `queries` may see.
    pub(super) fn candidates(&self, sequence: &Sequence, queries: &Range<usize>) -> Range<usize> {
        match &self.mask {
            _ if queries.is_empty() => 0..0,
            Some(mask) => mask.candidates(sequence, queries),
            None => 0..sequence.keys.len(),
        }
    }

    /// The scale or the offset of `stored` as `[sequences, heads, keys, size]`.
    pub(super) fn spread_factor(&self, stored: &Stored, factor: &Tensor) -> Result<Tensor> {
        let keys = factor.shape()[2].max(self.longest[1]);
        factor.broadcast_to(&[self.sequences.len(), stored.heads(), keys, stored.size()])
    }

    /// How many scores a sequence has.
    pub(super) fn pairs(&self, sequence: &Sequence) -> usize {
        self.heads() * sequence.queries.len() * sequence.keys.len()
    }

    /// Whether some rows of the query are in no sequence.
    pub(super) fn has_padding(&self) -> bool {
        let shape = self.query.shape();
        self.sequences.iter().map(|it| it.queries.len()).sum::<usize>() < shape[0] * shape[2]
    }
}
