//! The steps of a batch normalization whose batch is spread over several devices. `rstd` is
//! `1 / sqrt(variance + epsilon)`.

use super::channel_norm::{channels, result_vector, vector};
use crate::rows::{map_rows, sum};
use crate::{Plan, Result, Tensor, TensorMut};

/// Checks that `tensor` is like `x`, and makes a row of each channel.
fn by_channel(tensor: &Tensor, x: &Tensor) -> Result<Tensor> {
    channels(tensor)?;
    tensor.expect_shape(x.shape())?;
    Ok(tensor.transpose(0, 1))
}

/// Each of `given`, with a value for each of `len` channels, or ones in its place.
fn vectors(given: &[Option<&Tensor>], len: usize) -> Result<Vec<Tensor>> {
    given.iter().map(|&given| vector(given, len, 1.0)).collect()
}

/// The mean and the `rstd` of each channel.
pub fn statistics(x: &Tensor, epsilon: f64, [mean, rstd]: [&TensorMut; 2]) -> Plan {
    let len = channels(x)?;
    let outs = [&result_vector(Some(mean), len)?, &result_vector(Some(rstd), len)?];
    Ok(map_rows::<f64>(len, &[&x.transpose(0, 1)], &outs, move |given, results| {
        let x = &mut given[0];
        let mean = sum(x) / x.len() as f64;
        x.iter_mut().for_each(|x| *x = (*x - mean) * (*x - mean));
        (results[0][0], results[1][0]) = (mean, 1.0 / (sum(x) / x.len() as f64 + epsilon).sqrt());
    }))
}

/// The [`statistics`] of all devices together, from a row of `parts` and one of `counts` for each. It also moves the
/// `running` mean and variance.
pub fn combine(
    [means, rstds, counts]: [&Tensor; 3],
    running: [Option<&TensorMut>; 2],
    [momentum, epsilon]: [f64; 2],
    outs: [&TensorMut; 2],
) -> Plan {
    means.expect_rank(2)?;
    let (devices, len) = (means.shape()[0], channels(means)?);
    counts.expect_shape(&[devices])?;
    let [mean, variance] = [result_vector(running[0], len)?, result_vector(running[1], len)?];
    let inputs = [&means.transpose(0, 1), &by_channel(rstds, means)?, &counts.repeat_along(0, len), &mean, &variance];
    let outs = [&result_vector(Some(outs[0]), len)?, &result_vector(Some(outs[1]), len)?, &mean, &variance];
    Ok(map_rows::<f64>(len, &inputs, &outs, move |given, results| {
        let [means, rstds, counts, old_mean, old_variance] = given else { unreachable!("there are five inputs") };
        let parts = (0..devices).filter(|&at| counts[at] > 0.0);
        let count = sum(counts);
        let mean = parts.clone().map(|at| counts[at] * means[at]).sum::<f64>() / count;
        let squares: f64 =
            parts.map(|at| counts[at] * (rstds[at].powi(-2) - epsilon + (means[at] - mean).powi(2))).sum();
        (results[0][0], results[1][0]) = (mean, 1.0 / (squares / count + epsilon).sqrt());
        results[2][0] = (1.0 - momentum) * old_mean[0] + momentum * mean;
        results[3][0] = (1.0 - momentum) * old_variance[0] + momentum * squares / (count - 1.0);
    }))
}

/// `(x - mean) * rstd * weight + bias`.
pub fn normalize(x: &Tensor, [mean, rstd, weight, bias]: [Option<&Tensor>; 4], out: &TensorMut) -> Plan {
    let len = channels(x)?;
    let factors = vectors(&[mean, rstd, weight], len)?;
    let inputs = [&x.transpose(0, 1), &factors[0], &factors[1], &factors[2], &vector(bias, len, 0.0)?];
    Ok(map_rows::<f64>(len, &inputs, &[&out.writable(by_channel(out, x)?)], |given, results| {
        let [mean, rstd, weight, bias] = [1, 2, 3, 4].map(|nth| given[nth][0]);
        results[0].iter_mut().zip(&given[0]).for_each(|(result, x)| *result = (x - mean) * rstd * weight + bias);
    }))
}

/// Writes those that are given of the sums of `grad` and of `grad * (x - mean)`, and of the gradients of the weight and
/// the bias.
pub fn sum_gradients([grad, x]: [&Tensor; 2], [mean, rstd]: [&Tensor; 2], outs: [Option<TensorMut>; 4]) -> Plan {
    let len = channels(x)?;
    let factors = vectors(&[Some(mean), Some(rstd)], len)?;
    let outs = outs.iter().map(|out| result_vector(out.as_ref(), len)).collect::<Result<Vec<_>>>()?;
    let inputs = [&by_channel(grad, x)?, &x.transpose(0, 1), &factors[0], &factors[1]];
    Ok(map_rows::<f64>(len, &inputs, &outs.iter().collect::<Vec<_>>(), |given, results| {
        let total = sum(&given[0]);
        let moment: f64 = given[0].iter().zip(&given[1]).map(|(grad, x)| grad * (x - given[2][0])).sum();
        (results[0][0], results[1][0], results[2][0], results[3][0]) = (total, moment, moment * given[3][0], total);
    }))
}

/// The gradient of `x`, from the mean, `rstd`, the weight, and all devices' two [sums](sum_gradients) and `counts`.
pub fn input_gradient(
    [grad, x]: [&Tensor; 2],
    factors: [Option<&Tensor>; 5],
    counts: &Tensor,
    out: &TensorMut,
) -> Plan {
    let len = channels(x)?;
    let mut inputs = vectors(&factors, len)?;
    inputs.extend([counts.repeat_along(0, len), by_channel(grad, x)?, x.transpose(0, 1)]);
    let out = out.writable(by_channel(out, x)?);
    Ok(map_rows::<f64>(len, &inputs.iter().collect::<Vec<_>>(), &[&out], |given, results| {
        let [mean, rstd, weight, total, moment] = [0, 1, 2, 3, 4].map(|nth| given[nth][0]);
        let count = sum(&given[5]);
        for (result, (grad, x)) in results[0].iter_mut().zip(given[6].iter().zip(&given[7])) {
            *result = (grad - (total + (x - mean) * rstd * rstd * moment) / count) * rstd * weight;
        }
    }))
}
