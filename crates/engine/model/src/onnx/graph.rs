//! An ONNX model, taken apart as far as npushim changes it, and put together again.

use std::io::{self, Write};

use super::initializer::Initializer;
use super::schema::{graph, model, tensor};
use super::value::Value;
use crate::wire::{bytes_field, bytes_head, integer_field};

/// A node of the main graph.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// May be empty.
    pub name: String,
    pub op_type: String,
    pub domain: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Its `NodeProto`, which has the attributes.
    pub message: Vec<u8>,
}

/// Nothing in it names a file.
#[derive(Clone, Default)]
pub struct Graph {
    /// The version of ONNX's own operators.
    pub opset: i64,
    /// Those that no initializer fills.
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    /// What the file declares of other tensors.
    pub values: Vec<Value>,
    pub nodes: Vec<Node>,
    pub initializers: Vec<Initializer>,
    /// The other fields of the model and of its graph, as they were encoded.
    pub(super) model_rest: Vec<u8>,
    pub(super) graph_rest: Vec<u8>,
}

// Fields of one number merge when they are read, so the graph is written in parts and no length is added up.
impl Graph {
    pub fn weights_size(&self) -> u64 {
        self.initializers.iter().map(|tensor| tensor.message.len() as u64 + tensor.bulk_size()).sum()
    }

    /// A whole ONNX file, but for the limit of 2 GiB that other readers have.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_with(out, write_initializer)
    }

    /// An ONNX file whose large weights are in the file `location`, whose bytes go to `weights`.
    pub(super) fn write_apart(&self, out: &mut dyn Write, location: &str, weights: &mut Vec<u8>) -> io::Result<()> {
        self.write_with(out, |initializer, out| {
            let Some((tensor::RAW_DATA, span)) = &initializer.bulk else { return write_initializer(initializer, out) };
            let mut message = [initializer.message.clone(), integer_field(tensor::DATA_LOCATION, 1)].concat();
            let (offset, length) = (weights.len().to_string(), span.length.to_string());
            for (key, value) in [("location", location), ("offset", &offset), ("length", &length)] {
                message
                    .extend(bytes_field(tensor::EXTERNAL_DATA, [bytes_field(1, key), bytes_field(2, value)].concat()));
            }
            write_part(graph::INITIALIZER, &message, 0, out)?;
            span.copy_to(weights)
        })
    }

    fn write_with(
        &self,
        out: &mut dyn Write,
        mut initializer: impl FnMut(&Initializer, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.initializers.iter().try_for_each(|tensor| initializer(tensor, out))?;
        self.nodes.iter().try_for_each(|node| write_part(graph::NODE, &node.message, 0, out))?;
        let lists = [(graph::INPUT, &self.inputs), (graph::OUTPUT, &self.outputs), (graph::VALUE_INFO, &self.values)];
        for (number, values) in lists {
            values.iter().try_for_each(|value| write_part(number, &value.encode(), 0, out))?;
        }
        out.write_all(&bytes_field(model::GRAPH, &self.graph_rest))?;
        // Last, so that a file that is cut between two parts lacks its versions, and is refused.
        out.write_all(&self.model_rest)
    }
}

/// A graph with one field, which is `message` and then `more` bytes that the caller writes.
fn write_part(number: u32, message: &[u8], more: u64, out: &mut dyn Write) -> io::Result<()> {
    let length = message.len() as u64 + more;
    let head = bytes_head(number, length);
    [&bytes_head(model::GRAPH, head.len() as u64 + length), &head, message]
        .iter()
        .try_for_each(|part| out.write_all(part))
}

fn write_initializer(initializer: &Initializer, out: &mut dyn Write) -> io::Result<()> {
    let Some((number, span)) = &initializer.bulk else {
        return write_part(graph::INITIALIZER, &initializer.message, 0, out);
    };
    let message = [&initializer.message[..], &bytes_head(*number, span.length)].concat();
    write_part(graph::INITIALIZER, &message, span.length, out)?;
    span.copy_to(out)
}
