//! The scores of a block of queries against a tile of keys.

use std::ops::Range;
use std::sync::OnceLock;

use super::super::random::{dropout_scale, mask_bits};
use super::block::{Block, clear};
use super::problem::{Attention, DropoutMask};
use super::sequence::{Sequence, row_start};
use crate::blocks::runs;
use crate::{Number, Result, cpu, parallel, scratch};

/// The most scores of a tile, which stay in the second cache.
pub(super) const SCORES: usize = 192 * 256;

impl Attention {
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

/// Computes scores, with memory that it keeps from one block to the next.
pub(super) struct Scorer<'a> {
    attention: &'a Attention,
    /// The block's queries, scaled.
    pub queries: Vec<f32>,
    rope_queries: Vec<f32>,
    /// For each row, whether each of `candidates` is hidden.
    hidden: Vec<u8>,
    candidates: Range<usize>,
}

impl<'a> Scorer<'a> {
    fn new(attention: &'a Attention) -> Self {
        let (queries, rope_queries, hidden, candidates) = Default::default();
        Self { attention, queries, rope_queries, hidden, candidates }
    }

    /// Turns to `block`, and returns tiles that hold all the keys that it sees.
    pub fn start(&mut self, block: &Block) -> Vec<Range<usize>> {
        let attention = self.attention;
        block.load(attention, &attention.query, attention.scale as f32, &mut self.queries);
        if let Some((query, _)) = &attention.rope {
            block.load(attention, query, attention.scale as f32, &mut self.rope_queries);
        }
        runs(self.read_mask(block), SCORES / block.rows() / 32 * 32).collect()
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

    /// The block's scores for a tile, with minus infinity where hidden.
    pub fn score(&self, block: &Block, keys: &Range<usize>, scores: &mut Vec<f32>) -> Result {
        let attention = self.attention;
        let (rows, width) = (block.rows(), keys.len());
        clear(scores, rows * width);
        block.add_dots(attention, &self.queries, &attention.key, keys, scores)?;
        if let Some((_, key)) = &attention.rope {
            block.add_dots(attention, &self.rope_queries, key, keys, scores)?;
        }
        if let Some((bias, factor)) = &attention.bias {
            let mut terms = scratch::zeros::<f32>(width);
            for (row, scores) in scores.chunks_mut(width).enumerate() {
                bias.read(row_start(bias, block.place(row)) + keys.start, &mut terms);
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
