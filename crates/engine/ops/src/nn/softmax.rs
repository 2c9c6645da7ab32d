//! Softmax along one dimension, and its gradient.

use super::checks::expect_floats;
use crate::rows::{map_rows, sum};
use crate::{Job, Plan, Real, Tensor, TensorMut, cpu, with_real};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SoftmaxForm {
    Plain,
    Log,
}

/// The largest value that is not NaN.
pub(super) fn peak<T: Real>(values: &[T]) -> T {
    const LANES: usize = 16;
    let higher = |peak: T, value: T| if value > peak { value } else { peak };
    let (groups, rest) = values.as_chunks::<LANES>();
    let lanes =
        groups.iter().fold([-T::INFINITY; LANES], |peaks, group| std::array::from_fn(|i| higher(peaks[i], group[i])));
    lanes.iter().chain(rest).copied().fold(-T::INFINITY, higher)
}

/// Replaces each value by the exponential of its distance from `peak`, and returns their sum.
pub(super) fn exponentiate<T: Real>(values: &mut [T], peak: T) -> T {
    cpu::vectorized(
        #[inline(always)]
        || {
            for value in values.iter_mut() {
                *value = (*value - peak).exponential();
            }
        },
    );
    sum(values)
}

/// Fills a row of the result from the same row of each input.
type RowFiller<T> = Box<dyn Fn(&[Vec<T>], &mut [T]) + Sync>;

fn along<T: Real>(dim: i64, inputs: &[&Tensor], out: &TensorMut, row: RowFiller<T>) -> Plan {
    expect_floats(inputs)?;
    out.expect_float()?;
    inputs.iter().try_for_each(|input| input.expect_shape(out.shape()))?;
    let dim = inputs[0].dim(dim)?;
    let Some(rows) = out.count().checked_div(out.at_least_1d().shape()[dim]) else { return Ok(Job::default()) };
    let inputs: Vec<_> = inputs.iter().map(|input| input.move_last(&[dim])).collect();
    let inputs: Vec<_> = inputs.iter().collect();
    let job = map_rows(rows, &inputs, &[&out.move_last(&[dim])], move |given, results| row(given, &mut results[0]));
    Ok(job.with_conversion(out, inputs[0].dtype()))
}

pub fn softmax(form: SoftmaxForm, x: &Tensor, dim: i64, out: &TensorMut) -> Plan {
    with_real!(x.dtype(), T => along::<T>(dim, &[x], out, Box::new(move |given, result| {
        let x = &given[0];
        let peak = peak(&given[0]);
        result.copy_from_slice(x);
        let total = exponentiate(result, peak);
        let log_total = total.ln();
        match form {
            SoftmaxForm::Plain => result.iter_mut().for_each(|value| *value /= total),
            SoftmaxForm::Log => result.iter_mut().zip(x).for_each(|(value, x)| *value = x - peak - log_total),
        }
    })))
}

/// `output` is what [`softmax`] gave.
pub fn backward(form: SoftmaxForm, grad: &Tensor, output: &Tensor, dim: i64, out: &TensorMut) -> Plan {
    with_real!(grad.dtype(), T => along::<T>(dim, &[grad, output], out, Box::new(move |given, result| {
        let pairs = || given[0].iter().zip(&given[1]);
        match form {
            SoftmaxForm::Plain => {
                result.iter_mut().zip(pairs()).for_each(|(value, (grad, y))| *value = grad * y);
                let total = sum(result);
                result.iter_mut().zip(pairs()).for_each(|(value, (grad, y))| *value = (grad - total) * y);
            }
            SoftmaxForm::Log => {
                let total = sum(&given[0]);
                result.iter_mut().zip(pairs()).for_each(|(value, (grad, y))| *value = grad - y.exponential() * total);
            }
        }
    })))
}
