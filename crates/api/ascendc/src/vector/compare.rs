//! Comparisons, which give a bit for each element, and the selections that such bits control.

use kernel::{CLEAN, Data, Outcome};

use super::walk::{OWN, Walk};
use crate::call::{Call, Table, Tensor, misuse};
use crate::values::{Lane, Values};

/// The values of `SELMODE`, after the one that uses the first repeat's bits for all.
const WITH_SCALAR: i64 = 1;

pub const TABLE: Table = &[
    ("Compare", |call| if call.tensor(1).dtype.is_float() { compare::<f32>(call) } else { compare::<i64>(call) }),
    ("Select", select),
    ("GetCmpMask", |call| {
        let ([tensor], bits) = (call.vector_operands()?, call.registers.compare_mask);
        call.step.scatter(&tensor.buffer, [(0, 16)], &Data::clean(bits.to_vec()))
    }),
    ("SetCmpMask", |call| {
        let [tensor] = call.vector_operands()?;
        call.registers.compare_mask[..16].copy_from_slice(call.step.read(&tensor.buffer, 0, 16)?.0);
        Ok(())
    }),
];

/// Tensors: the bits, or none for the core's register; and one or two sources. Own numbers: the mode, and the scalar.
fn compare<T: Lane>(call: &mut Call) -> Outcome {
    let [bits, a, b] = call.vector_operands()?;
    let walk = Walk::new(call, std::slice::from_ref(&a))?;
    if walk.is_count_form && walk.count(0..walk.repeats) % walk.lanes != 0 {
        let message = format!("the count is {}, which is no multiple of 256 bytes", call.number(1));
        call.step.report(misuse(message, format!("round it up to a multiple of {}", walk.lanes)).warning());
    }
    let tests: [fn(&T, &T) -> bool; 6] = [T::lt, T::gt, T::eq, T::le, T::ge, T::ne];
    let [mode] = call.sizes_from(OWN);
    call.check_range("the CMPMODE", mode, 0..=tests.len() - 1)?;
    let (left, right) = (walk.strided(call, &a, 1), walk.strided(call, &b, 2));
    for repeat in 0..walk.repeats {
        let mut first = call.load_runs::<T>(&a, &walk.runs(&left, repeat..repeat + 1))?;
        let second = match b.exists() {
            true => call.load_runs::<T>(&b, &walk.runs(&right, repeat..repeat + 1))?,
            false => Values::clean(vec![T::from_number(call.number(OWN + 1)); walk.lanes]),
        };
        first.depend_on(&second.marks);
        let mut result = Values {
            values: vec![0i64; walk.lanes / 8],
            marks: vec![CLEAN; first.marks.len().min(1) * walk.lanes / 8],
        };
        for (index, lane) in walk.chosen(repeat).enumerate() {
            result.values[lane / 8] |=
                i64::from(tests[mode](&first.values[index], &second.values[index])) << (lane % 8);
            // The later bits of a byte may be those of padding.
            if let Some(mark) = result.marks.get_mut(lane / 8).filter(|_| lane % 8 == 0) {
                *mark = first.mark(index);
            }
        }
        if bits.exists() {
            call.store(&bits.viewed_as(dtype::DType::U8), repeat * walk.lanes / 8, result)?;
        } else {
            call.registers.compare_mask.iter_mut().zip(result.values).for_each(|(byte, bits)| *byte = bits as u8);
        }
    }
    Ok(())
}

/// The bits that the register leads to: itself, or for the other modes the address that it holds.
fn bits_of_register(call: &mut Call, mode: i64) -> Option<Tensor> {
    let pointer = usize::from_ne_bytes(*call.registers.compare_mask.first_chunk()?);
    let buffer = call.step.local_at(pointer).unwrap_or(kernel::Buffer::at(crate::chip::UB, pointer as u32 as usize));
    (mode != 0).then_some(Tensor { buffer, dtype: dtype::DType::U8 })
}

/// Tensors: the target, the two sources and the bits. Own numbers: the mode, and the scalar's bits or -1 for the register.
fn select(call: &mut Call) -> Outcome {
    let [to, a, b, bits] = call.vector_operands()?;
    let (walk, mode) = (Walk::new(call, std::slice::from_ref(&to))?, call.number(OWN));
    let [target, left, right] = [(&to, 0), (&a, 1), (&b, 2)].map(|(tensor, index)| walk.strided(call, tensor, index));
    let bits = if bits.exists() { Some(bits.viewed_as(dtype::DType::U8)) } else { bits_of_register(call, mode) };
    let register = call.registers.compare_mask;
    let scalar = if call.number(OWN + 1) < 0 { i64::decode(to.dtype, &register)[0] } else { call.number(OWN + 1) };
    for repeat in 0..walk.repeats {
        let used = walk.chosen(repeat).last().map_or(0, |lane| lane / 8 + 1);
        let control = match &bits {
            Some(bits) => call.load::<i64>(bits, if mode == 0 { 0 } else { repeat * walk.lanes / 8 }, used)?,
            None => Values::of(dtype::DType::U8, (&register, &[])),
        };
        let mut result = call.load_runs::<i64>(&a, &walk.runs(&left, repeat..repeat + 1))?;
        let other = match b.exists() {
            true if mode == WITH_SCALAR => Values::clean(vec![call.load::<i64>(&b, 0, 1)?.values[0]; walk.lanes]),
            true => call.load_runs(&b, &walk.runs(&right, repeat..repeat + 1))?,
            false => Values::clean(vec![scalar; walk.lanes]),
        };
        let mut marks = Vec::new();
        for (index, lane) in walk.chosen(repeat).enumerate() {
            let is_first = control.values[lane / 8] >> (lane % 8) & 1 == 1;
            marks.push(control.mark(lane / 8).max(if is_first { result.mark(index) } else { other.mark(index) }));
            if !is_first {
                result.values[index] = other.values[index];
            }
        }
        result.marks = if marks.iter().any(|&mark| mark != CLEAN) { marks } else { Vec::new() };
        call.place_runs(&to, &walk.runs(&target, repeat..repeat + 1), &result)?;
    }
    Ok(())
}
