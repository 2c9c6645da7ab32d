//! The backward pass, which computes the probabilities again.

use std::ops::Range;

use super::super::softmax::exponentiate;
use super::block::{Block, multiply};
use super::problem::{Attention, Saved};
use super::scores::Scorer;
use super::sequence::row_start;
use crate::copy::copy;
use crate::matmul::{Dense, accumulate_product};
use crate::{DType, Job, Plan, Result, Scalar, Tensor, TensorMut, scratch};

struct Backward {
    attention: Attention,
    out: Tensor,
    saved: Saved<Tensor>,
    grad: Tensor,
    /// The gradients of the query, key and value.
    outs: [TensorMut; 3],
    /// The sums of the bias's gradient, spread as it is.
    bias_sums: Option<TensorMut>,
}

/// A block's values for each score of some keys.
struct Tile {
    keys: Range<usize>,
    probabilities: Vec<f32>,
    grads: Vec<f32>,
}

impl Attention {
    /// `outs` are the gradients of the query, key and value. Not for block tables, lists, rope parts or sinks.
    pub fn backward(
        mut self,
        [out, grad]: [Tensor; 2],
        saved: Saved<Tensor>,
        outs: [TensorMut; 3],
        bias_out: Option<TensorMut>,
    ) -> Plan {
        let bias_out = self.bias.as_ref().map(|(bias, _)| bias.clone()).zip(bias_out);
        let job = self.job(&out)?.reading([&out, &grad, &saved.peaks, &saved.totals]).writing(&outs);
        self.check_saved([&saved.peaks, &saved.totals], saved.is_by_sequence)?;
        grad.expect_float()?;
        grad.expect_shape(out.shape())?;
        for (input, out) in [&self.query, self.key.first(), self.value.first()].into_iter().zip(&outs) {
            out.expect_float()?;
            out.expect_shape(input.shape())?;
        }
        let (mut bias_sums, mut store) = (None, Job::default());
        if let Some((bias, out)) = bias_out {
            out.expect_float()?;
            out.expect_shape(bias.shape())?;
            let sums = TensorMut::zeros(DType::F32, out.shape());
            bias_sums = Some(sums.writable(self.spread(&sums)?));
            store = copy(&sums, &out)?;
        }
        let backward = Backward { attention: self, out, saved, grad, outs, bias_sums };
        Ok(job.step(move || backward.run()).then(store))
    }
}

impl Backward {
    fn run(mut self) -> Result {
        self.attention.keep_apart_from(&self.outs.each_ref())?;
        for out in &self.outs {
            for input in [&mut self.out, &mut self.grad, &mut self.saved.peaks, &mut self.saved.totals] {
                *input = input.apart_from(out)?;
            }
        }
        // For the rows that no block reaches.
        self.outs.iter().try_for_each(|out| copy(&Scalar::from(0.0), out)?.run())?;
        let attention = &self.attention;
        let blocks = attention.blocks();
        let groups: Vec<_> = blocks.chunk_by(|a, b| a.keys(attention) == b.keys(attention)).collect();
        // Elements of a broadcast bias coincide.
        attention.share(groups.len(), self.bias_sums.is_some(), &|scorer, index| self.add_group(scorer, groups[index]))
    }

    /// The blocks are all that use one head of the keys of one sequence.
    fn add_group(&self, scorer: &mut Scorer, blocks: &[Block]) -> Result {
        let sequence = blocks[0].sequence(&self.attention);
        let [_, head] = blocks[0].keys(&self.attention);
        let mut sums = [1, 2].map(|index| scratch::zeros(sequence.keys.len() * self.outs[index].shape()[3]));
        for block in blocks {
            self.add_block(scorer, block, &mut sums)?;
        }
        for (out, sums) in self.outs[1..].iter().zip(&sums) {
            out.write(row_start(out, [sequence.batch, head, sequence.keys.start]), sums);
        }
        Ok(())
    }

