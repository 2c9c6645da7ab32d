//! Reads an ONNX file within limits. The large weights are only located.

use std::borrow::Cow;
use std::collections::HashSet;

use input::{Size, ensure, quote, room};

use super::graph::{Graph, Node};
use super::initializer::{Folder, Initializer, SMALL};
use super::schema::{Message, graph, model, node, tensor};
use super::span::Span;
use super::value::Value;
use crate::error::ModelError;
use crate::port::Port;
use crate::wire;

const MAX_WEIGHTS: u64 = 64 << 30;
/// All but the large initializers of the main graph is held in memory.
const MAX_HELD: u64 = 1 << 30;
/// Nodes, names, dimensions and other fields.
const MAX_ITEMS: usize = 2_000_000;
/// The memory that an item takes at most, and how many are read between two checks that there is room.
const ITEM_BYTES: usize = 512;
const ITEM_STEP: usize = 4096;
/// Of messages. A subgraph takes three.
const MAX_DEPTH: usize = 96;

struct Reader {
    folder: Folder,
    graph: Graph,
    /// The graph's inputs, as they were encoded.
    inputs: Vec<Vec<u8>>,
    held: u64,
    items: usize,
}

pub fn read(file: &Span, folder: Folder) -> Result<Graph, ModelError> {
    ensure!(file.length > 0, "the file is empty");
    ensure!(file.length <= MAX_WEIGHTS, "an ONNX model holds at most {}", Size(MAX_WEIGHTS));
    const POINTER: &[u8] = b"version https://git-lfs";
    let start = file.part(0, POINTER.len() as u64).map(|start| start.to_vec()).transpose()?;
    ensure!(start.as_deref() != Some(POINTER), "this is a Git LFS pointer, not the model; run `git lfs pull`");

    let mut reader = Reader { folder, graph: Graph::default(), inputs: Vec::new(), held: 0, items: 0 };
    let (mut has_version, mut has_opset) = (false, false);
    file.for_each_field(|number, head, body| {
        has_version |= number == model::IR_VERSION;
        has_opset |= number == model::OPSET;
        reader.model_field(number, head, body)
    })?;
    ensure!(has_version && has_opset, "it is truncated, or is no ONNX model: it has no IR version or no operator set");
    reader.finish()
}

impl Reader {
    fn count(&mut self, items: usize) -> Result<(), ModelError> {
        let before = self.items;
        self.items += items;
        ensure!(self.items <= MAX_ITEMS, "an ONNX model has at most {MAX_ITEMS} nodes, names and other fields");
        if before / ITEM_STEP != self.items / ITEM_STEP {
            // A list that doubles takes as much again as it has.
            room::for_tree(ITEM_BYTES * ITEM_STEP + size_of::<Node>() * self.items)?;
        }
        Ok(())
    }

    fn hold(&mut self, span: &Span) -> Result<Vec<u8>, ModelError> {
        let before = self.held;
        self.held += span.length;
        ensure!(self.held <= MAX_HELD, "apart from its initializers, an ONNX model holds at most {}", Size(MAX_HELD));
        if before >> 20 != self.held >> 20 {
            // It is copied as it is decoded.
            room::for_blocks(4 * (span.length as usize + (1 << 20)))?;
        }
        span.to_vec()
    }

    /// The field as it is encoded, with the external weights of a message of `kind` put inside.
    fn whole(
        &mut self,
        number: u32,
        head: &[u8],
        body: Option<Span>,
        kind: Option<Message>,
    ) -> Result<Vec<u8>, ModelError> {
        let Some(body) = body else { return Ok(head.to_vec()) };
        let bytes = self.hold(&body)?;
        Ok(match kind {
            Some(kind) => wire::bytes_field(number, self.with_weights(&bytes, kind, 0)?),
            None => wire::bytes_field(number, bytes),
        })
    }

    fn model_field(&mut self, number: u32, head: &[u8], body: Option<Span>) -> Result<(), ModelError> {
        self.count(1)?;
        match (number, body) {
            (model::GRAPH, Some(body)) => {
                body.for_each_field(|number, head, body| self.graph_field(number, head, body))
            }
            (model::TRAINING, _) => Ok(()),
            (_, body) => {
                let field = self.whole(number, head, body, (number == model::FUNCTION).then_some(Message::Function))?;
                if number == model::OPSET {
                    self.read_opset(&field)?;
                }
                self.graph.model_rest.try_reserve(field.len()).map_err(std::io::Error::from)?;
                self.graph.model_rest.extend(field);
                Ok(())
            }
        }
    }

    fn read_opset(&mut self, encoded: &[u8]) -> Result<(), ModelError> {
        let (mut domain, mut version) = ("", 0);
        for field in wire::fields(wire::fields(encoded).next().ok_or_else(wire::truncated)??.bytes()?) {
            match field? {
                field if field.number == 1 => domain = field.text()?,
                field if field.number == 2 => version = field.integer()?,
                _ => {}
            }
        }
        if matches!(domain, "" | "ai.onnx") {
            self.graph.opset = version;
        }
        Ok(())
    }

