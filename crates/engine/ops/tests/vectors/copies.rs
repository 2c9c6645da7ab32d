//! Copies, conversions, formulas and picks.

use fastrand::Rng;
use half::{bf16, f16};
use ops::DType::*;
use ops::copy::copy;
use ops::elementwise::{map, test};
use ops::index::{Combine, Selection};
use ops::{Scalar, Tensor, TensorMut, formula};

use crate::samples::*;

/// A tensor that broadcasts to `shape`, and the value that it gives each element.
fn operand(random: &mut Rng, shape: &[usize]) -> (TensorMut, Vec<f64>) {
    let own: Vec<_> = shape.iter().map(|&size| if random.u8(..4) == 0 { 1 } else { size }).collect();
    let dtype = pick(random, &TYPES);
    let (tensor, values) = sample(random, dtype, &own);
    (tensor, collapsed(shape, |dim| own[dim] == 1).into_iter().map(|index| values[index]).collect())
}

#[test]
fn a_copy_moves_each_element_between_any_layouts_and_types() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..250 {
        let shape = shape(random, 20_000);
        let (source, values) = operand(random, &shape);
        let other = pick(random, &TYPES);
        let dtype = pick(random, &[source.dtype(), other]);
        let out = strided(random, dtype, &shape);
        expect(copy(&source, &out), &out, &values, 0.0);
    }
}

#[test]
fn a_formula_meets_the_elements_at_each_index_also_in_place() {
    let random = &mut Rng::with_seed(2);
    for round in 0..150 {
        let shape = shape(random, if round % 50 == 0 { 200_000 } else { 12_000 });
        let dtype = pick(random, &FLOATS);
        let (x, xs) = sample(random, dtype, &shape);
        let (y, ys) = operand(random, &shape);
        let out = if random.bool() { x.clone() } else { strided(random, F32, &shape) };
        let expected: Vec<_> = xs.iter().zip(&ys).map(|(x, y)| x * 3.0 - y).collect();
        if round % 2 == 0 {
            let (rate, sum) = (Scalar::from(-2), Vec::from_iter(xs.iter().zip(&ys).map(|(x, y)| x - 2.0 * y)));
            expect(map(ops::formulas::arithmetic::ADD_SCALED, [&x, &y, &rate], &out), &out, &sum, 0.0);
            continue;
        }
        expect(map(formula!(|x, y, z| x * z - y), [&x, &y, &Scalar::from(3)], &out), &out, &expected, 0.0);
    }
}

#[test]
fn halves_are_rounded_to_the_nearest_even_at_any_length() {
    let mut random = Rng::with_seed(3);
    for len in (1..200).chain([30_000]) {
        // Clearing low bits makes ties.
        let bits = |_| random.u32(..) & pick(&mut random, &[!0, !0xfff, !0x7fff, !0x7f_ffff]);
        let singles: Vec<_> = (0..len).map(bits).map(f32::from_bits).collect();
        let roundings: [fn(f32) -> f64; 3] =
            [|x| f16::from_f32(x).into(), |x| bf16::from_f32(x).into(), |x| f64::from(x != 0.0)];
        for (dtype, round) in [F16, Bf16, Bool].into_iter().zip(roundings) {
            let expected: Vec<_> = singles.iter().copied().map(round).collect();
            for wide in [F32, F64] {
                let [narrow, back] = [dtype, wide].map(|dtype| TensorMut::zeros(dtype, &[len]));
                expect(copy(&Tensor::of(wide, &[len], &singles), &narrow), &narrow, &expected, 0.0);
                expect(copy(&narrow, &back), &back, &expected, 0.0);
            }
        }
    }
}

#[test]
fn a_scalar_is_compared_as_the_other_operands_type_holds_it() {
    let x = Tensor::of(Bf16, &[5000], &[0.1; 5000]);
    let out = TensorMut::zeros(Bool, &[5000]);
    expect(test(ops::formulas::logic::EQUAL, [&x, &Scalar::from(0.1)], &out), &out, &[1.0; 5000], 0.0);
}

#[test]
fn slices_are_picked_and_added_to_along_any_dimension() {
    let random = &mut Rng::with_seed(4);
    for _ in 0..120 {
        let shape = shape(random, 8000);
        let dim = random.usize(..shape.len());
        let dtype = pick(random, &[F32, F16, I64]);
        let (x, mut values) = sample(random, dtype, &shape);
        let (size, inner) = (shape[dim], shape[dim + 1..].iter().product::<usize>());
        let indices: Vec<_> = (0..random.usize(1..6)).map(|_| random.i64(-(size as i64)..size as i64)).collect();
        let place = |pick: usize| {
            let index = indices[pick / inner % indices.len()].rem_euclid(size as i64) as usize;
            (pick / inner / indices.len() * size + index) * inner + pick % inner
        };
        let select = || Selection::select(&x, dim, &Tensor::of(I64, &[indices.len()], &indices)).unwrap();
        let out = strided(random, dtype, select().shape());
        let picked: Vec<_> = (0..out.count()).map(|pick| values[place(pick)]).collect();
        expect(select().read_into(&out), &out, &picked, 0.0);
        picked.iter().enumerate().for_each(|(pick, value)| values[place(pick)] += value);
        expect(select().update(&x, &out, Combine::Add), &x, &values, 0.0);
    }
}

#[test]
fn the_first_index_out_of_range_is_the_one_that_is_named() {
    let indices: Vec<i64> = (0..100_000).map(|place| if place < 40_000 { 0 } else { place }).collect();
    let picks = Selection::along(&TensorMut::zeros(F32, &[3]), 0, &Tensor::of(I64, &[100_000], &indices)).unwrap();
    let error = picks.read_into(&TensorMut::zeros(F32, &[100_000])).unwrap().run().unwrap_err();
    assert!(error.to_string().contains("holds 40000,"), "{error}");
}
