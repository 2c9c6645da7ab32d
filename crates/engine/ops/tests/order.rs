//! Sorts and reductions against the standard library's.

use std::cmp::Ordering;

use ops::DType::*;
use ops::{Tensor, TensorMut, order, reduce};

const VALUES: [f64; 9] = [f64::NEG_INFINITY, -2.5, -1e-310, -0.0, 0.0, 1.0, f64::INFINITY, f64::NAN, -f64::NAN];

fn nan_last(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

#[test]
fn a_sort_is_stable_and_puts_nan_last() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let row: Vec<f64> = (0..random.usize(1..60)).map(|_| random.choice(VALUES).unwrap()).collect();
        let count = random.usize(0..=row.len());
        let descending = random.bool();
        let mut expected: Vec<usize> = (0..row.len()).collect();
        expected.sort_by(|&a, &b| if descending { nan_last(row[b], row[a]) } else { nan_last(row[a], row[b]) });

        let [values, indices] = [F64, I64].map(|dtype| TensorMut::zeros(dtype, &[count]));
        let x = Tensor::of(F64, &[row.len()], &row);
        order::sort(&x, 0, Some(count as i64), descending, &values, &indices).unwrap().run().unwrap();
        let indices: Vec<_> = indices.to_vec::<i64>().into_iter().map(|index| index as usize).collect();
        assert_eq!(indices, expected[..count], "{row:?}");
        assert!(values.to_vec::<f64>().iter().zip(indices).all(|(value, at)| value.to_bits() == row[at].to_bits()));
    }
}

#[test]
fn the_widest_integers_sort_in_descending_order() {
    let [values, indices] = [I64, I64].map(|dtype| TensorMut::zeros(dtype, &[4]));
    let x = Tensor::of(I64, &[4], &[0, i64::MIN, i64::MAX, i64::MAX - 1]);
    order::sort(&x, -1, None, true, &values, &indices).unwrap().run().unwrap();
    assert_eq!(values.to_vec::<i64>(), [i64::MAX, i64::MAX - 1, 0, i64::MIN]);
}

#[test]
fn a_reduction_takes_its_dimensions_in_any_order() {
    let x = Tensor::of(I32, &[2, 3, 2], &(0..12i64).collect::<Vec<_>>());
    let out = TensorMut::zeros(I64, &[3]);
    reduce::sum(&x, &[-1, 0], I64, &out).unwrap().run().unwrap();
    assert_eq!(out.to_vec::<i64>(), [1 + 6 + 7, 2 + 3 + 8 + 9, 4 + 5 + 10 + 11]);
}
