//! Finds a model's manifest: beside its file, or by the hash of its bytes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use input::{ensure, file, show};

use crate::digest;
use crate::error::ModelError;
use crate::manifest::Manifest;

/// A compiled model, of which only the bytes' count and hash mean anything to us.
pub struct CompiledModel<'a> {
    origin: Origin<'a>,
    offset: u64,
    size: u64,
}

enum Origin<'a> {
    File { path: &'a Path, file: File, is_whole: bool },
    Memory(&'a [u8]),
}

/// The size of the range. A `size` of 0 reaches to the end.
fn range_size(offset: u64, size: u64, length: u64) -> Result<u64, ModelError> {
    match length.checked_sub(offset) {
        Some(rest) if size <= rest => Ok(if size == 0 { rest } else { size }),
        _ => Err(ModelError::OutOfRange(format!(
            "a model of {size} bytes at offset {offset} does not fit in {length} bytes"
        ))),
    }
}

/// Where the manifest of the model file at `path` belongs.
pub fn beside(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".toml");
    name.into()
}

impl<'a> CompiledModel<'a> {
    pub fn in_file(path: &'a Path, offset: u64, size: u64) -> Result<Self, ModelError> {
        let (file, length) = file::open(path, "a model")
            .map_err(|cause| ModelError::Invalid(format!("cannot open model {path:?}: {cause}")))?;
        let size = range_size(offset, size, length)?;
        Ok(Self { origin: Origin::File { path, file, is_whole: size == length }, offset, size })
    }

    pub fn in_memory(bytes: &'a [u8], offset: u64, size: u64) -> Result<Self, ModelError> {
        let size = range_size(offset, size, bytes.len() as u64)?;
        ensure!(size > 0, "the model in memory is empty");
        Ok(Self { origin: Origin::Memory(bytes), offset, size })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn sha256(&self) -> Result<String, ModelError> {
        match &self.origin {
            Origin::Memory(bytes) => Ok(digest::of_bytes(&bytes[self.offset as usize..][..self.size as usize])),
            Origin::File { path, file, .. } => {
                digest::of_range(file, self.offset, self.size).map_err(|cause| ModelError::in_file(path, cause))
            }
        }
    }

    /// `directories` are searched by hash, before the model's own directory or the current one. `parse` takes a
    /// manifest's text and path.
    pub fn manifest<M: AsRef<Manifest>>(
        &self,
        directories: &[PathBuf],
        parse: impl Fn(&str, &Path) -> Result<M, ModelError>,
    ) -> Result<M, ModelError> {
        let (own, home) = match self.origin {
            Origin::File { path, is_whole, .. } => (is_whole.then(|| beside(path)), path.parent()),
            Origin::Memory(_) => (None, None),
        };
        if let Some(path) = own.as_deref().filter(|path| path.exists()) {
            let manifest = parse(&Manifest::source(path)?, path)?;
            return self.check_hash(manifest.as_ref()).map(|()| manifest);
        }
        let home = home.filter(|home| *home != Path::new("")).unwrap_or(Path::new("."));
        let places: Vec<_> = directories.iter().map(PathBuf::as_path).chain([home]).collect();
        let hash = self.sha256()?;
        let mut skipped = None;
        for path in places.iter().flat_map(|place| toml_files(place)) {
            // Other programs' files may lie here too, so only one that mentions the hash must be a manifest.
            let source = match Manifest::source(&path) {
                Ok(source) => source,
                Err(error) => {
                    skipped.get_or_insert(error);
                    continue;
                }
            };
            let mentions =
                |line: &str| !line.trim_start().starts_with('#') && line.to_ascii_lowercase().contains(&hash);
            if source.lines().any(mentions) {
                let manifest = parse(&source, &path)?;
                if manifest.as_ref().sha256.as_ref() == Some(&hash) {
                    return Ok(manifest);
                }
            }
        }
        let own = own.map_or(String::new(), |path| format!("{}, or ", show::path(&path)));
        let skipped = skipped.map_or(String::new(), |error| format!(". The search could not read {error}"));
        Err(ModelError::Unsupported(format!(
            "npushim cannot execute a compiled model, and this one has no manifest. Create {own}a .toml file with \
             sha256 = \"{hash}\" in one of {places:?}; NPUSHIM_MODELS adds directories. \
             The line onnx = \"FILE\", for the file that the model was compiled from, is enough{skipped}"
        )))
    }

    fn check_hash(&self, manifest: &Manifest) -> Result<(), ModelError> {
        let Some(expected) = &manifest.sha256 else { return Ok(()) };
        match self.sha256()? {
            hash if hash == *expected => Ok(()),
            hash => {
                let advice = "write the manifest again, or remove its sha256 if the file is a placeholder";
                Err(ModelError::in_file(
                    &manifest.path,
                    format!("it is for another model: this one's sha256 is {hash}; {advice}"),
                ))
            }
        }
    }
}

fn toml_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))).collect();
    files.sort();
    files
}
