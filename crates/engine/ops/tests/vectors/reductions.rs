//! Reductions along any dimensions.

use std::cmp::Ordering::{Greater, Less};

use fastrand::Rng;
use ops::DType::*;
use ops::{Tensor, TensorMut, reduce};

use crate::samples::*;

/// The shape of the result, and the elements that go into each of its own.
fn rows(shape: &[usize], dims: &[i64], values: &[f64]) -> (Vec<usize>, Vec<Vec<f64>>) {
    let is_reduced = |dim: usize| dims.contains(&(dim as i64));
    let kept: Vec<_> = (0..shape.len()).filter(|&dim| !is_reduced(dim)).map(|dim| shape[dim]).collect();
    let mut rows = vec![Vec::new(); kept.iter().product()];
    collapsed(shape, is_reduced).into_iter().zip(values).for_each(|(row, &value)| rows[row].push(value));
    (kept, rows)
}

fn total(row: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    row.iter().copied().map(term).sum()
}

#[test]
fn each_result_comes_of_its_own_elements() {
    let random = &mut Rng::with_seed(1);
    for round in 0..300 {
        let shape = shape(random, if round % 20 == 0 { 400_000 } else { 12_000 });
        let some = random.usize(..shape.len());
        let dims: Vec<_> =
            (0..shape.len()).filter(|&dim| dim == some || random.u8(..3) == 0).map(|dim| dim as i64).collect();
        let dtype = pick(random, &TYPES);
        let (x, values) = sample(random, dtype, &shape);
        let (kept, rows) = rows(&shape, &dims, &values);
        let out = &strided(random, F32, &kept);
        let check = |plan, of_row: &dyn Fn(&[f64]) -> f64, tolerance| {
            expect(plan, out, &rows.iter().map(|row| of_row(row)).collect::<Vec<_>>(), tolerance);
        };
        let len = rows[0].len() as f64;
        check(reduce::sum(&x, &dims, if dtype.is_float() { dtype } else { I64 }, out), &|row| total(row, |x| x), 0.0);
        match random.u8(..if dtype.is_float() { 7 } else { 3 }) {
            0 => check(reduce::extreme(&x, &dims, Less, out), &|row| row.iter().fold(9.0, |a, &b| b.min(a)), 0.0),
            1 => check(reduce::all(&x, &dims, out), &|row| f64::from(!row.contains(&0.0)), 0.0),
            2 => check(reduce::any(&x, &dims, out), &|row| f64::from(total(row, f64::abs) > 0.0), 0.0),
            3 => check(reduce::mean(&x, &dims, dtype, out), &|row| total(row, |x| x) / len, 1e-7),
            4 => check(reduce::norm(&x, &dims, 2.0, out), &|row| total(row, |x| x * x).sqrt(), 1e-6),
            5 => check(reduce::norm(&x, &dims, 3.0, out), &|row| total(row, |x| x.abs().powi(3)).cbrt(), 1e-6),
            _ => {
                let variance = |row: &[f64]| (total(row, |x| x * x) - total(row, |x| x).powi(2) / len) / (len - 1.0);
                check(reduce::variance(&x, &dims, 1, out), &variance, 1e-6);
            }
        }
    }
}

#[test]
fn the_first_of_equal_extremes_is_chosen_and_nan_beats_them() {
    let random = &mut Rng::with_seed(2);
    for round in 0..200 {
        let shape = shape(random, if round % 20 == 0 { 300_000 } else { 10_000 });
        let dim = random.usize(..shape.len());
        let dtype = pick(random, &TYPES);
        let rare = if dtype.is_float() { [5.0, -5.0, f64::INFINITY, f64::NAN] } else { [5.0, -5.0, 7.0, -7.0] };
        let mut value = |_| if random.usize(..shape[dim]) < 3 { pick(random, &rare) } else { 1.0 };
        let values: Vec<_> = (0..shape.iter().product()).map(|index: usize| value(index)).collect();
        let x = holding(random, dtype, &shape, &values);
        let (kept, rows) = rows(&shape, &[dim as i64], &values);
        let wanted = pick(random, &[Greater, Less]);
        let beats = |x: f64, best: f64| !best.is_nan() && (x.is_nan() || x.partial_cmp(&best) == Some(wanted));
        let first = |row: &[f64]| (1..row.len()).fold(0, |best, at| if beats(row[at], row[best]) { at } else { best });
        let [extremes, indices] = [dtype, I64].map(|dtype| strided(random, dtype, &kept));
        let plan = reduce::extreme_with_index(&x, dim as i64, wanted, &extremes, &indices);
        expect(plan, &extremes, &rows.iter().map(|row| row[first(row)]).collect::<Vec<_>>(), 0.0);
        assert_eq!(elements(&indices), rows.iter().map(|row| first(row) as f64).collect::<Vec<_>>());
    }
}

#[test]
fn long_sums_stay_accurate_along_and_across_memory() {
    let tenths = Tensor::of(F32, &[1 << 21], &vec![0.1f32; 1 << 21]);
    for (shape, dim) in [([1, 1 << 21], 1), ([1 << 20, 2], 0), ([1 << 10, 1 << 11], 0)] {
        let out = TensorMut::zeros(F32, &[shape[1 - dim]]);
        let expected = vec![f64::from(0.1f32) * shape[dim] as f64; out.count()];
        expect(reduce::sum(&tenths.reshape(&shape).unwrap(), &[dim as i64], F32, &out), &out, &expected, 2e-6);
    }
}

#[test]
fn no_elements_give_the_neutral_result() {
    let [x, out] = [&[0, 3][..], &[3]].map(|shape| TensorMut::zeros(F32, shape));
    for (plan, expected) in [
        (reduce::product(&x, &[0], F32, &out), 1.0),
        (reduce::sum(&x, &[0], F32, &out), 0.0),
        (reduce::all(&x, &[0], &out), 1.0),
        (reduce::any(&x, &[0], &out), 0.0),
        (reduce::mean(&x, &[0], F32, &out), f64::NAN),
        (reduce::norm(&x, &[0], f64::INFINITY, &out), 0.0),
    ] {
        expect(plan, &out, &[expected; 3], 0.0);
    }
}

#[test]
fn a_result_may_lie_in_its_operand() {
    let x = Tensor::of(F32, &[3, 5000], &[1.0; 15_000]).snapshot(F32).unwrap();
    let out = x.select(0, 1).flip(0);
    expect(reduce::sum(&x, &[0], F32, &out), &out, &[3.0; 5000], 0.0);
}
