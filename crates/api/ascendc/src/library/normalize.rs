//! Normalizations. Numbers: the rows, the padded and the used length of each, and epsilon.

use kernel::{CLEAN, Outcome};

use crate::call::{Call, Table, Tensor};

pub const TABLE: Table = &[
    ("LayerNorm", layer),
    ("Normalize", given),
    ("RmsNorm", root_mean_square),
    ("GroupNorm", group),
    ("BatchNorm", batch),
    ("LayerNormGrad", gradient),
    ("LayerNormGradBeta", parameter_gradients),
    ("WelfordUpdate", welford_update),
    ("WelfordFinalize", welford_finalize),
];

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f64;
    (values.map(f64::from).sum::<f64>() / count) as f32
}

fn mean_and_variance(values: &[f32]) -> (f32, f32) {
    let center = mean(values.iter().copied());
    (center, mean(values.iter().map(|value| (value - center) * (value - center))))
}

/// Calls `work` with each row's index, first element and used length.
fn each_row(call: &mut Call, mut work: impl FnMut(&mut Call, usize, usize, usize) -> Outcome) -> Outcome {
    let [rows, pitch, len] = call.sizes();
    call.check_volume(&[rows, pitch])?;
    (0..rows).try_for_each(|row| {
        call.mark = CLEAN;
        work(call, row, row * pitch, len)
    })
}

fn take_or(call: &mut Call, tensor: &Tensor, len: usize, absent: f32) -> Outcome<Vec<f32>> {
    if tensor.exists() { call.take(tensor, 0, len) } else { Ok(vec![absent; len]) }
}

fn put_one(call: &mut Call, tensor: &Tensor, index: usize, value: f32) -> Outcome {
    if tensor.exists() { call.put(tensor, index, vec![value]) } else { Ok(()) }
}

/// `(value - center) * scale * gamma + beta` for each value.
fn affine(call: &mut Call, values: &[f32], center: f32, scale: f32, [gamma, beta]: [&Tensor; 2]) -> Outcome<Vec<f32>> {
    let (gamma, beta) = (take_or(call, gamma, values.len(), 1.0)?, take_or(call, beta, values.len(), 0.0)?);
    Ok(values
        .iter()
        .zip(gamma)
        .zip(beta)
        .map(|((value, gamma), beta)| (value - center) * scale * gamma + beta)
        .collect())
}

/// Tensors: the result, the source, gamma, beta, the means, the variances, the reciprocal deviations, and for `DeepNorm`
/// what is added to the source once that is scaled by the fifth number.
fn layer(call: &mut Call) -> Outcome {
    let [to, from, gamma, beta, means, variances, scales, addend] = call.vector_operands()?;
    each_row(call, |call, row, first, len| {
        let mut values: Vec<f32> = call.take(&from, first, len)?;
        if addend.exists() {
            let added: Vec<f32> = call.take(&addend, first, len)?;
            values.iter_mut().zip(added).for_each(|(value, added)| *value = *value * call.real(4) + added);
        }
        let (center, variance) = mean_and_variance(&values);
        let scale = 1.0 / (variance + call.real(3)).sqrt();
        let result = affine(call, &values, center, scale, [&gamma, &beta])?;
        call.put(&to, first, result)?;
        [(&means, center), (&variances, variance), (&scales, scale)]
            .into_iter()
            .try_for_each(|(to, value)| put_one(call, to, row, value))
    })
}

/// Tensors: as for [`layer`], but the means and the variances are given.
fn given(call: &mut Call) -> Outcome {
    let [to, from, gamma, beta, means, variances, scales] = call.vector_operands()?;
    each_row(call, |call, row, first, len| {
        let (values, center) = (call.take(&from, first, len)?, call.take(&means, row, 1)?[0]);
        let scale = 1.0 / (call.take::<f32>(&variances, row, 1)?[0] + call.real(3)).sqrt();
        let result = affine(call, &values, center, scale, [&gamma, &beta])?;
        call.put(&to, first, result)?;
        put_one(call, &scales, row, scale)
    })
}

/// Tensors: the result, the source and gamma.
fn root_mean_square(call: &mut Call) -> Outcome {
    let [to, from, gamma, none] = call.vector_operands()?;
    each_row(call, |call, _, first, len| {
        let values: Vec<f32> = call.take(&from, first, len)?;
        let scale = 1.0 / (mean(values.iter().map(|value| value * value)) + call.real(3)).sqrt();
        let result = affine(call, &values, 0.0, scale, [&gamma, &none])?;
        call.put(&to, first, result)
    })
}

/// Tensors: as for [`layer`]. A row is one channel of one image. Further numbers: the channels of an image, and of a group.
fn group(call: &mut Call) -> Outcome {
    let ([to, from, gamma, beta, means, variances], [rows, pitch, len, _, channels, size]) =
        (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, pitch])?;
    call.check_range("the channels of a group", size, 1..=channels)?;
    for group in 0..rows / size {
        call.mark = CLEAN;
        let members = group * size..(group + 1) * size;
        let values =
            members.clone().map(|row| call.take(&from, row * pitch, len)).collect::<Outcome<Vec<Vec<f32>>>>()?;
        let (center, variance) = mean_and_variance(&values.concat());
        for (row, values) in members.zip(values) {
            let scale = call.take::<f32>(&gamma, row % channels, 1)?[0] / (variance + call.real(3)).sqrt();
            let shift: f32 = call.take(&beta, row % channels, 1)?[0];
            call.put(&to, row * pitch, values.iter().map(|value| (value - center) * scale + shift).collect())?;
        }
        put_one(call, &means, group, center)?;
        put_one(call, &variances, group, variance)?;
    }
    Ok(())
}