    /// The probabilities, and their gradients.
    fn tiles(&self, scorer: &mut Scorer, block: &Block, grad: &[f32]) -> Result<Vec<Tile>> {
        let Self { attention, saved, .. } = self;
        let mut tiles = Vec::new();
        for keys in scorer.start(block) {
            let mut probabilities = Vec::new();
            scorer.score(block, &keys, &mut probabilities)?;
            for (row, scores) in probabilities.chunks_mut(keys.len()).enumerate() {
                let (mut peak, mut total) = ([0f32], [0f32]);
                let start = block.saved_start(attention, &saved.peaks, saved.is_by_sequence, row);
                saved.peaks.read(start, &mut peak);
                saved.totals.read(start, &mut total);
                exponentiate(scores, peak[0]);
                if total[0] != 0.0 {
                    multiply(scores, total[0].recip());
                }
            }
            let mut grads = scratch::zeros(probabilities.len());
            block.add_dots(attention, grad, &attention.value, &keys, &mut grads)?;
            scorer.drop_out(block, &keys, &mut grads)?;
            tiles.push(Tile { keys, probabilities, grads });
        }
        Ok(tiles)
    }

    /// Turns the gradients of a row's probabilities into those of its scores.
    fn through_softmax(&self, block: &Block, row: usize, grad: &[f32], tiles: &mut [Tile]) {
        let of_row = |tile: &Tile| row * tile.keys.len()..(row + 1) * tile.keys.len();
        let (mut total, mut mean) = (0.0, 0.0);
        for tile in tiles.iter() {
            total += crate::rows::sum(&tile.probabilities[of_row(tile)]);
            mean += dot(&tile.probabilities[of_row(tile)], &tile.grads[of_row(tile)]);
        }
        // The two agree, but the output has been rounded. Ring attention needs it, having only some keys here.
        if (total - 1.0).abs() >= 1e-5 {
            let mut out = vec![0f32; grad.len()];
            self.out.read(block.start(&self.attention, &self.out, row), &mut out);
            mean = dot(grad, &out);
        }
        for tile in tiles {
            let range = of_row(tile);
            let pairs = tile.grads[range.clone()].iter_mut().zip(&tile.probabilities[range]);
            pairs.for_each(|(grad, probability)| *grad = (*grad - mean as f32) * probability);
        }
    }

    fn add_block(&self, scorer: &mut Scorer, block: &Block, [key_sums, value_sums]: &mut [Vec<f32>; 2]) -> Result {
        let attention = &self.attention;
        let (rows, size, value_size) = (block.rows(), attention.key.size(), attention.value.size());
        let mut grad = Vec::new();
        block.load(attention, &self.grad, 1.0, &mut grad);
        let mut tiles = self.tiles(scorer, block, &grad)?;
        for row in 0..rows {
            self.through_softmax(block, row, &grad[row * value_size..][..value_size], &mut tiles);
        }
        let mut query_sums = scratch::zeros::<f32>(rows * size);
        for Tile { keys, mut probabilities, grads } in tiles {
            let width = keys.len();
            scorer.drop_out(block, &keys, &mut probabilities)?;
            add_to_keys(&probabilities, &grad, [width, value_size, rows], &mut value_sums[keys.start * value_size..]);
            add_to_keys(&grads, &scorer.queries, [width, size, rows], &mut key_sums[keys.start * size..]);
            block.add_weighted(attention, &grads, &attention.key, &keys, &mut query_sums)?;
            if let (Some(sums), Some((_, factor))) = (&self.bias_sums, &attention.bias) {
                for (index, &grad) in grads.iter().enumerate() {
                    let at = row_start(sums, block.place(index / width)) + keys.start + index % width;
                    let mut sum = [0f32];
                    sums.read(at, &mut sum);
                    sums.write(at, &[sum[0] + grad * *factor as f32]);
                }
            }
        }
        multiply(&mut query_sums, attention.scale as f32);
        for row in 0..rows {
            self.outs[0].write(block.start(attention, &self.outs[0], row), &query_sums[row * size..][..size]);
        }
        Ok(())
    }
}

/// Adds each of `rows` to the sum of each key, times the weight of that row and key.
fn add_to_keys(weights: &[f32], rows: &[f32], sizes: [usize; 3], sums: &mut [f32]) {
    accumulate_product(
        sizes,
        Dense { values: weights, by_columns: true },
        Dense { values: rows, by_columns: false },
        sums,
    );
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0f32; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).map(f64::from).sum()
}
