//! What an ONNX file declares of a tensor.

use dtype::DType;
use input::ensure;

use super::schema;
use crate::error::ModelError;
use crate::wire::{self, bytes_field, integer_field};

pub const MAX_RANK: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Fixed(usize),
    /// Open, and equal to the others of this name.
    Named(String),
    Open,
}

impl Extent {
    pub fn fixed(&self) -> Option<usize> {
        if let Self::Fixed(extent) = self { Some(*extent) } else { None }
    }
}

/// `None` is what the file does not say.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub name: String,
    pub element: Option<DType>,
    pub shape: Option<Vec<Extent>>,
}

/// The last field of this number in `message`.
fn last(message: &[u8], number: u32) -> Result<Option<wire::Field<'_>>, ModelError> {
    wire::fields(message)
        .try_fold(None, |found, field| field.map(|field| (field.number == number).then_some(field).or(found)))
}

fn nested(message: &[u8], number: u32) -> Result<Option<&[u8]>, ModelError> {
    last(message, number)?.map(|field| field.bytes()).transpose()
}

impl Value {
    /// Reads a `ValueInfoProto`.
    pub(super) fn decode(message: &[u8]) -> Result<Self, ModelError> {
        let name = last(message, 1)?.map_or(Ok(""), |field| field.text())?.to_owned();
        let tensor = nested(nested(message, 2)?.unwrap_or_default(), 1)?.unwrap_or_default();
        let element = last(tensor, 1)?.map(|field| field.integer()).transpose()?.and_then(schema::element_of);
        Ok(Self { name, element, shape: nested(tensor, 2)?.map(decode_shape).transpose()? })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut message = bytes_field(1, &self.name);
        if let Some(number) = self.element.and_then(schema::number_of) {
            let mut tensor = integer_field(1, number);
            let encode = |extent: &Extent| match extent {
                Extent::Fixed(extent) => bytes_field(1, integer_field(1, *extent as i64)),
                Extent::Named(name) => bytes_field(1, bytes_field(2, name)),
                Extent::Open => bytes_field(1, []),
            };
            if let Some(shape) = &self.shape {
                tensor.extend(bytes_field(2, shape.iter().flat_map(encode).collect::<Vec<_>>()));
            }
            message.extend(bytes_field(2, bytes_field(1, tensor)));
        }
        message
    }
}

fn decode_shape(message: &[u8]) -> Result<Vec<Extent>, ModelError> {
    let mut shape = Vec::new();
    for field in wire::fields(message) {
        let field = field?;
        if field.number != 1 {
            continue;
        }
        ensure!(shape.len() < MAX_RANK, "a shape has more than {MAX_RANK} dimensions");
        let number = last(field.bytes()?, 1)?.map(|field| field.integer()).transpose()?;
        let name = last(field.bytes()?, 2)?.map(|field| field.text()).transpose()?;
        shape.push(match (number.and_then(|number| number.try_into().ok()), name) {
            (Some(extent), _) => Extent::Fixed(extent),
            // Exporters give these names to extents that have nothing to do with each other.
            (None, None | Some("" | "?" | "None" | "-1")) => Extent::Open,
            (None, Some(name)) => Extent::Named(name.to_owned()),
        });
    }
    Ok(shape)
}
