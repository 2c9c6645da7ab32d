//! The quantizer's golden data: `hmquant_MODEL_NAME_input.npy` and `hmquant_MODEL_NAME_output.npy`.

use std::fs;
use std::path::Path;

use model::npy::Array;
use model::onnx::Onnx;
use model::recording::{GOLDEN_PREFIX, golden_name};

use crate::model::{Format, Info, ModelError, PortDirection, element};

/// The quantized model beside the arrays has this after `hmquant_MODEL_`.
const MODEL_ENDING: &str = "with_act.onnx";

pub struct Golden<'a> {
    directory: &'a Path,
    /// The arrays' names, in order.
    files: Vec<String>,
    /// `hmquant_MODEL_`
    prefix: String,
    /// It has the tensors' order, and their names as they were before they went into a file's.
    model: Option<Onnx>,
}

fn ending(direction: PortDirection) -> String {
    format!("_{direction}.npy")
}

impl<'a> Golden<'a> {
    /// `None` if the directory has no golden output.
    pub fn find(directory: &'a Path) -> Option<Self> {
        let names = fs::read_dir(directory).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut all: Vec<_> = names.filter(|name| name.starts_with(GOLDEN_PREFIX)).collect();
        all.sort();
        let model = all.iter().find_map(|name| name.strip_suffix(MODEL_ENDING)).map(str::to_owned);
        all.retain(|name| PortDirection::BOTH.iter().any(|&direction| name.ends_with(&ending(direction))));
        let output = all.iter().find_map(|name| name.strip_suffix(&ending(PortDirection::Output)))?;
        let starts = output.rmatch_indices('_').map(|(at, _)| &output[..=at]);
        let prefix =
            model.as_deref().into_iter().chain(starts).find(|start| all.iter().all(|name| name.starts_with(start)))?;
        let model = Onnx::open(&directory.join(format!("{prefix}{MODEL_ENDING}"))).ok();
        Some(Self { directory, prefix: prefix.to_owned(), files: all, model })
    }

    pub fn tensors(&self, direction: PortDirection) -> Result<Vec<(String, Info)>, ModelError> {
        let declared = self.model.iter().flat_map(|model| match direction {
            PortDirection::Input => model.inputs(),
            PortDirection::Output => model.outputs(),
        });
        let declared: Vec<_> = declared.map(|value| (golden_name(&value.name), &value.name)).collect();
        let mut tensors = Vec::new();
        for file in &self.files {
            let Some(name) = file[self.prefix.len()..].strip_suffix(&ending(direction)) else { continue };
            let path = self.directory.join(file);
            let array = Array::open(&path)?;
            let info = Info::new(Format::Nd, element::nearest(array.element), &array.shape, &[], 0);
            let position = declared.iter().position(|(in_file, _)| in_file == name);
            let name = position.map_or(name, |at| declared[at].1).to_owned();
            tensors.push((position.unwrap_or(usize::MAX), (name, info.map_err(|error| error.about(&path))?)));
        }
        tensors.sort_by_key(|&(position, _)| position);
        Ok(tensors.into_iter().map(|(_, tensor)| tensor).collect())
    }
}
