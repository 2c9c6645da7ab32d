//! Softmax, normalization and AdamW.

use fastrand::Rng;
use ops::DType::*;
use ops::nn::normalization::Normalization;
use ops::nn::optimizer::AdamW;
use ops::nn::softmax::{self, SoftmaxForm};
use ops::{Job, Scalar, Tensor};

use crate::samples::*;

#[test]
fn softmax_is_right_along_any_dimension() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..100 {
        let shape = shape(random, 10_000);
        let dim = random.usize(..shape.len());
        let dtype = pick(random, &FLOATS);
        let (x, values) = sample(random, dtype, &shape);
        let rows = collapsed(&shape, |other| other == dim);
        let mut totals = vec![0.0; values.len()];
        rows.iter().zip(&values).for_each(|(&row, value)| totals[row] += value.exp());
        let logs: Vec<_> = rows.iter().zip(&values).map(|(&row, value)| value - totals[row].ln()).collect();
        let out = strided(random, F32, &shape);
        expect(softmax::softmax(SoftmaxForm::Log, &x, dim as i64, &out), &out, &logs, 1e-6);
        let out = if dtype == F32 { x.clone() } else { out };
        let shares: Vec<_> = logs.iter().map(|log| log.exp()).collect();
        expect(softmax::softmax(SoftmaxForm::Plain, &x, dim as i64, &out), &out, &shares, 1e-6);
    }
}

#[test]
fn layer_normalization_and_its_gradients_follow_their_formulas() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..50 {
        let [rows, len] = [pick(random, &[1, 5, 32, 33, 70]), pick(random, &[7, 32, 100, 600])];
        let dtype = pick(random, &FLOATS);
        let [(x, xs), (grad, grads)] = [(); 2].map(|()| sample(random, dtype, &[rows, len]));
        let (weight, weights) = sample(random, dtype, &[len]);
        let (mut ys, mut x_grads, mut weight_grads, mut bias_grads) = (vec![], vec![], vec![0.0; len], vec![0.0; len]);
        for (xs, grads) in xs.chunks(len).zip(grads.chunks(len)) {
            let mean = |term: &dyn Fn(usize) -> f64| (0..len).map(term).sum::<f64>() / len as f64;
            let center = mean(&|i| xs[i]);
            let deviation = (mean(&|i| (xs[i] - center).powi(2)) + 0.5).sqrt();
            let unit = |i: usize| (xs[i] - center) / deviation;
            let (shift, slope) = (mean(&|i| grads[i] * weights[i]), mean(&|i| grads[i] * weights[i] * unit(i)));
            for i in 0..len {
                ys.push(unit(i) * weights[i]);
                x_grads.push((grads[i] * weights[i] - shift - slope * unit(i)) / deviation);
                weight_grads[i] += grads[i] * unit(i);
                bias_grads[i] += grads[i];
            }
        }
        let layer = Normalization::layer(&x, &[len]).unwrap();
        let weight = Some(Tensor::from(weight));
        let y = strided(random, F32, &[rows, len]);
        let statistics = [(); 2].map(|()| Some(strided(random, F32, &[rows])));
        expect(layer.forward([weight.clone(), None], 0.5, &y, statistics.clone()), &y, &ys, 1e-5);
        let outs = [&[rows, len][..], &[len], &[len]].map(|shape| strided(random, F32, shape));
        let plan = layer.backward(&grad, weight, statistics.map(|it| it.map(Tensor::from)), outs.clone().map(Some));
        expect(plan, &outs[0], &x_grads, 1e-5);
        expect(Ok(Job::default()), &outs[1], &weight_grads, 1e-4);
        expect(Ok(Job::default()), &outs[2], &bias_grads, 0.0);
    }
}

#[test]
fn adamw_follows_its_formula() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..30 {
        let shape = shape(random, 10_000);
        let [(parameter, old), (mean, means), (grad, grads)] = [(); 3].map(|()| sample(random, F32, &shape));
        let [square, peak] = [2.0, 4.0].map(|value| holding(random, F32, &shape, &vec![value; old.len()]));
        let (maximizes, keeps_peak) = (random.bool(), random.bool());
        let new = |i: usize| {
            let mean = 0.9 * means[i] + 0.1 * if maximizes { -grads[i] } else { grads[i] };
            let square = (0.8 * 2.0 + 0.2 * grads[i] * grads[i]).max(if keeps_peak { 4.0 } else { 0.0 });
            old[i] * 0.95 - 0.5 * mean / (1.0 - 0.9 * 0.9) / ((square / (1.0 - 0.8 * 0.8)).sqrt() + 0.01)
        };
        let settings = AdamW { rate: 0.5, betas: [0.9, 0.8], weight_decay: 0.1, epsilon: 0.01, maximizes };
        let state = &[&parameter, &mean, &square, &peak][..3 + usize::from(keeps_peak)];
        let expected: Vec<_> = (0..old.len()).map(new).collect();
        expect(settings.step(state, &grad, &Scalar::from(1)), &parameter, &expected, 1e-5);
    }
}
