//! How losses are reduced, and the negative log likelihood.

use super::checks::{expect_floats, position};
use crate::copy::copy;
use crate::index::INDEX_TYPES;
use crate::rows::sum;
use crate::{Error, Job, Plan, Result, Scalar, Tensor, TensorMut, ensure, scratch};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LossReduction {
    None,
    Mean,
    Sum,
}

impl TryFrom<i64> for LossReduction {
    type Error = Error;

    /// PyTorch's numbers.
    fn try_from(number: i64) -> Result<Self> {
        let known = usize::try_from(number).ok().and_then(|at| [Self::None, Self::Mean, Self::Sum].get(at).copied());
        known.ok_or_else(|| Error::Invalid(format!("reduction is {number}, and must be 0 (none), 1 (mean) or 2 (sum)")))
    }
}

impl LossReduction {
    /// The shape of the loss of terms that have `shape`.
    pub(super) fn shape(self, shape: &[usize]) -> &[usize] {
        if self == Self::None { shape } else { &[] }
    }

    fn divisor(self, total_weight: f64) -> f64 {
        if self == Self::Mean { total_weight } else { 1.0 }
    }

    pub(super) fn store(self, terms: &[f64], total_weight: f64, out: &TensorMut) {
        match self {
            Self::None => out.write(0, terms),
            _ => out.write(0, &[sum(terms) / self.divisor(total_weight)]),
        }
    }
}

/// The negative log likelihood of each sample's target class.
pub struct Likelihood {
    target: Tensor,
    weight: Tensor,
    classes: usize,
    reduction: LossReduction,
    ignored: i64,
}

impl Likelihood {
    pub fn new(x: &Tensor, target: &Tensor, weight: &Tensor, reduction: LossReduction, ignored: i64) -> Result<Self> {
        ensure!(matches!(x.rank(), 1 | 2), "{} has shape {:?}, and must have 1 or 2 dimensions", x.name(), x.shape());
        Self::of_rows(x, target, weight, reduction, ignored)
    }

    /// Of planes whose channels are the classes. Both passes then take views in which those come last.
    pub fn of_planes(
        x: &Tensor,
        target: &Tensor,
        weight: &Tensor,
        reduction: LossReduction,
        ignored: i64,
    ) -> Result<Self> {
        x.expect_rank(4)?;
        Self::of_rows(&x.move_last(&[1]), target, weight, reduction, ignored)
    }

    fn of_rows(x: &Tensor, target: &Tensor, weight: &Tensor, reduction: LossReduction, ignored: i64) -> Result<Self> {
        expect_floats(&[x, weight])?;
        target.expect_dtype(&INDEX_TYPES)?;
        let (samples, classes) = x.shape().split_at(x.rank() - 1);
        target.expect_sizes(samples)?;
        weight.expect_shape(classes)?;
        Ok(Self { target: target.clone(), weight: weight.clone(), classes: classes[0], reduction, ignored })
    }

    /// For each sample that counts: its number, where its class lies in `x`, and its weight.
    fn samples(&self) -> Result<Vec<(usize, usize, f64)>> {
        let weights = self.weight.to_vec();
        let counted = self.target.to_vec::<i64>().into_iter().enumerate().filter(|&(_, class)| class != self.ignored);
        let mut samples = Vec::new();
        scratch::reserve(&mut samples, self.target.count());
        for (sample, class) in counted {
            let class = position(&self.target, class, self.classes)?;
            samples.push((sample, sample * self.classes + class, weights[class]));
        }
        Ok(samples)
    }

    pub fn forward(self, x: Tensor, out: TensorMut, total_out: TensorMut) -> Plan {
        expect_floats(&[&out, &total_out])?;
        out.expect_sizes(self.reduction.shape(self.target.shape()))?;
        total_out.expect_sizes(&[])?;
        Ok(Job::new(&[&x, &self.target, &self.weight], &[&out, &total_out]).step(move || {
            let mut terms = scratch::zeros::<f64>(self.target.count());
            let mut total = 0.0;
            for (sample, at, weight) in self.samples()? {
                x.read(at, &mut terms[sample..=sample]);
                terms[sample] *= -weight;
                total += weight;
            }
            self.reduction.store(&terms, total, &out);
            total_out.write(0, &[total]);
            Ok(())
        }))
    }

    /// `out` has the shape of `x`.
    pub fn backward(self, grad: Tensor, total: Tensor, out: TensorMut) -> Plan {
        expect_floats(&[&grad, &total, &out])?;
        grad.expect_sizes(self.reduction.shape(self.target.shape()))?;
        total.expect_sizes(&[])?;
        let total = (self.reduction == LossReduction::Mean).then_some(total);
        let clear = copy(&Scalar::from(0.0), &out)?;
        Ok(Job::new(&[&grad, &self.target, &self.weight], &[&out]).reading(&total).step(move || {
            let samples = self.samples()?;
            let grads = grad.to_vec::<f64>();
            let divisor = total.map_or(1.0, |total| total.to_vec()[0]);
            clear.run()?;
            for (sample, at, weight) in samples {
                out.write(at, &[-weight * grads[sample % grads.len()] / divisor]);
            }
            Ok(())
        }))
    }
}
