//! The headers that each crate adds to `include/`, from its `sdk.toml`. Paths of sources are relative to that file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::files;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    #[serde(skip)]
    pub directory: PathBuf,
    /// The C type of a plain `Reply`, for the entry points that no header declares.
    pub status: Option<String>,
    #[serde(rename = "header")]
    pub headers: Vec<Header>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Header {
    /// Under `include/`. With a `*`, it stands for every header that an `#[operator]` in the sources names.
    pub path: String,
    pub about: String,
    /// With their quotes or angle brackets.
    pub includes: Vec<String>,
    /// Rust files or directories. The header gets their entry points and their `pub` types and constants.
    pub sources: Vec<PathBuf>,
    /// The C type of a plain `Reply`.
    pub status: Option<String>,
    /// Constants are `static const` variables, not macros.
    pub static_constants: bool,
    /// Hand-written fragments, for what cbindgen cannot express.
    pub before: Vec<PathBuf>,
    pub after: Vec<PathBuf>,
    /// Overrides of `cbindgen.toml`.
    pub cbindgen: toml::Table,
}

impl Header {
    /// Whether its types have no typedefs, and so are written as `struct NAME`.
    pub fn uses_tags(&self) -> bool {
        self.cbindgen.get("style").and_then(toml::Value::as_str) == Some("tag")
    }
}

pub fn load_all(root: &Path) -> Result<Vec<Manifest>> {
    let paths = files::files_below(&root.join("crates"))?;
    paths.iter().filter(|path| path.ends_with("sdk.toml")).map(|path| load(path)).collect()
}

fn load(path: &Path) -> Result<Manifest> {
    let mut manifest: Manifest =
        toml::from_str(&files::read_text(path)?).with_context(|| format!("in {}", path.display()))?;
    manifest.directory = path.parent().context("a file has a directory")?.to_owned();
    for header in &mut manifest.headers {
        for source in header.sources.iter_mut().chain(&mut header.before).chain(&mut header.after) {
            let joined = manifest.directory.join(&source);
            *source = joined.canonicalize().with_context(|| format!("{} lists {source:?}", path.display()))?;
        }
    }
    Ok(manifest)
}
