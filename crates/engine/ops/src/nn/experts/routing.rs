//! Sorts the tokens by their experts. A choice is one expert of one token, and they are numbered token by token.

use std::ops::Range;

use super::super::cache::copy_rows;
use crate::copy::copy;
use crate::quantize::quantize_row;
use crate::{DType, Job, Plan, Result, Scalar, Tensor, TensorMut, ensure, scratch};

/// How the number of choices of each expert is given.
#[derive(Clone, Copy)]
pub enum Counts {
    Totals,
    Each,
    /// An expert and its count, for those that have any. The rest is zeros.
    Pairs,
}

/// What happens to a token on its way.
pub enum Quantization {
    /// With the scales that the tokens have already, which go with them.
    Unchanged(Option<Tensor>),
    /// Times the first, and plus the second.
    Static([Tensor; 2]),
    /// Each with a scale of its own, after it is multiplied by this: one row for all experts, or one for each.
    Dynamic(Option<Tensor>),
}

pub struct Routing {
    /// `[tokens, size]`.
    pub tokens: Tensor,
    /// `[tokens, choices of each]`.
    pub experts: Tensor,
    /// The choices of other experts are dropped.
    pub active: Range<i64>,
    /// With this, each active expert has just so many rows, cut or padded with zeros.
    pub capacity: Option<usize>,
    pub quantization: Quantization,
    /// The first of the sorted tokens. What is left over stays as it is.
    pub out: TensorMut,
    /// The row of each choice, or -1. If it `lists_choices`, the choice of each row.
    pub index: TensorMut,
    pub lists_choices: bool,
    pub counts: Option<(TensorMut, Counts)>,
    pub scales: Option<TensorMut>,
}

/// A choice that is not dropped.
#[derive(Clone, Copy)]
struct Routed {
    expert: i64,
    choice: usize,
    row: usize,
}

impl Routing {
    fn active_count(&self) -> usize {
        self.active.end.abs_diff(self.active.start) as usize
    }

    /// The caller has checked the shape of `out`.
    pub fn plan(mut self) -> Plan {
        self.experts.expect_dtype(&crate::index::INDEX_TYPES)?;
        let (count, size) = (self.tokens.shape()[0], self.tokens.shape()[1]);
        self.experts.expect_shape(&[count, self.experts.shape()[1]])?;
        self.index.expect_dtype(&[DType::I32])?;
        self.index.expect_shape(&[self.experts.count()])?;
        let (factors, has_scales) = match &self.quantization {
            Quantization::Unchanged(scales) => {
                scales.iter().try_for_each(|scales| scales.expect_shape(&[count]))?;
                (scales.as_slice(), scales.is_some())
            }
            Quantization::Static(factors) => {
                factors.iter().try_for_each(|factor| factor.expect_shape(&[1]))?;
                (&factors[..], false)
            }
            Quantization::Dynamic(smoothing) => {
                for smoothing in smoothing.iter().filter(|smoothing| smoothing.shape() != [1, size]) {
                    smoothing.expect_shape(&[self.active_count(), size])?;
                }
                (smoothing.as_slice(), true)
            }
        };
        factors.iter().try_for_each(|factor| factor.expect_dtype(&[DType::F32]))?;
        let is_unchanged = matches!(self.quantization, Quantization::Unchanged(_));
        self.out.expect_dtype(&[if is_unchanged { self.tokens.dtype() } else { DType::I8 }])?;
        let job = Job::new(&[&self.tokens, &self.experts], &[&self.out, &self.index]).reading(factors);
        self.scales = self.scales.take().filter(|_| has_scales);
        if let Some(scales) = &self.scales {
            scales.expect_dtype(&[DType::F32])?;
            scales.expect_shape(&[self.rows()])?;
        }
        if let Some((counts, form)) = &self.counts {
            counts.expect_dtype(&[DType::I64])?;
            let (name, shape, experts) = (counts.name(), counts.shape(), self.active_count());
            match form {
                Counts::Pairs => ensure!(
                    matches!(*shape, [rows, 2] if rows >= experts),
                    "{name} has shape {shape:?}, too small for {experts} pairs"
                ),
                _ => counts.expect_shape(&[experts])?,
            }
        }
        let job = job.writing(&self.scales).writing(self.counts.as_ref().map(|(counts, _)| counts));
        Ok(job.with_temporary(self.experts.count(), DType::I64).step(move || self.run()))
    }

