//! Systems of equations, inverses and determinants. A singular matrix gives infinities or NaN.

use super::batch::{Batch, divide, dot, set_identity, subtract_multiple, transposed, two_rows};
use crate::rows::{map_rows, row, row_mut};
use crate::{Plan, Tensor, TensorMut, ensure};

/// Replaces `x`, which has `n` rows of `width`, by the solution for one triangle of `a`.
fn substitute(a: &[f64], n: usize, is_upper: bool, has_unit_diagonal: bool, x: &mut [f64], width: usize) {
    for step in 0..n {
        let (index, solved) = if is_upper { (n - 1 - step, n - step..n) } else { (step, 0..step) };
        for other in solved {
            let [target, source] = two_rows(x, width, [index, other]);
            subtract_multiple(target, a[index * n + other], source);
        }
        if !has_unit_diagonal {
            divide(row_mut(x, width, index), a[index * n + index]);
        }
    }
}

/// Makes `a` upper triangular, and does the same steps to the rows of `x`. Returns whether it swapped an odd number.
fn eliminate(a: &mut [f64], n: usize, x: &mut [f64], width: usize) -> bool {
    let mut is_odd = false;
    for column in 0..n {
        let size = |index: usize| a[index * n + column].abs();
        let largest = (column..n).fold(column, |best, index| if size(index) > size(best) { index } else { best });
        if largest != column {
            is_odd = !is_odd;
            for (matrix, width) in [(&mut *a, n), (&mut *x, width)] {
                let [first, second] = two_rows(matrix, width, [column, largest]);
                first.swap_with_slice(second);
            }
        }
        let pivot = a[column * n + column];
        for index in (column + 1..n).filter(|_| pivot != 0.0) {
            let [target, source] = two_rows(a, n, [index, column]);
            let factor = target[column] / pivot;
            subtract_multiple(&mut target[column..], factor, &source[column..]);
            let [target, source] = two_rows(x, width, [index, column]);
            subtract_multiple(target, factor, source);
        }
    }
    is_odd
}

/// Solves `a @ out = b` from one triangle of `a`. The batches broadcast.
pub fn solve_triangular(a: &Tensor, b: &Tensor, is_upper: bool, has_unit_diagonal: bool, out: &TensorMut) -> Plan {
    let (batch, n) = Batch::of_squares(a)?;
    let (other, rows, width) = Batch::of(b)?;
    ensure!(rows == n, "{} has {rows} rows, and must have {n} like {}", b.name(), a.name());
    let batch = batch.broadcast(&other)?;
    out.expect_shape(&batch.shape(&[n, width]))?;
    let inputs = [&a.broadcast_to(&batch.shape(&[n, n]))?, &b.broadcast_to(out.shape())?];
    let job = map_rows::<f64>(batch.count(), &inputs, &[out], move |given, results| {
        results[0].copy_from_slice(&given[1]);
        substitute(&given[0], n, is_upper, has_unit_diagonal, &mut results[0], width);
    });
    Ok(job.needing_all(false))
}

pub fn inverse(a: &Tensor, out: &TensorMut) -> Plan {
    let (batch, n) = Batch::of_squares(a)?;
    out.expect_shape(a.shape())?;
    Ok(map_rows::<f64>(batch.count(), &[a], &[out], move |given, results| {
        set_identity(&mut results[0], n);
        eliminate(&mut given[0], n, &mut results[0], n);
        substitute(&given[0], n, true, false, &mut results[0], n);
    }))
}

/// The sign of each determinant, and the logarithm of its size.
pub fn log_determinant(a: &Tensor, sign: &TensorMut, logarithm: &TensorMut) -> Plan {
    let (batch, n) = Batch::of_squares(a)?;
    sign.expect_sizes(&batch.shape(&[]))?;
    logarithm.expect_sizes(&batch.shape(&[]))?;
    // By columns, as PyTorch and NumPy do: that decides whether a singular matrix gives exactly 0.
    Ok(map_rows::<f64>(batch.count(), &[&transposed(a)], &[sign, logarithm], move |given, results| {
        results[0][0] = if eliminate(&mut given[0], n, &mut [], 0) { -1.0 } else { 1.0 };
        results[1][0] = 0.0;
        for &pivot in given[0].iter().step_by(n + 1) {
            results[0][0] = if pivot == 0.0 { 0.0 } else { results[0][0] * pivot.signum() + 0.0 };
            results[1][0] += pivot.abs().ln();
        }
    }))
}

/// The factor `l` of `a = l @ l.T`, or its transpose, from that triangle of `a`. It holds NaN unless `a` is positive
/// definite.
pub fn cholesky(a: &Tensor, is_upper: bool, out: &TensorMut) -> Plan {
    let (batch, n) = Batch::of_squares(a)?;
    out.expect_shape(a.shape())?;
    let (a, out) = if is_upper { (transposed(a), out.writable(transposed(out))) } else { (a.clone(), out.clone()) };
    let job = map_rows::<f64>(batch.count(), &[&a], &[&out], move |given, results| {
        let l = &mut results[0];
        l.fill(0.0);
        for i in 0..n {
            for j in 0..=i {
                let rest = given[0][i * n + j] - dot(&row(l, n, i)[..j], row(l, n, j));
                l[i * n + j] = if i == j { rest.sqrt() } else { rest / l[j * n + j] };
            }
        }
    });
    Ok(job.needing_all(false))
}
