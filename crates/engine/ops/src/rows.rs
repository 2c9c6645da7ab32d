//! Operators that work on one row at a time: reductions, scans, sorts and normalizations.
//!
//! [`Tensor::move_last`] makes rows of any dimensions.

use crate::elementwise::readable_while_writing;
use crate::{Job, Number, Result, Tensor, cpu, parallel, scratch};

/// Cuts every tensor, in row-major order, into `rows` rows of equal length, and has `body` fill each row of the
/// outputs from the same row of the inputs. Lengths may differ between tensors, and outputs may alias inputs.
pub fn map_rows<T: Number>(
    rows: usize,
    inputs: &[&Tensor],
    outputs: &[&Tensor],
    body: impl Fn(&mut [Vec<T>], &mut [Vec<T>]) + Sync + 'static,
) -> Job {
    let owned = |tensors: &[&Tensor]| tensors.iter().copied().cloned().collect::<Vec<_>>();
    let (inputs, outputs) = (owned(inputs), owned(outputs));
    Job::new(move || run(rows, inputs, &outputs, &body))
}

type Body<'a, T> = &'a (dyn Fn(&mut [Vec<T>], &mut [Vec<T>]) + Sync);

fn run<T: Number>(rows: usize, mut inputs: Vec<Tensor>, outputs: &[Tensor], body: Body<T>) -> Result {
    if rows == 0 {
        return Ok(());
    }
    for input in &mut inputs {
        for output in outputs {
            *input = readable_while_writing(input, output)?;
        }
    }
    let buffers =
        |tensors: &[Tensor]| -> Vec<_> { tensors.iter().map(|t| scratch::zeros::<T>(t.count() / rows)).collect() };
    let cost = inputs.iter().chain(outputs).map(|tensor| 2 * tensor.count() / rows).sum();
    parallel::for_ranges(rows, cost, &|range| {
        let (mut given, mut results) = (buffers(&inputs), buffers(outputs));
        for row in range {
            inputs.iter().zip(&mut given).for_each(|(input, values)| input.read(row * values.len(), values));
            body(&mut given, &mut results);
            outputs.iter().zip(&results).for_each(|(output, values)| output.write(row * values.len(), values));
        }
    });
    Ok(())
}

/// The sum of `term` of each value. It adds in pairs of halves, so that long rows lose little precision.
pub fn sum_of<T: Number>(values: &[T], term: impl Fn(T) -> T + Copy) -> T {
    const LANES: usize = 16;
    if values.len() > 64 * LANES {
        let (left, right) = values.split_at((values.len() / 2).next_multiple_of(LANES));
        return sum_of(left, term).plus(sum_of(right, term));
    }
    cpu::vectorized(
        #[inline(always)]
        || {
            let (groups, rest) = values.as_chunks::<LANES>();
            let mut sums = [T::ZERO; LANES];
            for group in groups {
                for lane in 0..LANES {
                    sums[lane] = sums[lane].plus(term(group[lane]));
                }
            }
            sums.into_iter().chain(rest.iter().map(|&value| term(value))).fold(T::ZERO, T::plus)
        },
    )
}

pub fn sum<T: Number>(values: &[T]) -> T {
    sum_of(values, |value| value)
}
