//! The forward pass. Each tile updates a running maximum and sum of the softmax.

use super::super::softmax::{exponentiate, peak};
use super::block::{Block, multiply};
use super::problem::{Attention, REPEATS, Saved};
use super::scores::Scorer;
use crate::copy::copy;
use crate::{DType, Plan, Result, Scalar, TensorMut, scratch};

/// What is kept of each query's softmax.
pub enum Statistics {
    Nothing,
    Saved(Saved<TensorMut>),
    /// The logarithm of the sum of the scores' exponentials, with a size of 1. It is infinite where no key is seen.
    LogSumExp(TensorMut),
}

impl Statistics {
    /// Each tensor, with its value for a query that sees no key.
    fn tensors(&self) -> Vec<(&TensorMut, f64)> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Saved(saved) => vec![(&saved.peaks, f32::MIN.into()), (&saved.totals, 0.0)],
            Self::LogSumExp(logarithms) => vec![(logarithms, f64::INFINITY)],
        }
    }
}

impl Attention {
    /// A query that sees no key gets zeros.
    pub fn forward(mut self, out: TensorMut, statistics: Statistics) -> Plan {
        let job = self.job(&out)?;
        match &statistics {
            Statistics::Nothing => {}
            Statistics::Saved(saved) => self.check_saved([&saved.peaks, &saved.totals], saved.is_by_sequence)?,
            Statistics::LogSumExp(logarithms) => {
                logarithms.expect_dtype(&[DType::F32])?;
                logarithms.expect_shape(&[&self.query.shape()[..3], &[1]].concat())?;
            }
        }
        let job = job.writing([&out]).writing(statistics.tensors().into_iter().map(|(tensor, _)| tensor));
        Ok(job.step(move || {
            let mut outputs = statistics.tensors();
            outputs.push((&out, 0.0));
            self.keep_apart_from(&outputs.iter().map(|&(output, _)| output).collect::<Vec<_>>())?;
            if self.has_padding() {
                outputs.iter().try_for_each(|&(output, value)| copy(&Scalar::from(value), output)?.run())?;
            }
            let blocks = self.blocks();
            self.share(blocks.len(), false, &|scorer, index| self.attend(scorer, &blocks[index], &out, &statistics))
        }))
    }

    fn attend(&self, scorer: &mut Scorer, block: &Block, out: &TensorMut, statistics: &Statistics) -> Result {
        let (rows, size) = (block.rows(), self.value.size());
        let mut sums = scratch::zeros::<f32>(rows * size);
        let mut peaks = vec![f32::MIN; rows];
        let mut totals = vec![0.0; rows];
        if let Some(sinks) = &self.sinks {
            for row in 0..rows {
                sinks.read(block.place(row)[1], &mut peaks[row..=row]);
                totals[row] = if peaks[row] == f32::NEG_INFINITY { 0.0 } else { 1.0 };
                peaks[row] = peaks[row].max(f32::MIN);
            }
        }
        let mut scores = Vec::new();
        for keys in scorer.start(block) {
            scorer.score(block, &keys, &mut scores)?;
            for (row, scores) in scores.chunks_mut(keys.len()).enumerate() {
                let highest = peak(scores);
                if highest > peaks[row] {
                    if totals[row] != 0.0 {
                        let factor = (peaks[row] - highest).exp();
                        totals[row] *= factor;
                        multiply(&mut sums[row * size..][..size], factor);
                    }
                    peaks[row] = highest;
                }
                totals[row] += exponentiate(scores, peaks[row]);
            }
            scorer.drop_out(block, &keys, &mut scores)?;
            block.add_weighted(self, &scores, &self.value, &keys, &mut sums)?;
        }
        for (row, (peak, total)) in peaks.into_iter().zip(totals).enumerate() {
            let sums = &mut sums[row * size..][..size];
            if total != 0.0 {
                multiply(sums, total.recip());
            }
            out.write(block.start(self, out, row), sums);
            match statistics {
                Statistics::Nothing => {}
                Statistics::Saved(Saved { peaks, totals, is_by_sequence }) => {
                    let start = block.saved_start(self, peaks, *is_by_sequence, row);
                    peaks.write(start, &[peak; REPEATS]);
                    totals.write(start, &[total; REPEATS]);
                }
                Statistics::LogSumExp(logarithms) => {
                    let logarithm = if total == 0.0 { f32::INFINITY } else { peak + total.ln() };
                    logarithms.write(block.start(self, logarithms, row), &[logarithm]);
                }
            }
        }
        Ok(())
    }
}
