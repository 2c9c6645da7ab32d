//! The distinct elements or slices of a tensor. No NaN equals another.

use crate::index::Selection;
use crate::sorting::{Keyed, NAN_KEY, SortKey, sort};
use crate::{DType, Job, Plan, Result, Tensor, TensorMut, ensure, scratch, with_exact};

/// What [`unique`] writes. `values` and `counts` need room for the worst case, and are told their true shapes.
pub struct Distinct {
    pub values: TensorMut,
    /// For each element or slice, where it is in `values`.
    pub inverse: Option<TensorMut>,
    pub counts: Option<TensorMut>,
}

/// Orders the `count` rows of `rows`, if it `sorts`. Returns their indices, and where each run of equal rows ends.
fn find_runs(rows: &Tensor, count: usize, sorts: bool) -> (Vec<Keyed>, Vec<usize>) {
    let keys = with_exact!(rows.dtype(), T => {
        scratch::collect(rows.count(), rows.to_vec::<T>().into_iter().map(SortKey::sort_key))
    });
    let width = keys.len() / count.max(1);
    let is_float = rows.dtype().is_float();
    let mut entries: Vec<Keyed> = scratch::collect(count, (0..count).map(|index| (0, index)));
    let mut ends = if count == 0 { vec![] } else { vec![count] };
    // Each column divides the runs that the earlier ones left.
    for column in 0..width {
        for (key, index) in &mut entries {
            *key = keys[*index * width + column];
        }
        let mut finer = scratch::collect(count, std::iter::empty());
        let mut start = 0;
        for end in ends {
            if sorts {
                sort(&mut entries[start..end]);
            }
            for run in entries[start..end].chunk_by(|a, b| a.0 == b.0 && !(is_float && a.0 == NAN_KEY)) {
                start += run.len();
                finer.push(start);
            }
        }
        ends = finer;
    }
    (entries, ends)
}

/// The start of `out`, which is told that it has `shape`.
fn shrunk(out: &TensorMut, shape: &[usize]) -> Result<TensorMut> {
    out.set_final_shape(shape);
    out.start(shape)
}

/// Finds the distinct slices along `dim`, or with none the distinct elements. It either `sorts` them, or only joins
/// equal neighbours.
pub fn unique(x: &Tensor, dim: Option<i64>, sorts: bool, outs: Distinct) -> Plan {
    let Distinct { values, inverse, counts } = outs;
    let x = x.at_least_1d();
    let dim = dim.map(|dim| x.dim(dim)).transpose()?;
    let count = dim.map_or(x.count(), |dim| x.shape()[dim]);
    values.expect_dtype(&[x.dtype()])?;
    values.start(x.shape())?;
    counts.as_ref().map(|counts| counts.start(&[count])).transpose()?;
    if let Some(inverse) = &inverse {
        ensure!(inverse.count() == count, "{} has {} elements, and must have {count}", inverse.name(), inverse.count());
    }
    let job = Job::new(&[&x], &[&values]).writing(&inverse).writing(&counts).step(move || {
        let copy = x.snapshot(x.dtype())?;
        let x = if dim.is_some() { copy.clone() } else { copy.start(&[count])? };
        let dim = dim.unwrap_or(0);
        let order: Vec<_> = std::iter::once(dim).chain((0..x.rank()).filter(|&other| other != dim)).collect();
        let (entries, ends) = find_runs(&x.permute(&order), count, sorts);
        let [mut firsts, mut lengths, mut places] = [ends.len(), ends.len(), count].map(scratch::zeros::<i64>);
        let mut start = 0;
        for (place, &end) in ends.iter().enumerate() {
            firsts[place] = entries[start].1 as i64;
            lengths[place] = (end - start) as i64;
            entries[start..end].iter().for_each(|&(_, index)| places[index] = place as i64);
            start = end;
        }
        if let Some(inverse) = inverse {
            inverse.write(0, &places);
        }
        if let Some(counts) = counts {
            shrunk(&counts, &[ends.len()])?.write(0, &lengths);
        }
        let picks = Selection::select(&x, dim, &Tensor::of(DType::I64, &[ends.len()], &firsts))?;
        let result = shrunk(&values, picks.shape())?;
        picks.read_into(&result)?.run()
    });
    Ok(job.needing_all(true).with_temporary(count, DType::I64))
}
