//! What the scalar pipe does: single elements, raw pointers, the core's own numbers, and debugging.

use std::ffi::{CStr, CString};
use std::fmt::Write;

use dtype::{DType, Overflow};
use kernel::{Buffer, CLEAN, Manner, Mistake, Outcome};

use crate::call::{Call, Table, Tensor};
use crate::chip::{self, CoreKind, GM, S};

const CACHE_LINE: usize = 64;
const CYCLES_PER_MICROSECOND: i64 = 50;

pub const TABLE: Table = &[
    ("GetBlockIdx", identify),
    ("GetSysWorkSpacePtr", |call| {
        call.results[0] = call.registers.system_workspace.unwrap_or(call.setting.system_workspace) as i64;
        Ok(())
    }),
    ("SetSysWorkspace", |call| {
        call.registers.system_workspace = Some(call.number(0) as u64);
        Ok(())
    }),
    ("GetSystemCycle", |call| {
        call.results[0] = call.step.time().as_micros() as i64 * CYCLES_PER_MICROSECOND;
        Ok(())
    }),
    ("GetValue", |call| get_value(call, false)),
    ("SetValue", |call| set_value(call, false)),
    ("ReadGmByPassDCache", |call| get_value(call, true)),
    ("WriteGmByPassDCache", |call| set_value(call, true)),
    ("GetPhyAddr", |call| {
        call.results[0] = call.step.pointer_to(&call.tensor(0).buffer) as i64;
        Ok(())
    }),
    ("operator()", reference),
    ("a load", |call| dereference(call, false)),
    ("a store", |call| dereference(call, true)),
    ("DataCacheCleanAndInvalid", |call| {
        let line = call.number(0) as usize / CACHE_LINE * CACHE_LINE;
        call.registers.invalidated = if call.number(1) == 0 { line..line + CACHE_LINE } else { 0..usize::MAX };
        Ok(())
    }),
    ("DumpTensor", |call| dump(call, call.tensor(0))),
    // Further numbers: the pointer, and the element type.
    ("DumpTensor.pointer", |call| {
        let pointer = call.number(3) as usize;
        let buffer = call.step.local_at(pointer).unwrap_or(Buffer::at(GM, pointer));
        dump(call, Tensor { buffer, dtype: DType::ALL[call.number(4) as usize] })
    }),
    ("SetOverflow", |call| {
        call.registers.overflow = Some(if call.number(0) != 0 { Overflow::InfNan } else { Overflow::Saturate });
        Ok(())
    }),
    ("Trap", |_| Err(Mistake::failure("it trapped").into())),
    ("assert", |call| Err(Mistake::failure(text(call)).into())),
    ("Lacks", |call| Err(Mistake::failure(format!("npushim lacks {}", text(call))).into())),
];

/// What the first number points to.
pub fn text(call: &Call) -> String {
    // SAFETY: the headers pass a C string.
    unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(call.number(0) as usize)) }.to_string_lossy().into_owned()
}

/// Gives the block, the number of blocks, the core's place among its kind in the block or -1 for a cube core, and how
/// many vector cores a block has.
fn identify(call: &mut Call) -> Outcome {
    let core = call.step.core();
    let place = i64::from(core.member) - i64::from(call.setting.cubes);
    *call.results = [core.block.into(), call.step.grid().blocks.into(), place, call.setting.vectors.into()];
    Ok(())
}

/// How a scalar access to `buffer` is ordered.
fn manner(call: &mut Call, buffer: &Buffer, bypasses_cache: bool, is_of_tensor: bool) -> Manner {
    if buffer.space == GM && (bypasses_cache || call.registers.invalidated.contains(&buffer.address)) {
        call.registers.invalidated = 0..0;
        Manner::Flag
    } else if is_of_tensor && call.setting.auto_sync && call.kind() == CoreKind::Vector {
        Manner::Synchronized
    } else {
        Manner::Plain
    }
}

