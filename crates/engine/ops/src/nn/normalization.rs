//! Layer, group and root-mean-square normalization.

use super::checks::expect_floats;
use crate::blocks::rows_at_once;
use crate::rows::{each, map_slices, set_apart, sum, sum_of};
use crate::walk::Walk;
use crate::{DType, Job, Plan, Real, Result, Scalar, Tensor, TensorMut, ensure, parallel, reduce, scratch, with_real};

/// The rows that make one partial sum of the parameters' gradients, however many threads there are.
const SEGMENT: usize = 32;

/// `x` cut into rows, each scaled to a mean square of 1 and then multiplied by `weight`.
pub struct Normalization {
    x: Tensor,
    rows: usize,
    /// The shape of a parameter, as it broadcasts to `x`.
    parameter_shape: Vec<usize>,
    /// Whether a row's mean is subtracted first.
    is_centered: bool,
}

impl Normalization {
    /// Over the last dimensions, which have `shape`.
    pub fn layer(x: &Tensor, shape: &[usize]) -> Result<Self> {
        x.expect_float()?;
        ensure!(
            !shape.is_empty() && x.shape().ends_with(shape),
            "{} has shape {:?}, which does not end in the normalized shape {shape:?}",
            x.name(),
            x.shape()
        );
        let rows = x.shape()[..x.rank() - shape.len()].iter().product();
        Ok(Self { x: x.clone(), rows, parameter_shape: shape.to_vec(), is_centered: true })
    }

    pub fn root_mean_square(x: &Tensor, shape: &[usize]) -> Result<Self> {
        Ok(Self { is_centered: false, ..Self::layer(x, shape)? })
    }

    /// Over each group of channels of each sample, with a parameter for each channel.
    pub fn group(x: &Tensor, groups: i64) -> Result<Self> {
        x.expect_float()?;
        ensure!(x.rank() >= 2, "{} has shape {:?}, and needs samples and channels", x.name(), x.shape());
        let samples = x.shape()[0];
        let channels = x.shape()[1];
        let divides = (1..=channels as i64).contains(&groups) && channels as i64 % groups == 0;
        ensure!(divides, "{channels} channels do not make {groups} groups");
        let parameter_shape = [vec![channels], vec![1; x.rank() - 2]].concat();
        Ok(Self { x: x.clone(), rows: samples * groups as usize, parameter_shape, is_centered: true })
    }

    /// A parameter, with an element for each of `x`'s.
    fn spread(&self, parameter: Option<Tensor>, default: f64) -> Result<Tensor> {
        let Some(parameter) = parameter else { return Scalar::from(default).broadcast_to(self.x.shape()) };
        parameter.expect_float()?;
        parameter.with_sizes(&self.parameter_shape)?.broadcast_to(self.x.shape())
    }

    /// Checks that `statistic` has one value for each row.
    fn expect_statistic(&self, statistic: &Tensor) -> Result {
        statistic.expect_float()?;
        let name = statistic.name();
        let rows = self.rows;
        ensure!(statistic.count() == rows, "{name} has shape {:?}, and must have {rows} elements", statistic.shape());
        Ok(())
    }

    /// The statistic that was given, or zeros in its place.
    fn statistic<T: From<TensorMut>>(&self, given: Option<T>) -> T {
        given.unwrap_or_else(|| TensorMut::zeros(DType::F32, &[self.rows]).into())
    }

    /// Also writes each row's mean, and the factor that scaled it.
    pub fn forward(
        &self,
        [weight, bias]: [Option<Tensor>; 2],
        epsilon: f64,
        out: &TensorMut,
        [mean, rstd]: [Option<TensorMut>; 2],
    ) -> Plan {
        out.expect_float()?;
        out.expect_shape(self.x.shape())?;
        let inputs = [&self.x, &self.spread(weight, 1.0)?, &self.spread(bias, 0.0)?];
        let outputs = [out, &self.statistic(mean), &self.statistic(rstd)];
        self.expect_statistic(outputs[1])?;
        self.expect_statistic(outputs[2])?;
        let is_centered = self.is_centered;
        Ok(with_real!(self.x.dtype(), T => {
            map_slices::<T>(self.rows, &inputs, &outputs, Box::new(move |given, results| {
                let (x, gain, bias) = (given[0], given[1], given[2]);
                let len = x.len() as T;
                let mean = if is_centered { sum(x) / len } else { 0.0 };
                let rstd = 1.0 / (sum_of(x, move |x| (x - mean) * (x - mean)) / len + epsilon as T).sqrt();
                each!(T, for _ in results[0], x in x, gain in gain, bias in bias => (x - mean) * rstd * gain + bias);
                results[1][0] = mean;
                results[2][0] = rstd;
            }))
        }))
    }

