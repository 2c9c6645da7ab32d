//! Dense tensors on the host, and conversion between their element types.

use std::borrow::Cow;
use std::iter::zip;

use dtype::DType;
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use input::ensure;

use crate::error::ModelError;

/// Elements converted at a time: few enough to stay in the first-level cache.
const CHUNK: usize = 1024;

/// Row-major and little-endian, at any alignment.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<'a> {
    pub element: DType,
    pub shape: Vec<usize>,
    pub data: Cow<'a, [u8]>,
}

/// The bytes of a dense tensor, unless that overflows.
pub(crate) fn byte_size(element: DType, shape: &[usize]) -> Option<usize> {
    element.size_of(shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent))?)
}

/// `size` zero bytes, or an error where `vec!` would abort.
pub(crate) fn zeroed(size: usize) -> Result<Vec<u8>, ModelError> {
    input::room::for_blocks(size)?;
    Ok(vec![0; size])
}

impl Tensor<'_> {
    pub fn zeros(element: DType, shape: Vec<usize>) -> Result<Self, ModelError> {
        Ok(Self { element, data: zeroed(byte_size(element, &shape).unwrap_or(usize::MAX))?.into(), shape })
    }

    pub fn from_f32(shape: Vec<usize>, values: &[f32]) -> Self {
        Self { element: DType::F32, shape, data: values.iter().flat_map(|value| value.to_le_bytes()).collect() }
    }

    pub fn to_f32(&self) -> Result<Vec<f32>, ModelError> {
        let reals = self.borrowed().cast(DType::F32)?;
        Ok(reals.data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    }

    pub fn borrowed(&self) -> Tensor<'_> {
        Tensor { element: self.element, shape: self.shape.clone(), data: Cow::Borrowed(&self.data) }
    }

    /// The type and shape, for messages.
    pub fn brief(&self) -> String {
        format!("{} {:?}", self.element, self.shape)
    }

    pub(crate) fn check_size(&self) -> Result<(), ModelError> {
        let size = self.data.len();
        ensure!(byte_size(self.element, &self.shape) == Some(size), "{} does not take {size} bytes", self.brief());
        Ok(())
    }

    /// As in C, but a float that is beyond an integer type saturates, and NaN becomes 0.
    pub fn cast(self, element: DType) -> Result<Self, ModelError> {
        if element == self.element {
            return Ok(self);
        }
        self.check_size()?;
        let mut target = Self::zeros(element, self.shape)?;
        let chunks = target.data.to_mut().chunks_mut(CHUNK * element.size());
        for (from, to) in zip(self.data.chunks(CHUNK * self.element.size()), chunks) {
            convert(self.element, from, element, to).ok_or_else(|| {
                ModelError::Unsupported(format!("npushim does not convert {} to {element}", self.element))
            })?;
        }
        Ok(target)
    }
}

/// `None` for types that are not converted.
fn convert(from: DType, source: &[u8], to: DType, target: &mut [u8]) -> Option<()> {
    let count = source.len() / from.size();
    if let (DType::F16, DType::F32) | (DType::F32, DType::F16) = (from, to) {
        let (halves, reals) = (&mut [f16::ZERO; CHUNK][..count], &mut [0f32; CHUNK][..count]);
        if from == DType::F16 {
            load(source, halves, f16::from_le_bytes);
            halves.convert_to_f32_slice(reals);
            store(reals, target, f32::to_le_bytes);
        } else {
            load(source, reals, f32::from_le_bytes);
            halves.convert_from_f32_slice(reals);
            store(halves, target, f16::to_le_bytes);
        }
        return Some(());
    }
    macro_rules! store_as {
        ($values:expr) => {
            match to {
                DType::Bool => store($values, target, |value| [u8::from(value as f64 != 0.0)]),
                DType::I8 => store($values, target, |value| (value as i8).to_le_bytes()),
                DType::I16 => store($values, target, |value| (value as i16).to_le_bytes()),
                DType::I32 => store($values, target, |value| (value as i32).to_le_bytes()),
                DType::I64 => store($values, target, |value| (value as i64).to_le_bytes()),
                DType::U8 => store($values, target, |value| (value as u8).to_le_bytes()),
                DType::U16 => store($values, target, |value| (value as u16).to_le_bytes()),
                DType::U32 => store($values, target, |value| (value as u32).to_le_bytes()),
                DType::U64 => store($values, target, |value| (value as u64).to_le_bytes()),
                DType::F16 => store($values, target, |value| f16::from_f64(value as f64).to_le_bytes()),
                DType::Bf16 => store($values, target, |value| bf16::from_f32(value as f32).to_le_bytes()),
                DType::F32 => store($values, target, |value| (value as f32).to_le_bytes()),
                DType::F64 => store($values, target, |value| (value as f64).to_le_bytes()),
                _ => return None,
            }
        };
    }
    if from.is_float() {
        let reals = &mut [0f64; CHUNK][..count];
        match from {
            DType::F16 => load(source, reals, |bytes| f16::from_le_bytes(bytes).into()),
            DType::Bf16 => load(source, reals, |bytes| bf16::from_le_bytes(bytes).into()),
            DType::F32 => load(source, reals, |bytes| f32::from_le_bytes(bytes).into()),
            DType::F64 => load(source, reals, f64::from_le_bytes),
            _ => return None,
        }
        store_as!(reals);
    } else {
        let wholes = &mut [0i128; CHUNK][..count];
        match from {
            DType::Bool => load(source, wholes, |[byte]| (byte != 0).into()),
            DType::I8 => load(source, wholes, |bytes| i8::from_le_bytes(bytes).into()),
            DType::I16 => load(source, wholes, |bytes| i16::from_le_bytes(bytes).into()),
            DType::I32 => load(source, wholes, |bytes| i32::from_le_bytes(bytes).into()),
            DType::I64 => load(source, wholes, |bytes| i64::from_le_bytes(bytes).into()),
            DType::U8 => load(source, wholes, |[byte]| byte.into()),
            DType::U16 => load(source, wholes, |bytes| u16::from_le_bytes(bytes).into()),
            DType::U32 => load(source, wholes, |bytes| u32::from_le_bytes(bytes).into()),
            DType::U64 => load(source, wholes, |bytes| u64::from_le_bytes(bytes).into()),
            _ => return None,
        }
        store_as!(wholes);
    }
    Some(())
}

fn load<const SIZE: usize, T>(source: &[u8], values: &mut [T], decode: impl Fn([u8; SIZE]) -> T) {
    zip(source.as_chunks().0, values).for_each(|(&bytes, value)| *value = decode(bytes));
}

fn store<const SIZE: usize, T: Copy>(values: &[T], target: &mut [u8], encode: impl Fn(T) -> [u8; SIZE]) {
    zip(values, target.as_chunks_mut().0).for_each(|(&value, bytes)| *bytes = encode(value));
}