/// Numbers: the size, and the address of the kernel's variable.
fn get_value(call: &mut Call, bypasses_cache: bool) -> Outcome {
    let (buffer, [size]) = (call.tensor(0).buffer, call.sizes());
    let (manner, variable) = (manner(call, &buffer, bypasses_cache, true), call.number(1) as usize);
    call.step.on_as(S, manner);
    let (bytes, marks) = call.step.read(&buffer, 0, size)?;
    // SAFETY: the headers pass a variable of that size.
    unsafe { bytes.as_ptr().copy_to_nonoverlapping(std::ptr::with_exposed_provenance_mut(variable), size) };
    if let Some(&mark) = marks.first().filter(|&&mark| mark != CLEAN) {
        call.step.report_unwritten(mark, "is read by the scalar pipe", true);
    }
    Ok(())
}

fn set_value(call: &mut Call, bypasses_cache: bool) -> Outcome {
    let (buffer, [size]) = (call.tensor(0).buffer, call.sizes());
    let (manner, variable) = (manner(call, &Buffer::at(chip::UB, 0), false, !bypasses_cache), call.number(1) as usize);
    call.step.on_as(S, manner);
    let bytes = call.step.write(&buffer, 0, size, &[])?;
    // SAFETY: the headers pass a variable of that size.
    unsafe { bytes.as_mut_ptr().copy_from_nonoverlapping(std::ptr::with_exposed_provenance(variable), size) };
    Ok(())
}

/// Gives a pointer to an element. What the kernel does with it is not known yet, so the compiler waits for every pipe.
fn reference(call: &mut Call) -> Outcome {
    let (buffer, [size]) = (call.tensor(0).buffer, call.sizes());
    if call.setting.auto_sync && call.kind() == CoreKind::Vector {
        call.step.drain();
    }
    call.step.check_bounds(&buffer, size)?;
    call.results[0] = call.step.pointer_to(&buffer) as i64;
    Ok(())
}

/// Numbers: the pointer, the size, and whether it is volatile.
fn dereference(call: &mut Call, writes: bool) -> Outcome {
    let (pointer, size) = (call.number(0) as usize, call.number(1) as usize);
    if !writes {
        let manner = manner(call, &Buffer::at(GM, pointer), call.number(2) != 0, false);
        call.step.on_as(S, manner);
    }
    call.step.dereference(pointer, size, writes)
}

fn describe(tensor: &Tensor) -> (&'static str, &'static str) {
    let dtype = match tensor.dtype {
        DType::F16 => "float16",
        DType::Bf16 => "bfloat16",
        DType::F32 => "float32",
        other => other.name(),
    };
    (dtype, if tensor.space() == GM { "GM" } else { chip::memory(tensor.space()).name })
}

/// Numbers: the user's number, the count, and how many elements a line has or 0.
fn dump(call: &mut Call, tensor: Tensor) -> Outcome {
    let [label, count, width] = call.sizes();
    call.step.drain();
    // It only shows what is there, so it is no party to a race.
    call.step.on_as(S, Manner::Flag);
    let words: Vec<_> = if tensor.dtype.is_float() {
        call.load::<f32>(&tensor, 0, count)?.values.iter().map(|value| format!("{value:.6}")).collect()
    } else {
        call.load::<i64>(&tensor, 0, count)?.values.iter().map(i64::to_string).collect()
    };
    let ((dtype, position), address) = (describe(&tensor), tensor.buffer.address);
    let mut text = format!(
        "DumpTensor: desc={label}, addr={address:#x}, data_type={dtype}, position={position}, dump_size={count}\n"
    );
    let lines: Vec<_> =
        words.chunks(if width == 0 { count.max(1) } else { width }).map(|line| line.join(", ")).collect();
    _ = if width == 0 { writeln!(text, "[{}]", lines.concat()) } else { writeln!(text, "[[{}]]", lines.join("],\n[")) };
    // SAFETY: the format takes one C string. This is the kernel's own output, so it goes where its `printf` does.
    unsafe { libc::printf(c"%s".as_ptr(), CString::new(text).unwrap_or_default().as_ptr()) };
    Ok(())
}
