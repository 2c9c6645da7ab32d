//! Random tensors, whose elements the tests reach one at a time.

use fastrand::Rng;
use ops::DType::{self, *};
use ops::{Layout, Plan, Tensor, TensorMut};

pub const TYPES: [DType; 8] = [F32, F32, F16, Bf16, F64, I64, I32, I8];
pub const FLOATS: [DType; 5] = [F32, F32, F16, Bf16, F64];

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// Its sizes are about those at which the code changes its ways.
pub fn shape(random: &mut Rng, most: usize) -> Vec<usize> {
    const SIZES: [usize; 20] = [1, 1, 2, 3, 5, 8, 9, 16, 17, 31, 33, 64, 65, 130, 260, 513, 1024, 1025, 2049, 4500];
    loop {
        let shape: Vec<_> = (0..random.usize(1..=4)).map(|_| pick(random, &SIZES)).collect();
        if shape.iter().product::<usize>() <= most {
            return shape;
        }
    }
}

/// Its dimensions may be in any order, reversed or with gaps, and its bytes may be misaligned.
pub fn strided(random: &mut Rng, dtype: DType, shape: &[usize]) -> TensorMut {
    let mut order: Vec<_> = (0..shape.len()).rev().collect();
    if random.bool() {
        random.shuffle(&mut order);
    }
    let mut strides = vec![0; shape.len()];
    let mut step = 1;
    for dim in order {
        step = pick(random, &[step, step, step, step, step, step + 1, 2 * step]);
        strides[dim] = if random.u8(..10) == 0 { -step } else { step };
        step *= shape[dim].max(1) as isize;
    }
    let layout = Layout::new(shape, Some(&strides)).unwrap();
    let len = layout.span().len() * dtype.size();
    let mut words = vec![0u64; len / 8 + 2];
    let start = words.as_mut_ptr().cast::<u8>().wrapping_add(usize::from(random.u8(..8) == 0));
    // SAFETY: the vector holds the bytes.
    unsafe { TensorMut::placeholder("x", 0, dtype, layout).over(start, len, true, Box::new(words)) }
}

/// A strided tensor of small integers, which every type holds, and those in row-major order.
pub fn sample(random: &mut Rng, dtype: DType, shape: &[usize]) -> (TensorMut, Vec<f64>) {
    let values: Vec<_> = (0..shape.iter().product()).map(|_: usize| f64::from(random.i8(-9..10))).collect();
    (holding(random, dtype, shape, &values), values)
}

pub fn holding(random: &mut Rng, dtype: DType, shape: &[usize], values: &[f64]) -> TensorMut {
    let tensor = strided(random, dtype, shape);
    values.chunks(1).enumerate().for_each(|(index, value)| tensor.write(index, value));
    tensor
}

pub fn elements(tensor: &Tensor) -> Vec<f64> {
    let mut values = vec![0.0; tensor.count()];
    values.chunks_mut(1).enumerate().for_each(|(index, value)| tensor.read(index, value));
    values
}

/// For each element of `shape`, its index once the dimensions that `is_dropped` have size 1.
pub fn collapsed(shape: &[usize], is_dropped: impl Fn(usize) -> bool) -> Vec<usize> {
    shape.iter().enumerate().fold(vec![0], |outer, (dim, &size)| {
        let kept = if is_dropped(dim) { 1 } else { size };
        outer.iter().flat_map(|outer| (0..size).map(move |index| outer * kept + index % kept)).collect()
    })
}

#[track_caller]
pub fn expect(plan: Plan, out: &Tensor, expected: &[f64], tolerance: f64) {
    plan.unwrap().run().unwrap();
    assert_eq!(out.count(), expected.len());
    for (index, (got, &exact)) in elements(out).into_iter().zip(expected).enumerate() {
        let is_close = got == exact || (got - exact).abs() <= tolerance * exact.abs().max(1.0) && exact.is_finite();
        assert!(is_close || got.is_nan() && exact.is_nan(), "{got}, not {exact}, at {index} of {:?}", out.layout());
    }
}
