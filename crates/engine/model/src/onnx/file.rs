//! An ONNX model that can be described, packed and run.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::iter::zip;
use std::path::Path;

use input::{ensure, file, quote, room};
use parking_lot::Mutex;

use super::graph::{Graph, Node};
use super::initializer::Folder;
use super::read::read;
use super::shapes;
use super::span::Span;
use super::value::{Extent, Value};
use crate::engine::{self, Session};
use crate::error::ModelError;
use crate::port::{Port, PortDirection};
use crate::tensor::Tensor;

/// Up to here the engine is given the model in memory. A copy of a larger one would add a third to the peak.
const IN_MEMORY: u64 = 16 << 20;
/// The engine reads no ONNX file beyond 2 GiB, of which the graph may take some.
const IN_ONE_FILE: u64 = 1 << 30;

pub struct Onnx {
    graph: Graph,
    /// Made at the first run.
    session: Mutex<Option<Result<Session, ModelError>>>,
}

impl Onnx {
    /// External weights are read only from the file's own folder.
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let open = || read(&Span::of_file(file::open(path, "an ONNX model")?.0)?, Folder::of(Some(path))?);
        open().map(Self::new).map_err(|error| error.about(path))
    }

    /// Reads what [`Self::pack`] wrote. The file is held open.
    pub fn unpack_file(file: File, offset: u64, length: u64) -> Result<Self, ModelError> {
        let span = Span::of_file(file)?.part(offset, length).ok_or_else(crate::wire::truncated)?;
        read(&span, Folder::of(None)?).map(Self::new)
    }

    pub fn unpack(bytes: Vec<u8>) -> Result<Self, ModelError> {
        read(&Span::of_bytes(bytes), Folder::of(None)?).map(Self::new)
    }

    fn new(graph: Graph) -> Self {
        Self { graph, session: Mutex::new(None) }
    }

    /// Writes the model with all its weights, and gives the count of bytes.
    pub fn pack(&self, out: &mut impl Write) -> io::Result<u64> {
        let mut out = BufWriter::new(Counted(out, 0));
        self.graph.write(&mut out)?;
        out.flush()?;
        Ok(out.get_ref().1)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn inputs(&self) -> &[Value] {
        &self.graph.inputs
    }

    pub fn outputs(&self) -> &[Value] {
        &self.graph.outputs
    }

    pub fn nodes(&self) -> &[Node] {
        &self.graph.nodes
    }

    pub fn weights_size(&self) -> u64 {
        self.graph.weights_size()
    }

    /// Makes these tensors the outputs.
    pub fn with_outputs(mut self, names: &[String]) -> Result<Self, ModelError> {
        self.graph.set_outputs(names)?;
        Ok(Self::new(self.graph))
    }

    /// Replaces the shape that the file declares for each input. `None` is an open extent.
    pub fn with_input_shapes(mut self, shapes: &[Vec<Option<usize>>]) -> Result<Self, ModelError> {
        self.graph.set_input_shapes(shapes)?;
        Ok(Self::new(self.graph))
    }

    /// The outputs for inputs of these shapes. It needs the engine only if an operator is beyond our own rules, and the
    /// file does not declare enough.
    pub fn output_ports(&self, input_shapes: &[Vec<Option<usize>>]) -> Result<Vec<Port>, ModelError> {
        let mut graph = self.graph.clone();
        graph.set_input_shapes(input_shapes)?;
        let port = |output: &Value, element, shape| Port {
            direction: PortDirection::Output,
            name: output.name.clone(),
            element,
            shape,
            state: false,
            is_image: false,
        };
        // Exporters give one name to extents that differ, so our own rules go before the declarations.
        let inferred = match shapes::outputs(&graph)?.into_iter().collect::<Option<Vec<_>>>() {
            Some(all) => {
                let port = |(output, (element, shape)): (&Value, _)| port(output, element, shape);
                return Ok(zip(&graph.outputs, all).map(port).collect());
            }
            None if graph.declares_outputs() => Vec::new(),
            None => session_of(&graph)?.outputs(),
        };
        let port = |(index, output): (usize, &Value)| {
            let (element, inferred) = inferred.get(index).cloned().unwrap_or_default();
            let unknown =
                || ModelError::Unsupported(format!("output {} is not a tensor of numbers", quote(&output.name)));
            let element = output.element.or(element).ok_or_else(unknown)?;
            // The engine gives an unknown rank as none.
            let shape = match &output.shape {
                Some(declared) if inferred.is_empty() => declared.iter().map(Extent::fixed).collect(),
                _ => inferred,
            };
            Ok(port(output, element, shape))
        };
        graph.outputs.iter().enumerate().map(port).collect()
    }

    /// The inputs are cast to the file's types, and the outputs have the file's. Runs take turns.
    pub fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor<'static>>, ModelError> {
        let declared = self.inputs();
        ensure!(inputs.len() == declared.len(), "the ONNX model has {} inputs, not {}", declared.len(), inputs.len());
        let mut named = Vec::new();
        for (value, tensor) in zip(declared, inputs) {
            let element = value.element.unwrap_or(tensor.element);
            named.push((value.name.as_str(), tensor.cast(element)?));
        }
        let mut session = self.session.lock();
        let session = session.get_or_insert_with(|| session_of(&self.graph.for_running()));
        session.as_mut().map_err(|error| error.clone())?.run(&named)
    }
}

fn session_of(graph: &Graph) -> Result<Session, ModelError> {
    const WEIGHTS: &str = "npushim-weights";
    engine::open()?;
    let size = graph.weights_size();
    let mut bytes = Vec::new();
    if size > IN_ONE_FILE {
        let mut weights = Vec::new();
        weights.try_reserve_exact(size as usize).map_err(io::Error::from)?;
        graph.write_apart(&mut bytes, WEIGHTS, &mut weights)?;
        return Session::of_bytes(&bytes, Some((WEIGHTS, weights)));
    }
    // A container may have nowhere to write.
    if size > IN_MEMORY
        && let Ok(file) = temporary_copy(graph)
    {
        return Session::of_file(&file);
    }
    room::for_blocks(2 * size as usize)?;
    graph.write(&mut bytes)?;
    Session::of_bytes(&bytes, None)
}

fn temporary_copy(graph: &Graph) -> io::Result<File> {
    let mut file = BufWriter::new(tempfile::tempfile()?);
    graph.write(&mut file)?;
    Ok(file.into_inner()?)
}

struct Counted<W>(W, u64);

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1 += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
