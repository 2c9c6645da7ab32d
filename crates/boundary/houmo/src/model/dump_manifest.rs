//! Writes a manifest from what `DumpInOut` left.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use input::ensure;
use model::recording::Recordings;

use crate::model::{Manifest, ModelError, Port, PortDirection, dump};

/// The text of the manifest to save at `path`, for a model whose recordings are in `dumps`.
pub fn from_dumps(path: &Path, sha256: &str, devices: u32, dumps: &[PathBuf]) -> Result<String, ModelError> {
    ensure!(!dumps.is_empty(), "a manifest is written from at least one dump directory");
    let real = |path: &Path| path.canonicalize().map_err(|cause| ModelError::in_file(path, cause));
    let home = real(path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")))?;
    let recordings =
        dumps.iter().map(|dump| Ok(relative(&real(dump)?, &home))).collect::<Result<Vec<_>, ModelError>>()?;

    let recordings = recordings.iter().map(|path| readable(path)).collect::<Result<Vec<_>, _>>()?;
    let mut text = format!("sha256 = \"{sha256}\"\ndevices = {devices}\nrecordings = {}\n", toml(json!(recordings)));
    for direction in PortDirection::BOTH {
        for tensor in dump::describe(&dumps[0], direction)? {
            _ = writeln!(text, "\n[[{direction}]]");
            for (key, value) in tensor {
                _ = writeln!(text, "{key} = {}", toml(value));
            }
        }
    }
    let manifest = Manifest::parse(&text, path)?;
    let ports: Vec<_> = manifest.ports.iter().map(Port::dense).collect();
    Recordings::load(dumps, &ports)?.check_agreement(&ports)?;
    Ok(text)
}

/// JSON's strings, numbers and arrays are TOML's too.
fn toml(value: Value) -> String {
    input::json::escape(value.to_string())
}

/// Refuses a path that would be read back as another.
fn readable(path: &Path) -> Result<&str, ModelError> {
    let cause = "a manifest's paths are UTF-8, with no backslash and no space at either end; rename the directory";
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
