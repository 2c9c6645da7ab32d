//! Copies, conversions and fills.

use zerocopy::{FromBytes, IntoBytes};

use crate::blocks::{BLOCK, align, blocks};
use crate::{DType, Error, Job, Number, Plan, Result, Tensor, TensorMut, common_type, parallel, scratch, with_number};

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

impl Tensor {
    /// A row-major copy as `dtype`, made now.
    pub fn snapshot(&self, dtype: DType) -> Result<TensorMut> {
        let snapshot = TensorMut::zeros(dtype, self.shape());
        copy(self, &snapshot)?.run()?;
        Ok(snapshot)
    }

    /// This tensor, or a copy if writing `out` could change it. Only a running job can ask.
    pub fn apart_from(&self, out: &Self) -> Result<Self> {
        if self.overlaps(out) { self.snapshot(self.dtype()).map(Self::from) } else { Ok(self.clone()) }
    }

    /// This tensor, or a copy if writing an element of `out` could change one that is read later.
    pub(crate) fn readable_while_writing(&self, out: &Self) -> Result<Self> {
        if out.is_empty() || self.is_empty() || self.coincides_with(out) {
            Ok(self.clone())
        } else {
            self.apart_from(out)
        }
    }
}

/// Broadcasts `source` to `out` and converts it. With a [`Scalar`](crate::Scalar), this fills.
pub fn copy(source: &Tensor, out: &TensorMut) -> Plan {
    let lies_alike = source.shape() == out.shape() && source.layout().strides() == out.layout().strides();
    let moves_bytes = lies_alike && source.dtype() == out.dtype() && source.layout().is_dense();
    let (sources, out) = align(&[source], out)?;
    let job = Job::new(&[source], &[&out]).with_conversion(source, out.dtype()).step(move || {
        if out.is_empty() {
            return Ok(());
        }
        let source = sources[0].readable_while_writing(&out)?;
        let count = out.count();
        if source.layout().flat_stride() == Some(0) {
            let value = TensorMut::zeros(out.dtype(), &[]);
            with_number!(source.dtype(), T => transfer::<T>(1, &source, Tensor::read, &value, TensorMut::write));
            with_bits!(out.dtype(), E => fill::<E>(&value, &out));
        } else if source.dtype() == out.dtype() {
            with_bits!(out.dtype(), E => transfer::<E>(count, &source, Tensor::read_bits, &out, TensorMut::write_bits));
        } else {
            with_number!(source.dtype(), T => transfer::<T>(count, &source, Tensor::read, &out, TensorMut::write));
        }
        Ok(())
    });
    Ok(job.moving_bytes(moves_bytes))
}

#[inline(never)]
fn transfer<T: Copy + Default>(
    count: usize,
    source: &Tensor,
    read: fn(&Tensor, usize, &mut [T]),
    out: &TensorMut,
    write: fn(&TensorMut, usize, &[T]),
) {
    parallel::for_ranges(count, 1, &|range| {
        let mut values = vec![T::default(); BLOCK.min(range.len())];
        for (start, len) in blocks(range) {
            read(source, start, &mut values[..len]);
            write(out, start, &values[..len]);
        }
    });
}

fn fill<E: FromBytes + IntoBytes + Copy + Default + Sync>(value: &Tensor, out: &TensorMut) {
    let mut element = [E::default()];
    value.read_bits(0, &mut element);
    let values = vec![element[0]; BLOCK.min(out.count())];
    parallel::for_ranges(out.count().div_ceil(BLOCK), BLOCK * size_of::<E>() / 8, &|range| {
        for (start, len) in blocks(range.start * BLOCK..out.count().min(range.end * BLOCK)) {
            out.write_bits(start, &values[..len]);
        }
    });
}

/// `source`, to compute with, in a type that holds no more than `dtype` does, and the job that makes it so.
pub fn narrowed(source: &Tensor, dtype: DType) -> Result<(Tensor, Job)> {
    if common_type(source.dtype(), dtype) == dtype {
        return Ok((source.clone(), Job::default()));
    }
    let converted = TensorMut::zeros(dtype, source.shape());
    let conversion = copy(source, &converted)?.needing_all(true);
    Ok((converted.into(), conversion))
}

/// For a job that writes `out` before it has read all of `inputs`. `plan` gets copies of those that `out` overlaps.
pub fn reading_first(
    inputs: Vec<Tensor>,
    out: &TensorMut,
    plan: impl Fn(&[Tensor], &TensorMut) -> Plan + 'static,
) -> Plan {
    boxed_reading_first(inputs, out.clone(), Box::new(plan))
}

type Replanner = Box<dyn Fn(&[Tensor], &TensorMut) -> Plan>;

fn boxed_reading_first(inputs: Vec<Tensor>, out: TensorMut, plan: Replanner) -> Plan {
    let job = plan(&inputs, &out)?;
    Ok(Job::new(&[], &[&out]).reading(&inputs).covering(&job).step(move || {
        if !inputs.iter().any(|input| input.overlaps(&out)) {
            return job.run();
        }
        plan(&inputs.iter().map(|input| input.apart_from(&out)).collect::<Result<Vec<_>>>()?, &out)?.run()
    }))
}

/// Copies the upper or the lower triangle of each matrix from `diagonal` on, and zeroes the rest.
pub fn copy_triangle(source: &Tensor, diagonal: i64, is_upper: bool, out: &TensorMut) -> Plan {
    let &[.., rows, columns] = source.shape() else {
        return Err(Error::Invalid(format!(
            "{} has shape {:?}, and must hold matrices",
            source.name(),
            source.shape()
        )));
    };
    out.expect_shape(source.shape())?;
    out.expect_dtype(&[source.dtype()])?;
    let edge = move |row: usize| diagonal.saturating_add(row as i64).clamp(0, columns as i64) as usize;
    let kept = move |row| if is_upper { edge(row)..columns } else { 0..edge(row + 1) };
    let source = source.clone();
    let out = out.clone();
    Ok(Job::new(&[&source], &[&out]).step(move || {
        let source = source.readable_while_writing(&out)?;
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
pub fn generate<T: Number>(out: &TensorMut, value: impl Fn(usize) -> T + Sync + 'static) -> Job {
    generate_blocks(
        out.clone(),
        Box::new(move |start, block| {
            for (slot, index) in block.iter_mut().zip(start..) {
                *slot = value(index);
            }
        }),
    )
}

/// Fills a block, given the index of its first element.
type BlockFiller<T> = Box<dyn Fn(usize, &mut [T]) + Sync>;

#[inline(never)]
fn generate_blocks<T: Number>(out: TensorMut, fill: BlockFiller<T>) -> Job {
    Job::new(&[], &[&out]).step(move || {
        parallel::for_ranges(out.count(), 2, &|range| {
            let mut values = vec![T::ZERO; BLOCK.min(range.len())];
            for (start, len) in blocks(range) {
                fill(start, &mut values[..len]);
                out.write(start, &values[..len]);
            }
        });
        Ok(())
    })
}
