//! Loading L0A and L0B: by fractals, transposed, or by unfolding an image.

use std::num::NonZero;

use kernel::{Buffer, Data, Outcome};

use super::matrix::Tiled;
use crate::call::{Call, Table, Tensor, misuse, rows};
use crate::chip::{BLOCK, FRACTAL, L0A, L0B, L1, MTE1, MTE2, SPARSE_INDEX};
use crate::values::Values;

pub const TABLE: Table = &[
    ("LoadData", fractals),
    ("LoadDataWithTranspose", squares),
    ("LoadData.image", image),
    ("LoadDataWithSparse", sparse),
    ("InitConstValue", fill),
    // Numbers: which of the two it is, the height, the width, and the left, right, top and bottom paddings.
    ("SetFmatrix", |call| {
        call.registers.feature_maps[call.number(0) as usize & 1] = call.sizes_from(1);
        Ok(())
    }),
    ("SetLoadDataBoundary", |call| {
        let [boundary] = call.sizes();
        if boundary != 0 {
            call.check_range("a boundary other than 0", boundary, 1024..=u32::MAX as usize)?;
        }
        call.registers.load_boundary = NonZero::new(boundary);
        Ok(())
    }),
    ("SetLoadDataPaddingValue", |call| {
        call.registers.load_padding = call.number(0) as u64;
        Ok(())
    }),
];

/// The `height` rows of `width` elements in `data`, as `width` rows of `padded`.
fn transposed(
    call: &Call,
    tensor: &Tensor,
    data: &Data,
    [height, width]: [usize; 2],
    [rows, padded]: [usize; 2],
) -> Data {
    let values = Values::<i64>::of(tensor.dtype, (&data.bytes, &data.marks));
    let source = move |row: usize| {
        (0..padded).map(move |at| if at < height && row < width { at * width + row } else { usize::MAX })
    };
    values.pick((0..rows).flat_map(source)).data(tensor.dtype, call.setting.overflow)
}

/// Numbers: the first fractal, the repeats, the source's stride, the target's gap, whether each is transposed, and
/// whether the source is walked backwards.
fn fractals(call: &mut Call) -> Outcome {
    let ([to, from], [first, repeats, stride, gap, transposes, backwards]) = (call.start_copy()?, call.sizes());
    if transposes != 0 && to.dtype.bits() != 16 {
        return Err(misuse("ifTranspose is only for elements of 2 bytes", "use LoadDataWithTranspose").into());
    }
    for repeat in 0..repeats {
        let index = if backwards == 0 { first + repeat * stride } else { first.wrapping_sub(repeat * stride) };
        let (to_offset, from_offset) = (repeat * (1 + gap) * FRACTAL, index.wrapping_mul(FRACTAL));
        if transposes == 0 {
            call.step.copy(&to.buffer, to_offset, &from.buffer, from_offset, FRACTAL)?;
        } else {
            let data = call.step.gather(&from.buffer, [(from_offset, FRACTAL)])?;
            let data = transposed(call, &to, &data, [16; 2], [16; 2]);
            call.step.scatter(&to.buffer, [(to_offset, FRACTAL)], &data)?;
        }
    }
    Ok(())
}

/// Transposes the smallest squares of whole fractals. Numbers: the first square, the repeats, the source's stride in
/// squares, and the target's gaps between repeats and between the fractals of one.
fn squares(call: &mut Call) -> Outcome {
    let ([to, from], [first, repeats, stride, gap, inner_gap]) = (call.start_copy()?, call.sizes());
    let side = to.per_block().max(16);
    let (len, bytes) = (to.bytes(side), to.bytes(side * side));
    let apart = (1 + inner_gap) * FRACTAL;
    let runs = Tiled { piece: BLOCK, across: apart, down: BLOCK, group: apart }.runs(0, side, 0, len);
    for repeat in 0..repeats {
        let square = from.at((first + repeat * stride) * bytes * 8 / from.dtype.bits());
        let data = call.read_matrix(&square, Tiled::by_columns(BLOCK, side), [0; 2], [side; 2])?;
        let data = transposed(call, &to, &data, [side; 2], [side; 2]);
        let start = repeat * (1 + gap) * FRACTAL;
        call.step.scatter(&to.buffer, runs.iter().map(|&(offset, len)| (start + offset, len)), &data)?;
    }
    Ok(())
}

