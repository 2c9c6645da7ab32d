//! Library functions that copy, pad, reorder or mask elements.

use kernel::Outcome;

use crate::call::{Call, Table};
use crate::values::Values;

pub const TABLE: Table =
    &[("Broadcast", view), ("Transpose.axes", view), ("Pad", pad), ("DropOut", drop_out), ("Select.bytes", select)];

/// Copies a view of the source. Numbers: the size and the source's stride of each axis of the result, the outermost first.
fn view(call: &mut Call) -> Outcome {
    let [to, from] = call.vector_operands()?;
    let axes: Vec<[usize; 2]> = (0..call.numbers.len() / 2).map(|axis| call.sizes_from(2 * axis)).collect();
    call.check_volume(&Vec::from_iter(axes.iter().map(|[size, _]| *size)))?;
    let mut indices = vec![0];
    for [size, stride] in axes {
        indices = indices.iter().flat_map(|outer| (0..size).map(move |at| outer + at * stride)).collect();
    }
    let values = call.load::<i64>(&from, 0, indices.iter().max().map_or(0, |last| last + 1))?;
    call.place(&to, 0, &values.pick(indices.into_iter()))
}

/// Numbers: the rows; the source's padded and used length; the result's length; the paddings; and the padding's bits.
fn pad(call: &mut Call) -> Outcome {
    let ([to, from], [rows, from_pitch, len, to_pitch, left, right]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows.max(1), from_pitch.max(to_pitch)])?;
    call.check_range("the padded width", left + len + right, 0..=to_pitch)?;
    let mut all = call.load::<i64>(&from, 0, rows * from_pitch)?;
    all.values.push(call.number(6));
    for row in 0..rows {
        let source =
            |at: usize| if (left..left + len).contains(&at) { row * from_pitch + at - left } else { rows * from_pitch };
        call.place(&to, row * to_pitch, &all.pick((0..left + len + right).map(source)))?;
    }
    Ok(())
}

/// Tensors: the result, the source and the mask. Numbers: the rows, the length of the source's and of the mask's, the
/// mode or 0, and the share that is kept.
fn drop_out(call: &mut Call) -> Outcome {
    let ([to, from, mask], [rows, len, mask_len, mode]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, len])?;
    let has_bits = if mode == 0 { mask_len < len } else { mode >= 3 };
    let pitch = if has_bits { len } else { len.next_multiple_of(from.per_block()) };
    let scale = 1.0 / call.real(4);
    for row in 0..rows {
        let (first, count) = if has_bits { (row * mask_len, len.div_ceil(8)) } else { (row * mask_len, len) };
        let (control, mut at) = (call.load::<i64>(&mask, first, count)?, 0..);
        let is_kept =
            |at: usize| if has_bits { control.values[at / 8] >> (at % 8) & 1 } else { control.values[at] } != 0;
        let values = call.load::<f32>(&from, row * pitch, len)?;
        let mut values = values.map(|value| if at.next().is_some_and(is_kept) { value * scale } else { 0.0 });
        values.depend_on(&control.pick((0..len).map(|at| if has_bits { at / 8 } else { at })).marks);
        call.store(&to, row * pitch, values)?;
    }
    Ok(())
}

/// Tensors: as for [`drop_out`]. Numbers: the three sizes, whether a mask of 0 chooses the scalar, and the scalar's bits.
fn select(call: &mut Call) -> Outcome {
    let ([to, from, mask], [rows, len, mask_len, is_first]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, len])?;
    for row in 0..rows {
        let (control, mut values): (Values<i64>, Values<i64>) =
            (call.load(&mask, row * mask_len, len)?, call.load(&from, row * len, len)?);
        values.values.push(call.number(4));
        let mut chosen =
            values.pick((0..len).map(|at| if (control.values[at] == 0) == (is_first != 0) { len } else { at }));
        chosen.depend_on(&control.marks);
        call.place(&to, row * len, &chosen)?;
    }
    Ok(())
}
