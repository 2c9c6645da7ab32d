//! Scans and sorts.

use std::cmp::Ordering;

use ops::copy::narrowed;
use ops::rows::map_rows;
use ops::scratch;

use crate::prelude::*;

/// Evaluates the expression with `$T` as a number that holds both a `DType`'s values and any index.
macro_rules! with_exact {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype.is_float() {
            type $T = f64;
            $body
        } else {
            type $T = i64;
            $body
        }
    };
}
pub(super) use with_exact;

/// NaN comes after every number.
fn ascending<T: Number>(a: T, b: T) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_unordered().cmp(&b.is_unordered()))
}

/// Writes the first values of the sorted row, as many as there is room for, and then their indices.
fn first_in_order<T: Number>(row: &[T], descending: bool, results: &mut [Vec<T>]) {
    let count = results[0].len();
    let order = |a: &(T, usize), b: &(T, usize)| {
        (if descending { ascending(b.0, a.0) } else { ascending(a.0, b.0) }).then(a.1.cmp(&b.1))
    };
    let mut entries = scratch::collect(row.len(), row.iter().copied().zip(0..));
    if count < entries.len() {
        entries.select_nth_unstable_by(count, order);
        entries.truncate(count);
    }
    entries.sort_unstable_by(order);
    for (place, (value, index)) in entries.into_iter().enumerate() {
        (results[0][place], results[1][place]) = (value, T::of(index as f64));
    }
}

/// Sorts along `dim`, stably, and keeps the first `count` or all.
fn sort(tensor: &Tensor, dim: i64, count: Option<i64>, descending: bool, outs: [&Tensor; 2]) -> Plan {
    let dim = tensor.dim(dim)?;
    let mut shape = tensor.at_least_1d().shape().to_vec();
    let (size, count) = (shape[dim] as i64, count.unwrap_or(shape[dim] as i64));
    ensure!((0..=size).contains(&count), "k is {count}, for a dimension of size {size}");
    shape[dim] = count as usize;
    outs.iter().try_for_each(|out| out.at_least_1d().expect_shape(&shape))?;
    outs[1].expect_dtype(&INDEX_TYPES)?;
    let [rows, values, indices] = [tensor, outs[0], outs[1]].map(|tensor| tensor.move_last(&[dim]));
    let count = values.count() / shape[dim].max(1);
    Ok(with_exact!(tensor.dtype(), T => {
        map_rows::<T>(count, &[&rows], &[&values, &indices], move |row, results| {
            first_in_order(&row[0], descending, results);
        })
    }))
}

/// Sorts along `dim`. Equal elements always keep their order, and NaN is the largest.
#[operator(sort)]
fn aclnnSort(self_: Input, stable: bool, dim: i64, descending: bool, valuesOut: Output, indicesOut: Output) -> Plan {
    _ = stable;
    sort(&self_, dim, None, descending, [&valuesOut, &indicesOut])
}

/// The indices that `aclnnSort` gives.
#[operator(argsort)]
fn aclnnArgsort(self_: Input, dim: i64, descending: bool, out: Output) -> Plan {
    sort(&self_, dim, None, descending, [&Tensor::zeros(self_.dtype(), self_.shape()), &out])
}

/// The `k` largest or smallest elements along `dim`, always sorted, and their indices.
#[operator(topk)]
fn aclnnTopk(
    self_: Input,
    k: i64,
    dim: i64,
    largest: bool,
    sorted: bool,
    valuesOut: Output,
    indicesOut: Output,
) -> Plan {
    _ = sorted;
    sort(&self_, dim, Some(k), largest, [&valuesOut, &indicesOut])
}

/// The running sums along `dim`, as `dtype`.
#[operator(cumsum)]
fn aclnnCumsum(self_: Input, dim: i64, dtype: aclDataType, out: Output) -> Plan {
    let (dim, dtype) = (self_.dim(dim)?, element_type(dtype)?);
    out.expect_shape(self_.shape())?;
    let (tensor, conversion) = narrowed(&self_, dtype)?;
    let (rows, out) = (tensor.move_last(&[dim]), out.move_last(&[dim]));
    let count = rows.count() / rows.shape()[rows.rank() - 1].max(1);
    Ok(conversion.then(with_exact!(dtype, T => map_rows::<T>(count, &[&rows], &[&out], |row, sums| {
        let mut sum = T::ZERO;
        for (slot, &value) in sums[0].iter_mut().zip(&row[0]) {
            sum = sum.plus(value);
            *slot = sum;
        }
    }))))
}
