//! `DataCopy` and `DataCopyPad`, and the atomic mode of writes to global memory.

use dtype::{DType, ReduceOp, Reduction};
use kernel::{Data, Manner, Mistake, Outcome, Pipe, UNWRITTEN};

use crate::call::{Call, Table, Tensor, misuse, rows};
use crate::chip::{self, BIAS_TABLE, BLOCK, CoreKind, FIXPIPE_BUFFER, GM, MTE3};

const MOST_BLOCKS: usize = 4095;
const LONGEST_PADDED: usize = (1 << 21) - 1;

pub const TABLE: Table = &[
    ("DataCopy", contiguous),
    ("DataCopy.blocks", blocks),
    ("DataCopy.nd2nz", nd_to_nz),
    ("DataCopy.nz2nd", nz_to_nd),
    ("DataCopy.slices", slices),
    ("DataCopyPad.in", padded_in),
    ("DataCopyPad.out", padded_out),
    ("SetPadValue", |call| {
        call.registers.pad_value = Some(call.number(0) as u64);
        Ok(())
    }),
    // Numbers: 0 for none, 1 to 3 for sum, max and min, or 4 to keep the operation; and the element type.
    ("SetAtomic", |call| {
        let [operation, dtype] = call.sizes();
        let kept = call.registers.atomic.map(|(operation, _)| operation);
        let operation = [None, Some(ReduceOp::Sum), Some(ReduceOp::Max), Some(ReduceOp::Min), kept][operation];
        call.registers.atomic = operation.map(|operation| (operation, DType::ALL[dtype]));
        Ok(())
    }),
    // Numbers: the count, and the element's bits. A card fills through UB, and skips the call on a cube core.
    ("InitGlobalMemory", |call| {
        if call.kind() == CoreKind::Cube {
            return Ok(());
        }
        let (tensor, count) = (call.tensor(0), call.number(0) as usize);
        call.step.on(MTE3);
        call.fill(&tensor, 0, tensor.bytes(count), call.number(1))?;
        call.step.order(MTE3, chip::S);
        Ok(())
    }),
];

impl Call<'_, '_, '_> {
    /// Starts a copy from the second tensor to the first, on the pipe that joins their memories.
    pub fn start_copy(&mut self) -> Outcome<[Tensor; 2]> {
        let [to, from] = self.aligned()?;
        let Some(pipe) = chip::mover(to.space(), from.space()) else {
            let [to, from] = [&to, &from].map(|tensor| chip::memory(tensor.space()).name);
            return Err(misuse(format!("nothing copies from {from} to {to}"), "check the tensors' positions").into());
        };
        self.start_delivery(pipe, &to);
        Ok([to, from])
    }

    /// The operation and the type with which a write to `to` is combined, if it is atomic.
    fn atomic_mode(&self, to: &Tensor) -> Option<(ReduceOp, DType)> {
        self.registers.atomic.filter(|_| to.space() == GM)
    }

    /// Starts work of `pipe` that [delivers](Self::deliver) to `to`.
    pub fn start_delivery(&mut self, pipe: Pipe, to: &Tensor) {
        self.step.on_as(pipe, if self.atomic_mode(to).is_some() { Manner::Atomic } else { Manner::Plain });
    }

    /// Gives each element in the `len` bytes at `offset` these `bits`.
    pub fn fill(&mut self, to: &Tensor, offset: usize, len: usize, bits: i64) -> Outcome {
        let bytes = self.step.write(&to.buffer, offset, len, &[])?;
        let pattern = bits.to_ne_bytes();
        bytes.chunks_mut(to.dtype.size()).for_each(|element| element.copy_from_slice(&pattern[..element.len()]));
        Ok(())
    }

    /// Deals `data` out to runs of `to`. In global memory, it is combined with what is there if the mode is atomic.
    pub fn deliver(&mut self, to: &Tensor, runs: impl Iterator<Item = (usize, usize)> + Clone, data: &Data) -> Outcome {
        let Some((operation, dtype)) = self.atomic_mode(to) else {
            return self.step.scatter(&to.buffer, runs, data);
        };
        let reduction = Reduction::new(dtype, operation).map_err(|error| Mistake::failure(error.to_string()))?;
        let mut start = 0;
        for (offset, len) in runs {
            let (bytes, marks) = data.part(start, len);
            let mut total = self.step.gather(&to.buffer, [(offset, len)])?;
            let whole = len - len % dtype.size();
            reduction.with_overflow(self.setting.overflow).accumulate(&mut total.bytes[..whole], &bytes[..whole]);
            if !marks.is_empty() || !total.marks.is_empty() {
                total.marks.resize(len, kernel::CLEAN);
                for (index, mark) in total.marks.iter_mut().enumerate() {
                    *mark = self.step.computed_from(marks.get(index).map_or(*mark, |&other| other.max(*mark)));
                }
            }
            self.step.scatter(&to.buffer, [(offset, len)], &total)?;
            start += len;
        }
        Ok(())
    }

    /// Copies `count` pieces of `len` bytes. Each tensor comes with the distance between the starts of its pieces.
    fn copy_rows(
        &mut self,
        (to, to_pitch): (&Tensor, usize),
        (from, from_pitch): (&Tensor, usize),
        count: usize,
        len: usize,
    ) -> Outcome {
        if self.atomic_mode(to).is_some() {
            let data = self.step.gather(&from.buffer, rows(count, len, from_pitch))?;
            return self.deliver(to, rows(count, len, to_pitch), &data);
        }
        let (count, len) = if to_pitch == len && from_pitch == len { (1, count * len) } else { (count, len) };
        (0..count).try_for_each(|row| self.step.copy(&to.buffer, row * to_pitch, &from.buffer, row * from_pitch, len))
    }
}

