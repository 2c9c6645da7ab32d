//! Random operands.

use fastrand::Rng;
use ops::DType::{self, *};
use ops::{Number, Tensor, TensorMut};

pub fn float_type(random: &mut Rng) -> DType {
    [F32, F32, F16, Bf16, F64][random.usize(..5)]
}

/// Integers in a view that is often permuted, reversed or spread. NaN lies around and between them.
pub fn operand(random: &mut Rng, dtype: DType, shape: &[usize]) -> TensorMut {
    let mut order: Vec<_> = (0..shape.len()).collect();
    if random.bool() {
        random.shuffle(&mut order);
    }
    let has_gaps = random.usize(..3) == 0;
    let steps: Vec<isize> =
        shape.iter().map(|_| if has_gaps { [1, 1, 1, 2, -1][random.usize(..5)] } else { 1 }).collect();
    let sizes: Vec<_> =
        order.iter().map(|&dim| shape[dim] * steps[dim].unsigned_abs() + usize::from(has_gaps)).collect();
    let whole = TensorMut::zeros(dtype, &sizes);
    whole.write(0, &vec![f64::NAN; whole.count()]);
    let back: Vec<_> = (0..shape.len()).map(|dim| order.iter().position(|&at| at == dim).unwrap()).collect();
    let view = (0..shape.len()).fold(whole.permute(&back), |view, dim| {
        view.slice(dim, if steps[dim] < 0 { shape[dim] } else { 0 }, shape[dim], steps[dim])
    });
    view.write(0, &(0..view.count()).map(|_| f64::from(random.i8(-3..=3))).collect::<Vec<_>>());
    view
}

/// `actual` holds the `exact` values, each rounded once.
#[track_caller]
pub fn expect_values(actual: &Tensor, exact: &[f64], case: &str) {
    assert_eq!(actual.count(), exact.len(), "{case}");
    for (index, value) in actual.to_vec::<f64>().into_iter().enumerate() {
        let expected = exact[index].rounded_to(actual.dtype());
        assert!(
            value == expected || value.is_nan() && expected.is_nan(),
            "{case}: [{index}] is {value}, not {expected}"
        );
    }
}
