//! The outputs of a model: which they are, their names and their types.

use anyhow::{Context, Result, ensure};
use ascend::om::Names;
use dtype::DType;
use input::{name, quote};
use model::onnx::Onnx;

use crate::flags::{Flags, parts};

const TYPES: [(&str, DType); 11] = [
    ("FP32", DType::F32),
    ("FP16", DType::F16),
    ("UINT8", DType::U8),
    ("INT8", DType::I8),
    ("UINT16", DType::U16),
    ("INT16", DType::I16),
    ("UINT32", DType::U32),
    ("INT32", DType::I32),
    ("UINT64", DType::U64),
    ("INT64", DType::I64),
    ("DOUBLE", DType::F64),
];

pub struct Output {
    pub name: String,
    /// In the ONNX model.
    pub tensor: String,
    /// `None` keeps the tensor's.
    pub element: Option<DType>,
}

fn element(text: &str) -> Result<DType> {
    let unknown =
        || format!("--output_type: {} is not one of {}", quote(text), name::list(TYPES.map(|(name, _)| name)));
    TYPES.iter().find(|(name, _)| *name == text).map(|&(_, element)| element).with_context(unknown)
}

pub fn choose(flags: &Flags, onnx: &Onnx) -> Result<Vec<Output>> {
    let names = Names::of(onnx);
    let by_tensor = |tensor: &str| Output { name: names.output(tensor), tensor: tensor.to_owned(), element: None };
    let named = |part: &str| match names.tensor(part) {
        Some(tensor) => Ok(Output { name: part.to_owned(), ..by_tensor(tensor) }),
        None if names.is_tensor(part) => Ok(by_tensor(part)),
        None => {
            anyhow::bail!("--out_nodes: {} is neither NODE:INDEX of a node, nor a tensor that one gives", quote(part))
        }
    };
    let mut outputs: Vec<_> = match &*flags.out_nodes {
        "" => onnx.outputs().iter().map(|value| by_tensor(&value.name)).collect(),
        list => parts(list, ';').map(named).collect::<Result<_>>()?,
    };
    for part in parts(&flags.output_type, ';') {
        let (source, text) = part.rsplit_once(':').map_or((None, part), |(source, text)| (Some(source), text));
        let tensor = source.map(|source| names.tensor(source).unwrap_or(source));
        let mut chosen =
            outputs.iter_mut().filter(|output| tensor.is_none_or(|tensor| tensor == output.tensor)).peekable();
        ensure!(
            chosen.peek().is_some(),
            "--output_type: {} is not an output; name it in --out_nodes",
            quote(source.unwrap_or(part))
        );
        let element = element(text)?;
        chosen.for_each(|output| output.element = Some(element));
    }
    Ok(outputs)
}
