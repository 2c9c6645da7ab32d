//! Quantization, and its inverses.

use dtype::DType;
use half::f16;
use kernel::Outcome;

use crate::call::{Call, Table, Tensor};
use crate::values::Values;

pub const TABLE: Table = &[("AscendQuant", quantize), ("AscendDequant", dequantize), ("AscendAntiQuant", expand)];

/// The first `count` elements of `tensor`, or if there is none the instruction's number `scalar`.
fn parameters(call: &mut Call, tensor: &Tensor, count: usize, scalar: usize) -> Outcome<Values<f32>> {
    if !tensor.exists() {
        return Ok(Values::clean(vec![call.real(scalar)]));
    }
    call.check_range("the count of scales or offsets", count, 1..=1 << 20)?;
    match tensor.dtype {
        DType::U64 => Ok(call.load::<i64>(tensor, 0, count)?.map(|word| f32::from_bits(word as u32))),
        _ => call.load(tensor, 0, count),
    }
}

/// Combines each value with the parameter that `index` gives for its place.
fn combine(
    values: &mut Values<f32>,
    parameters: &Values<f32>,
    index: impl Fn(usize) -> usize + Clone,
    join: impl Fn(f32, f32) -> f32,
) {
    let chosen = parameters.pick((0..values.values.len()).map(move |at| index(at) % parameters.values.len()));
    values.values.iter_mut().zip(&chosen.values).for_each(|(value, &parameter)| *value = join(*value, parameter));
    values.depend_on(&chosen.marks);
}

/// Tensors: the result, the source, the scales and the offsets. Numbers: the three counts, and the two scalars.
fn quantize(call: &mut Call) -> Outcome {
    let ([to, from, scales, offsets], [count, scale_count, offset_count]) = (call.vector_operands()?, call.sizes());
    // A card computes this in half.
    let narrow = |value| f16::from_f32(value).to_f32();
    let mut values = call.load::<f32>(&from, 0, count)?.map(narrow);
    combine(
        &mut values,
        &parameters(call, &scales, scale_count, 3)?,
        |at| at,
        |value, scale| narrow(value * narrow(scale)),
    );
    combine(
        &mut values,
        &parameters(call, &offsets, offset_count, 4)?,
        |at| at,
        |value, offset| narrow(value + narrow(offset)),
    );
    call.store(&to, 0, values)
}

/// Tensors: the result, the source and the scales. Numbers: the rows, their length, how much of each is used, and the scalar.
fn dequantize(call: &mut Call) -> Outcome {
    let ([to, from, scales], [rows, len, used]) = (call.vector_operands()?, call.sizes());
    call.check_volume(&[rows, len])?;
    // One row that is a multiple of what is used stands for several.
    let (rows, len) = if rows == 1 && used > 0 && used % to.per_block() == 0 && len % used == 0 {
        (len / used, used)
    } else {
        (rows, len)
    };
    let scales = parameters(call, &scales, used, 3)?;
    for row in 0..rows {
        let mut values = call.load(&from, row * len, used)?;
        combine(&mut values, &scales, |at| at, |value, scale| value * scale);
        call.store(&to, row * len.next_multiple_of(to.per_block()), values)?;
    }
    Ok(())
}

/// Tensors: the result, the source, the scales and the offsets. Numbers: the count, K, whether K is the inner axis, the
/// count of scales, and the two scalars.
fn expand(call: &mut Call) -> Outcome {
    let ([to, from, scales, offsets], [count, k, is_transposed, scale_count, scale_width]) =
        (call.vector_operands()?, call.sizes());
    call.check_range("k", k, 1..=count)?;
    let n = count / k;
    let groups = (scale_count / n).clamp(1, k);
    let index = move |at: usize| match is_transposed {
        0 => at / n / k.div_ceil(groups) * n + at % n,
        _ => at / k * scale_width.max(groups) + at % k / k.div_ceil(groups),
    };
    let mut values = call.load(&from, 0, count)?;
    let is_half = to.dtype == DType::F16;
    let sum = |value: f32, offset: f32| if is_half { f16::from_f32(value + offset).to_f32() } else { value + offset };
    combine(&mut values, &parameters(call, &offsets, scale_count, 6)?, index, sum);
    combine(&mut values, &parameters(call, &scales, scale_count, 5)?, index, |value, scale| value * scale);
    call.store(&to, 0, values)
}
