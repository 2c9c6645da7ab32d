//! Copies, conversions and fills.

use std::slice;

use crate::blocks::{BLOCK, Cuts, align, blocks};
use crate::walk::Walk;
use crate::{DType, Error, Job, Number, Plan, Result, Tensor, TensorMut, common_type, parallel, scratch};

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
    let job = Job::new(&[source], &[&out]).with_conversion(source, out.dtype()).repeatable_step(move || {
        if out.is_empty() {
            return Ok(());
        }
        transfer(&sources[0].readable_while_writing(&out)?, &out)
    });
    Ok(job.moving_bytes(moves_bytes))
}

/// For tensors of one shape, which is not empty. They coincide or are apart.
fn transfer(source: &Tensor, out: &TensorMut) -> Result {
    let (from, to) = (source.dtype(), out.dtype());
    if from == to {
        move_elements(source, out);
    } else if source.layout().period() == 1 && out.count() > BLOCK {
        let value = TensorMut::zeros(to, &[]);
        transfer(&source.with_layout(source.layout().every(out.count())), &value)?;
        move_elements(&value.broadcast_to(out.shape())?, out);
    } else if from == DType::F64 || to == DType::F64 {
        convert::<f64>(source, out);
    } else if from.is_float() || to.is_float() {
        convert::<f32>(source, out);
    } else {
        convert::<i64>(source, out);
    }
    Ok(())
}

fn move_elements(source: &Tensor, out: &TensorMut) {
    /// Enough runs of a transposed tensor for whole tiles.
    const BAND: usize = 64;
    if source.coincides_with(out) {
        return;
    }
    let count = out.count();
    let (unit, cost) = if source.layout().is_transposed() { (BAND * source.layout().run().0, 8) } else { (BLOCK, 1) };
    parallel::for_ranges(count.div_ceil(unit), unit * cost.max(out.dtype().size()) / 4, &|units| {
        let start = units.start * unit;
        source.move_to(start, count.min(units.end * unit) - start, out, start);
    });
}

fn convert<T: Number>(source: &Tensor, out: &TensorMut) {
    let (sources, outs) = (slice::from_ref(source), slice::from_ref(out));
    let cuts = Cuts::through(sources, outs, &|_| [source.dtype(), out.dtype()].contains(&T::DTYPE));
    let is_apart = !source.overlaps(out);
    parallel::for_ranges(cuts.blocks(), cuts.step, &|blocks| {
        // The side that holds `T`s needs no buffer.
        let fills = is_apart && out.dtype() == T::DTYPE;
        let mut walk = match (is_apart, fills) {
            (false, _) => Walk::<T>::new(out.count(), sources, outs),
            (true, true) => Walk::new(out.count(), &[], outs),
            (true, false) => Walk::new(out.count(), sources, &[]),
        };
        for block in blocks {
            let elements = cuts.block(block);
            walk.step(elements.clone(), &mut |given, results| match (given, results) {
                ([values], [results]) => results.copy_from_slice(values),
                ([values], _) => out.write(elements.start, values),
                (_, results) => source.read(elements.start, results[0]),
            });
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
            let size = out.dtype().size();
            let mut bytes = scratch::zeros::<u8>(columns * size);
            for row in range {
                let kept = kept(row % rows);
                bytes.fill(0);
                source.read_bytes(row * columns + kept.start, &mut bytes[kept.start * size..kept.end * size]);
                out.write_bytes(row * columns, &bytes);
            }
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
