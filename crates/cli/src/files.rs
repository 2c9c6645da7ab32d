//! Small jobs on files that several commands have.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::unistd::{AccessFlags, access};

/// A file with no name on any disk, which ends with its last descriptor.
pub fn in_memory(name: &str) -> Result<File> {
    memfd_create(name, MFdFlags::MFD_CLOEXEC).map(File::from).context("cannot create a file in memory")
}

/// Whether both paths lead to one regular file.
pub fn is_same(left: &Path, right: &Path) -> bool {
    // The library opens both, and opening a FIFO waits for a writer.
    left.is_file() && right.is_file() && same_file::is_same_file(left, right).unwrap_or(false)
}

/// Fails if a file cannot be written or made at an absolute `path`. It touches nothing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Err(Errno::EISDIR.into());
    }
    let directory = path.parent().filter(|_| !path.exists());
    Ok(access(directory.unwrap_or(path), AccessFlags::W_OK)?)
}
