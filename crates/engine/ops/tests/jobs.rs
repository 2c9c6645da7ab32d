//! What jobs say that they read and write.

use ops::DType::{self, *};
use ops::elementwise::{choose, map};
use ops::formulas::arithmetic::MULTIPLY;
use ops::matmul::add_matmul;
use ops::nn::convolution::{Convolution, ConvolutionSettings};
use ops::{Job, Layout, Plan, Scalar, TensorMut, copy, reduce};

fn placeholder(number: usize, dtype: DType, shape: &[usize]) -> TensorMut {
    TensorMut::placeholder("x", number, dtype, Layout::new(shape, None).unwrap())
}

#[track_caller]
fn expect(plan: Plan, reads: &[usize], writes: &[usize], needs_all: bool) {
    let job = plan.unwrap();
    let distinct = |numbers: &[usize]| (0..9).filter(|number| numbers.contains(number)).collect::<Vec<_>>();
    assert_eq!(distinct(job.reads()), reads, "reads");
    assert_eq!(distinct(job.writes()), writes, "writes");
    assert_eq!(job.needs_all(), needs_all);
}

#[test]
fn views_count_as_their_placeholder_and_temporaries_as_nothing() {
    let [x, out] = [0, 1].map(|number| placeholder(number, F32, &[2, 2]));
    expect(map(MULTIPLY, [&x.flip(0), &Scalar::from(2.0)], &out.transpose(0, 1)), &[0], &[1], true);
    expect(map(MULTIPLY, [&x, &x], &x), &[0], &[0], true);
    expect(reduce::sum(&x, &[0], F16, &out.select(0, 0)), &[0], &[1], true);
    expect(choose(F32, [&placeholder(2, Bool, &[]), &x, &x], &out), &[0, 2], &[1], false);
}

#[test]
fn an_addend_is_read_unless_beta_is_zero() {
    let [addend, a, b, out] = [0, 1, 2, 3].map(|number| placeholder(number, F32, &[2, 2]));
    expect(add_matmul(&addend, 0.0, &a, &b, 1.0, &out), &[1, 2], &[3], true);
    expect(add_matmul(&addend, 0.5, &a, &b, 1.0, &out), &[0, 1, 2], &[3], true);
}

#[test]
fn a_tensor_that_a_step_only_holds_is_not_used() {
    let [input, weight, grad, weight_grad] = [0, 1, 2, 3].map(|number| placeholder(number, F32, &[1, 1, 1]));
    let settings = ConvolutionSettings { stride: &[1], padding: &[0], dilation: &[1], transposed: None, groups: 1 };
    let convolution = Convolution::new(&input, &weight, &grad, &settings).unwrap();
    expect(convolution.backward(input.into(), grad.into(), [None, Some(weight_grad), None]), &[0, 2], &[3], false);
}

#[test]
#[should_panic = "x was written by a job that does not declare it"]
fn a_write_that_was_not_declared_panics() {
    let mut bytes = Box::new([0u8; 4]);
    // SAFETY: the box holds the bytes.
    let x = unsafe { placeholder(0, F32, &[]).over(bytes.as_mut_ptr(), 4, false, bytes) };
    _ = Job::new(&[&x], &[]).step(move || copy::copy(&Scalar::from(1), &x)?.run()).run();
}