/// Numbers: the bytes.
fn contiguous(call: &mut Call) -> Outcome {
    let bytes = call.number(0) as usize;
    let [to, from] = call.start_copy()?;
    let whole = bytes - bytes % BLOCK;
    if whole != bytes {
        let message = format!("{bytes} bytes are no multiple of {BLOCK}, so only {whole} are copied");
        call.step.report(misuse(message, "round the count up, or use DataCopyPad").warning());
    }
    call.copy_rows((&to, whole), (&from, whole), 1, whole)
}

/// Numbers: the count of pieces, and their length and the source's and the target's gaps, in blocks.
fn blocks(call: &mut Call) -> Outcome {
    let [count, len, from_gap, to_gap] = call.sizes();
    call.check_range("blockCount", count, 0..=MOST_BLOCKS)?;
    let [to, from] = call.start_copy()?;
    let unit = match to.space() {
        BIAS_TABLE => 2 * BLOCK,
        FIXPIPE_BUFFER => 4 * BLOCK,
        _ => BLOCK,
    };
    let (len, from_pitch, to_pitch) = (len * unit, len * unit + from_gap * BLOCK, (len + to_gap) * unit);
    if to.space() != BIAS_TABLE || from.dtype != DType::F16 {
        return call.copy_rows((&to, to_pitch), (&from, from_pitch), count, len);
    }
    // The bias table holds halves as floats.
    let values = call.load_runs::<f32>(&from, &Vec::from_iter(rows(count, len, from_pitch)))?;
    let runs = Vec::from_iter(rows(count, 2 * len, to_pitch + len));
    call.place_runs(&to.viewed_as(DType::F32), &runs, &values)
}

/// Numbers: the fields of `Nd2NzParams`.
fn nd_to_nz(call: &mut Call) -> Outcome {
    let [matrices, height, width, from_matrix, from_row, to_column, to_row, to_matrix] = call.sizes();
    call.check_range("ndNum", matrices, 0..=MOST_BLOCKS)?;
    call.check_range("nValue", height, 0..=16384)?;
    // It counts pairs of 4-bit elements.
    let [to, from] = call.start_copy()?.map(|it| if it.dtype == DType::I4 { it.viewed_as(DType::I8) } else { it });
    let len = from.bytes(width);
    for matrix in 0..matrices {
        let data = call.step.gather(&from.at(matrix * from_matrix).buffer, rows(height, len, from.offset(from_row)))?;
        for (index, start) in (0..len).step_by(BLOCK).enumerate() {
            let (mut column, used) = (Data::default(), BLOCK.min(len - start));
            for row in 0..height {
                let (bytes, marks) = data.part(row * len + start, used);
                column.push(bytes, marks);
                column.push(&[0; BLOCK][used..], &[]);
            }
            let first = to.at(matrix * to_matrix + index * to_column * to.per_block());
            call.step.scatter(&first.buffer, rows(height, BLOCK, to_row * BLOCK), &column)?;
        }
    }
    Ok(())
}

/// Numbers: the fields of `Nz2NdParamsFull`.
fn nz_to_nd(call: &mut Call) -> Outcome {
    let [matrices, height, width, from_matrix, from_column, to_row, to_matrix] = call.sizes();
    let [to, from] = call.start_copy()?;
    for (matrix, column) in (0..matrices).flat_map(|matrix| (0..width).step_by(16).map(move |column| (matrix, column)))
    {
        let (to, from) =
            (to.at(matrix * to_matrix + column), from.at(256 * matrix * from_matrix + column * from_column));
        call.copy_rows((&to, to.offset(to_row)), (&from, from.offset(16)), height, from.bytes(16.min(width - column)))?;
    }
    Ok(())
}

