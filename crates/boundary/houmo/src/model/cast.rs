//! Conversion between element types, with quantisation.

use std::iter::zip;

use dtype::{Category, DType};
use half::f16;
use half::slice::HalfFloatSliceExt;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use input::ensure;

use crate::model::{Format, Info, ModelError};

/// Elements converted at a time: few enough to stay in the first-level cache.
const CHUNK: usize = 1024;

/// Refuses what the vendor does not convert.
pub fn check(from: &Info, to: &Info) -> Result<(), ModelError> {
    ensure!(from.shape() == to.shape(), "cannot cast {} to {}: the shapes differ", from.brief(), to.brief());
    ensure!(from.is_contiguous() && to.is_contiguous(), "a cast needs contiguous tensors; use ToHost(true)");
    let categories = [from, to].map(|info| info.element().category());
    let has_image = from.format() != Format::Nd || to.format() != Format::Nd;
    if has_image || categories.contains(&Category::Unsigned) || !categories.contains(&Category::Float) {
        let allowed = "a cast goes between FLOAT16, FLOAT32 and at most one signed integer type";
        return Err(ModelError::Unsupported(format!("cannot cast {} to {}: {allowed}", from.brief(), to.brief())));
    }
    Ok(())
}

/// Converts between contiguous tensors of one shape, of which one or both hold floats. Each side must be aligned for its elements.
pub fn convert(from: &Info, to: &Info, source: &[u8], target: &mut [u8]) {
    let count = from.shape().iter().product();
    let quant = [from, to].into_iter().find(|info| !info.element().is_float()).and_then(Info::quant);
    let from_size = from.element().size();
    let to_size = to.element().size();
    let mut between = [0f32; CHUNK];
    let mut done = 0;
    while done < count {
        let (block, run) = quant.map_or((0, CHUNK), |quant| quant.block_at(from.shape(), done));
        let scaling = quant.map_or((0.0, 1.0), |quant| (quant.zero_points[block], quant.scales[block]));
        let len = CHUNK.min(run).min(count - done);
        let source = &source[done * from_size..][..len * from_size];
        let target = &mut target[done * to_size..][..len * to_size];
        match (from.element(), to.element()) {
            (from, to) if from == to => target.copy_from_slice(source),
            (from, DType::F32) => widen(from, source, elements_mut(target), scaling),
            (DType::F32, to) => narrow(elements(source), to, target, scaling),
            (from, to) => {
                widen(from, source, &mut between[..len], scaling);
                narrow(&between[..len], to, target, scaling);
            }
        }
        done += len;
    }
}

fn elements<T: FromBytes + Immutable>(bytes: &[u8]) -> &[T] {
    <[T]>::ref_from_bytes(bytes).expect("aligned by the caller")
}

fn elements_mut<T: FromBytes + IntoBytes>(bytes: &mut [u8]) -> &mut [T] {
    <[T]>::mut_from_bytes(bytes).expect("aligned by the caller")
}

fn widen(element: DType, source: &[u8], reals: &mut [f32], (zero_point, scale): (f32, f32)) {
    let real = |stored: i32| (stored as f32 - zero_point) * scale;
    match element {
        DType::I8 => map(elements::<i8>(source), reals, |stored| real(stored.into())),
        DType::I16 => map(elements::<i16>(source), reals, |stored| real(stored.into())),
        DType::I32 => map(elements(source), reals, real),
        DType::U8 => map(source, reals, |stored| real(stored.into())),
        DType::U16 => map(elements::<u16>(source), reals, |stored| real(stored.into())),
        DType::U32 => map(elements::<u32>(source), reals, |stored| (stored as f32 - zero_point) * scale),
        _ => elements::<f16>(source).convert_to_f32_slice(reals),
    }
}

/// Rounds ties to even. `as` saturates, and makes NaN 0.
fn narrow(reals: &[f32], element: DType, target: &mut [u8], (zero_point, scale): (f32, f32)) {
    let stored = |real: f32| (real / scale).round_ties_even() + zero_point;
    match element {
        DType::I8 => map(reals, elements_mut(target), |real| stored(real) as i8),
        DType::I16 => map(reals, elements_mut(target), |real| stored(real) as i16),
        DType::I32 => map(reals, elements_mut(target), |real| stored(real) as i32),
        DType::U8 => map(reals, target, |real| stored(real) as u8),
        DType::U16 => map(reals, elements_mut(target), |real| stored(real) as u16),
        DType::U32 => map(reals, elements_mut(target), |real| stored(real) as u32),
        _ => elements_mut::<f16>(target).convert_from_f32_slice(reals),
    }
}

fn map<A: Copy, B>(source: &[A], target: &mut [B], convert: impl Fn(A) -> B) {
    zip(source, target).for_each(|(&from, to)| *to = convert(from));
}
