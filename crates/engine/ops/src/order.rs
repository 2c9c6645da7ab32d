//! Sorts and scans along one dimension.

use crate::copy::narrowed;
use crate::index::INDEX_TYPES;
use crate::rows::map_rows;
use crate::sorting::{float_key, keep_first};
use crate::{DType, Job, Number, Plan, Tensor, TensorMut, ensure, scratch, with_exact};

/// NaN comes after every number, and the two zeros are equal.
fn key_of_float(value: f64) -> i64 {
    if value.is_nan() { i64::MAX } else { float_key(value + 0.0) }
}

/// Writes the first values of each sorted row, as many as there is room for, and their indices.
fn sort_rows<T: Number>(
    rows: usize,
    x: &Tensor,
    outs: &[&TensorMut],
    descending: bool,
    key: impl Fn(T) -> i64 + Sync + 'static,
) -> Job {
    map_rows::<T>(rows, &[x], outs, move |given, results| {
        let row = &given[0];
        let keys = row.iter().map(|&value| if descending { !key(value) } else { key(value) });
        let mut entries = scratch::collect(row.len(), keys.zip(0..));
        keep_first(&mut entries, results[0].len());
        for (place, &(_, index)) in entries.iter().enumerate() {
            results[0][place] = row[index];
            results[1][place] = T::of(index as f64);
        }
    })
}

/// Sorts along `dim`, stably, and keeps the first `count` or all. NaN is the largest.
pub fn sort(
    x: &Tensor,
    dim: i64,
    count: Option<i64>,
    descending: bool,
    values: &TensorMut,
    indices: &TensorMut,
) -> Plan {
    let dim = x.dim(dim)?;
    let mut shape = x.at_least_1d().shape().to_vec();
    let size = shape[dim] as i64;
    let count = count.unwrap_or(size);
    ensure!((0..=size).contains(&count), "k is {count}, for a dimension of size {size}");
    shape[dim] = count as usize;
    values.at_least_1d().expect_shape(&shape)?;
    indices.at_least_1d().expect_shape(&shape)?;
    indices.expect_dtype(&INDEX_TYPES)?;
    let rows = values.count() / shape[dim].max(1);
    let x = x.move_last(&[dim]);
    let outs = [&values.move_last(&[dim]), &indices.move_last(&[dim])];
    if x.dtype().is_float() {
        Ok(sort_rows(rows, &x, &outs, descending, key_of_float))
    } else {
        Ok(sort_rows(rows, &x, &outs, descending, |value: i64| value))
    }
}

/// The running sums along `dim`, as `dtype`.
pub fn cumulative_sum(x: &Tensor, dim: usize, dtype: DType, out: &TensorMut) -> Plan {
    out.expect_shape(x.shape())?;
    let (x, conversion) = narrowed(x, dtype)?;
    let x = x.move_last(&[dim]);
    let out = out.move_last(&[dim]);
    let rows = x.count() / x.shape()[x.rank() - 1].max(1);
    Ok(conversion.with_conversion(&x, dtype).then(
        with_exact!(dtype, T => map_rows::<T>(rows, &[&x], &[&out], |row, sums| {
            let mut sum = T::ZERO;
            for (slot, &value) in sums[0].iter_mut().zip(&row[0]) {
                sum = sum.plus(value);
                *slot = sum;
            }
        })),
    ))
}
