//! Conversion between element types, with quantisation.

use std::iter::zip;

use half::f16;
use half::slice::HalfFloatSliceExt;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::error::require;
use crate::{Element, Error, Format, Info};

/// Elements converted at a time: few enough to stay in the first-level cache.
const CHUNK: usize = 1024;

/// Refuses what the vendor does not convert.
pub fn check(from: &Info, to: &Info) -> Result<(), Error> {
    require!(from.shape() == to.shape(), "cannot cast {} to {}: the shapes differ", from.brief(), to.brief());
    require!(from.is_contiguous() && to.is_contiguous(), "a cast needs contiguous tensors; use ToHost(true)");
    let kinds = [from, to].map(|info| info.element().kind());
    if [from, to].iter().any(|info| info.format() != Format::Nd) || kinds.contains(&'u') || !kinds.contains(&'f') {
        let allowed = "a cast goes between FLOAT16, FLOAT32 and at most one signed integer type";
        return Err(Error::Unsupported(format!("cannot cast {} to {}: {allowed}", from.brief(), to.brief())));
    }
    Ok(())
}

/// Converts tensors that [`check`] accepts. `read` and `write` take a byte offset.
pub fn convert(from: &Info, to: &Info, read: impl Fn(usize, &mut [u8]), mut write: impl FnMut(usize, &[u8])) {
    let count = from.shape().iter().product();
    let quant = [from, to].into_iter().find(|info| info.element().kind() == 'i').and_then(Info::quant);
    let (mut reals, mut halves) = ([0f32; CHUNK], [f16::ZERO; CHUNK]);
    let (mut bytes, mut shorts, mut words) = ([0i8; CHUNK], [0i16; CHUNK], [0i32; CHUNK]);
    let mut done = 0;
    while done < count {
        let (block, run) = quant.map_or((0, CHUNK), |quant| quant.block_at(from.shape(), done));
        let scaling = quant.map_or((0.0, 1.0), |quant| (quant.zero_points[block], quant.scales[block]));
        let len = CHUNK.min(run).min(count - done);
        let (reals, halves) = (&mut reals[..len], &mut halves[..len]);

        let read = |into: &mut [u8]| read(done * from.element().size(), into);
        match from.element() {
            Element::Int8 => dequantise(read, &mut bytes[..len], reals, scaling),
            Element::Int16 => dequantise(read, &mut shorts[..len], reals, scaling),
            Element::Int32 => dequantise(read, &mut words[..len], reals, scaling),
            Element::Float16 => {
                read(halves.as_mut_bytes());
                halves.convert_to_f32_slice(reals);
            }
            _ => read(reals.as_mut_bytes()),
        }
        let converted = match to.element() {
            Element::Int8 => quantise(reals, &mut bytes[..len], scaling, |real| real as i8),
            Element::Int16 => quantise(reals, &mut shorts[..len], scaling, |real| real as i16),
            Element::Int32 => quantise(reals, &mut words[..len], scaling, |real| real as i32),
            Element::Float16 => {
                halves.convert_from_f32_slice(reals);
                halves.as_bytes()
            }
            _ => reals.as_bytes(),
        };
        write(done * to.element().size(), converted);
        done += len;
    }
}

fn dequantise<T>(read: impl Fn(&mut [u8]), stored: &mut [T], reals: &mut [f32], (zero_point, scale): (f32, f32))
where
    T: FromBytes + IntoBytes + Copy + Into<i32>,
{
    read(stored.as_mut_bytes());
    for (real, &value) in zip(reals, &*stored) {
        *real = (value.into() as f32 - zero_point) * scale;
    }
}

/// Rounds ties to even. `narrow` saturates, and makes NaN 0.
fn quantise<'a, T: IntoBytes + Immutable>(
    reals: &[f32],
    stored: &'a mut [T],
    (zero_point, scale): (f32, f32),
    narrow: impl Fn(f32) -> T,
) -> &'a [u8] {
    for (value, real) in zip(&mut *stored, reals) {
        *value = narrow((real / scale).round_ties_even() + zero_point);
    }
    stored.as_bytes()
}
