//! What the vendor's compiler calls the nodes and the outputs of an ONNX model.

use std::collections::HashMap;

use model::onnx::Onnx;

pub struct Names<'a> {
    /// The tensor of each `NODE:INDEX`.
    tensors: HashMap<String, &'a str>,
    /// And the other way round.
    sources: HashMap<&'a str, String>,
}

impl<'a> Names<'a> {
    pub fn of(onnx: &'a Onnx) -> Self {
        let mut names = Self { tensors: HashMap::new(), sources: HashMap::new() };
        let mut unnamed = 0..;
        for node in onnx.nodes() {
            let name = match &*node.name {
                "" => format!("{}_{}", node.op_type, unnamed.next().unwrap_or_default()),
                name => name.to_owned(),
            };
            for (index, tensor) in node.outputs.iter().enumerate().filter(|(_, tensor)| !tensor.is_empty()) {
                names.tensors.insert(format!("{name}:{index}"), tensor);
                names.sources.insert(tensor, format!("{name}:{index}"));
            }
        }
        names
    }

    /// The tensor that `NODE:INDEX` stands for.
    pub fn tensor(&self, source: &str) -> Option<&'a str> {
        self.tensors.get(source).copied()
    }

    pub fn is_tensor(&self, name: &str) -> bool {
        self.sources.contains_key(name)
    }

    /// `NODE:INDEX:TENSOR`. An input or a constant is its own node.
    pub fn output(&self, tensor: &str) -> String {
        self.sources.get(tensor).map_or_else(|| format!("{tensor}:0:{tensor}"), |source| format!("{source}:{tensor}"))
    }

    /// The tensor behind the name of a compiled model's output. Any part of that may have colons of its own.
    pub fn tensor_of_output(&self, name: &str) -> Option<&'a str> {
        let mut endings = name.match_indices(':').skip(1).map(|(at, _)| &name[at + 1..]);
        self.tensor(name).or_else(|| endings.find_map(|ending| Some(*self.sources.get_key_value(ending)?.0)))
    }
}
