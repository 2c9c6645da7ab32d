//! Softmax along one dimension, and its gradient.

use super::checks::expect_floats;
use crate::rows::{SliceFunction, each, fold_lanes, map_slices, sum, wide_for};
use crate::{Job, Plan, Real, Tensor, TensorMut, with_real};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SoftmaxForm {
    Plain,
    Log,
}

/// The largest value that is not NaN.
#[inline(never)]
pub(super) fn peak<T: Real>(values: &[T]) -> T {
    wide_for::<T, _>(
        #[inline(always)]
        || fold_lanes(values, -T::INFINITY, |value| value, |value, peak| if value > peak { value } else { peak }),
    )
}

/// Replaces each value by the exponential of its distance from `peak`, and returns their sum.
#[inline(never)]
pub(super) fn exponentiate<T: Real>(values: &mut [T], peak: T) -> T {
    each!(T, for value in values => (value - peak).exponential());
    sum(values)
}

fn along<T: Real>(dim: i64, inputs: &[&Tensor], out: &TensorMut, row: Box<SliceFunction<T>>) -> Plan {
    expect_floats(inputs)?;
    out.expect_float()?;
    inputs.iter().try_for_each(|input| input.expect_shape(out.shape()))?;
    let dim = inputs[0].dim(dim)?;
    let Some(rows) = out.count().checked_div(out.at_least_1d().shape()[dim]) else { return Ok(Job::default()) };
    let inputs: Vec<_> = inputs.iter().map(|input| input.move_last(&[dim])).collect();
    let inputs: Vec<_> = inputs.iter().collect();
    let job = map_slices(rows, &inputs, &[&out.move_last(&[dim])], row);
    Ok(job.with_conversion(out, inputs[0].dtype()))
}

pub fn softmax(form: SoftmaxForm, x: &Tensor, dim: i64, out: &TensorMut) -> Plan {
    with_real!(x.dtype(), T => along::<T>(dim, &[x], out, Box::new(move |given, results| {
        let (x, result) = (given[0], &mut *results[0]);
        let peak = peak(x);
        each!(T, for _ in result, x in x => (x - peak).exponential());
        let total = sum(result);
        if form == SoftmaxForm::Plain {
            let scale = 1.0 / total;
            each!(T, for value in result => value * scale);
        } else {
            let log_total = total.ln();
            each!(T, for _ in result, x in x => x - peak - log_total);
        }
    })))
}

/// `output` is what [`softmax`] gave.
pub fn backward(form: SoftmaxForm, grad: &Tensor, output: &Tensor, dim: i64, out: &TensorMut) -> Plan {
    with_real!(grad.dtype(), T => along::<T>(dim, &[grad, output], out, Box::new(move |given, results| {
        let (grad, y, result) = (given[0], given[1], &mut *results[0]);
        if form == SoftmaxForm::Plain {
            each!(T, for _ in result, grad in grad, y in y => grad * y);
            let total = sum(result);
            each!(T, for _ in result, grad in grad, y in y => (grad - total) * y);
        } else {
            let total = sum(grad);
            each!(T, for _ in result, grad in grad, y in y => grad - y.exponential() * total);
        }
    })))
}
