use fastrand::Rng;
use ops::DType::{self, *};
use ops::Tensor;
use ops::nn::convolution::{Convolution, ConvolutionSettings};

use crate::draw::{expect_values, float_type, operand};

/// The wide size, the kernel's, the stride, the padding and the dilation.
type Axis = [usize; 5];

#[derive(Debug)]
struct Case {
    dtype: DType,
    samples: usize,
    groups: usize,
    /// The wide and the narrow channels of a group.
    channels: usize,
    filters: usize,
    axes: Vec<Axis>,
}

/// How far a window can move.
fn slack(&[size, kernel, _, padding, dilation]: &Axis) -> Option<usize> {
    (size + 2 * padding).checked_sub(dilation * (kernel - 1) + 1)
}

/// The wide position, the tap and the narrow position of each term of one channel and one filter.
fn terms(axes: &[Axis]) -> Vec<[usize; 3]> {
    axes.iter().fold(vec![[0; 3]], |outer, axis @ &[size, kernel, stride, padding, dilation]| {
        let narrow = slack(axis).unwrap() / stride + 1;
        let mut terms = Vec::new();
        for [w, t, n] in outer {
            for (at, tap) in (0..narrow).flat_map(|at| (0..kernel).map(move |tap| (at, tap))) {
                let met = (at * stride + tap * dilation).checked_sub(padding).filter(|&met| met < size);
                terms.extend(met.map(|met| [w * size + met, t * kernel + tap, n * narrow + at]));
            }
        }
        terms
    })
}

/// Checks the convolution, its gradients and the transposed convolution.
fn check(random: &mut Rng, case: Case) {
    let Case { dtype, samples, groups, channels, filters, ref axes } = case;
    let shape = |outer: [usize; 2], size: fn(&Axis) -> usize| outer.into_iter().chain(axes.iter().map(size)).collect();
    let shapes: [Vec<usize>; 3] = [
        shape([samples, groups * channels], |axis| axis[0]),
        shape([groups * filters, channels], |axis| axis[1]),
        shape([samples, groups * filters], |axis| slack(axis).unwrap() / axis[2] + 1),
    ];
    let [wide_len, taps, narrow_len] = shapes.each_ref().map(|shape| shape[2..].iter().product::<usize>());
    let given @ [wide, weight, narrow] = &shapes.each_ref().map(|shape| {
        // One dimension is sometimes broadcast.
        let mut own = shape.clone();
        own.iter_mut().skip(random.usize(..16)).take(1).for_each(|size| *size = 1);
        let tensor = operand(random, dtype, &own);
        tensor.writable(tensor.broadcast_to(shape).unwrap())
    });
    if !wide.is_empty() && random.bool() {
        wide.write(random.usize(..wide.count()), &[f64::NAN]);
    }
    let [x, w, y] = given.each_ref().map(|tensor| tensor.to_vec::<f64>());
    let [mut widened, mut of_weight, mut narrowed] = [&x, &w, &y].map(|values| vec![0.0; values.len()]);
    let terms = terms(axes);
    for plane in 0..samples * groups * filters {
        for channel in 0..channels {
            let (wide_plane, kernel) =
                (plane / filters * channels + channel, plane % (groups * filters) * channels + channel);
            for &[i, tap, o] in &terms {
                let (i, tap, o) = (wide_plane * wide_len + i, kernel * taps + tap, plane * narrow_len + o);
                narrowed[o] += x[i] * w[tap];
                widened[i] += y[o] * w[tap];
                of_weight[tap] += x[i] * y[o];
            }
        }
    }

    let [stride, padding, dilation] = [2, 3, 4].map(|at| axes.iter().map(|axis| axis[at] as i64).collect::<Vec<_>>());
    let extra: Vec<_> = axes.iter().map(|axis| (slack(axis).unwrap() % axis[2]) as i64).collect();
    let settings = |transposed| ConvolutionSettings {
        stride: &stride,
        padding: &padding,
        dilation: &dilation,
        transposed,
        groups: groups as i64,
    };
    for (from, to, sums, transposed) in [(wide, narrow, &narrowed, None), (narrow, wide, &widened, Some(&extra[..]))] {
        let (out, bias) = (operand(random, dtype, to.shape()), operand(random, dtype, &to.shape()[1..2]));
        let bias = random.bool().then(|| Tensor::from(bias));
        let (biases, plane) =
            (bias.as_ref().map_or(vec![0.0], Tensor::to_vec), to.shape()[2..].iter().product::<usize>());
        let convolution = Convolution::new(from, weight, &out, &settings(transposed)).unwrap();
        convolution.forward(from.clone().into(), bias, out.clone()).unwrap().run().unwrap();
        let expected: Vec<_> =
            sums.iter().enumerate().map(|(at, sum)| sum + biases[at / plane % biases.len()]).collect();
        expect_values(&out, &expected, &format!("{transposed:?} {case:?}"));
    }

    let [wide_grad, weight_grad] = [0, 1].map(|which| operand(random, dtype, &shapes[which]));
    let bias_grad = operand(random, dtype, &shapes[2][1..2]);
    let outs = [Some(wide_grad.clone()), Some(weight_grad.clone()), Some(bias_grad.clone())];
    let convolution = Convolution::new(wide, weight, narrow, &settings(None)).unwrap();
    convolution.backward(wide.clone().into(), narrow.clone().into(), outs).unwrap().run().unwrap();
    expect_values(&wide_grad, &widened, &format!("the input's gradient of {case:?}"));
    expect_values(&weight_grad, &of_weight, &format!("the weight's gradient of {case:?}"));
    let mut of_bias = vec![0.0; groups * filters];
    y.iter().enumerate().for_each(|(at, grad)| of_bias[at / narrow_len % (groups * filters)] += grad);
    expect_values(&bias_grad, &of_bias, &format!("the bias's gradient of {case:?}"));
}

#[test]
fn convolutions_of_any_geometry_type_and_strides() {
    let mut random = Rng::with_seed(5);
    for _ in 0..600 {
        let rank = random.usize(1..=3);
        let is_pointwise = random.usize(..8) == 0;
        let axis = || {
            let size = random.usize(1..=[90, 13, 6][rank - 1]);
            let general = [size, random.usize(1..5), random.usize(1..5), random.usize(..4), random.usize(1..4)];
            if is_pointwise { [size, 1, 1, 0, 1] } else { general }
        };
        let axes = std::iter::repeat_with(axis).filter(|axis| slack(axis).is_some()).take(rank).collect();
        let most = if random.usize(..3) == 0 { 1 } else { 4 };
        let [groups, channels, filters] = [3, most, most].map(|most| random.usize(1..=most));
        let case = Case { dtype: float_type(&mut random), samples: random.usize(..4), groups, channels, filters, axes };
        check(&mut random, case);
    }
}

#[test]
fn convolutions_that_are_cut_into_blocks() {
    let mut random = Rng::with_seed(6);
    let common = |size| vec![[size, 3, 1, 1, 1]; 2];
    // With 1,100 channels, only one sample is staged at a time.
    let padded = vec![[2, 1, 1, 240, 1]];
    for (dtype, [samples, groups, channels, filters], axes) in [
        (F32, [2, 2, 35, 14], common(7)),
        (F32, [5, 1, 2, 13], common(19)),
        (F32, [2, 5, 1, 1], common(70)),
        (Bf16, [2, 1, 1100, 1], padded),
        (F32, [1, 1, 2, 2], vec![[5, 3, 1, 1 << 20, 1 << 20]; 2]),
    ] {
        check(&mut random, Case { dtype, samples, groups, channels, filters, axes });
    }
}
