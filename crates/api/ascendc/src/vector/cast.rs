//! Conversions between element types, with the card's ways of rounding.

use dtype::DType::{self, Bf16, F16, F32, I4, I8, I16, I32, I64, U8};
use half::{bf16, f16};
use kernel::Outcome;

use super::elementwise::each;
use super::walk::{OWN, Walk};
use crate::call::{Call, Table, misuse};
use crate::values::{Values, bits, saturate};

/// The values of `RoundMode`.
const MODES: [&str; 7] = ["NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"];
const RINT: usize = 1;
const FLOOR: usize = 2;
const CEIL: usize = 3;
const ROUND: usize = 4;
const TRUNC: usize = 5;
const ODD: usize = 6;

pub const TABLE: Table = &[
    ("Cast", cast),
    // Numbers: a float, the type and the mode. Gives the bits.
    ("Cast.scalar", |call| {
        let (value, [to, mode]) = (call.real(0), call.sizes_from(1));
        let to = DType::ALL[to];
        let rounded = if to.is_float() { to_float(value.into(), to, mode) } else { to_whole(value, mode) };
        call.results[0] = bits(rounded, to, call.setting.overflow);
        Ok(())
    }),
    // Numbers: the word that `quantize` takes, or the address of 16 of them.
    ("SetDeqScale", |call| {
        call.registers.dequant_scale = call.number(0) as u64;
        Ok(())
    }),
    ("CastDeq", cast_dequantized),
    ("AddDeqRelu", |call| {
        let scale = f32::from_bits(call.registers.dequant_scale as u32);
        let sum = |a: &mut [i64], b: &[i64], _: &[i64]| a.iter_mut().zip(b).for_each(|(a, b)| *a += b);
        each(call, 2, sum, |sums| sums.map(|sum| (sum as f32 * scale).max(0.0)))
    }),
];

/// A bit for each mode in which a card converts between the types.
fn modes(from: DType, to: DType) -> u8 {
    const NONE: u8 = 1;
    const ROUNDED: u8 = 0b11_1110;
    match (from, to) {
        (I4 | I8 | U8, F16) | (I16 | F16 | Bf16, F32) | (I32, I16 | I64) | (I64, I32) => NONE,
        (I16 | I32, F16) | (F16, I4 | I8 | U8) | (I32, F32) => NONE | ROUNDED,
        (F32, F16) => NONE | ROUNDED | 1 << ODD,
        (F16, I16 | I32) | (Bf16, I32) | (F32, I16 | Bf16 | I32 | I64 | F32) | (I64, F32) => ROUNDED,
        _ => 0,
    }
}

fn to_whole(value: f32, mode: usize) -> f32 {
    match mode {
        FLOOR => value.floor(),
        CEIL => value.ceil(),
        ROUND => value.round(),
        TRUNC => value.trunc(),
        _ => value.round_ties_even(),
    }
}

/// The value of the float type `to` that `exact` rounds to.
fn to_float(exact: f64, to: DType, mode: usize) -> f32 {
    let (nearest, value): (u32, fn(u32) -> f32) = match to {
        F16 => (f16::from_f64(exact.abs()).to_bits().into(), |bits| f16::from_bits(bits as u16).to_f32()),
        Bf16 => (bf16::from_f64(exact.abs()).to_bits().into(), |bits| bf16::from_bits(bits as u16).to_f32()),
        _ => ((exact.abs() as f32).to_bits(), f32::from_bits),
    };
    if !exact.is_finite() || f64::from(value(nearest)) == exact.abs() {
        return exact as f32;
    }
    let below = nearest - u32::from(f64::from(value(nearest)) > exact.abs());
    let is_up = match mode {
        FLOOR => exact < 0.0,
        CEIL => exact > 0.0,
        TRUNC => false,
        ODD => below % 2 == 0,
        ROUND => nearest > below || 2.0 * exact.abs() == f64::from(value(below)) + f64::from(value(below + 1)),
        _ => nearest > below,
    };
    value(below + u32::from(is_up)).copysign(exact as f32)
}

