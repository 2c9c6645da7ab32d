//! Normalizations with a weight for each channel: batch normalization, and the gradients of it and of groups.

use crate::copy::copy;
use crate::rows::{each, map_slices, sum, sum_of};
use crate::{DType, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, ensure, reduce, with_real};

/// The number of channels of `x`, which come after its samples.
pub fn channels(x: &Tensor) -> Result<usize> {
    x.expect_float()?;
    ensure!(x.rank() >= 2, "{} has shape {:?}, and needs samples and channels", x.name(), x.shape());
    Ok(x.shape()[1])
}

fn expect_vector(vector: &Tensor, len: usize) -> Result {
    vector.expect_float()?;
    vector.expect_shape(&[len])
}

/// The vector that was given, or one of `default`.
pub(super) fn vector(given: Option<&Tensor>, len: usize, default: f64) -> Result<Tensor> {
    let Some(given) = given else { return Scalar::from(default).broadcast_to(&[len]) };
    expect_vector(given, len)?;
    Ok(given.clone())
}

/// The vector that was given, or one that nobody reads.
pub(super) fn result_vector(given: Option<&TensorMut>, len: usize) -> Result<TensorMut> {
    let vector = given.cloned().unwrap_or_else(|| TensorMut::zeros(DType::F32, &[len]));
    expect_vector(&vector, len)?;
    Ok(vector)
}

/// Normalizes each channel over all samples. An absent weight or variance is 1, and an absent bias or mean 0.
pub struct BatchNorm {
    /// With the channels first.
    x: Tensor,
    channels: usize,
    weight: Tensor,
    epsilon: f64,
}

