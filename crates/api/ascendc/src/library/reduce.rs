//! Reductions along one axis of a matrix, running sums, and the largest elements of each row.

use kernel::{CLEAN, Outcome};

use crate::call::{Call, Table};
use crate::values::Values;

pub const TABLE: Table = &[
    ("Sum", |call| along(call, |a, b| a + b, false)),
    ("Mean", |call| along(call, |a, b| a + b, true)),
    ("ReduceProd", |call| along(call, |a, b| a * b, false)),
    ("ReduceMax.axis", |call| along(call, f64::max, false)),
    ("ReduceMin.axis", |call| along(call, f64::min, false)),
    ("ReduceXorSum", |call| {
        let ([to, a, b], [count]) = (call.vector_operands()?, call.sizes());
        let (a, b): (Vec<i64>, Vec<i64>) = (call.take(&a, 0, count)?, call.take(&b, 0, count)?);
        call.put(&to, 0, vec![a.iter().zip(b).map(|(a, b)| a ^ b).sum::<i64>()])
    }),
    ("CumSum", running_sums),
    ("TopK", top),
];

/// Numbers: the rows, their padded and their used length, and whether it reduces each column and not each row.
fn along(call: &mut Call, join: fn(f64, f64) -> f64, averages: bool) -> Outcome {
    let ([to, from], [rows, pitch, len, is_down]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows.max(1), pitch.max(len)])?;
    let (count, terms) = if is_down != 0 { (len, rows) } else { (rows, len) };
    let (mut totals, mut marks) = (vec![None; count], vec![CLEAN; count]);
    for row in 0..rows {
        let loaded = call.load::<f32>(&from, row * pitch, len)?;
        for (column, &value) in loaded.values.iter().enumerate() {
            let at = if is_down != 0 { column } else { row };
            totals[at] = Some(totals[at].map_or(value.into(), |total| join(total, value.into())));
            marks[at] = marks[at].max(loaded.mark(column));
        }
    }
    let divisor = if averages { terms as f64 } else { 1.0 };
    call.store(
        &to,
        0,
        Values { values: totals.into_iter().map(|total| (total.unwrap_or(0.0) / divisor) as f32).collect(), marks },
    )
}

/// Tensors: the result, the source, and the result's last row. Numbers: the rows, their length, and whether it runs along them.
fn running_sums(call: &mut Call) -> Outcome {
    let ([to, from, last], [rows, len, is_along]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, len])?;
    let mut sums = call.load::<f32>(&from, 0, rows * len)?;
    for at in (0..rows * len).filter(|&at| if is_along != 0 { at % len > 0 } else { at >= len }) {
        let before = at - if is_along != 0 { 1 } else { len };
        sums.values[at] += sums.values[before];
        if !sums.marks.is_empty() {
            sums.marks[at] = sums.marks[at].max(sums.marks[before]);
        }
    }
    if last.exists() && rows > 0 {
        call.store(&last, 0, sums.pick((rows - 1) * len..rows * len))?;
    }
    call.store(&to, 0, sums)
}

/// Tensors: the values and indices that it gives, the source, its indices, and a flag for each row that is finished.
/// Numbers: the rows, their padded and their used length, k, whether it wants the largest, and whether results are packed.
fn top(call: &mut Call) -> Outcome {
    let ([values, indices, from, names, finished], [rows, pitch, len, k, is_largest, is_packed]) =
        (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, pitch])?;
    call.check_range("k", k, 1..=len)?;
    for row in 0..rows {
        call.mark = CLEAN;
        let scores: Vec<f32> = call.take(&from, row * pitch, len)?;
        let mut order: Vec<_> = (0..len).collect();
        order.sort_by(
            |&a, &b| if is_largest != 0 { scores[b].total_cmp(&scores[a]) } else { scores[a].total_cmp(&scores[b]) },
        );
        let mut named: Vec<i64> = match names.exists() {
            true => call.take(&names, if is_packed != 0 { row * pitch } else { 0 }, len)?,
            false => (0..len as i64).collect(),
        };
        if finished.exists() && call.take::<i64>(&finished, row, 1)?[0] != 0 {
            named.fill(len as i64);
        }
        let first = |per_block| row * if is_packed != 0 { k } else { k.next_multiple_of(per_block) };
        call.put(&values, first(values.per_block()), order[..k].iter().map(|&at| scores[at]).collect())?;
        call.put(&indices, first(indices.per_block()), order[..k].iter().map(|&at| named[at]).collect())?;
    }
    Ok(())
}
