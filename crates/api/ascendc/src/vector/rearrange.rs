//! Vector instructions that only move elements, or count them.

use dtype::DType;
use kernel::{Buffer, Outcome};

use super::walk::{OWN, Walk};
use crate::call::{Call, Table, Tensor, misuse};
use crate::chip::{BLOCK, UB};
use crate::values::{Lane, Values};

pub const TABLE: Table = &[
    ("Copy", copy),
    ("Brcb", broadcast_blocks),
    ("Gather", gather),
    ("Gatherb", gather_blocks),
    ("GatherMask", gather_mask),
    ("Transpose", transpose),
    ("TransDataTo5HD", transpose_blocks),
    ("CreateVecIndex", |call| match call.tensor(0).dtype.is_float() {
        true => count_up::<f32>(call, |first, step, index| first + step * index as f32),
        false => count_up::<i64>(call, |first, step, index| first + step * index as i64),
    }),
];

fn copy(call: &mut Call) -> Outcome {
    let tensors @ [_, _] = call.vector_operands()?;
    let walk = Walk::new(call, &tensors)?;
    let [to, from] = [0, 1].map(|index| walk.strided(call, &tensors[index], index));
    for repeats in walk.batches(&to, std::slice::from_ref(&from)) {
        let data = call.step.gather(&from.tensor.buffer, walk.runs(&from, repeats.clone()))?;
        call.step.scatter(&to.tensor.buffer, walk.runs(&to, repeats), &data)?;
    }
    Ok(())
}

/// Own numbers: the first value, and the step.
fn count_up<T: Lane>(call: &mut Call, nth: fn(T, T, usize) -> T) -> Outcome {
    let tensors @ [_] = call.vector_operands()?;
    let walk = Walk::new(call, &tensors)?;
    let (to, [first, step]) =
        (walk.strided(call, &tensors[0], 0), [OWN, OWN + 1].map(|at| T::from_number(call.number(at))));
    for repeat in 0..walk.repeats {
        let values = walk.chosen(repeat).map(|lane| nth(first, step, repeat * walk.lanes + lane)).collect();
        call.place_runs(&to.tensor, &walk.runs(&to, repeat..repeat + 1), &Values::clean(values))?;
    }
    Ok(())
}

/// The eight blocks of each repeat. The strides count blocks.
fn block_runs([repeats, block, pitch]: [usize; 3]) -> Vec<(usize, usize)> {
    (0..8 * repeats).map(|index| ((index / 8 * pitch + index % 8 * block) * BLOCK, BLOCK)).collect()
}

/// Numbers: the repeats, and the target's block and repeat strides.
fn broadcast_blocks(call: &mut Call) -> Outcome {
    let ([to, from], sizes @ [repeats, _, _]) = (call.vector_operands()?, call.sizes());
    let values = call.load::<i64>(&from, 0, 8 * repeats)?;
    let runs = block_runs(sizes);
    call.place_runs(&to, &runs, &values.pick((0..8 * repeats * to.per_block()).map(|index| index / to.per_block())))
}

/// The runs of `len` bytes at `offsets` in `tensor`, which may be anywhere in UB.
fn offset_runs(call: &mut Call, offsets: &Values<i64>, base: usize, len: usize) -> Outcome<Vec<(usize, usize)>> {
    if let Some(&mark) = offsets.marks.iter().find(|&&mark| mark != kernel::CLEAN) {
        call.step.report_unwritten(mark, "is used as an offset", true);
    }
    let runs: Vec<_> =
        offsets.values.iter().map(|&offset| ((base as u32).wrapping_add(offset as u32) as usize, len)).collect();
    match runs.iter().find(|(offset, _)| offset % len != 0) {
        Some((offset, _)) => {
            Err(misuse(format!("an offset is {offset}, which is no multiple of {len}"), "give offsets in bytes").into())
        }
        None => Ok(runs),
    }
}

/// Tensors: the target, the source and the offsets. Its own number is added to each offset.
fn gather(call: &mut Call) -> Outcome {
    let [to, from, offsets] = call.vector_operands()?;
    let (walk, [base]) = (Walk::new(call, std::slice::from_ref(&to))?, call.sizes_from(OWN));
    if walk.repeats == 0 {
        return Ok(());
    }
    let offsets = call.load_runs(&offsets, &walk.runs(&walk.dense(&offsets), 0..walk.repeats))?;
    let scattered = offset_runs(call, &offsets, base, to.dtype.size())?;
    let data = call.step.gather(&from.buffer, scattered)?;
    call.step.scatter(&to.buffer, walk.runs(&walk.strided(call, &to, 0), 0..walk.repeats), &data)
}

