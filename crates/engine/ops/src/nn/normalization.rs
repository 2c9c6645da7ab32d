//! Layer, group and root-mean-square normalization.

use super::checks::expect_floats;
use crate::rows::{map_rows, sum, sum_of};
use crate::{DType, Job, Plan, Result, Scalar, Tensor, TensorMut, ensure, scratch, with_real};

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
        Ok(with_real!(self.x.dtype(), T => map_rows::<T>(self.rows, &inputs, &outputs, move |given, results| {
            let x = &given[0];
            let len = given[0].len() as T;
            let mean = if is_centered { sum(x) / len } else { 0.0 };
            let rstd = 1.0 / (sum_of(x, |x| (x - mean) * (x - mean)) / len + epsilon as T).sqrt();
            for (result, (x, (weight, bias))) in results[0].iter_mut().zip(x.iter().zip(given[1].iter().zip(&given[2]))) {
                *result = (x - mean) * rstd * weight + bias;
            }
            results[1][0] = mean;
            results[2][0] = rstd;
        })))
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
        let len = self.parameter_shape.iter().product::<usize>();
        let is_centered = self.is_centered;
        let job = Job::default().reading(&inputs).writing(outs.iter().flatten());
        let [x_grad, weight_grad, bias_grad] = outs;
        Ok(job.step(move || {
            if let Some(out) = &x_grad {
                inputs.iter_mut().try_for_each(|input| input.apart_from(out).map(|apart| *input = apart))?;
            }
            let [means, rstds] = [&inputs[3], &inputs[4]].map(Tensor::to_vec::<f64>);
            let [mut x, mut grad, mut weight, mut weight_sums, mut bias_sums] = [len; 5].map(scratch::zeros::<f64>);
            for (row, (mean, rstd)) in means.into_iter().zip(rstds).enumerate() {
                inputs
                    .iter()
                    .zip([&mut x, &mut grad, &mut weight])
                    .for_each(|(input, into)| input.read(row * len, into));
                let mut shift = 0.0;
                let mut slope = 0.0;
                for i in 0..len {
                    x[i] = (x[i] - mean) * rstd;
                    weight_sums[i] += grad[i] * x[i];
                    bias_sums[i] += grad[i];
                    grad[i] *= weight[i];
                    shift += grad[i];
                    slope += grad[i] * x[i];
                }
                let shift = if is_centered { shift } else { 0.0 };
                grad.iter_mut().zip(&x).for_each(|(grad, x)| *grad = rstd * (*grad - (shift + slope * x) / len as f64));
                if let Some(out) = &x_grad {
                    out.write(row * len, &grad);
                }
            }
            if let Some(out) = &weight_grad {
                out.write(0, &weight_sums);
            }
            if let Some(out) = &bias_grad {
                out.write(0, &bias_sums);
            }
            Ok(())
        }))
    }
}