/// Tensors: as for [`layer`]. The statistics are those of columns, and each row has its own gamma and beta.
fn batch(call: &mut Call) -> Outcome {
    let ([to, from, gamma, beta, means, variances], [rows, len]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, len])?;
    let values: Vec<f32> = call.take(&from, 0, rows * len)?;
    let (gamma, beta, epsilon) = (take_or(call, &gamma, rows, 1.0)?, take_or(call, &beta, rows, 0.0)?, call.real(3));
    let column = |at: usize| mean_and_variance(&Vec::from_iter(values.iter().copied().skip(at).step_by(len)));
    let (centers, spreads): (Vec<_>, Vec<_>) = (0..len).map(column).unzip();
    let result = |(at, value): (usize, &f32)| {
        (value - centers[at % len]) / (spreads[at % len] + epsilon).sqrt() * gamma[at / len] + beta[at / len]
    };
    call.put(&to, 0, values.iter().enumerate().map(result).collect())?;
    call.put(&means, 0, centers)?;
    call.put(&variances, 0, spreads)
}

/// Tensors: the source's gradient, the normalized source, the result's gradient, the source, the variances, the means, gamma.
fn gradient(call: &mut Call) -> Outcome {
    let [to, normalized, gradients, from, variances, means, gamma] = call.vector_operands()?;
    each_row(call, |call, row, first, len| {
        let scale = 1.0 / (call.take::<f32>(&variances, row, 1)?[0] + call.real(3)).sqrt();
        let center: f32 = call.take(&means, row, 1)?[0];
        let units: Vec<_> = call.take::<f32>(&from, first, len)?.iter().map(|value| (value - center) * scale).collect();
        let mut scaled: Vec<f32> = call.take(&gradients, first, len)?;
        scaled.iter_mut().zip(call.take::<f32>(&gamma, 0, len)?).for_each(|(value, gamma)| *value *= gamma);
        let (shift, slope) = (mean(scaled.iter().copied()), mean(scaled.iter().zip(&units).map(|(a, b)| a * b)));
        call.put(
            &to,
            first,
            scaled.iter().zip(&units).map(|(value, unit)| (value - shift - unit * slope) * scale).collect(),
        )?;
        call.put(&normalized, first, units)
    })
}

/// Tensors: the gradients of gamma and of beta, the normalized source, and the result's gradient.
fn parameter_gradients(call: &mut Call) -> Outcome {
    let ([of_gamma, of_beta, normalized, gradients], [rows, pitch, len]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows.max(1), pitch.max(len)])?;
    let (mut gamma, mut beta) = (vec![0.0; len], vec![0.0; len]);
    for row in 0..rows {
        let (units, values): (Vec<f32>, Vec<f32>) =
            (call.take(&normalized, row * pitch, len)?, call.take(&gradients, row * pitch, len)?);
        for at in 0..len {
            gamma[at] += units[at] * values[at];
            beta[at] += values[at];
        }
    }
    call.put(&of_gamma, 0, gamma)?;
    call.put(&of_beta, 0, beta)
}

/// Tensors: the new means and squares, the old ones, and the source. Numbers: the count, and the reciprocal of the
/// samples so far.
fn welford_update(call: &mut Call) -> Outcome {
    let ([means, squares, old_means, old_squares, from], [count]) = (call.vector_operands()?, call.sizes());
    let (mut mean, mut square, values) = (
        call.load::<f32>(&old_means, 0, count)?,
        call.load::<f32>(&old_squares, 0, count)?,
        call.load::<f32>(&from, 0, count)?,
    );
    for ((mean, square), value) in mean.values.iter_mut().zip(&mut square.values).zip(&values.values) {
        let distance = value - *mean;
        *mean += distance * call.real(1);
        *square += distance * (value - *mean);
    }
    mean.depend_on(&values.marks);
    square.depend_on(&mean.marks);
    call.store(&means, 0, mean)?;
    call.store(&squares, 0, square)
}

/// Tensors: the mean and the variance, those of each lane, and perhaps each lane's samples. Numbers: the lanes; the
/// samples and the number of the first lanes, and the samples of the others; and the reciprocal of all samples.
fn welford_finalize(call: &mut Call) -> Outcome {
    let ([mean, variance, means, squares, counts], [lanes, head, head_lanes, tail]) =
        (call.vector_operands()?, call.sizes());
    let (means, squares): (Vec<f32>, Vec<f32>) = (call.take(&means, 0, lanes)?, call.take(&squares, 0, lanes)?);
    let counts: Vec<f32> = match counts.exists() {
        true => call.take(&counts, 0, lanes)?,
        false => (0..lanes).map(|lane| if lane < head_lanes { head } else { tail } as f32).collect(),
    };
    let center = means.iter().zip(&counts).map(|(mean, count)| mean * count).sum::<f32>() / counts.iter().sum::<f32>();
    let total: f32 = (0..lanes).map(|lane| squares[lane] + counts[lane] * (means[lane] - center).powi(2)).sum();
    put_one(call, &mean, 0, center)?;
    put_one(call, &variance, 0, total * call.real(4))
}
