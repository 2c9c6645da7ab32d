//! Distances between the rows of matrices, in a norm of order `p`.

use super::batch::Batch;
use crate::rows::{map_rows, row, row_mut};
use crate::{Number, Plan, Result, Tensor, TensorMut, ensure};

fn distance(a: &[f64], b: &[f64], p: f64) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    match p {
        0.0 => gaps.map(|gap| gap.ceil().smaller(1.0)).sum(),
        1.0 => gaps.sum(),
        2.0 => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
        f64::INFINITY => gaps.fold(0.0, f64::larger),
        _ => gaps.map(|gap| gap.powf(p)).sum::<f64>().powf(p.recip()),
    }
}

/// How a distance changes with one of its coordinates' differences.
fn slope(gap: f64, distance: f64, p: f64) -> f64 {
    match p {
        _ if gap == 0.0 || p == 0.0 => 0.0,
        1.0 => gap.signum(),
        2.0 => gap / distance,
        f64::INFINITY => gap.signum() * f64::truth(gap.abs() == distance),
        _ => gap.signum() * (gap.abs() / distance).powf(p - 1.0),
    }
}

fn check_order(p: f64) -> Result {
    ensure!(p >= 0.0, "p is {p}, and must not be negative");
    Ok(())
}

/// Two batches of sets of points, broadcast to each other.
struct Points {
    sets: [Tensor; 2],
    batch: Batch,
    counts: [usize; 2],
    width: usize,
}

impl Points {
    fn new(x: &Tensor, y: &Tensor) -> Result<Self> {
        let (batch, m, width) = Batch::of(x)?;
        let (other, n, columns) = Batch::of(y)?;
        ensure!(columns == width, "{} has {columns} columns, and must have {width} like {}", y.name(), x.name());
        let batch = batch.broadcast(&other)?;
        let sets = [x.broadcast_to(&batch.shape(&[m, width]))?, y.broadcast_to(&batch.shape(&[n, width]))?];
        Ok(Self { sets, batch, counts: [m, n], width })
    }
}

/// From each row of `x` to each row of `y`.
pub fn distances(x: &Tensor, y: &Tensor, p: f64, out: &TensorMut) -> Plan {
    check_order(p)?;
    let Points { sets: [x, y], batch, counts: [m, n], width } = Points::new(x, y)?;
    out.expect_shape(&batch.shape(&[m, n]))?;
    Ok(map_rows::<f64>(batch.count(), &[&x, &y], &[out], move |given, results| {
        for (index, result) in results[0].iter_mut().enumerate() {
            *result = distance(row(&given[0], width, index / n), row(&given[1], width, index % n), p);
        }
    }))
}

/// The gradient of [`distances`] for `x`. It finds them again, since rounded ones would hide which gap is the largest.
pub fn distances_backward(grad: &Tensor, x: &Tensor, y: &Tensor, p: f64, out: &TensorMut) -> Plan {
    check_order(p)?;
    let Points { sets: [x, y], batch, counts: [m, n], width } = Points::new(x, y)?;
    grad.expect_shape(&batch.shape(&[m, n]))?;
    out.expect_shape(x.shape())?;
    Ok(map_rows::<f64>(batch.count(), &[&x, &y, grad], &[out], move |given, results| {
        results[0].fill(0.0);
        for (index, grad) in given[2].iter().enumerate() {
            let (a, b) = (row(&given[0], width, index / n), row(&given[1], width, index % n));
            let distance = distance(a, b, p);
            for (column, sum) in row_mut(&mut results[0], width, index / n).iter_mut().enumerate() {
                *sum += grad * slope(a[column] - b[column], distance, p);
            }
        }
    }))
}

/// From each row of the matrix `x` to each later one.
pub fn pairwise_distances(x: &Tensor, p: f64, out: &TensorMut) -> Plan {
    check_order(p)?;
    x.expect_rank(2)?;
    let (_, n, width) = Batch::of(x)?;
    out.expect_shape(&[n.saturating_mul(n.saturating_sub(1)) / 2])?;
    Ok(map_rows::<f64>(1, &[x], &[out], move |given, results| {
        let pairs = (0..n).flat_map(|first| (first + 1..n).map(move |second| (first, second)));
        for (result, (first, second)) in results[0].iter_mut().zip(pairs) {
            *result = distance(row(&given[0], width, first), row(&given[0], width, second), p);
        }
    }))
}
