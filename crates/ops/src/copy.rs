//! Copies, conversions and fills.

use crate::elementwise::{BLOCK, align, blocks, readable_while_writing};
use crate::{DType, Job, Number, Plan, Tensor, parallel, with_number};

/// Broadcasts `source` to `out` and converts it. With a [`Scalar`](crate::Scalar), this fills.
pub fn copy(source: &Tensor, out: &Tensor) -> Plan {
    let (sources, out) = align(&[source], out)?;
    Ok(Job::new(move || {
        let source = readable_while_writing(&sources[0], &out)?;
        match (source.dtype(), out.dtype()) {
            // Moving an `f32` keeps its bits, and is the fastest way.
            (DType::F32, DType::F32) => transfer::<f32>(&source, &out),
            (from, to) if from == to => transfer::<i64>(&source.bits(), &out.bits()),
            (from, _) => with_number!(from, T => transfer::<T>(&source, &out)),
        }
        Ok(())
    }))
}

fn transfer<T: Number>(source: &Tensor, out: &Tensor) {
    parallel::for_ranges(out.count(), 1, &|range| {
        let mut values = vec![T::ZERO; BLOCK.min(range.len())];
        for (start, len) in blocks(range) {
            source.read(start, &mut values[..len]);
            out.write(start, &values[..len]);
        }
    });
}

/// Sets each element of `out` to `value` of its row-major index.
pub fn generate<T: Number>(out: &Tensor, value: impl Fn(usize) -> T + Sync + 'static) -> Job {
    let out = out.clone();
    Job::new(move || {
        parallel::for_ranges(out.count(), 2, &|range| {
            for (start, len) in blocks(range) {
                out.write(start, &(start..start + len).map(&value).collect::<Vec<_>>());
            }
        });
        Ok(())
    })
}
