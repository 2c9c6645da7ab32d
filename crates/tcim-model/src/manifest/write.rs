//! Writes a manifest from what `DumpInOut` left.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use serde_json::json;

use super::{Direction, Manifest};
use crate::Error;
use crate::dump::{self, Recording};
use crate::error::require;

/// The text of the manifest to save at `path`, for a model whose recordings are in `dumps`.
pub fn from_dumps(path: &Path, sha256: &str, devices: u32, dumps: &[PathBuf]) -> Result<String, Error> {
    require!(!dumps.is_empty(), "a manifest is written from at least one dump directory");
    let real = |path: &Path| path.canonicalize().map_err(|cause| Error::in_file(path, cause));
    let home = real(path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")))?;
    let recordings = dumps.iter().map(|dump| Ok(relative(&real(dump)?, &home))).collect::<Result<Vec<_>, Error>>()?;

    // JSON's strings, numbers and arrays are TOML's too.
    let recordings: Vec<_> = recordings.iter().map(|path| path.to_string_lossy()).collect();
    let mut text = format!("sha256 = \"{sha256}\"\ndevices = {devices}\nrecordings = {}\n", json!(recordings));
    for direction in Direction::BOTH {
        for tensor in dump::describe(&dumps[0], direction)? {
            _ = writeln!(text, "\n[[{direction}]]");
            for (key, value) in tensor {
                _ = writeln!(text, "{key} = {value}");
            }
        }
    }
    let manifest = Manifest::parse(&text, path)?;
    dumps.iter().try_for_each(|dump| Recording::load(dump, &manifest.ports).map(drop))?;
    Ok(text)
}

/// The way from `home` to `target`, so that a fixture can be moved whole. Neither has links or dots.
fn relative(target: &Path, home: &Path) -> PathBuf {
    let shared = std::iter::zip(target, home).take_while(|(a, b)| a == b).count();
    let way: PathBuf =
        home.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared)).collect();
    if way == Path::new("") { ".".into() } else { way }
}
