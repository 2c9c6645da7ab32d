//! Putting a package in its place, whole or not at all, and packing it into an installer.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use input::operator::package::{TILING_FOLDER, TILING_LIBRARY, for_this_cpu};

/// A folder is replaced only if its `version.info` starts with this.
const MARK: &str = "custom_opp_compiler_version=npushim";
/// What a build makes, and replaces. All else in the folder is the user's.
const PARTS: [&str; 3] = ["op_api", "op_impl", "version.info"];
const INSTALLER: &str = include_str!("installer.sh");

/// A link keeps the file's date, so what depends on a package is not built again for nothing.
pub fn place(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    _ = fs::remove_file(to);
    let placed = fs::hard_link(from.canonicalize()?, to).or_else(|_| fs::copy(from, to).map(drop));
    placed.with_context(|| format!("cannot copy {from:?} to {to:?}"))
}

/// A package that is being filled.
pub struct Draft {
    /// It holds the new package, and in the end the old one.
    scratch: tempfile::TempDir,
    target: PathBuf,
}

pub fn check_replaceable(target: &Path) -> Result<()> {
    let is_ours = input::file::starts_with(&target.join("version.info"), MARK.as_bytes());
    let is_free = fs::read_dir(target).map_or(!target.exists(), |mut entries| entries.next().is_none());
    ensure!(
        is_ours || is_free,
        "{target:?} is in the way, and npushim did not make it; move it, or choose another --out"
    );
    Ok(())
}

impl Draft {
    /// `near` is a folder on the file system of `target`.
    pub fn new(target: PathBuf, near: &Path) -> Result<Self> {
        let draft = Self { scratch: tempfile::tempdir_in(near)?, target };
        fs::create_dir(draft.root())?;
        fs::write(draft.root().join("version.info"), format!("{MARK} {}\n", env!("CARGO_PKG_VERSION")))?;
        Ok(draft)
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    pub fn add_tiling(&self, library: &Path) -> Result<()> {
        let (folder, name) = (self.root().join(TILING_FOLDER), for_this_cpu(TILING_LIBRARY));
        place(library, &folder.join(&name))?;
        Ok(symlink(name, folder.join("liboptiling.so"))?)
    }

    pub fn finish(self) -> Result<()> {
        let (target, old) = (&self.target, self.scratch.path().join("old"));
        target.parent().map(fs::create_dir_all).transpose()?;
        check_replaceable(target)?;
        if target.exists() {
            fs::rename(target, &old).with_context(|| format!("cannot replace {target:?}"))?;
        }
        let renamed = fs::rename(self.root(), target).inspect_err(|_| _ = fs::rename(&old, target));
        renamed.with_context(|| format!("cannot make {target:?}"))?;
        if old.is_dir() && !old.is_symlink() {
            move_others(&old, target).with_context(|| {
                _ = self.scratch.keep();
                format!("cannot move your files back into {target:?}; they are in {old:?}")
            })?;
        }
        Ok(())
    }
}

fn move_others(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if !PARTS.iter().any(|part| name == *part) {
            fs::rename(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}

/// Writes a shell archive of `package`, whose name is a plain word.
pub fn write_installer(package: &Path, vendor: &str, path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("/"));
    fs::create_dir_all(folder).with_context(|| format!("cannot make {folder:?}"))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(INSTALLER.replace("@VENDOR@", vendor).as_bytes())?;
    let mut tar = Command::new("tar");
    let status = tar
        .arg("-C")
        .arg(package)
        .args(["-cf", "-"])
        .args(PARTS)
        .stdout(Stdio::from(file.as_file().try_clone()?))
        .status();
    ensure!(status.context("cannot run tar")?.success(), "cannot write {path:?}");
    file.as_file().set_permissions(fs::Permissions::from_mode(0o755))?;
    file.persist(path).map(drop).with_context(|| format!("cannot write {path:?}"))
}
