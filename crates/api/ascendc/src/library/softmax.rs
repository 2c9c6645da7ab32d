//! Softmax and its relatives. Numbers: the rows, the padded and the used length of each, and how often a row's
//! statistics are repeated, or 0 for a whole block.

use dtype::cpu::vectorized;
use kernel::{CLEAN, Outcome};
use ops::Real;

use crate::call::{Call, Table, Tensor};

pub const TABLE: Table = &[
    ("SoftMax", |call| softmax(call, |share| share)),
    // The vendor's takes the logarithm to base 10.
    ("LogSoftMax", |call| softmax(call, f32::log10)),
    ("SimpleSoftMax", simple),
    ("SoftmaxFlash", |call| flash(call, true)),
    ("SoftmaxFlashV2", |call| flash(call, false)),
    ("SoftmaxFlashV3", flash_shifted),
    ("SoftmaxGrad", gradient),
    ("AdjustSoftMaxRes", adjust),
];

#[derive(Clone, Copy)]
struct Row {
    index: usize,
    first: usize,
    len: usize,
    repeated: usize,
}

impl Row {
    fn width(self, tensor: &Tensor) -> usize {
        if self.repeated == 0 { tensor.per_block() } else { self.repeated }
    }

    fn get(self, call: &mut Call, tensor: &Tensor) -> Outcome<f32> {
        Ok(call.take(tensor, self.index * self.width(tensor), 1)?[0])
    }

    fn set(self, call: &mut Call, tensor: &Tensor, value: f32) -> Outcome {
        if tensor.exists() {
            call.put(tensor, self.index * self.width(tensor), vec![value; self.width(tensor)])
        } else {
            Ok(())
        }
    }
}

fn each_row(call: &mut Call, mut work: impl FnMut(&mut Call, Row) -> Outcome) -> Outcome {
    let [rows, pitch, len, repeated] = call.sizes();
    call.check_volume(&[rows, pitch])?;
    (0..rows).try_for_each(|index| {
        call.mark = CLEAN;
        work(call, Row { index, first: index * pitch, len, repeated })
    })
}

/// Folds 16 lanes side by side, which a compiler can do with wide instructions.
#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let lanes = chunks.iter().fold([start; 16], |lanes, chunk| std::array::from_fn(|at| join(lanes[at], chunk[at])));
    lanes.iter().chain(rest).fold(start, |all, &value| join(all, value))
}

fn largest(values: &[f32]) -> f32 {
    vectorized(
        #[inline(always)]
        || fold(values, f32::NEG_INFINITY, |a, b| if b > a { b } else { a }),
    )
}

/// Replaces each value by the exponential of its distance from `shift`, and gives their sum.
fn exponentiate(values: &mut [f32], shift: f32) -> f32 {
    vectorized(
        #[inline(always)]
        || {
            values.iter_mut().for_each(|value| *value = (*value - shift).exponential());
            fold(values, 0.0, |a, b| a + b)
        },
    )
}

/// Tensors: the result, the source, and the sums and maxima that it gives.
fn softmax(call: &mut Call, finish: impl Fn(f32) -> f32) -> Outcome {
    let [to, from, sums, maxima] = call.vector_operands()?;
    each_row(call, |call, row| {
        let mut values = call.take(&from, row.first, row.len)?;
        let max = largest(&values);
        let sum = exponentiate(&mut values, max);
        vectorized(
            #[inline(always)]
            || values.iter_mut().for_each(|value| *value = finish(*value / sum)),
        );
        call.put(&to, row.first, values)?;
        row.set(call, &sums, sum)?;
        row.set(call, &maxima, max)
    })
}

/// Tensors: as for [`softmax`], but the sums and maxima are given.
fn simple(call: &mut Call) -> Outcome {
    let [to, from, sums, maxima] = call.vector_operands()?;
    each_row(call, |call, row| {
        let (mut values, sum) = (call.take(&from, row.first, row.len)?, row.get(call, &sums)?);
        exponentiate(&mut values, row.get(call, &maxima)?);
        call.put(&to, row.first, values.iter().map(|value| value / sum).collect())
    })
}