/// Its own number is the mode.
fn cast(call: &mut Call) -> Outcome {
    let ([to, from], [mode]) = (call.tensors().map(|tensor| tensor.dtype), call.sizes_from(OWN));
    call.check_range("the RoundMode", mode, 0..=ODD)?;
    let allowed = modes(from, to);
    if allowed >> mode & 1 == 0 {
        let names = MODES.iter().enumerate().filter(|(mode, _)| allowed >> mode & 1 == 1);
        let names: Vec<_> = names.map(|(_, name)| format!("CAST_{name}")).collect();
        let message = format!("Atlas A2 and A3 cannot cast {} to {} with CAST_{}", from.name(), to.name(), MODES[mode]);
        let fix = if allowed == 0 {
            "cast in two steps, through half or float".to_owned()
        } else {
            format!("use {}", names.join(" or "))
        };
        call.step.report(misuse(message, fix));
    }
    let scale = if (from, to) == (I32, F16) { f32::from_bits(call.registers.dequant_scale as u32).into() } else { 1.0 };
    let floats = |call: &mut Call, finish: &dyn Fn(Values<f32>) -> Values<f32>| each(call, 1, |_, _, _| {}, finish);
    match (from.is_float(), to.is_float()) {
        (true, true) if (from, to) == (F32, F32) => floats(call, &|values| values.map(|value| to_whole(value, mode))),
        (true, true) if mode <= RINT => floats(call, &|values| values),
        (true, true) => floats(call, &|values| values.map(|value| to_float(value.into(), to, mode))),
        (true, false) => floats(call, &|values| values.map(|value| to_whole(value, mode))),
        (false, true) => {
            each(call, 1, |_, _, _| {}, |all: Values<i64>| all.map(|it| to_float(it as f64 * scale, to, mode)))
        }
        (false, false) => each(call, 1, |_, _, _| {}, |all: Values<i64>| all.map(|value| saturate(value, to))),
    }
}

/// Scales `value` by the float in the word's low half, of which a card uses 19 bits. For an integer type, it then adds
/// the offset in bits 37 to 45, and saturates.
pub fn quantize(value: f32, word: u64, to: DType) -> f32 {
    let scaled = value * f32::from_bits(word as u32 & 0xffff_e000);
    if to.is_float() {
        return scaled;
    }
    let offset = (word << 18) as i64 >> 55;
    saturate((scaled.round_ties_even() as i64).clamp(-256, 255) + offset, to) as f32
}

/// Each block of the source fills half a block. Its own numbers: whether each of 16 lanes has its own word, and which half.
fn cast_dequantized(call: &mut Call) -> Outcome {
    let ([to, from], [is_vector, half]) = (call.vector_operands()?, call.sizes_from(OWN));
    let word = call.registers.dequant_scale;
    if from.dtype == I32 {
        return each(call, 1, |_, _, _| {}, |all: Values<i64>| all.map(|it| it as f32 * f32::from_bits(word as u32)));
    }
    let words = match is_vector {
        0 => vec![word as i64; 16],
        _ => {
            let table = crate::call::Tensor { buffer: kernel::Buffer::at(crate::chip::UB, word as usize), dtype: I64 };
            call.load(&table, 0, 16)?.values
        }
    };
    let walk = Walk::new(call, std::slice::from_ref(&from))?;
    let (target, source) = (walk.strided(call, &to.viewed_as(I16), 0), walk.strided(call, &from, 1));
    for repeat in 0..walk.repeats {
        let mut lanes = walk.chosen(repeat);
        let values = call.load_runs::<f32>(&from, &walk.runs(&source, repeat..repeat + 1))?;
        let values = values.map(|value| quantize(value, words[lanes.next().unwrap_or(0) % 16] as u64, to.dtype));
        let offset = |lane| repeat * target.repeat + lane / 16 * target.block + 16 * half + lane % 16;
        let runs: Vec<_> = walk.chosen(repeat).map(|lane| (offset(lane), 1)).collect();
        let values = call.computed(values);
        call.place_runs(&to, &runs, &values)?;
    }
    Ok(())
}
