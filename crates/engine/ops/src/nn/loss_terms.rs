//! Losses that have a term for each element, and their gradients.

use super::checks::expect_floats;
use super::loss::LossReduction;
use super::softmax::{exponentiate, peak};
use crate::copy::copy;
use crate::elementwise::map_as;
use crate::formulas::arithmetic::DIVIDE;
use crate::rows::map_rows;
use crate::{DType, Plan, Result, Scalar, Tensor, TensorMut, broadcast_shapes, common_type, reduce};

/// The terms of a loss, and how they are reduced.
pub struct Terms {
    shape: Vec<usize>,
    /// Of intermediate values.
    dtype: DType,
    /// Of their sum, if they are summed.
    divisor: Option<f64>,
}

impl Terms {
    /// One for each pair of a prediction and a target.
    pub fn new(x: &Tensor, target: &Tensor, reduction: LossReduction) -> Result<Self> {
        let shape = broadcast_shapes(&[x.shape(), target.shape()])?;
        let count = x.broadcast_to(&shape)?.count();
        let divisor = match reduction {
            LossReduction::None => None,
            LossReduction::Mean => Some(count as f64),
            LossReduction::Sum => Some(1.0),
        };
        Ok(Self { shape, dtype: common_type(common_type(x.dtype(), target.dtype()), DType::F32), divisor })
    }

    /// Their sum is divided by the size of `x`'s first dimension.
    pub fn averaged_over_batch(x: &Tensor, target: &Tensor) -> Result<Self> {
        Ok(Self { divisor: Some(x.at_least_1d().shape()[0] as f64), ..Self::new(x, target, LossReduction::Sum)? })
    }

    /// The loss, where `terms` plans to write them all.
    pub fn loss(&self, terms: &dyn Fn(&TensorMut) -> Plan, out: &TensorMut) -> Plan {
        let Some(divisor) = self.divisor else { return terms(out) };
        out.expect_sizes(&[])?;
        let all = TensorMut::zeros(self.dtype, &self.shape);
        let total = TensorMut::zeros(self.dtype, &[]);
        let job =
            terms(&all)?.then(reduce::sum(&all, &[], self.dtype, &total)?).with_temporary(all.count(), self.dtype);
        Ok(job.then(map_as(self.dtype, DIVIDE, [&total, &Scalar::from(divisor)], &total)?).then(copy(&total, out)?))
    }

    /// From the gradient of the loss, gives `chain` that of the terms.
    pub fn gradient(&self, grad: &Tensor, chain: &dyn Fn(&Tensor) -> Plan) -> Plan {
        let spread = grad.broadcast_to(&self.shape)?;
        let Some(divisor) = self.divisor else { return chain(&spread) };
        let each = TensorMut::zeros(self.dtype, grad.shape());
        let divide = map_as(self.dtype, DIVIDE, [grad, &Scalar::from(divisor)], &each)?;
        Ok(divide.then(chain(&each.broadcast_to(&self.shape)?)?))
    }

    /// Sums what `values` writes for each term into `out`, over the dimensions along which `out` broadcasts to them.
    pub fn summed_to(&self, values: &dyn Fn(&TensorMut) -> Plan, out: &TensorMut) -> Plan {
        out.broadcast_to(&self.shape)?;
        let own = out.shape().iter().rev().chain(std::iter::repeat(&1));
        let dims = (0..self.shape.len()).rev().zip(own).filter(|&(dim, &size)| size != self.shape[dim]);
        let dims: Vec<_> = dims.map(|(dim, _)| dim as i64).collect();
        if dims.is_empty() {
            return values(out);
        }
        let all = TensorMut::zeros(self.dtype, &self.shape);
        Ok(values(&all)?.then(reduce::sum(&all, &dims, self.dtype, out)?).with_temporary(all.count(), self.dtype))
    }
}

/// For each row, the cross entropy of `labels` and the softmax of `logits`, and its gradient.
pub fn softmax_cross_entropy(logits: &Tensor, labels: &Tensor, loss: &TensorMut, gradient: &TensorMut) -> Plan {
    expect_floats(&[logits, labels, loss, gradient])?;
    let shape = broadcast_shapes(&[logits.shape(), labels.shape()])?;
    gradient.expect_shape(&shape)?;
    gradient.expect_rank(2)?;
    loss.expect_sizes(&shape[..1])?;
    let inputs = [&logits.broadcast_to(&shape)?, &labels.broadcast_to(&shape)?];
    let job = map_rows::<f64>(shape[0], &inputs, &[loss, gradient], |given, results| {
        let (logits, labels) = (&given[0], &given[1]);
        let peak = peak(logits);
        results[1].copy_from_slice(logits);
        let total = exponentiate(&mut results[1], peak);
        let shift = peak + total.ln();
        results[0][0] = logits.iter().zip(labels).map(|(logit, label)| label * (shift - logit)).sum();
        results[1].iter_mut().zip(labels).for_each(|(value, label)| *value = *value / total - label);
    });
    Ok(job.with_temporary(gradient.count(), DType::F32))
}