    fn graph_field(&mut self, number: u32, head: &[u8], body: Option<Span>) -> Result<(), ModelError> {
        self.count(1)?;
        match (number, body) {
            (graph::NODE, Some(body)) => {
                let node = self.node(&body)?;
                self.graph.nodes.push(node);
            }
            (graph::INITIALIZER, Some(body)) => {
                let initializer = self.initializer(&body)?;
                self.graph.initializers.push(initializer);
            }
            (graph::INPUT | graph::OUTPUT | graph::VALUE_INFO, Some(body)) => {
                let message = self.hold(&body)?;
                let value = Value::decode(&message)?;
                self.count(value.shape.as_ref().map_or(0, Vec::len))?;
                match number {
                    graph::INPUT => self.inputs.push(message),
                    graph::OUTPUT => self.graph.outputs.push(value),
                    _ => self.graph.values.extend(value.element.is_some().then_some(value)),
                }
            }
            (_, body) => {
                let field = self.whole(number, head, body, Message::Graph.child(number))?;
                self.graph.graph_rest.try_reserve(field.len()).map_err(std::io::Error::from)?;
                self.graph.graph_rest.extend(field);
            }
        }
        Ok(())
    }

    fn node(&mut self, body: &Span) -> Result<Node, ModelError> {
        let message = self.hold(body)?;
        let mut node = Node::default();
        for field in wire::fields(&message) {
            let field = field?;
            self.count(1)?;
            match field.number {
                node::INPUT => node.inputs.push(field.text()?.to_owned()),
                node::OUTPUT => node.outputs.push(field.text()?.to_owned()),
                node::NAME => node.name = field.text()?.to_owned(),
                node::OP_TYPE => node.op_type = field.text()?.to_owned(),
                node::DOMAIN => node.domain = field.text()?.to_owned(),
                _ => {}
            }
        }
        ensure!(!node.op_type.is_empty(), "it is damaged or of another format: a node has no operator");
        node.message = self.with_weights(&message, Message::Node, 0)?.into_owned();
        Ok(node)
    }

    fn initializer(&mut self, body: &Span) -> Result<Initializer, ModelError> {
        let mut message = Vec::new();
        let mut bulk = None;
        body.for_each_field(|number, head, body| {
            self.count(1)?;
            match body {
                Some(span) if bulk.is_none() && span.length > SMALL && tensor::DATA.contains(&number) => {
                    bulk = Some((number, span));
                }
                body => message.extend(self.whole(number, head, body, None)?),
            }
            Ok(())
        })?;
        let initializer = Initializer::decode(&message, bulk, &mut self.folder)?;
        self.held += initializer.message.len().saturating_sub(message.len()) as u64;
        Ok(initializer)
    }

    /// `message` with its external weights put inside, so that the engine never opens a file that a model names.
    fn with_weights<'a>(
        &mut self,
        message: &'a [u8],
        kind: Message,
        depth: usize,
    ) -> Result<Cow<'a, [u8]>, ModelError> {
        ensure!(depth < MAX_DEPTH, "its subgraphs nest deeper than {}", MAX_DEPTH / 3);
        if kind == Message::Tensor {
            let Initializer { message: mut inside, bulk, .. } = Initializer::decode(message, None, &mut self.folder)?;
            match bulk {
                Some((number, span)) => inside.extend(wire::bytes_field(number, self.hold(&span)?)),
                None => self.held += inside.len().saturating_sub(message.len()) as u64,
            }
            return Ok(if inside == message { message.into() } else { inside.into() });
        }
        let mut changed: Option<Vec<u8>> = None;
        let mut done = 0;
        for field in wire::fields(message) {
            let field = field?;
            let mut encoded = Cow::Borrowed(field.encoded);
            if let Some(child) = kind.child(field.number) {
                self.count(1)?;
                if let Cow::Owned(inside) = self.with_weights(field.bytes()?, child, depth + 1)? {
                    changed.get_or_insert_with(|| message[..done].to_vec());
                    encoded = wire::bytes_field(field.number, inside).into();
                }
            }
            if let Some(changed) = &mut changed {
                changed.extend_from_slice(&encoded);
            }
            done += field.encoded.len();
        }
        Ok(changed.map_or(message.into(), Cow::Owned))
    }

    fn finish(self) -> Result<Graph, ModelError> {
        let Self { mut graph, inputs, .. } = self;
        let filled: HashSet<_> = graph.initializers.iter().map(|tensor| &tensor.name).collect();
        for message in inputs {
            let input = Value::decode(&message)?;
            if filled.contains(&input.name) {
                graph.graph_rest.extend(wire::bytes_field(graph::INPUT, message));
                continue;
            }
            let name = quote(&input.name);
            ensure!(input.element.is_some(), ModelError::Unsupported, "input {name} is not a tensor of numbers");
            graph.inputs.push(input);
        }
        ensure!(!graph.outputs.is_empty(), "it is truncated, or is no ONNX model: it has no graph with an output");
        let ports = graph.inputs.len() + graph.outputs.len();
        ensure!(ports <= Port::MAX_COUNT, "a model has at most {} inputs and outputs", Port::MAX_COUNT);
        for values in [&graph.inputs, &graph.outputs] {
            let mut seen = HashSet::from([""]);
            if let Some(twin) = values.iter().find(|value| !seen.insert(&value.name)) {
                let name = quote(&twin.name);
                return Err(ModelError::Invalid(format!("the name {name} of an input or output is empty or repeated")));
            }
        }
        ensure!(graph.weights_size() <= MAX_WEIGHTS, "an ONNX model holds at most {}", Size(MAX_WEIGHTS));
        Ok(graph)
    }
}
