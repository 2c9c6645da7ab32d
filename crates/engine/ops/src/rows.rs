//! Operators that work on one row at a time: reductions, scans, sorts and normalizations.
//!
//! [`Tensor::move_last`] makes rows of any dimensions.

use crate::{Job, Number, Result, Tensor, TensorMut, cpu, parallel, scratch};

/// Cuts every tensor, in row-major order, into `rows` rows of equal length, and has `body` fill each row of the
/// outputs from the same row of the inputs. Lengths may differ between tensors, and outputs may alias inputs.
pub fn map_rows<T: Number>(
    rows: usize,
    inputs: &[&Tensor],
    outputs: &[&TensorMut],
    body: impl Fn(&mut [Vec<T>], &mut [Vec<T>]) + Sync + 'static,
) -> Job {
    boxed_map_rows(rows, inputs, outputs, Box::new(body))
}

type RowFunction<T> = dyn Fn(&mut [Vec<T>], &mut [Vec<T>]) + Sync;

#[inline(never)]
fn boxed_map_rows<T: Number>(
    rows: usize,
    inputs: &[&Tensor],
    outputs: &[&TensorMut],
    body: Box<RowFunction<T>>,
) -> Job {
    let job = Job::new(inputs, outputs);
    let inputs: Vec<Tensor> = inputs.iter().copied().cloned().collect();
    let outputs: Vec<TensorMut> = outputs.iter().copied().cloned().collect();
    job.step(move || run(rows, inputs, &outputs, &*body)).needing_all(true)
}

fn run<T: Number>(rows: usize, mut inputs: Vec<Tensor>, outputs: &[TensorMut], body: &RowFunction<T>) -> Result {
    if rows == 0 {
        return Ok(());
    }
    for input in &mut inputs {
        for output in outputs {
            *input = input.readable_while_writing(output)?;
        }
    }
    let buffer = |tensor: &Tensor| scratch::zeros::<T>(tensor.count() / rows);
    let tensors = inputs.iter().chain(outputs.iter().map(|output| &**output));
    let cost = tensors.map(|tensor| 2 * tensor.count() / rows).sum();
    parallel::for_ranges(rows, cost, &|range| {
        let mut given: Vec<_> = inputs.iter().map(buffer).collect();
        let mut results: Vec<_> = outputs.iter().map(|output| buffer(output)).collect();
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