/// Numbers: as for `Brcb`.
fn gather_blocks(call: &mut Call) -> Outcome {
    let ([to, from, offsets], sizes @ [repeats, _, _]) = (call.vector_operands()?, call.sizes());
    let offsets = call.load(&offsets, 0, 8 * repeats)?;
    let runs = offset_runs(call, &offsets, 0, BLOCK)?;
    let data = call.step.gather(&from.buffer, runs)?;
    call.step.scatter(&to.buffer, block_runs(sizes), &data)
}

/// Numbers: the pattern or 0, the elements of a repeat or -1, and the fields of `GatherMaskParams`. Gives the count.
fn gather_mask(call: &mut Call) -> Outcome {
    let [to, from, bits] = call.vector_operands()?;
    let [pattern, lanes, block, repeats, pitch, bits_pitch] = call.sizes();
    let lanes = if call.number(1) < 0 { 8 * from.per_block() } else { lanes };
    call.check_range("the pattern", pattern, usize::from(!bits.exists())..=7)?;
    call.check_volume(&[lanes])?;
    let (size, mut kept) = (from.dtype.size(), 0);
    for repeat in 0..repeats {
        let control: Vec<i64> = match pattern {
            0 => call.take(&bits.viewed_as(DType::U8), repeat * bits_pitch * BLOCK, lanes.div_ceil(8))?,
            _ => vec![[0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff][pattern - 1]; lanes.div_ceil(8)],
        };
        let len = lanes * size;
        let blocks = (0..len).step_by(BLOCK).map(|at| (repeat * pitch * BLOCK + at * block, BLOCK.min(len - at)));
        let values = call.load_runs::<i64>(&from, &Vec::from_iter(blocks))?;
        let chosen = values.pick((0..lanes).filter(|lane| control[lane / 8] >> (lane % 8) & 1 == 1));
        call.place(&to, kept, &chosen)?;
        kept += chosen.values.len();
    }
    call.registers.mask = Default::default();
    call.results[0] = kept as i64;
    Ok(())
}

/// Numbers: how many matrices there are, and the source's rows and columns.
fn transpose(call: &mut Call) -> Outcome {
    let ([to, from], sizes @ [count, height, width]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&sizes)?;
    let (values, size) = (call.load::<i64>(&from, 0, count * height * width)?, height * width);
    let source = |index: usize| index / size * size + index % height * width + index % size / height;
    call.place(&to, 0, &values.pick((0..count * size).map(source)))
}

/// Numbers: the fields of `TransDataTo5HDParams`, the element's bytes, and 16 pointers to targets and 16 to sources.
fn transpose_blocks(call: &mut Call) -> Outcome {
    let [to_high, from_high, repeats, to_pitch, from_pitch, size] = call.sizes();
    if call.kind() == crate::chip::CoreKind::Cube {
        return Ok(());
    }
    call.start_vector()?;
    let dtype = [DType::U8, DType::U16, DType::U32][size.ilog2().min(2) as usize];
    let mut tensors = Vec::new();
    for index in 0..32 {
        let pointer = call.number(6 + index) as usize;
        let tensor = Tensor { buffer: call.step.local_at(pointer).unwrap_or(Buffer::at(UB, pointer)), dtype };
        call.check_alignment(index / 16, &tensor, BLOCK)?;
        tensors.push(tensor);
    }
    let (width, [to_half, from_half]) =
        (16.min(BLOCK / size), [to_high, from_high].map(|high| if size == 1 { 16 * high } else { 0 }));
    // A single repeat starts one stride on.
    for repeat in if repeats == 1 { 1..2 } else { 0..repeats } {
        let mut data = kernel::Data::default();
        for from in &tensors[16..] {
            let (bytes, marks) = call.step.read(&from.buffer, repeat * from_pitch * BLOCK + from_half, width * size)?;
            data.push(bytes, marks);
        }
        let values = Values::<i64>::of(dtype, (&data.bytes, &data.marks));
        for (index, to) in tensors[..16].iter().enumerate() {
            let part = values.pick((index * width..(index + 1) * width).map(|at| at % 16 * width + at / 16));
            call.place_runs(to, &[(repeat * to_pitch * BLOCK + to_half, width * size)], &part)?;
        }
    }
    Ok(())
}
