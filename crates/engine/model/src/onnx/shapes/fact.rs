//! What is known of a tensor before a run.
//!
//! Extents and elements are all `f64`, with NaN for what is not known. So the unknown spreads through arithmetic by
//! itself, and no number in a damaged file can overflow.

use std::iter::zip;

use dtype::DType;

use crate::onnx::schema::{self, tensor};
use crate::onnx::value::{MAX_RANK, Value};
use crate::tensor::Tensor;
use crate::wire;

pub const UNKNOWN: f64 = f64::NAN;
/// The most elements of a tensor whose values are followed.
pub const MAX_VALUES: usize = 256;

pub type Shape = Vec<f64>;

#[derive(Clone, Default)]
pub struct Fact {
    pub element: Option<DType>,
    pub shape: Option<Shape>,
    /// Row-major. It has as many as `shape` says.
    pub values: Option<Vec<f64>>,
    /// Its values depend on a run's inputs, so that nobody could know them now.
    pub varies: bool,
    /// It comes from something that these rules do not follow, so an engine may know more.
    pub is_lost: bool,
}

pub fn is_known(numbers: &[f64]) -> bool {
    !numbers.iter().any(|number| number.is_nan())
}

/// The number of elements, if it is known and small enough to follow them.
pub fn small_count(shape: &[f64]) -> Option<usize> {
    let is_small = |number: &f64| (0.0..=MAX_VALUES as f64).contains(number);
    let count = shape.iter().product();
    (shape.iter().all(is_small) && is_small(&count)).then_some(count as usize)
}

/// The floats of a list that may be packed.
pub fn floats(field: &wire::Field) -> Vec<f64> {
    match field.value {
        wire::Value::Fixed32(bits) => vec![f32::from_bits(bits).into()],
        wire::Value::Bytes(packed) => {
            packed.as_chunks().0.iter().take(MAX_VALUES + 1).map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
        }
        _ => Vec::new(),
    }
}

impl Fact {
    pub fn list(element: DType, shape: Shape, values: Vec<f64>) -> Self {
        let values = Some(values).filter(|values| small_count(&shape) == Some(values.len()));
        Self { element: Some(element), shape: Some(shape), values, ..Self::default() }
    }

    pub fn declared(value: &Value) -> Self {
        let extents =
            value.shape.as_ref().map(|shape| shape.iter().map(|it| it.fixed().map_or(UNKNOWN, |it| it as f64)));
        Self { element: value.element, shape: extents.map(Iterator::collect), varies: true, ..Self::default() }
    }

    /// Reads a `TensorProto`, and gives its name too.
    pub fn constant(message: &[u8]) -> Option<(&str, Self)> {
        const FLOATS: u32 = 4;
        const INTEGERS: [u32; 2] = [5, 7];
        let (mut name, mut element, mut raw) = ("", None, None);
        let (mut dims, mut integers, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for field in wire::fields(message) {
            let field = field.ok()?;
            match field.number {
                tensor::NAME => name = field.text().ok()?,
                tensor::DATA_TYPE => element = schema::element_of(field.integer().ok()?),
                tensor::DIMS => field.push_integers(&mut dims, MAX_RANK).ok()?,
                tensor::RAW_DATA => raw = field.bytes().ok(),
                FLOATS if values.len() <= MAX_VALUES => values.extend(floats(&field)),
                number if INTEGERS.contains(&number) => _ = field.push_integers(&mut integers, MAX_VALUES + 1),
                _ => {}
            }
        }
        let (element, shape): (_, Shape) = (element?, dims.iter().map(|&extent| extent as f64).collect());
        // Narrow floats keep their bits in the list of integers.
        values.extend(integers.iter().filter(|_| !element.is_float()).map(|&integer| integer as f64));
        if let Some((raw, count)) = raw.zip(small_count(&shape))
            && let Ok(reals) = (Tensor { element, shape: vec![count], data: raw.into() }).cast(DType::F64)
        {
            values = reals.data.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        }
        Some((name, Self::list(element, shape, values)))
    }

    pub fn has_known_shape(&self) -> bool {
        self.shape.as_deref().is_some_and(is_known)
    }

    /// Takes from `other` what this does not know.
    pub fn complete(&mut self, other: Self) {
        self.element = self.element.or(other.element);
        match (&mut self.shape, other.shape) {
            (Some(own), Some(other)) if own.len() == other.len() => {
                zip(own, other).filter(|(own, _)| own.is_nan()).for_each(|(own, other)| *own = other);
            }
            (own @ None, other) => *own = other,
            _ => {}
        }
    }

    /// What holds for a tensor that is one of these two.
    pub fn either(self, other: Self) -> Self {
        let shapes = self.shape.zip(other.shape).filter(|(left, right)| left.len() == right.len());
        let common =
            |(left, right): (Shape, Shape)| zip(left, right).map(|(a, b)| if a == b { a } else { UNKNOWN }).collect();
        let is_lost = self.is_lost || other.is_lost;
        Self { element: self.element, shape: shapes.map(common), values: None, varies: true, is_lost }
    }
}