/// Tensors: as for [`softmax`]; the factor for earlier results; the earlier sums and maxima; and these rows' own maxima.
/// The fifth number is whether there are earlier ones.
fn flash(call: &mut Call, divides: bool) -> Outcome {
    let [to, from, sums, maxima, factors, old_sums, old_maxima, own_maxima] = call.vector_operands()?;
    each_row(call, |call, row| {
        let mut values = call.take(&from, row.first, row.len)?;
        let own = largest(&values);
        let old =
            if call.number(4) != 0 { Some((row.get(call, &old_sums)?, row.get(call, &old_maxima)?)) } else { None };
        let max = old.map_or(own, |(_, old)| old.max(own));
        let carried = old.map(|(old_sum, old_max)| ((old_max - max).exponential(), old_sum));
        let sum = exponentiate(&mut values, max) + carried.map_or(0.0, |(factor, old_sum)| factor * old_sum);
        if let Some((factor, old_sum)) = carried {
            row.set(call, &factors, if divides { factor * old_sum / sum } else { factor })?;
        }
        call.put(&to, row.first, if divides { values.iter().map(|value| value / sum).collect() } else { values })?;
        [(&sums, sum), (&maxima, max), (&own_maxima, own)]
            .into_iter()
            .try_for_each(|(to, value)| row.set(call, to, value))
    })
}

/// Tensors: as for [`flash`], ending with the means and the earlier means. Further numbers: the count of calls so far,
/// the parts of a row, and alpha.
fn flash_shifted(call: &mut Call) -> Outcome {
    let [to, from, sums, maxima, factors, old_sums, old_maxima, means, old_means] = call.vector_operands()?;
    let ([updates, calls, parts], alpha) = (call.sizes_from(4), call.real(7));
    call.check_range("splitMeanCnt", parts, 1..=call.sizes::<3>()[2])?;
    let scale = alpha / (1.0 - alpha);
    each_row(call, |call, row| {
        let mut values: Vec<f32> = call.take(&from, row.first, row.len)?;
        // The card sums the first 512 elements by eights, and each later 64 lane by lane, and then those sums by eights.
        let mut part_means = vec![0.0; parts];
        for (at, value) in values.iter().enumerate() {
            part_means[if at < 512 { at / 64 } else { at % 64 / 8 } % parts] += value / (row.len / parts) as f32;
        }
        let own_mean = part_means.iter().sum::<f32>() / parts as f32;
        for (part, part_mean) in values.chunks_mut(row.len / parts).zip(part_means) {
            part.iter_mut().for_each(|value| *value -= (own_mean - part_mean) * scale);
        }
        let old_mean = if updates != 0 { row.get(call, &old_means)? } else { own_mean };
        let mean = if updates != 0 { (own_mean + old_mean * (calls as f32 - 1.0)) / calls as f32 } else { own_mean };
        let shift = (own_mean - mean) * scale;
        let (mut max, mut sum) = (largest(&values) + shift, 0.0);
        if updates != 0 {
            let old_max = row.get(call, &old_maxima)? + (old_mean - mean) * scale;
            max = max.max(old_max);
            sum = (old_max - max).exponential() * row.get(call, &old_sums)?;
            row.set(call, &factors, (old_max - max).exponential())?;
        }
        sum += exponentiate(&mut values, max - shift);
        call.put(&to, row.first, values)?;
        [(&sums, sum), (&maxima, max), (&means, mean)].into_iter().try_for_each(|(to, value)| row.set(call, to, value))
    })
}

/// Tensors: the result, the gradient and the softmax. The fifth number is whether only their dot product is wanted.
fn gradient(call: &mut Call) -> Outcome {
    let [to, gradients, from] = call.vector_operands()?;
    each_row(call, |call, row| {
        let (gradient, shares): (Vec<f32>, Vec<f32>) =
            (call.take(&gradients, row.first, row.len)?, call.take(&from, row.first, row.len)?);
        let dot = gradient.iter().zip(&shares).map(|(a, b)| f64::from(a * b)).sum::<f64>() as f32;
        match call.number(4) {
            0 => call.put(&to, row.first, gradient.iter().zip(&shares).map(|(a, b)| (a - dot) * b).collect()),
            _ => row.set(call, &to, dot),
        }
    })
}

/// Fills each row whose maximum has the bits of the fifth number with the sixth. Gives whether there was one.
fn adjust(call: &mut Call) -> Outcome {
    let [to, maxima] = call.vector_operands()?;
    each_row(call, |call, row| {
        if call.take::<i64>(&maxima, row.index * row.width(&maxima), 1)?[0] != call.number(4) {
            return Ok(());
        }
        call.results[0] = 1;
        call.put(&to, row.first, vec![call.real(5); row.len])
    })
}
