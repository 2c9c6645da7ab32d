//! A block of queries, and its scores against a tile of keys.

use std::ops::Range;
use std::sync::OnceLock;

use super::super::random::{dropout_scale, mask_bits};
use super::{Attention, DropoutMask, Sequence, Stored};
use crate::matmul::{Dense, accumulate_product};
use crate::{Number, Result, Tensor, cpu, parallel, scratch};

/// The most queries in a block, over all its heads.
pub(super) const ROWS: usize = 128;
/// The most keys in a tile.
pub(super) const TILE: usize = 256;

/// Where a row of a tensor of four dimensions starts.
pub(super) fn row_start(tensor: &Tensor, [outer, head, row]: [usize; 3]) -> usize {
    let shape = tensor.shape();
    ((outer * shape[1] + head) * shape[2] + row) * shape[3]
}

pub(super) fn by_rows(values: &[f32]) -> Dense<'_> {
    Dense { values, by_columns: false }
}

pub(super) fn transposed(values: &[f32]) -> Dense<'_> {
    Dense { values, by_columns: true }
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
    queries: Range<usize>,
    /// The number of the sequence's first score among all, for dropout.
    first_pair: usize,
}

impl Attention {
    /// For each sequence and head of the keys, its blocks.
    pub(super) fn blocks(&self) -> Vec<Block> {
        let group = self.heads() / self.key.heads();
        let mut blocks = Vec::new();
        let mut first_pair = 0;
        for (number, sequence) in self.sequences.iter().enumerate() {
            let count = sequence.queries.len();
            let together = (ROWS / count.max(1)).max(1);
            for shared in 0..self.key.heads() {
                for heads in cut(shared * group..(shared + 1) * group, together) {
                    scratch::reserve(&mut blocks, count.div_ceil(ROWS));
                    let block = |queries| Block { number, heads: heads.clone(), queries, first_pair };
                    blocks.extend(cut(0..count, ROWS).map(block));
                }
            }
            first_pair += self.pairs(sequence);
        }
        blocks
    }

