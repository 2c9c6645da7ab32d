//! Writes a manifest from an ONNX file, from what `DumpInOut` left, or from the quantizer's golden data.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use input::ensure;
use model::onnx::{Extent, Onnx};
use model::recording::Recordings;
use serde_json::{Value, json};

use crate::model::dump::{self, Description};
use crate::model::{Manifest, ModelError, Port, PortDirection};

/// What a manifest is written from.
pub struct Sources<'a> {
    pub sha256: &'a str,
    pub devices: u32,
    pub onnx: Option<&'a Path>,
    pub recordings: &'a [PathBuf],
}

pub struct Draft {
    pub text: String,
    /// False if the user must replace each `"?"` in its shapes.
    pub is_whole: bool,
}

impl Sources<'_> {
    /// The manifest to save at `path`.
    pub fn draft(&self, path: &Path) -> Result<Draft, ModelError> {
        let Self { sha256, devices, onnx, recordings } = *self;
        ensure!(onnx.is_some() || !recordings.is_empty(), "a manifest is written from an ONNX file or a recording");
        let real = |path: &Path| path.canonicalize().map_err(|cause| ModelError::in_file(path, cause));
        let folder_of =
            |path: &Path| real(path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")));
        let home = folder_of(path)?;
        let named = |real: PathBuf| readable(&relative(&real, &home)).map(|name| json!(name));

        let mut text = format!("sha256 = \"{sha256}\"\ndevices = {devices}\n");
        if let Some(onnx) = onnx {
            // Not the file's real path: external weights lie beside a link to it.
            let file = folder_of(onnx)?.join(onnx.file_name().unwrap_or_default());
            _ = writeln!(text, "onnx = {}", toml(named(file)?));
        }
        let file = onnx.map(Onnx::open).transpose()?;
        if recordings.is_empty() {
            text += "float_type = \"float16\"\n";
        } else {
            let names = recordings.iter().map(|directory| named(real(directory)?)).collect::<Result<Value, _>>()?;
            _ = writeln!(text, "recordings = {}", toml(names));
        }
        let mut is_whole = true;
        for direction in PortDirection::BOTH {
            let tensors = match &file {
                Some(file) if recordings.is_empty() => describe(file, direction, &mut is_whole),
                _ => dump::describe(&recordings[0], direction)?,
            };
            for tensor in tensors {
                _ = writeln!(text, "\n[[{direction}]]");
                for (key, value) in tensor {
                    _ = writeln!(text, "{key} = {}", toml(value));
                }
            }
        }
        if is_whole {
            let ports: Vec<_> = Manifest::parse(&text, path)?.ports.iter().map(Port::dense).collect();
            Recordings::load(recordings, &ports)?.check_agreement(&ports)?;
        }
        Ok(Draft { text, is_whole })
    }
}

/// Only the shapes that the file leaves open are given, so that the others follow the manifest's `batch`.
fn describe(file: &Onnx, direction: PortDirection, is_whole: &mut bool) -> Vec<Description> {
    let values = if direction == PortDirection::Input { file.inputs() } else { file.outputs() };
    let describe = |value: &model::onnx::Value| {
        let mut keys = vec![("name", json!(value.name))];
        let is_open =
            value.shape.as_ref().is_none_or(|shape| shape.iter().skip(1).any(|extent| extent.fixed().is_none()));
        if direction == PortDirection::Input && is_open {
            *is_whole = false;
            let extent = |extent: &Extent| extent.fixed().map_or(json!("?"), Value::from);
            keys.push(("shape", value.shape.as_deref().unwrap_or(&[Extent::Open]).iter().map(extent).collect()));
        }
        keys
    };
    values.iter().map(describe).collect()
}

/// JSON's strings, numbers and arrays are TOML's too.
fn toml(value: Value) -> String {
    input::json::escape(value.to_string())
}

/// Refuses a path that would be read back as another.
fn readable(path: &Path) -> Result<&str, ModelError> {
    let cause = "a manifest's paths are UTF-8, with no backslash and no space at either end; rename it";
    path.to_str()
        .filter(|text| !text.contains('\\') && text.trim() == *text)
        .ok_or_else(|| ModelError::in_file(path, cause))
}

/// The path of `target` relative to `home`, so that a fixture can be moved whole. Both must be canonical.
fn relative(target: &Path, home: &Path) -> PathBuf {
    let shared = std::iter::zip(target, home).take_while(|(a, b)| a == b).count();
    let path: PathBuf =
        home.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared)).collect();
    if path == Path::new("") { ".".into() } else { path }
}
