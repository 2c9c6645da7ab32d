//! From values to their counts, and back.

use crate::blocks::{BLOCK, blocks};
use crate::index::INDEX_TYPES;
use crate::{DType, Job, Number, Plan, Result, Tensor, TensorMut, ensure, scratch};

/// Calls `visit` with each element's row-major index and value.
fn for_each(x: &Tensor, visit: &mut dyn FnMut(usize, f64) -> Result) -> Result {
    let mut values = [0.0; BLOCK];
    for (start, len) in blocks(0..x.count()) {
        x.read(start, &mut values[..len]);
        for (index, &value) in values[..len].iter().enumerate() {
            visit(start + index, value)?;
        }
    }
    Ok(())
}

/// Counts the elements in as many equal bins as `out` has. Equal bounds stand for the range of the elements.
pub fn histogram(x: Tensor, [mut low, mut high]: [f64; 2], out: TensorMut) -> Plan {
    ensure!(low <= high, "min is {low} and max is {high}, and min must not be above max");
    let job = Job::new(&[&x], &[&out]).with_temporary(out.count(), DType::I32).step(move || {
        if low == high && !x.is_empty() {
            [low, high] = [f64::INFINITY, f64::NEG_INFINITY];
            for_each(&x, &mut |_, value| {
                [low, high] = [low.min(value), high.max(value)];
                Ok(())
            })?;
        }
        if low == high {
            [low, high] = [low - 1.0, high + 1.0];
        }
        // Rounding decides the bin of a value at an edge, so each step is rounded as a kernel's is.
        let dtype = if x.dtype().is_float() && x.dtype() != DType::F64 { DType::F32 } else { DType::F64 };
        let [low, high] = [low, high].map(|bound| bound.rounded_to(dtype));
        let width = (high - low).rounded_to(dtype);
        let bins = out.count();
        let mut counts = scratch::zeros::<i64>(bins);
        for_each(&x, &mut |_, value| {
            if (low..=high).contains(&value) {
                let scaled = ((value - low).rounded_to(dtype) * bins as f64).rounded_to(dtype);
                counts[((scaled / width).rounded_to(dtype) as usize).min(bins - 1)] += 1;
            }
            Ok(())
        })?;
        out.write(0, &counts);
        Ok(())
    });
    Ok(job.needing_all(true))
}

/// Adds each weight, or 1, to the element of `out` that the same element of `bins` names.
pub fn bin_totals(bins: Tensor, weights: Option<Tensor>, out: TensorMut) -> Plan {
    bins.expect_rank(1)?;
    out.expect_rank(1)?;
    weights.iter().try_for_each(|weights| weights.expect_shape(bins.shape()))?;
    let job = Job::new(&[&bins], &[&out]).reading(&weights).step(move || {
        let weights = weights.map(|weights| weights.to_vec::<f64>());
        let mut totals = scratch::zeros::<f64>(out.count());
        for_each(&bins, &mut |index, bin| {
            let count = totals.len();
            ensure!((0.0..count as f64).contains(&bin), "{} holds {bin}, which is outside 0..{count}", bins.name());
            totals[bin as usize] += weights.as_ref().map_or(1.0, |weights| weights[index]);
            Ok(())
        })?;
        out.write(0, &totals);
        Ok(())
    });
    Ok(job.needing_all(true))
}

/// The `total` positions that come of repeating each of `0..size` as often as `repeats` says, and the job that finds
/// them. A single count serves all.
pub fn repeated_positions(repeats: &Tensor, size: usize, total: usize) -> Result<(Tensor, Job)> {
    repeats.expect_dtype(&INDEX_TYPES)?;
    let repeats = repeats.broadcast_to(&[size])?;
    let out = TensorMut::zeros(DType::I64, &[total]);
    let positions = Tensor::clone(&out);
    let job = Job::new(&[&repeats], &[&out]).step(move || {
        let counts = repeats.to_vec::<i64>();
        let name = repeats.name();
        ensure!(counts.iter().all(|&count| count >= 0), "{name} holds a negative count");
        let sum = counts.iter().fold(0i64, |sum, &count| sum.saturating_add(count));
        ensure!(sum as usize == total, "{name} adds up to {sum}, and the tensors are sized for {total}");
        let runs = counts.iter().zip(0..).flat_map(|(&count, position)| std::iter::repeat_n(position, count as usize));
        out.write::<i64>(0, &scratch::collect(total, runs));
        Ok(())
    });
    Ok((positions, job.needing_all(true)))
}
