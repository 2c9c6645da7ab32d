//! The QR and singular value decompositions. Both work on transposed views, so that a column is a row of values.

use super::batch::{Batch, divide, dot, set_identity, subtract_multiple, transposed, two_rows};
use crate::rows::{map_rows, row, row_mut};
use crate::sorting::{float_key, sort};
use crate::{Plan, Tensor, TensorMut, cpu, scratch};

/// Jacobi's method converges quadratically, so only NaN gets this far.
const MOST_SWEEPS: usize = 60;

/// Divides `values` by the largest, which it returns, so that no square overflows.
fn normalize(values: &mut [f64]) -> f64 {
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    divide(values, largest);
    largest
}

/// Turns the `n` columns of length `m` in `a` into those of R, and fills `q` with as many columns of Q as it holds.
/// The reflections are LAPACK's, and so are the signs.
fn factor(a: &mut [f64], m: usize, n: usize, q: &mut [f64]) {
    let steps = m.min(n);
    // Each has length 2.sqrt(), or is 0 where a column needs no change.
    let mut normals = scratch::zeros::<f64>(steps * m);
    let reflect = |normal: &[f64], columns: &mut [f64], step: usize| {
        for column in columns.chunks_mut(m).skip(step) {
            let factor = dot(&normal[step..], &column[step..]);
            subtract_multiple(&mut column[step..], factor, &normal[step..]);
        }
    };
    for step in 0..steps {
        let column = &row(a, m, step)[step..];
        if column[1..].iter().all(|&value| value == 0.0) {
            continue;
        }
        let normal = &mut row_mut(&mut normals, m, step)[step..];
        normal.copy_from_slice(column);
        normalize(normal);
        normal[0] += dot(normal, normal).sqrt().copysign(normal[0]);
        let length = (dot(normal, normal) / 2.0).sqrt();
        divide(normal, length);
        reflect(row(&normals, m, step), a, step);
        row_mut(a, m, step)[step + 1..].fill(0.0);
    }
    set_identity(q, m);
    for step in (0..steps).rev() {
        reflect(row(&normals, m, step), q, step);
    }
}

/// `a = q @ r`. If `is_complete`, `q` is square; otherwise it has no more columns than `a`.
pub fn qr(a: &Tensor, is_complete: bool, q: Option<&TensorMut>, r: &TensorMut) -> Plan {
    let (batch, m, n) = Batch::of(a)?;
    let k = if is_complete { m } else { m.min(n) };
    r.expect_shape(&batch.shape(&[k, n]))?;
    q.map_or(Ok(()), |q| q.expect_shape(&batch.shape(&[m, k])))?;
    let q = q.map_or_else(|| TensorMut::zeros(r.dtype(), &[0]), |q| q.writable(transposed(q)));
    Ok(map_rows::<f64>(batch.count(), &[&transposed(a)], &[&q, &r.writable(transposed(r))], move |given, results| {
        factor(&mut given[0], m, n, &mut results[0]);
        for column in 0..n {
            row_mut(&mut results[1], k, column).copy_from_slice(&row(&given[0], m, column)[..k]);
        }
    }))
}

#[inline(never)]
fn rotate([x, y]: [&mut [f64]; 2], cosine: f64, sine: f64) {
    cpu::vectorized(
        #[inline(always)]
        || {
            for (x, y) in x.iter_mut().zip(y) {
                (*x, *y) = (cosine * *x - sine * *y, cosine * *y + sine * *x);
            }
        },
    );
}

/// Rotates pairs of the `n` columns in `a` until all are orthogonal, and with them those of `v`, if it has any.
fn orthogonalize(a: &mut [f64], m: usize, n: usize, v: &mut [f64]) {
    for _ in 0..MOST_SWEEPS {
        let mut is_done = true;
        // The squared lengths follow the rotations, and each sweep starts from exact ones.
        let mut squares = scratch::collect(n, (0..n).map(|column| dot(row(a, m, column), row(a, m, column))));
        for pair in (0..n).flat_map(|second| (0..second).map(move |first| [first, second])) {
            let [x, y] = two_rows(a, m, pair);
            let (xx, xy, yy) = (squares[pair[0]], dot(x, y), squares[pair[1]]);
            if xy.abs() <= f64::EPSILON * (m as f64 * xx * yy).sqrt().max(f64::EPSILON.powi(3)) {
                continue;
            }
            is_done = false;
            let cotangent = (yy - xx) / (2.0 * xy);
            let tangent = cotangent.signum() / (cotangent.abs() + cotangent.hypot(1.0));
            let cosine = tangent.hypot(1.0).recip();
            rotate([x, y], cosine, cosine * tangent);
            rotate(two_rows(v, v.len() / n, pair), cosine, cosine * tangent);
            for (column, square) in [(pair[0], xx - tangent * xy), (pair[1], yy + tangent * xy)] {
                let has_cancelled = square < 1e-3 * squares[column];
                squares[column] = if has_cancelled { dot(row(a, m, column), row(a, m, column)) } else { square };
            }
        }
        if is_done {
            return;
        }
    }
}

/// For a matrix with no more columns than rows. `u` and `v` may be empty.
fn decompose(a: &mut [f64], m: usize, n: usize, sigma: &mut [f64], u: &mut [f64], v: &mut [f64]) {
    let scale = normalize(a);
    let mut rotation = scratch::zeros::<f64>(v.len());
    set_identity(&mut rotation, n);
    orthogonalize(a, m, n, &mut rotation);
    let length = |column| dot(row(a, m, column), row(a, m, column)).sqrt();
    let mut order = scratch::collect(n, (0..n).map(|column| (!float_key(length(column)), column)));
    sort(&mut order);
    for (place, &(_, column)) in order.iter().enumerate() {
        sigma[place] = length(column) * scale;
    }
    if u.is_empty() {
        return;
    }
    let mut sorted = scratch::zeros::<f64>(a.len());
    for (place, &(_, column)) in order.iter().enumerate() {
        row_mut(&mut sorted, m, place).copy_from_slice(row(a, m, column));
        row_mut(v, n, place).copy_from_slice(row(&rotation, n, column));
    }
    // This scales the columns to length 1, and completes the basis where they are 0 or too few.
    factor(&mut sorted, m, n, u);
    for place in 0..n {
        divide(row_mut(u, m, place), sorted[place * m + place].signum());
    }
}

/// `a = u @ diag(sigma) @ v.T`, from the largest singular value down. If `is_full`, `u` and `v` are square.
pub fn svd(a: &Tensor, is_full: bool, sigma: &TensorMut, vectors: Option<[&TensorMut; 2]>) -> Plan {
    let (batch, m, n) = Batch::of(a)?;
    let k = m.min(n);
    sigma.expect_shape(&batch.shape(&[k]))?;
    let columns = |index: usize, rows: usize| -> crate::Result<TensorMut> {
        let Some(out) = vectors.map(|both| both[index]) else { return Ok(TensorMut::zeros(sigma.dtype(), &[0])) };
        out.expect_shape(&batch.shape(&[rows, if is_full { rows } else { k }]))?;
        Ok(out.writable(transposed(out)))
    };
    let (u, v) = (columns(0, m)?, columns(1, n)?);
    let (tall, u, v) = if m >= n { (transposed(a), u, v) } else { (a.clone(), v, u) };
    Ok(map_rows::<f64>(batch.count(), &[&tall], &[sigma, &u, &v], move |given, results| {
        let [sigma, u, v] = results else { unreachable!("there is a row for each output") };
        decompose(&mut given[0], m.max(n), k, sigma, u, v);
    }))
}
