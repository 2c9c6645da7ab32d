//! What each crate adds to the SDK tree, from its `sdk.toml`. Paths of sources are relative to that file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "header")]
    pub headers: Vec<Header>,
    #[serde(rename = "library")]
    pub libraries: Vec<Library>,
    /// Executables that Cargo builds, for `bin/`.
    pub programs: Vec<String>,
    /// Symbolic links in the tree, from path to target.
    pub links: BTreeMap<String, String>,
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
    /// More source text, from operators.
    #[serde(skip)]
    pub rust: String,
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// In the tree. A name that ends in `.a` makes an archive of the sources.
    pub path: PathBuf,
    /// Exports the entry points that name one of these libraries.
    pub forwards: Vec<String>,
    /// C and C++ files, compiled once.
    pub sources: Vec<PathBuf>,
    /// C++ files, compiled once for each of libstdc++'s string ABIs.
    pub dual_abi_sources: Vec<PathBuf>,
    /// More flags for the compiler, and for the linker. An archive's are what it needs before glibc 2.34.
    pub compile_flags: Vec<String>,
    pub link_flags: Vec<String>,
}

impl Manifest {
    pub fn load(root: &Path) -> Result<Self> {
        let mut all = Self::default();
        for path in crate::files::files_below(&root.join("crates"))? {
            if !path.ends_with("sdk.toml") {
                continue;
            }
            let directory = path.parent().context("a file has a directory")?;
            let mut one: Self =
                toml::from_str(&fs::read_to_string(&path)?).with_context(|| format!("in {}", path.display()))?;
            let of_headers = one.headers.iter_mut().flat_map(|h| [&mut h.sources, &mut h.before, &mut h.after]);
            let of_libraries = one.libraries.iter_mut().flat_map(|l| [&mut l.sources, &mut l.dual_abi_sources]);
            for source in of_headers.chain(of_libraries).flatten() {
                *source = directory.join(&source);
            }
            all.headers.append(&mut one.headers);
            all.libraries.append(&mut one.libraries);
            all.programs.append(&mut one.programs);
            all.links.append(&mut one.links);
        }
        Ok(all)
    }
}
