//! File operations that leave an up-to-date file alone, so that nothing downstream rebuilds.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn sorted_entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).with_context(|| format!("cannot list {}", directory.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// `path` itself, or every file below it. Links are not followed.
pub fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_symlink() || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    Ok(sorted_entries(path)?.iter().map(|entry| files_below(entry)).collect::<Result<Vec<_>>>()?.concat())
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8(read(path)?)?)
}

pub fn read_rust(path: &Path) -> Result<Vec<syn::Item>> {
    Ok(syn::parse_file(&read_text(path)?).with_context(|| format!("cannot parse {}", path.display()))?.items)
}

/// Removes the old file rather than overwriting it, since a running program may have it mapped.
fn make_room(path: &Path) -> Result<()> {
    _ = fs::remove_file(path);
    Ok(fs::create_dir_all(path.parent().context("a file has a directory")?)?)
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let contents = contents.as_ref();
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    make_room(path)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write(to, &read(from)?)?;
    Ok(fs::set_permissions(to, fs::metadata(from)?.permissions())?)
}

pub fn link(path: &Path, target: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|old| old == target) {
        return Ok(());
    }
    make_room(path)?;
    symlink(target, path).with_context(|| format!("cannot link {}", path.display()))
}