    /// Calls `body` with each of `0..count`, which together are all the work. Unless `is_serial`, threads share them.
    pub(super) fn share(
        &self,
        count: usize,
        is_serial: bool,
        body: &(dyn Fn(&mut Scorer, usize) -> Result + Sync),
    ) -> Result {
        // Loading a key costs about as much as multiplying it by 16 queries.
        let rows = |it: &Sequence| self.heads() * it.queries.len() / 16 + self.key.heads();
        let keys =
            self.sequences.iter().fold(0usize, |sum, it| sum.saturating_add(rows(it).saturating_mul(it.keys.len())));
        let cost = if is_serial { 0 } else { keys.saturating_mul(self.key.size()) / count.max(1) };
        let failure = OnceLock::new();
        parallel::for_ranges(count, cost, &|range| {
            let mut scorer = Scorer::new(self);
            if let Err(error) = range.into_iter().try_for_each(|index| body(&mut scorer, index)) {
                _ = failure.set(error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

fn cut(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(step).map(move |start| start..range.end.min(start + step))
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

    /// Where a row starts in one of the [`Saved`](super::Saved) statistics.
    pub fn saved_start(&self, attention: &Attention, statistic: &Tensor, is_by_sequence: bool, row: usize) -> usize {
        if !is_by_sequence {
            return self.start(attention, statistic, row);
        }
        let (sequence, [_, head, query]) = (self.sequence(attention), self.place(row));
        let before = sequence.batch * attention.query.shape()[2] + sequence.queries.start;
        (before * attention.heads() + head * sequence.queries.len() + query) * super::REPEATS
    }

    /// Reads its rows of a tensor that is shaped like the query, times `factor`.
    pub fn load(&self, attention: &Attention, tensor: &Tensor, factor: f32, into: &mut Vec<f32>) {
        let size = tensor.shape()[3];
        clear(into, self.rows() * size);
        for row in (0..self.rows()).step_by(self.queries.len()) {
            tensor.read(self.start(attention, tensor, row), &mut into[row * size..][..self.queries.len() * size]);
        }
        into.iter_mut().for_each(|value| *value *= factor);
    }
}

/// Computes scores, with memory that it keeps from one block to the next.
pub(super) struct Scorer<'a> {
    attention: &'a Attention,
    /// The block's queries, scaled.
    pub queries: Vec<f32>,
    rope_queries: Vec<f32>,
    /// For each row, whether each of `candidates` is hidden.
    hidden: Vec<u8>,
    candidates: Range<usize>,
    tile: Vec<f32>,
}

impl<'a> Scorer<'a> {
    fn new(attention: &'a Attention) -> Self {
        let (queries, rope_queries, hidden, candidates, tile) = Default::default();
        Self { attention, queries, rope_queries, hidden, candidates, tile }
    }

    /// Turns to `block`, and returns tiles that hold all the keys that it sees.
    pub fn start(&mut self, block: &Block) -> Vec<Range<usize>> {
        let attention = self.attention;
        block.load(attention, &attention.query, attention.scale as f32, &mut self.queries);
        if let Some((query, _)) = &attention.rope {
            block.load(attention, query, attention.scale as f32, &mut self.rope_queries);
        }
        cut(self.read_mask(block), TILE).collect()
    }

    /// Returns the keys from the first that a row sees to the last.
    fn read_mask(&mut self, block: &Block) -> Range<usize> {
        let sequence = block.sequence(self.attention);
        let Some(mask) = &self.attention.mask else { return 0..sequence.keys.len() };
        self.candidates = mask.candidates(sequence, &block.queries);
        let width = self.candidates.len();
        clear(&mut self.hidden, (block.rows() + 1) * width);
        let (seen, rows) = self.hidden.split_at_mut(width);
        for (row, hidden) in rows.chunks_mut(width.max(1)).enumerate() {
            mask.read(sequence, block.place(row), &self.candidates, hidden);
            seen.iter_mut().zip(hidden).for_each(|(seen, hides)| *seen |= u8::from(*hides == 0));
        }
        let first = seen.iter().position(|&seen| seen != 0).unwrap_or(0);
        let end = seen.iter().rposition(|&seen| seen != 0).map_or(0, |last| last + 1);
        self.candidates.start + first..self.candidates.start + end
    }

    /// A tile of the keys or the values.
    pub fn load(&mut self, block: &Block, stored: &Stored, keys: &Range<usize>) -> Result<&[f32]> {
        let len = keys.len() * stored.size();
        if self.tile.len() < len {
            clear(&mut self.tile, len);
        }
        let [number, head] = block.keys(self.attention);
        stored.load(self.attention, number, head, keys, &mut self.tile[..len])?;
        Ok(&self.tile[..len])
    }

    /// The block's scores for a tile, with minus infinity where hidden.
    pub fn score(&mut self, block: &Block, keys: &Range<usize>, scores: &mut Vec<f32>) -> Result {
        let attention = self.attention;
        let (rows, width) = (block.rows(), keys.len());
        clear(scores, rows * width);
        self.load(block, &attention.key, keys)?;
        accumulate_product([rows, width, attention.key.size()], by_rows(&self.queries), transposed(&self.tile), scores);
        if let Some((_, key)) = &attention.rope {
            self.load(block, key, keys)?;
            accumulate_product([rows, width, key.size()], by_rows(&self.rope_queries), transposed(&self.tile), scores);
        }
        if let Some((bias, factor)) = &attention.bias {
            let mut terms = [0f32; TILE];
            for (row, scores) in scores.chunks_mut(width).enumerate() {
                bias.read(row_start(bias, block.place(row)) + keys.start, &mut terms[..width]);
                scores.iter_mut().zip(&terms).for_each(|(score, term)| *score += term * *factor as f32);
            }
        }
        if attention.mask.is_some() {
            let hidden = self.hidden.chunks(self.candidates.len()).skip(1);
            for (scores, hidden) in scores.chunks_mut(width).zip(hidden) {
                hide(scores, &hidden[keys.start - self.candidates.start..]);
            }
        }
        Ok(())
    }

    /// Applies dropout to a value for each score of a tile.
    pub fn drop_out(&self, block: &Block, keys: &Range<usize>, values: &mut [f32]) -> Result {
        let Some((kept, dropped)) = &self.attention.dropout else { return Ok(()) };
        let sequence = block.sequence(self.attention);
        let scale = dropout_scale(*dropped)? as f32;
        let apply = |(value, keeps): (&mut f32, bool)| *value *= f32::truth(keeps) * scale;
        for (row, values) in values.chunks_mut(keys.len()).enumerate() {
            let [_, head, query] = block.place(row);
            let start = block.first_pair + (head * sequence.queries.len() + query) * sequence.keys.len() + keys.start;
            match kept {
                DropoutMask::Given(mask) => values.iter_mut().zip(mask_bits(mask, start, keys.len())).for_each(apply),
                DropoutMask::Drawn(generator) => {
                    values.iter_mut().zip((start..).map(|at| generator.keeps(at, *dropped))).for_each(apply)
                }
            }
        }
        Ok(())
    }
}

fn hide(scores: &mut [f32], hidden: &[u8]) {
    cpu::vectorized(
        #[inline(always)]
        || {
            for (score, &hides) in scores.iter_mut().zip(hidden) {
                *score = if hides != 0 { f32::NEG_INFINITY } else { *score };
            }
        },
    );
}
