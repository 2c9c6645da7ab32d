//! Copies, conversions and fills.

use std::ops::Range;

use crate::elementwise::{BLOCK, align, blocks, readable_while_writing};
use crate::storage::Plain;
use crate::{DType, Error, Job, Number, Plan, Result, Tensor, parallel, scratch, with_number};

/// Evaluates the expression with `$E` as an integer of the size of a `DType`. Moving those keeps every bit.
macro_rules! with_bits {
    ($dtype:expr, $E:ident => $body:expr) => {
        with_bits!(@sizes $dtype, $E, $body, 1 u8, 2 u16, 4 u32, _ i64)
    };
    (@sizes $dtype:expr, $E:ident, $body:expr, $($size:tt $type:ty),*) => {
        match $dtype.size() {
            $($size => {
                type $E = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_bits;

/// Broadcasts `source` to `out` and converts it. With a [`Scalar`](crate::Scalar), this fills.
pub fn copy(source: &Tensor, out: &Tensor) -> Plan {
    let (sources, out) = align(&[source], out)?;
    Ok(Job::new(move || {
        if out.is_empty() {
            return Ok(());
        }
        let (source, count) = (readable_while_writing(&sources[0], &out)?, out.count());
        if source.layout.flat_stride() == Some(0) {
            let value = Tensor::zeros(out.dtype(), &[]);
            with_number!(source.dtype(), T => transfer::<T>(1, &source, Tensor::read, &value, Tensor::write));
            with_bits!(out.dtype(), E => fill::<E>(&value, &out));
        } else if source.dtype() == out.dtype() {
            with_bits!(out.dtype(), E => transfer::<E>(count, &source, Tensor::read_bits, &out, Tensor::write_bits));
        } else {
            with_number!(source.dtype(), T => transfer::<T>(count, &source, Tensor::read, &out, Tensor::write));
        }
        Ok(())
    }))
}

fn transfer<T: Copy + Default>(
    count: usize,
    source: &Tensor,
    read: fn(&Tensor, usize, &mut [T]),
    out: &Tensor,
    write: fn(&Tensor, usize, &[T]),
) {
    parallel::for_ranges(count, 1, &|range| {
        let mut values = vec![T::default(); BLOCK.min(range.len())];
        for (start, len) in blocks(range) {
            read(source, start, &mut values[..len]);
            write(out, start, &values[..len]);
        }
    });
}

fn fill<E: Plain>(value: &Tensor, out: &Tensor) {
    let mut element = [E::default()];
    value.read_bits(0, &mut element);
    let values = vec![element[0]; BLOCK.min(out.count())];
    parallel::for_ranges(out.count().div_ceil(BLOCK), BLOCK * size_of::<E>() / 8, &|range| {
        for (start, len) in blocks(range.start * BLOCK..out.count().min(range.end * BLOCK)) {
            out.write_bits(start, &values[..len]);
        }
    });
}

/// `source` in a type that holds no more than `dtype` does, and the job that makes it so.
pub fn narrowed(source: &Tensor, dtype: DType) -> Result<(Tensor, Job)> {
    if source.dtype().promote(dtype) == dtype {
        return Ok((source.clone(), Job::default()));
    }
    let converted = Tensor::zeros(dtype, source.shape());
    Ok((converted.clone(), copy(source, &converted)?))
}

/// For a job that writes `out` before it has read all of `inputs`. `plan` gets copies of those that `out` overlaps.
pub fn reading_first(inputs: Vec<Tensor>, out: Tensor, plan: impl Fn(&[Tensor], &Tensor) -> Plan + 'static) -> Plan {
    let job = plan(&inputs, &out)?;
    Ok(Job::new(move || {
        if !inputs.iter().any(|input| input.overlaps(&out)) {
            return job.run();
        }
        plan(&inputs.iter().map(|input| input.apart_from(&out)).collect::<Result<Vec<_>>>()?, &out)?.run()
    }))
}

/// Copies the columns that `kept` gives for each row of a batch of matrices, and zeroes the others.
pub fn copy_band(source: &Tensor, out: &Tensor, kept: impl Fn(usize) -> Range<usize> + Sync + 'static) -> Plan {
    let &[.., rows, columns] = source.shape() else {
        return Err(Error::Invalid(format!(
            "{} has shape {:?}, and must hold matrices",
            source.name(),
            source.shape()
        )));
    };
    out.expect_shape(source.shape())?;
    out.expect_dtype(&[source.dtype()])?;
    let (source, out) = (source.clone(), out.clone());
    Ok(Job::new(move || {
        let source = readable_while_writing(&source, &out)?;
        let cost = columns * out.dtype().size() / 4;
        parallel::for_ranges(out.count() / columns.max(1), cost, &|range| {
            with_bits!(out.dtype(), E => {
                let mut values = scratch::zeros::<E>(columns);
                for row in range {
                    let kept = kept(row % rows);
                    values.fill(0);
                    source.read_bits(row * columns + kept.start, &mut values[kept]);
                    out.write_bits(row * columns, &values);
                }
            });
        });
        Ok(())
    }))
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
