//! Rows of a table, by number.

use super::checks::{expect_floats, position};
use crate::copy::copy;
use crate::index::INDEX_TYPES;
use crate::sorting::sort;
use crate::{Job, Plan, Result, Scalar, Tensor, TensorMut, parallel, scratch};

/// Checks that `rows` has a row of `table` for each index, and returns the table's sizes.
fn sizes(table: &Tensor, indices: &Tensor, rows: &Tensor) -> Result<(usize, usize)> {
    table.expect_rank(2)?;
    indices.expect_dtype(&INDEX_TYPES)?;
    rows.expect_sizes(&[indices.shape(), &table.shape()[1..]].concat())?;
    Ok((table.shape()[0], table.shape()[1]))
}

pub fn look_up(table: Tensor, indices: Tensor, out: TensorMut) -> Plan {
    let (count, width) = sizes(&table, &indices, &out)?;
    out.expect_dtype(&[table.dtype()])?;
    Ok(Job::new(&[&table, &indices], &[&out]).step(move || {
        let table = table.apart_from(&out)?;
        let values = indices.to_vec();
        parallel::try_for_ranges(values.len(), width, &|rows| {
            for row in rows {
                table.move_to(position(&indices, values[row], count)? * width, width, &out, row * width);
            }
            Ok(())
        })
    }))
}

/// The table's gradient. Row `padding` gets none, and `averages` divides a row's by the number of its uses.
pub fn backward(grad: Tensor, indices: Tensor, padding: i64, averages: bool, out: TensorMut) -> Plan {
    let (count, width) = sizes(&out, &indices, &grad)?;
    expect_floats(&[&grad, &out])?;
    let clear = copy(&Scalar::from(0.0), &out)?;
    Ok(Job::new(&[&grad, &indices], &[&out]).step(move || {
        let grad = grad.apart_from(&out)?;
        let uses = indices.to_vec::<i64>().into_iter().zip(0..).filter(|&(index, _)| index != padding);
        let mut uses: Vec<(i64, usize)> = scratch::collect(indices.count(), uses);
        uses.iter().try_for_each(|&(index, _)| position(&indices, index, count).map(drop))?;
        sort(&mut uses);
        clear.run()?;
        let [mut values, mut sums] = [width; 2].map(scratch::zeros::<f64>);
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let index = uses[0].0 as usize;
            let share = if averages { 1.0 / uses.len() as f64 } else { 1.0 };
            sums.fill(0.0);
            for (_, row) in uses {
                grad.read(row * width, &mut values);
                sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value * share);
            }
            out.write(index * width, &sums);
        }
        Ok(())
    }))
}