    /// Writes those of the gradients of `x`, the weight and the bias that are given. Not for groups.
    pub fn backward(
        &self,
        grad: &Tensor,
        weight: Option<Tensor>,
        [mean, rstd]: [Option<Tensor>; 2],
        outs: [Option<TensorMut>; 3],
    ) -> Plan {
        grad.expect_shape(self.x.shape())?;
        for (out, shape) in outs.iter().zip([self.x.shape(), &self.parameter_shape, &self.parameter_shape]) {
            if let Some(out) = out {
                expect_floats(&[grad, out])?;
                out.expect_sizes(shape)?;
            }
        }
        let mut inputs =
            [self.x.clone(), grad.clone(), self.spread(weight, 1.0)?, self.statistic(mean), self.statistic(rstd)];
        self.expect_statistic(&inputs[3])?;
        self.expect_statistic(&inputs[4])?;
        let (rows, is_centered) = (self.rows, self.is_centered);
        let dtype = if self.x.dtype() == DType::F64 { DType::F64 } else { DType::F32 };
        let job = Job::default().reading(&inputs).writing(outs.iter().flatten());
        let [x_grad, weight_grad, bias_grad] = outs;
        let shape = [&[rows.div_ceil(SEGMENT)], &self.parameter_shape[..]].concat();
        let outs = [weight_grad, bias_grad];
        let partial = outs.each_ref().map(|out| out.as_ref().map(|_| TensorMut::zeros(dtype, &shape)));
        Ok(job.step(move || {
            set_apart(&mut inputs, x_grad.as_slice())?;
            with_real!(dtype, T => add_gradients::<T>(rows, is_centered, &inputs, x_grad.as_slice(), &partial));
            for (partial, out) in partial.iter().flatten().zip(outs.iter().flatten()) {
                reduce::sum(partial, &[0], dtype, out)?.run()?;
            }
            Ok(())
        }))
    }
}

/// Writes the gradient of `x`, if there is one, and each segment's part of those of the weight and the bias.
fn add_gradients<T: Real>(
    rows: usize,
    is_centered: bool,
    inputs: &[Tensor; 5],
    x_grad: &[TensorMut],
    partial: &[Option<TensorMut>; 2],
) {
    let len = inputs[0].count() / rows.max(1);
    let group = rows_at_once(len, inputs[..2].iter().any(|input| input.layout().is_transposed()));
    let count = T::of(len as f64);
    parallel::for_ranges(rows.div_ceil(SEGMENT), 6 * SEGMENT * len, &|segments| {
        let mut walk = Walk::new(rows, inputs, x_grad);
        let [mut unit, mut weight_sums, mut bias_sums] = [len; 3].map(scratch::zeros::<T>);
        for segment in segments {
            let end = rows.min((segment + 1) * SEGMENT);
            for first in (segment * SEGMENT..end).step_by(group) {
                walk.row_by_row(first..end.min(first + group), &mut |given, results| {
                    let (grad, weight, mean, rstd) = (given[1], given[2], given[3][0], given[4][0]);
                    each!(T, for _ in unit, x in given[0] => (x - mean) * rstd);
                    if partial[0].is_some() {
                        each!(T, for total in weight_sums, grad in grad, unit in unit => total + grad * unit);
                    }
                    if partial[1].is_some() {
                        each!(T, for total in bias_sums, grad in grad => total + grad);
                    }
                    let [result] = results else { return };
                    each!(T, for _ in result, grad in grad, weight in weight, unit in unit => grad * weight * unit);
                    let slope = sum(result) / count;
                    each!(T, for _ in result, grad in grad, weight in weight => grad * weight);
                    let shift = if is_centered { sum(result) / count } else { T::ZERO };
                    each!(T, for scaled in result, unit in unit => rstd * (scaled - shift - slope * unit));
                });
            }
            for (partial, sums) in partial.iter().zip([&mut weight_sums, &mut bias_sums]) {
                if let Some(partial) = partial {
                    partial.write(segment * len, sums);
                    sums.fill(T::ZERO);
                }
            }
        }
    });
}
