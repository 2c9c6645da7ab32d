//! Reductions over some of a tensor's dimensions. No dimensions mean all. Whether the reduced ones are kept is for
//! the output's shape to say.

use std::cmp::Ordering;

use crate::copy::narrowed;
use crate::elementwise::test;
use crate::index::INDEX_TYPES;
use crate::rows::{self, map_rows, sum_of};
use crate::{DType, Formula, Number, Plan, Real, Result, Tensor, TensorMut, common_type, ensure};
use crate::{with_exact, with_number, with_real};

/// A tensor cut into the rows that each give one result.
struct Rows {
    tensor: Tensor,
    /// Of the result.
    shape: Vec<usize>,
}

impl Rows {
    fn new(x: &Tensor, dims: &[i64]) -> Result<Self> {
        let given = x.dims(dims)?;
        let reduced: Vec<_> = (0..x.rank().max(1)).filter(|dim| given.is_empty() || given.contains(dim)).collect();
        let tensor = x.move_last(&reduced);
        Ok(Self { shape: tensor.shape()[..tensor.rank() - reduced.len()].to_vec(), tensor })
    }

    /// For a reduction that has no value for an empty row.
    fn nonempty(x: &Tensor, dims: &[i64]) -> Result<Self> {
        let rows = Self::new(x, dims)?;
        let has_values = !rows.tensor.shape()[rows.shape.len()..].contains(&0);
        ensure!(has_values, "self has shape {:?}, so there is nothing to choose from", x.shape());
        Ok(rows)
    }

    fn reduce<T: Number>(&self, out: &TensorMut, reduce: impl Fn(&[T]) -> T + Sync + 'static) -> Plan {
        out.expect_sizes(&self.shape)?;
        let job = map_rows(out.count(), &[&self.tensor], &[out], move |row, result| result[0][0] = reduce(&row[0]));
        Ok(job.with_temporary(out.count(), T::DTYPE))
    }
}

/// The shape of a reduction of `x`, in which the reduced dimensions have size 1 if they are kept.
pub fn result_shape(x: &Tensor, dims: &[i64], keeps_dims: bool) -> Result<Vec<usize>> {
    let given = x.dims(dims)?;
    let size =
        |dim| if given.is_empty() || given.contains(&dim) { keeps_dims.then_some(1) } else { Some(x.shape()[dim]) };
    Ok((0..x.rank()).filter_map(size).collect())
}

/// The inner product of two vectors of integers, which wraps around.
pub fn integer_dot(x: &Tensor, y: &Tensor, out: &TensorMut) -> Plan {
    y.expect_shape(x.shape())?;
    out.expect_sizes(&[])?;
    let job = map_rows::<i64>(1, &[x, y], &[out], |rows, result| {
        result[0][0] = rows[0].iter().zip(&rows[1]).fold(0, |sum: i64, (x, &y)| sum.plus(x.times(y)));
    });
    Ok(job)
}

fn row_mean<T: Real>(row: &[T]) -> T {
    rows::sum(row) / T::of(row.len() as f64)
}

fn row_variance(row: &[f64], correction: i64) -> f64 {
    let mean = row_mean(row);
    sum_of(row, |x| (x - mean) * (x - mean)) / (row.len() as f64 - correction as f64).max(0.0)
}

fn row_norm<T: Real>(row: &[T], order: f64) -> T {
    match order {
        0.0 => T::of(row.iter().filter(|x| x.is_true()).count() as f64),
        1.0 => sum_of(row, T::abs),
        2.0 => sum_of(row, |x| x * x).sqrt(),
        f64::INFINITY => row.iter().map(|x| x.abs()).fold(T::ZERO, T::larger),
        f64::NEG_INFINITY => row.iter().map(|x| x.abs()).fold(T::INFINITY, T::smaller),
        _ => sum_of(row, |x| x.abs().powf(T::of(order))).powf(T::of(order.recip())),
    }
}

/// The first index of the largest or smallest value. NaN beats every number.
fn extreme_index<T: Number>(row: &[T], wanted: Ordering) -> usize {
    let beats = |x: T, best: T| !best.is_unordered() && (x.is_unordered() || x.partial_cmp(&best) == Some(wanted));
    (1..row.len()).fold(0, |best, index| if beats(row[index], row[best]) { index } else { best })
}

/// The sum of the elements as `dtype`.
pub fn sum(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    let (x, conversion) = narrowed(x, dtype)?;
    let rows = Rows::new(&x, dims)?;
    Ok(conversion.then(with_number!(dtype, T => rows.reduce::<T>(out, rows::sum))?))
}

