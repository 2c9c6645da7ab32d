//! Operators that work on one row at a time: reductions, scans, sorts and normalizations.
//!
//! [`Tensor::move_last`] makes rows of any dimensions.

use crate::blocks::rows_at_once;
use crate::walk::Walk;
use crate::{DType, Job, Number, Result, Tensor, TensorMut, cpu, parallel, scratch};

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
    set_apart(&mut inputs, outputs)?;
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

/// Replaces by a copy each input that writing the outputs, in the same order, could change before it is read.
pub(crate) fn set_apart(inputs: &mut [Tensor], outputs: &[TensorMut]) -> Result {
    for input in inputs {
        for output in outputs {
            *input = input.readable_while_writing(output)?;
        }
    }
    Ok(())
}

/// Fills all of a row of each output from the same row of each input.
pub type SliceFunction<T> = dyn Fn(&[&[T]], &mut [&mut [T]]) + Sync;

/// As [`map_rows`], and faster: `body` gets the rows where they lie, if they are contiguous `T`s.
#[inline(never)]
pub fn map_slices<T: Number>(
    rows: usize,
    inputs: &[&Tensor],
    outputs: &[&TensorMut],
    body: Box<SliceFunction<T>>,
) -> Job {
    let job = Job::new(inputs, outputs);
    let mut inputs: Vec<Tensor> = inputs.iter().copied().cloned().collect();
    let outputs: Vec<TensorMut> = outputs.iter().copied().cloned().collect();
    let job = job.step(move || {
        if rows == 0 {
            return Ok(());
        }
        set_apart(&mut inputs, &outputs)?;
        let len = inputs.iter().map(Tensor::count).max().unwrap_or(0).max(outputs[0].count()) / rows;
        let is_transposed = inputs.iter().any(|input| input.layout().is_transposed());
        let group = rows_at_once(len, is_transposed || outputs[0].layout().is_transposed());
        parallel::for_ranges(rows.div_ceil(group), 4 * group * len, &|groups| {
            let mut walk = Walk::new(rows, &inputs, &outputs);
            for index in groups {
                walk.row_by_row(index * group..rows.min((index + 1) * group), &mut |given, results| {
                    body(given, results)
                });
            }
        });
        Ok(())
    });
    job.needing_all(true)
}

/// As [`cpu::vectorized`] for `f32`. The other numbers are not worth a second form.
#[inline(always)]
pub(crate) fn wide_for<T: Number, R>(body: impl FnOnce() -> R) -> R {
    if const { matches!(T::DTYPE, DType::F32) } { cpu::vectorized(body) } else { body() }
}

/// `each!(T, for old in results, x in xs => old + x)` sets each result from the elements at its index, by vector code
/// if `T` is `f32`.
macro_rules! each {
    ($T:ty, for $old:pat in $results:expr $(, $name:ident in $values:expr)* => $body:expr) => {{
        let results: &mut [$T] = &mut $results[..];
        $(let $name: &[$T] = &$values[..];)*
        $crate::rows::set_each(
            results,
            [$($name),*],
            #[inline(always)]
            move |$old: $T, [$($name),*]| $body,
        )
    }};
}
pub(crate) use each;

#[inline(always)]
pub(crate) fn set_each<T: Number, const N: usize>(
    results: &mut [T],
    operands: [&[T]; N],
    value: impl Fn(T, [T; N]) -> T,
) {
    if const { matches!(T::DTYPE, DType::F32) } {
        cpu::set_each(results, operands, value);
    } else {
        cpu::set_each_slowly(results, operands, value);
    }
}

/// Combines `term` of each value, in a fixed order that suits vectors. It belongs inside [`wide_for`].
#[inline(always)]
pub(crate) fn fold_lanes<T: Number>(values: &[T], start: T, term: impl Fn(T) -> T, combine: impl Fn(T, T) -> T) -> T {
    let mut lanes = [start; 8];
    let mut rest = values;
    if const { matches!(T::DTYPE, DType::F32) } && values.len() >= 32 {
        let groups;
        (groups, rest) = values.as_chunks::<32>();
        let mut wide = [start; 32];
        for group in groups {
            for lane in 0..32 {
                wide[lane] = combine(term(group[lane]), wide[lane]);
            }
        }
        for lane in 0..8 {
            lanes[lane] = combine(combine(wide[lane], wide[lane + 8]), combine(wide[lane + 16], wide[lane + 24]));
        }
    } else if values.len() >= 8 {
        let groups;
        (groups, rest) = values.as_chunks::<8>();
        for group in groups {
            for lane in 0..8 {
                lanes[lane] = combine(term(group[lane]), lanes[lane]);
            }
            cpu::keep_scalar();
        }
    }
    // The compiler would otherwise choose the vectors above to suit the steps below, which makes them narrow.
    let [a, b, c, d, e, f, g, h] = std::hint::black_box(lanes);
    let mut result = combine(combine(combine(a, b), combine(c, d)), combine(combine(e, f), combine(g, h)));
    for &value in rest {
        result = combine(term(value), result);
        cpu::keep_scalar();
    }
    result
}

/// The sum of `term` of each value. It adds in pairs of halves, so that long rows lose little precision.
pub fn sum_of<T: Number>(values: &[T], term: impl Fn(T) -> T + Copy) -> T {
    if values.len() > 2048 {
        let (left, right) = values.split_at((values.len() / 2).next_multiple_of(32));
        return sum_of(left, term).plus(sum_of(right, term));
    }
    wide_for::<T, _>(
        #[inline(always)]
        || fold_lanes(values, T::ZERO, term, T::plus),
    )
}

pub fn sum<T: Number>(values: &[T]) -> T {
    sum_of(values, |value| value)
}

/// Row `index` of a row-major matrix.
pub(crate) fn row<T>(matrix: &[T], width: usize, index: usize) -> &[T] {
    &matrix[index * width..][..width]
}

pub(crate) fn row_mut<T>(matrix: &mut [T], width: usize, index: usize) -> &mut [T] {
    &mut matrix[index * width..][..width]
}
