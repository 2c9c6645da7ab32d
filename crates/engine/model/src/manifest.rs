//! The manifest: a TOML file that says what runs in place of a compiled model. A vendor may add keys of its own.

use std::path::{self, Path, PathBuf};

use input::document::{self, Field};
use input::{Mistake, file, name};

use crate::error::ModelError;

const MAX_BYTES: u64 = 4 << 20;

/// Its paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub path: PathBuf,
    /// Of the compiled model's bytes, in small letters.
    pub sha256: Option<String>,
    pub onnx: Option<PathBuf>,
    pub recordings: Vec<PathBuf>,
    pub function: Option<String>,
    pub library: Option<PathBuf>,
    /// The outputs are zeros, for a program that ignores their values.
    pub made_up: bool,
}

impl AsRef<Self> for Manifest {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Manifest {
    pub const KEYS: [&str; 6] = ["sha256", "onnx", "recordings", "function", "library", "made_up"];

    pub fn source(path: &Path) -> Result<String, ModelError> {
        file::read_text(path, "a manifest", MAX_BYTES).map_err(|cause| ModelError::in_file(path, cause))
    }

    /// `path` is where the text is from.
    pub fn parse(source: &str, path: &Path) -> Result<Self, ModelError> {
        let manifest = document::read(source, Self::KEYS, |fields| Self::of_fields(fields, path));
        manifest.map_err(|mistake| ModelError::Invalid(mistake.in_file(path)))
    }

    /// `fields` are those of [`Self::KEYS`].
    pub fn of_fields(fields: [Option<Field>; Self::KEYS.len()], path: &Path) -> Result<Self, Mistake> {
        let [sha256, onnx, recordings, function, library, made_up] = fields;
        let path = path::absolute(path).map_err(|cause| Mistake::of_whole_file(&cause.to_string()))?;
        // A manifest that was written on Windows has the other slash.
        let beside = |field: Field| Ok(path.with_file_name(word(field)?.replace('\\', "/")));
        if let (Some(library), None) = (&library, &function) {
            return Err(library.mistake("name the `function` to take from it"));
        }
        match &made_up {
            Some(field) if !name::same("zeros", field.text()) => return Err(field.is_not("\"zeros\"")),
            Some(field) if function.is_some() => return Err(field.mistake("the `function` gives the outputs")),
            _ => {}
        }
        Ok(Self {
            sha256: sha256.map(read_hash).transpose()?,
            onnx: onnx.map(beside).transpose()?,
            recordings: one_or_more(recordings).into_iter().map(beside).collect::<Result<_, _>>()?,
            function: function.map(word).transpose()?,
            library: library.map(beside).transpose()?,
            made_up: made_up.is_some(),
            path,
        })
    }
}

pub fn word(field: Field) -> Result<String, Mistake> {
    Ok(field.string()?.trim().to_owned())
}

/// A list's items, or the one value that stands in its place.
pub fn one_or_more(field: Option<Field>) -> Vec<Field> {
    field.map(|field| field.as_array().unwrap_or_else(|| vec![field])).unwrap_or_default()
}

fn read_hash(field: Field) -> Result<String, Mistake> {
    let hash = field.text().trim().to_ascii_lowercase();
    let valid = hash.len() == 64 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    if valid { Ok(hash) } else { Err(field.is_not("64 hexadecimal digits, as sha256sum prints them")) }
}