/// Loads a window of the matrix whose rows are the places of a filter in an image, and whose columns are what it covers.
/// Numbers: the channels; the window's width, height, left and top; the filter's stride, size and dilation, each across
/// and down; whether to transpose; and which image.
fn image(call: &mut Call) -> Outcome {
    let [to, from] = call.start_copy()?;
    let [
        channels,
        width,
        height,
        left,
        top,
        stride_w,
        stride_h,
        filter_w,
        filter_h,
        dilation_w,
        dilation_h,
        transposes,
        which,
    ] = call.sizes();
    let [image_h, image_w, pad_left, pad_right, pad_top, _] = call.registers.feature_maps[which & 1];
    call.check_range(
        "a stride, a size or a dilation of the filter",
        stride_w.min(stride_h).min(filter_w).min(filter_h).min(dilation_w).min(dilation_h),
        1..=511,
    )?;
    call.check_volume(&[width, height])?;
    let out_w = (image_w + pad_left + pad_right).saturating_sub(dilation_w * (filter_w - 1) + 1) / stride_w + 1;
    let (c0, taps) = (from.per_block(), filter_w * filter_h);
    let padded = width.next_multiple_of(c0);
    let padding: Vec<_> = call.registers.load_padding.to_ne_bytes()[..from.dtype.size()].repeat(BLOCK);
    let (mut data, whole) = (Data::default(), Buffer::at(L1, 0));
    for place in top..top + height {
        let mut column = left;
        while column < left + padded {
            // The last group of channels may be short.
            let group = (column / (taps * c0)).min(channels / c0);
            let size = c0.min(channels - group * c0).max(1);
            let (tap, channel) = ((column - group * taps * c0) / size, (column - group * taps * c0) % size);
            let y = (place / out_w * stride_h + tap / filter_w * dilation_h).wrapping_sub(pad_top);
            let x = (place % out_w * stride_w + tap % filter_w * dilation_w).wrapping_sub(pad_left);
            let count =
                if tap < taps && group * c0 < channels { size - channel } else { c0 }.min(left + padded - column);
            if tap >= taps || group * c0 >= channels {
                data.push(&[0; BLOCK][..from.bytes(count)], &[]);
            } else if y < image_h && x < image_w {
                let pixel = if channels < c0 { size } else { c0 };
                let first = group * image_h * image_w * c0 + (y * image_w + x) * pixel + channel;
                let address = from.buffer.address + from.offset(first);
                let (buffer, offset) = match call.registers.load_boundary {
                    Some(boundary) if address >= boundary.get() => (&whole, address % boundary),
                    _ => (&from.buffer, from.offset(first)),
                };
                let (bytes, marks) = call.step.read(buffer, offset, from.bytes(count))?;
                data.push(bytes, marks);
            } else {
                data.push(&padding[..from.bytes(count)], &[]);
            }
            column += count;
        }
    }
    let (tall, wide) = (width.next_multiple_of(16), height.next_multiple_of(c0));
    let (tiled, shape, data) = match to.space() {
        L0B => {
            (Tiled::by_columns(BLOCK, tall), [tall, wide], transposed(call, &to, &data, [height, padded], [tall, wide]))
        }
        L0A if transposes != 0 => {
            let wide = wide.next_multiple_of(16);
            (Tiled::by_fractals(wide / c0), [tall, wide], transposed(call, &to, &data, [height, padded], [tall, wide]))
        }
        _ => (Tiled::by_fractals(padded / c0), [height, padded], data),
    };
    call.step.scatter(&to.buffer, tiled.runs(0, shape[0], 0, to.bytes(shape[1])), &data)
}

/// Tensors: the target, the elements and their indices. Numbers: the first fractal, and the repeats.
fn sparse(call: &mut Call) -> Outcome {
    let ([to, from], index, [first, repeats]) = (call.start_copy()?, call.tensor(2), call.sizes());
    call.step.copy(&to.buffer, 0, &from.buffer, first * FRACTAL, repeats * FRACTAL)?;
    let indices = Buffer::at(SPARSE_INDEX, to.buffer.address / 4);
    call.step.copy(&indices, 0, &index.buffer, first * FRACTAL / 4, repeats * FRACTAL / 4)
}

/// Numbers: the repeats, the length and the gap, in blocks for L1 and else in fractals; and the element's bits.
fn fill(call: &mut Call) -> Outcome {
    let ([to], [repeats, len, gap]) = (call.aligned()?, call.sizes());
    let (pipe, unit) = if to.space() == L1 { (MTE2, BLOCK) } else { (MTE1, FRACTAL) };
    call.step.on(pipe);
    rows(repeats, len * unit, (len + gap) * unit)
        .try_for_each(|(offset, len)| call.fill(&to, offset, len, call.number(3)))
}