/// The product of the elements as `dtype`.
pub fn product(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    let (x, conversion) = narrowed(x, dtype)?;
    let rows = Rows::new(&x, dims)?;
    let job = with_exact!(dtype, T => rows.reduce::<T>(out, |row| row.iter().copied().fold(T::ONE, T::times)))?;
    Ok(conversion.then(job))
}

/// The mean of the elements as `dtype`, and NaN of none.
pub fn mean(x: &Tensor, dims: &[i64], dtype: DType, out: &TensorMut) -> Plan {
    ensure!(dtype.is_float(), "dtype is {dtype}, and a mean needs a floating-point type");
    let (x, conversion) = narrowed(x, dtype)?;
    let rows = Rows::new(&x, dims)?;
    Ok(conversion.then(with_real!(dtype, T => rows.reduce::<T>(out, row_mean))?))
}

/// The squared deviations from the mean, summed and divided by their number less `correction`.
pub fn variance(x: &Tensor, dims: &[i64], correction: i64, out: &TensorMut) -> Plan {
    x.expect_float()?;
    Rows::new(x, dims)?.reduce(out, move |row| row_variance(row, correction))
}

/// The square root of the [`variance`].
pub fn standard_deviation(x: &Tensor, dims: &[i64], correction: i64, out: &TensorMut) -> Plan {
    x.expect_float()?;
    Rows::new(x, dims)?.reduce(out, move |row| row_variance(row, correction).sqrt())
}

/// The vector norm of any `order`.
pub fn norm(x: &Tensor, dims: &[i64], order: f64, out: &TensorMut) -> Plan {
    x.expect_float()?;
    out.expect_float()?;
    let rows = Rows::new(x, dims)?;
    with_real!(common_type(x.dtype(), out.dtype()), T => rows.reduce::<T>(out, move |row| row_norm(row, order)))
}

/// Whether no element is 0.
pub fn all(x: &Tensor, dims: &[i64], out: &TensorMut) -> Plan {
    let rows = Rows::new(x, dims)?;
    with_real!(x.dtype(), T => rows.reduce::<T>(out, |row| T::truth(!row.contains(&0.0))))
}

/// Whether some element is not 0.
pub fn any(x: &Tensor, dims: &[i64], out: &TensorMut) -> Plan {
    let rows = Rows::new(x, dims)?;
    with_real!(x.dtype(), T => rows.reduce::<T>(out, |row| T::truth(row.iter().any(|x| x.is_true()))))
}

/// Sets the one element of `out` to whether some element of `x` passes `formula` with `y`, or to the opposite.
pub fn any_passes(formula: Formula<2>, [x, y]: [&Tensor; 2], invert: bool, out: &TensorMut) -> Plan {
    out.expect_sizes(&[])?;
    let passed = TensorMut::zeros(DType::Bool, x.shape());
    let any = map_rows::<f32>(1, &[&passed], &[out], move |passed, out| {
        out[0][0] = f32::truth(passed[0].contains(&1.0) != invert)
    });
    Ok(test(formula, [x, y], &passed)?.then(any).with_temporary(x.count(), DType::Bool))
}

/// The largest element if `wanted` is `Greater`, and the smallest if it is `Less`. NaN beats every number.
pub fn extreme(x: &Tensor, dims: &[i64], wanted: Ordering, out: &TensorMut) -> Plan {
    let rows = Rows::nonempty(x, dims)?;
    with_number!(x.dtype(), T => rows.reduce::<T>(out, move |row| row[extreme_index(row, wanted)]))
}

/// The [`extreme`] along one dimension, and its first index.
pub fn extreme_with_index(x: &Tensor, dim: i64, wanted: Ordering, values: &TensorMut, indices: &TensorMut) -> Plan {
    indices.expect_dtype(&INDEX_TYPES)?;
    let rows = Rows::nonempty(x, &[dim])?;
    values.expect_sizes(&rows.shape)?;
    indices.expect_sizes(&rows.shape)?;
    let job = with_exact!(x.dtype(), T => {
        map_rows::<T>(values.count(), &[&rows.tensor], &[values, indices], move |row, results| {
            let index = extreme_index(&row[0], wanted);
            results[0][0] = row[0][index];
            results[1][0] = T::of(index as f64);
        })
    });
    Ok(job.with_temporary(indices.count(), DType::I64))
}