    fn rows(&self) -> usize {
        self.out.shape()[..self.out.rank() - 1].iter().product()
    }

    fn run(mut self) -> Result {
        self.tokens = self.tokens.apart_from(&self.out)?;
        let choices = self.experts.to_vec::<i64>().into_iter().zip(0..);
        let active = choices.filter(|(expert, _)| self.active.contains(expert));
        let mut routed =
            scratch::collect(self.experts.count(), active.map(|(expert, choice)| Routed { expert, choice, row: 0 }));
        routed.sort_unstable_by_key(|it| (it.expert, it.choice));
        self.count(&routed);
        let mut next = 0;
        for same in routed.chunk_by_mut(|a, b| a.expert == b.expert) {
            for (rank, it) in same.iter_mut().enumerate() {
                it.row = match self.capacity {
                    Some(capacity) if rank >= capacity => usize::MAX,
                    Some(capacity) => (it.expert - self.active.start) as usize * capacity + rank,
                    None => next + rank,
                };
            }
            next += same.len();
        }
        routed.retain(|it| it.row != usize::MAX);
        let mut index = scratch::collect(self.index.count(), std::iter::repeat_n(-1, self.index.count()));
        for &Routed { choice, row, .. } in &routed {
            let (at, value) = if self.lists_choices { (row, choice) } else { (choice, row) };
            index[at] = value as i64;
        }
        self.index.write(0, &index);
        if self.capacity.is_some() {
            [&self.out].into_iter().chain(&self.scales).try_for_each(|out| copy(&Scalar::from(0), out)?.run())?;
        }
        let rows = self.rows();
        routed.retain(|it| it.row < rows);
        self.fill(&routed);
        Ok(())
    }

    fn count(&self, routed: &[Routed]) {
        let Some((out, form)) = &self.counts else { return };
        let mut counts = scratch::zeros::<i64>(out.count());
        for (place, same) in routed.chunk_by(|a, b| a.expert == b.expert).enumerate() {
            match form {
                Counts::Pairs => counts[2 * place..][..2].copy_from_slice(&[same[0].expert, same.len() as i64]),
                _ => counts[(same[0].expert - self.active.start) as usize] = same.len() as i64,
            }
        }
        if matches!(form, Counts::Totals) {
            (1..counts.len()).for_each(|expert| counts[expert] += counts[expert - 1]);
        }
        out.write(0, &counts);
    }

    fn fill(&self, routed: &[Routed]) {
        let (size, each) = (self.tokens.shape()[1], self.experts.shape()[1]);
        if let Quantization::Unchanged(scales) = &self.quantization {
            let pairs = scratch::collect(routed.len(), routed.iter().map(|it| [it.choice / each, it.row]));
            copy_rows(&self.tokens, &self.out, size, &pairs);
            scales.iter().zip(&self.scales).for_each(|(scales, out)| copy_rows(scales, out, 1, &pairs));
            return;
        }
        let [mut values, mut factors] = [size; 2].map(scratch::zeros::<f32>);
        for &Routed { expert, choice, row } in routed {
            self.tokens.read(choice / each * size, &mut values);
            if let Quantization::Dynamic(Some(smoothing)) = &self.quantization {
                smoothing.read((expert - self.active.start) as usize % smoothing.shape()[0] * size, &mut factors);
                values.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
            }
            if let Quantization::Static(factors) = &self.quantization {
                let [scale, offset] = factors.each_ref().map(|factor| factor.to_vec::<f32>()[0]);
                values
                    .iter_mut()
                    .for_each(|value| *value = (*value * scale + offset).round_ties_even().clamp(-128.0, 127.0));
            } else {
                let scale = quantize_row(&mut values, DType::I8);
                self.scales.iter().for_each(|scales| scales.write(row, &[scale]));
            }
            self.out.write(row * size, &values);
        }
    }
}