/// The runs that `SliceInfo`s describe. Numbers from `first`: the fields of each, the innermost first.
fn slice_runs(call: &Call, tensor: &Tensor, first: usize, dimensions: usize) -> Outcome<Vec<(usize, usize)>> {
    let (mut runs, mut pitch) = (vec![(0, 0)], 1);
    for dimension in 0..dimensions {
        let [start, last, gap, burst, size] = call.sizes_from(first + 5 * dimension);
        call.check_range("burstLen", burst, 1..=u16::MAX.into())?;
        let len = if dimension == 0 { burst * tensor.per_block() } else { 1 };
        let starts = (start..=last).step_by(len + gap);
        call.check_volume(&[starts.clone().count(), runs.len()])?;
        let inner = std::mem::take(&mut runs);
        for index in starts {
            runs.extend(
                inner.iter().map(|&(offset, bytes)| (offset + tensor.offset(index * pitch), bytes.max(burst * BLOCK))),
            );
        }
        pitch *= size;
    }
    Ok(runs)
}

/// Numbers: how many dimensions there are, the target's slices, and the source's.
fn slices(call: &mut Call) -> Outcome {
    let ([to, from], [dimensions]) = (call.start_copy()?, call.sizes());
    let to_runs = slice_runs(call, &to, 1, dimensions)?;
    let data = call.step.gather(&from.buffer, slice_runs(call, &from, 1 + 5 * dimensions, dimensions)?)?;
    let (wanted, given) = (to_runs.iter().map(|(_, len)| len).sum::<usize>(), data.bytes.len());
    if wanted != given {
        let message = format!("the target's slices have {wanted} bytes, and the source's {given}");
        return Err(misuse(message, "describe equally many on both sides").into());
    }
    call.deliver(&to, to_runs.into_iter(), &data)
}

/// The count and the bytes of a padded copy's pieces, which are its first numbers.
fn pieces(call: &Call) -> Outcome<[usize; 2]> {
    let [count, len] = call.sizes();
    call.check_range("blockCount", count, 0..=MOST_BLOCKS)?;
    call.check_range("blockLen", len, 0..=LONGEST_PADDED)?;
    Ok([if len == 0 { 0 } else { count }, len])
}

/// Numbers: the pieces; the gaps, in bytes and in blocks; and the fields of `DataCopyPadParams`.
fn padded_in(call: &mut Call) -> Outcome {
    let ([count, len], [from_gap, to_gap, has_value, left, right]) = (pieces(call)?, call.sizes_from(2));
    let [to, from] = call.start_copy()?;
    let (left, right, size) = (to.bytes(left), to.bytes(right), to.dtype.size());
    call.check_range("a padding's size in bytes", left.max(right), 0..=BLOCK)?;
    let whole = (left + len + right).next_multiple_of(BLOCK);
    if whole == len {
        return call.copy_rows((&to, len + to_gap * BLOCK), (&from, len + from_gap), count, len);
    }
    let value = if has_value != 0 { Some(call.number(7) as u64) } else { call.registers.pad_value };
    let marks = [UNWRITTEN; 2 * BLOCK];
    for row in 0..count {
        let piece = call.step.gather(&from.buffer, [(row * (len + from_gap), len)])?;
        // With no padding asked for, a card repeats the first element.
        let (pattern, is_defined) = match value {
            _ if left + right == 0 => (piece.bytes[..size.min(len)].to_vec(), true),
            Some(value) => (value.to_ne_bytes()[..size].to_vec(), true),
            None => (vec![0xff], false),
        };
        let filler: Vec<_> = pattern.into_iter().cycle().take(2 * BLOCK).collect();
        let marks = |len| if is_defined || !call.step.has_marks() { &[][..] } else { &marks[..len] };
        let mut padded = Data::default();
        padded.push(&filler[..left], marks(left));
        padded.push(&piece.bytes, &piece.marks);
        padded.push(&filler[..whole - left - len], marks(whole - left - len));
        call.step.scatter(&to.buffer, [(row * (whole + to_gap * BLOCK), whole)], &padded)?;
    }
    Ok(())
}

/// Numbers: the pieces, and the gaps, in blocks and in bytes.
fn padded_out(call: &mut Call) -> Outcome {
    let ([count, len], [from_gap, to_gap]) = (pieces(call)?, call.sizes_from(2));
    let [to, from] = call.start_copy()?;
    call.copy_rows((&to, len + to_gap), (&from, len.next_multiple_of(BLOCK) + from_gap * BLOCK), count, len)
}
