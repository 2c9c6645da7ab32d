use fastrand::Rng;
use ops::DType::*;
use ops::matmul::{Dense, Factor, Product, accumulate_product, add_matmul, matmul};
use ops::{Tensor, TensorMut};

use crate::draw::{expect_values, float_type, operand};

/// One size at most is large. The choices lie around the sizes of tiles, panels and blocks.
fn sizes(random: &mut Rng) -> [usize; 3] {
    let mut sizes = [0; 3].map(|_| [0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 33][random.usize(..16)]);
    if random.usize(..3) == 0 {
        sizes[random.usize(..3)] = [49, 64, 257, 385, 1031][random.usize(..5)];
    }
    sizes
}

fn plain([m, n, k]: [usize; 3], a: &[f64], b: &[f64]) -> Vec<f64> {
    (0..m * n).map(|at| (0..k).map(|term| a[at / n * k + term] * b[term * n + at % n]).sum()).collect()
}

fn check(random: &mut Rng, count: usize, [m, n, k]: [usize; 3]) {
    let dtype = float_type(random);
    let mut draw = |sizes: [usize; 3], may_repeat: [bool; 3]| {
        let own = [0, 1, 2].map(|dim| if may_repeat[dim] && random.bool() { 1 } else { sizes[dim] });
        let own_type = if random.usize(..8) == 0 { float_type(random) } else { dtype };
        let tensor = operand(random, own_type, &own);
        if !tensor.is_empty() && random.usize(..8) == 0 {
            tensor.write(random.usize(..tensor.count()), &[[f64::NAN, f64::INFINITY][random.usize(..2)]]);
        }
        tensor.writable(tensor.broadcast_to(&sizes).unwrap())
    };
    let (a, b) = (draw([count, m, k], [true, false, false]), draw([count, k, n], [true, false, k % 4 == 3]));
    let (addend, out) = (draw([count, m, n], [true; 3]), draw([count, m, n], [false; 3]));
    let addend = if random.usize(..4) == 0 { out.clone() } else { addend };
    let (alpha, beta) = ([1.0, -0.5][random.usize(..2)], [0.0, 1.0, 2.0][random.usize(..3)]);
    let values = |tensor: &Tensor, matrix| tensor.select(0, matrix).to_vec::<f64>();
    let sums = (0..count).flat_map(|matrix| plain([m, n, k], &values(&a, matrix), &values(&b, matrix)));
    let added = addend.to_vec::<f64>().into_iter().map(|term| if beta == 0.0 { 0.0 } else { beta * term });
    let expected: Vec<_> = sums.zip(added).map(|(sum, added)| alpha * sum + added).collect();
    add_matmul(&addend, beta, &a, &b, alpha, &out).unwrap().run().unwrap();
    expect_values(&out, &expected, &format!("{dtype}: {:?} @ {:?} into {:?}", a.layout(), b.layout(), out.layout()));
}

#[test]
fn products_of_any_sizes_types_and_strides() {
    let mut random = Rng::with_seed(1);
    for _ in 0..1500 {
        let (count, sizes) = (random.usize(1..4), sizes(&mut random));
        check(&mut random, count, sizes);
    }
}

#[test]
fn products_that_are_cut_for_threads() {
    let mut random = Rng::with_seed(2);
    for sizes in [[400, 270, 20], [55, 270, 260], [1, 1100, 1100], [3, 1100, 600], [700, 1, 1100]] {
        check(&mut random, 1, sizes);
    }
}

#[test]
fn a_dense_result_is_summed_in_place() {
    let mut random = Rng::with_seed(7);
    for (dtype, sizes @ [m, n, k]) in [(F32, [53, 64, 300]), (F32, [14, 290, 3]), (F64, [25, 32, 9])] {
        let [a, b] = [[2, m, k], [2, k, n]].map(|shape| operand(&mut random, dtype, &shape));
        let whole = TensorMut::zeros(dtype, &[4, m, n]);
        whole.write(0, &vec![f64::NAN; whole.count()]);
        matmul(&a, &b, &whole.narrow(0, 1, 2)).unwrap().run().unwrap();
        let product = |at| plain(sizes, &a.select(0, at).to_vec(), &b.select(0, at).to_vec());
        let untouched = vec![f64::NAN; m * n];
        expect_values(&whole, &[&untouched[..], &product(0), &product(1), &untouched].concat(), &format!("{sizes:?}"));
    }
}

#[test]
fn a_result_may_replace_a_factor() {
    let mut random = Rng::with_seed(3);
    let (a, b) = (operand(&mut random, F32, &[7, 300]), operand(&mut random, F32, &[300, 300]));
    let expected = plain([7, 300, 300], &a.to_vec(), &b.to_vec());
    matmul(&a, &b, &a).unwrap().run().unwrap();
    expect_values(&a, &expected, "in place");
}

#[test]
fn factors_in_slices_and_computed_factors() {
    let mut random = Rng::with_seed(4);
    for _ in 0..300 {
        let sizes @ [m, n, k] = sizes(&mut random);
        let [a, b] = [[m, k], [k, n]].map(|shape| operand(&mut random, I16, &shape));
        let expected = plain(sizes, &a.to_vec(), &b.to_vec());
        let [(a_values, a_by_columns), (b_values, by_columns)] = [&a, &b].map(|matrix| {
            let by_columns = random.bool();
            (matrix.transpose(0, usize::from(by_columns)).to_vec::<f32>(), by_columns)
        });

        let mut sums = vec![1.0; m * n];
        let (left, right) =
            (Dense { values: &a_values, by_columns: a_by_columns }, Dense { values: &b_values, by_columns });
        accumulate_product(sizes, left, right, &mut sums);
        assert!(sums.iter().zip(&expected).all(|(&sum, expected)| f64::from(sum) == expected + 1.0), "{sizes:?}");

        let read = |_, line: usize, start: usize, into: &mut [f32]| {
            into.copy_from_slice(&b_values[line * if by_columns { k } else { n } + start..][..into.len()]);
        };
        let out = TensorMut::zeros(F32, &[m, n]);
        let product = Product { count: 1, sizes, a: Factor::of(&a), b: Factor::computed(by_columns, &read) };
        product.run(&|_, row, column, sums| out.write(row * n + column, sums));
        expect_values(&out, &expected, &format!("{sizes:?}"));
    }
}

#[test]
fn a_long_sum_of_few_rows_stays_exact() {
    let terms = 1 << 18;
    let a = Tensor::of(F32, &[1, terms], &vec![0.1f32; terms]);
    let (b, out) = (Tensor::of(F32, &[terms, 2], &vec![1f32; 2 * terms]), TensorMut::zeros(F32, &[1, 2]));
    matmul(&a, &b, &out).unwrap().run().unwrap();
    assert!(out.to_vec::<f64>().iter().all(|sum| (sum / (0.1 * terms as f64) - 1.0).abs() < 2e-5));
}