/// What a backward pass is told of the forward one.
pub enum Statistics<'a> {
    /// The mean of the batch, and the factor that scaled it.
    Measured([&'a Tensor; 2]),
    /// A mean and a variance that do not depend on the batch.
    Fixed([Option<&'a Tensor>; 2]),
}

impl BatchNorm {
    pub fn new(x: &Tensor, weight: Option<&Tensor>, epsilon: f64) -> Result<Self> {
        let channels = channels(x)?;
        Ok(Self { x: x.transpose(0, 1), channels, weight: vector(weight, channels, 1.0)?, epsilon })
    }

    /// Checks that `tensor` is like `x`, and puts its channels first.
    fn channels_first(&self, tensor: &Tensor) -> Result<Tensor> {
        tensor.expect_float()?;
        tensor.expect_shape(self.x.transpose(0, 1).shape())?;
        Ok(tensor.transpose(0, 1))
    }

    fn fixed(&self, [mean, variance]: [Option<&Tensor>; 2]) -> Result<[Tensor; 2]> {
        Ok([vector(mean, self.channels, 0.0)?, vector(variance, self.channels, 1.0)?])
    }

    /// By a given mean and variance.
    pub fn infer(&self, bias: Option<&Tensor>, statistics: [Option<&Tensor>; 2], out: &TensorMut) -> Plan {
        self.forward(bias, self.fixed(statistics)?, None, &[&out.writable(self.channels_first(out)?)])
    }

    /// By the batch's own statistics. It moves the `running` mean and variance toward them, and writes the mean and
    /// `1 / sqrt(variance + epsilon)` to `saved`.
    pub fn train(
        &self,
        bias: Option<&Tensor>,
        running: [Option<&TensorMut>; 2],
        momentum: f64,
        out: &TensorMut,
        saved: [&TensorMut; 2],
    ) -> Plan {
        let out = out.writable(self.channels_first(out)?);
        let [mean, variance] = [result_vector(running[0], self.channels)?, result_vector(running[1], self.channels)?];
        saved.iter().try_for_each(|saved| expect_vector(saved, self.channels))?;
        if self.x.is_empty() {
            return Ok(copy(&Scalar::from(0.0), saved[0])?.then(copy(&Scalar::from(f64::NAN), saved[1])?));
        }
        let outputs = [&out, &mean, &variance, saved[0], saved[1]];
        self.forward(bias, [mean.clone().into(), variance.clone().into()], Some(momentum), &outputs)
    }

    fn forward(&self, bias: Option<&Tensor>, running: [Tensor; 2], momentum: Option<f64>, outs: &[&TensorMut]) -> Plan {
        let inputs = [&self.x, &self.weight, &vector(bias, self.channels, 0.0)?, &running[0], &running[1]];
        let epsilon = self.epsilon;
        Ok(
            with_real!(self.x.dtype(), T => map_slices::<T>(self.channels, &inputs, outs, Box::new(move |given, results| {
                let x = given[0];
                let [weight, bias, mut mean, mut variance] = [given[1][0], given[2][0], given[3][0], given[4][0]];
                if let Some(momentum) = momentum {
                    let (len, momentum) = (x.len() as T, momentum as T);
                    mean = sum(x) / len;
                    let squares = sum_of(x, |x| (x - mean) * (x - mean));
                    variance = squares / len;
                    results[1][0] = (1.0 - momentum) * given[3][0] + momentum * mean;
                    results[2][0] = (1.0 - momentum) * given[4][0] + momentum * squares / (len - 1.0);
                    results[3][0] = mean;
                    results[4][0] = 1.0 / (variance + epsilon as T).sqrt();
                }
                let scale = weight / (variance + epsilon as T).sqrt();
                each!(T, for _ in results[0], x in x => (x - mean) * scale + bias);
            }))),
        )
    }

    /// Writes those of the gradients of `x`, the weight and the bias that are given.
    pub fn backward(&self, grad: &Tensor, statistics: Statistics, outs: [Option<TensorMut>; 3]) -> Plan {
        let ([mean, spread], epsilon) = match statistics {
            Statistics::Measured(saved) => (self.fixed(saved.map(Some))?, None),
            Statistics::Fixed(running) => (self.fixed(running)?, Some(self.epsilon)),
        };
        let x_grad = outs[0].as_ref().map(|out| self.channels_first(out).map(|view| out.writable(view))).transpose()?;
        let sums = [result_vector(outs[1].as_ref(), self.channels)?, result_vector(outs[2].as_ref(), self.channels)?];
        let inputs = [&self.x, &self.channels_first(grad)?, &self.weight, &mean, &spread];
        Ok(gradients(self.channels, inputs, epsilon, x_grad.as_ref(), &sums))
    }
}

/// The gradients of the normalization of each group of channels of each sample, as for [`BatchNorm::backward`].
pub fn group_backward(
    [grad, x]: [&Tensor; 2],
    groups: i64,
    weight: Option<&Tensor>,
    [mean, rstd]: [&Tensor; 2],
    outs: [Option<TensorMut>; 3],
) -> Plan {
    let channels = channels(x)?;
    let divides = (1..=channels as i64).contains(&groups) && channels as i64 % groups == 0;
    ensure!(divides, "{channels} channels do not make {groups} groups");
    let (samples, groups) = (x.shape()[0], groups as usize);
    for (tensor, shape) in [(grad, x.shape()), (mean, &[samples, groups]), (rstd, &[samples, groups])] {
        tensor.expect_float()?;
        ensure!(
            tensor.count() == shape.iter().product::<usize>(),
            "{} must have the elements of {shape:?}",
            tensor.name()
        );
    }
    if let Some(out) = &outs[0] {
        out.expect_float()?;
        out.expect_shape(x.shape())?;
    }
    let weights = vector(weight, channels, 1.0)?.repeat_along(0, samples);
    let sums = [(); 2].map(|()| TensorMut::zeros(DType::F64, &[samples, channels]));
    let mut job = gradients(samples * groups, [x, grad, &weights, mean, rstd], None, outs[0].as_ref(), &sums);
    for (sums, out) in sums.iter().zip(&outs[1..]) {
        if let Some(out) = out {
            expect_vector(out, channels)?;
            job = job.then(reduce::sum(sums, &[0], DType::F64, out)?);
        }
    }
    Ok(job)
}

/// The inputs are `x`, the gradient, the weights, and each row's mean and factor. A row is one or more channels, each
/// with a weight and two `sums`, which are its parts of the gradients of the weight and the bias. With an `epsilon`, the
/// statistics are fixed, and the last input holds variances.
fn gradients(
    rows: usize,
    inputs: [&Tensor; 5],
    epsilon: Option<f64>,
    x_grad: Option<&TensorMut>,
    sums: &[TensorMut; 2],
) -> Job {
    let outputs: Vec<_> = sums.iter().chain(x_grad).collect();
    with_real!(inputs[0].dtype(), T => map_slices::<T>(rows, &inputs, &outputs, Box::new(move |given, results| {
        let &[x, grad, weights, &[mean], &[spread]] = given else { unreachable!("a row has one mean and one factor") };
        let rstd = epsilon.map_or(spread, |epsilon| 1.0 / (spread + epsilon as T).sqrt());
        let len = x.len() / weights.len();
        let part = |channel: usize| channel * len..(channel + 1) * len;
        let [mut shift, mut slope] = [0.0; 2];
        let mut products = [0.0; 512];
        for (channel, weight) in weights.iter().enumerate() {
            let (x, grad) = (&x[part(channel)], &grad[part(channel)]);
            let mut total = 0.0;
            for (x, grad) in x.chunks(products.len()).zip(grad.chunks(products.len())) {
                let products = &mut products[..x.len()];
                each!(T, for _ in products, x in x, grad in grad => (x - mean) * grad);
                total += sum::<T>(products).to_f64();
            }
            (results[0][channel], results[1][channel]) = (T::of(total) * rstd, sum(grad));
            slope += weight * results[0][channel] * rstd;
            shift += weight * results[1][channel];
        }
        let Some(x_grad) = results.get_mut(2) else { return };
        let [shift, slope] = if epsilon.is_some() { [0.0; 2] } else { [shift / x.len() as T, slope / x.len() as T] };
        for (channel, &weight) in weights.iter().enumerate() {
            let (x, grad, x_grad) = (&x[part(channel)], &grad[part(channel)], &mut x_grad[part(channel)]);
            each!(T, for _ in x_grad, x in x, grad in grad => rstd * (grad * weight - shift - slope * (x - mean)));
        }
    })))
}
