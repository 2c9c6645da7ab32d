//! Reads the symbols that programs can link to, from a shared library or an archive.

use std::path::Path;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::files;

fn is_library(path: &Path) -> bool {
    !path.is_symlink() && path.extension().is_some_and(|extension| extension == "so" || extension == "a")
}

/// Ours start with a comment.
pub fn is_linker_script(path: &Path) -> Result<bool> {
    Ok(is_library(path) && files::read(path)?.starts_with(b"/*"))
}

/// A link, or a file that is no library, has none.
pub fn read(path: &Path) -> Result<Vec<String>> {
    if !is_library(path) {
        return Ok(Vec::new());
    }
    of_library(&files::read(path)?).with_context(|| format!("in {}", path.display()))
}

fn of_library(bytes: &[u8]) -> Result<Vec<String>> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return of_object(bytes) };
    let mut names = Vec::new();
    for member in archive.members() {
        names.extend(of_object(member?.data(bytes)?)?);
    }
    Ok(names)
}

/// Weak symbols are the compiler's copies of inline code, which programs have themselves.
fn of_object(bytes: &[u8]) -> Result<Vec<String>> {
    let file = object::File::parse(bytes)?;
    let all = if file.dynamic_symbol_table().is_some() { file.dynamic_symbols() } else { file.symbols() };
    let linkable = all.filter(|symbol| symbol.is_global() && symbol.is_definition() && !symbol.is_weak());
    linkable.map(|symbol| Ok(symbol.name()?.to_owned())).collect()
}
