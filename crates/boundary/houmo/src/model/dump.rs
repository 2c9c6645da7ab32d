//! Dump directories: `input_NAME.npy`, `output_NAME.npy` and `model.json`.
//!
//! Of the vendor's `model.json` only the names of its sections are known, so little is asked of it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use input::file;
use machine::MIB;
use model::npy::Array;
use model::recording::{self, file_name};
use serde_json::{Value, json};

use crate::model::golden::Golden;
use crate::model::{Format, Info, Manifest, ModelError, Port, PortDirection, element};

pub(crate) const INDEX: &str = "model.json";
const MAX_INDEX_BYTES: u64 = 16 * MIB;
const MAX_INDEX_DEPTH: usize = 64;

/// A tensor as a manifest declares it: keys and values, in order.
pub(crate) type Description = Vec<(&'static str, Value)>;

/// The dense data of `port` in a dump.
pub fn read(directory: &Path, port: &Port) -> Result<Vec<u8>, ModelError> {
    Ok(recording::read(directory, &port.dense())?.data.into_owned())
}

/// The `Model` section, which is also the model's metadata.
pub fn model_json(manifest: &Manifest) -> Value {
    let tensors = |direction| {
        let ports = manifest.ports.iter().filter(|port| port.direction == direction);
        ports.map(|port| description(&port.name, &port.info).into_iter().collect::<Value>()).collect::<Value>()
    };
    json!({
        "generator": "npushim",
        "version": manifest.version,
        "devices": manifest.devices,
        "cores": manifest.cores,
        "inputs": tensors(PortDirection::Input),
        "outputs": tensors(PortDirection::Output),
    })
}

fn description(name: &str, info: &Info) -> Description {
    let lowercase = |value: &dyn ToString| json!(value.to_string().to_lowercase());
    // By way of text, so that 0.1 does not become 0.10000000149.
    let reals = |values: &[f32]| values.iter().map(|value| value.to_string().parse::<f64>().ok()).collect::<Value>();
    let mut keys = vec![
        ("name", json!(name)),
        ("type", lowercase(&element::name(info.element()))),
        ("shape", json!(info.shape())),
    ];
    if info.format() != Format::Nd {
        keys.push(("format", lowercase(&info.format())));
    }
    if !info.strides().is_empty() || info.span() > 0 {
        keys.extend([("stride", json!(info.strides())), ("span", json!(info.span()))]);
    }
    if let Some(quant) = info.quant() {
        keys.extend([("scale", reals(&quant.scales)), ("zero_point", reals(&quant.zero_points))]);
        if !quant.block_shape.is_empty() {
            keys.push(("block_shape", json!(quant.block_shape)));
        }
    }
    keys
}

pub(crate) fn read_index(directory: &Path) -> Result<Value, ModelError> {
    let path = directory.join(INDEX);
    if !path.exists() {
        return Ok(Value::Null);
    }
    let text =
        file::read_text(&path, "a dump's index", MAX_INDEX_BYTES).map_err(|cause| ModelError::in_file(&path, cause))?;
    input::json::parse(text.as_bytes(), MAX_INDEX_DEPTH).map_err(|cause| ModelError::in_file(&path, cause))
}

/// The tensors in a dump: as its index lists them, or else as its files do.
pub fn names(directory: &Path, direction: PortDirection) -> Result<Vec<String>, ModelError> {
    let index = read_index(directory)?;
    let name = |entry: &Value| entry.as_str().or(entry["name"].as_str()).map(str::to_owned);
    let listed = index["Golden"][format!("{direction}s")].as_array();
    if listed.is_some_and(|entries| entries.len() > model::Port::MAX_COUNT) {
        let cause = format!("it lists more than {} {direction}s", model::Port::MAX_COUNT);
        return Err(ModelError::in_file(&directory.join(INDEX), cause));
    }
    if let Some(names) = listed.and_then(|entries| entries.iter().map(name).collect()) {
        return Ok(names);
    }
    let files = fs::read_dir(directory).map_err(|cause| ModelError::in_file(directory, cause))?;
    let prefix = format!("{direction}_");
    let name =
        |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_prefix(&prefix)?.strip_suffix(".npy")?.to_owned());
    let mut names: Vec<_> = files.flatten().filter_map(name).collect();
    names.sort();
    Ok(names)
}

fn info_of(path: &Path) -> Result<Info, ModelError> {
    let array = Array::open(path)?;
    Info::new(Format::Nd, array.element, &array.shape, &[], 0).map_err(|error| error.about(path))
}

/// An array has only a type and a shape. The layout and the scales are known if we wrote the index.
pub(crate) fn describe(directory: &Path, direction: PortDirection) -> Result<Vec<Description>, ModelError> {
    const KEYS: [&str; 9] = ["name", "type", "shape", "format", "stride", "span", "scale", "zero_point", "block_shape"];
    if let Some(golden) = Golden::find(directory) {
        return Ok(golden.tensors(direction)?.iter().map(|(name, info)| description(name, info)).collect());
    }
    let index = read_index(directory)?;
    let names = names(directory, direction)?;
    if direction == PortDirection::Output && names.is_empty() {
        return Err(ModelError::in_file(
            directory,
            "there is no output_NAME.npy; give the directory that DumpInOut wrote, or the quantizer's golden data",
        ));
    }
    let model = &index["Model"];
    let known = model[format!("{direction}s")].as_array().filter(|_| model["generator"] == "npushim");
    let known: HashMap<_, _> =
        known.into_iter().flatten().filter_map(|tensor| Some((tensor["name"].as_str()?, tensor))).collect();
    let describe = |name: &String| match known.get(name.as_str()) {
        Some(tensor) => Ok(KEYS.into_iter().filter_map(|key| Some((key, tensor.get(key)?.clone()))).collect()),
        None => Ok(description(name, &info_of(&directory.join(file_name(direction, name)))?)),
    };
    names.iter().map(describe).collect()
}
