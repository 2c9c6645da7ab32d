//! On the vendor backend, a library of ours would hide the vendor's of the same name, and a program that binds all its
//! functions at its start would miss those that ours lacks. So the loader gets a third library of that name, a front,
//! which is empty and needs both.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use input::library;
use input::options::{Backend, Options};
use nix::fcntl::{Flock, FlockArg};
use object::elf;

use crate::output::say;
use crate::sdk::{SdkTree, Variables};

const PREFIX: &str = "npushim-fronts-";
/// The vendor's libraries call each other through these, which npushim should not come between.
const VENDORS_FIRST: [&str; 7] = [
    "libascend_hal.so",
    "libascendalog.so",
    "libc_sec.so",
    "libprofapi.so",
    "libruntime.so",
    "libslog.so",
    "libunified_dlog.so",
];

/// A temporary directory of fronts.
pub struct Fronts {
    directory: PathBuf,
    /// Tells a later run that this one is alive.
    _lock: Flock<File>,
}

impl Drop for Fronts {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.directory);
    }
}

impl Fronts {
    /// Makes the fronts, if there is anything to hide, and extends the library path among `variables`.
    pub fn prepare(sdk: &SdkTree, options: &Options, variables: &mut Variables) -> Result<Option<Self>> {
        if options.backend != Backend::Vendor {
            return Ok(None);
        }
        let search_path = library::search_path(&[], &options.vendor_path);
        let (mut pairs, mut directories) = (Vec::new(), Vec::new());
        for ours in sdk.libraries() {
            let name = ours.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let Some(theirs) = library::find(&name, &search_path) else { continue };
            match library::with_dependencies(&theirs, &search_path) {
                Ok(files) => directories.extend(files.iter().filter_map(|file| file.parent()).map(Path::to_owned)),
                Err(reason) => {
                    say(format_args!("cannot load the vendor's {name}: {reason}"));
                    continue;
                }
            }
            let needs = if VENDORS_FIRST.contains(&name.as_str()) { [theirs, ours] } else { [ours, theirs] };
            pairs.push((name, needs));
        }
        if pairs.is_empty() {
            return Ok(None);
        }

        let fronts =
            Self::write(&pairs, sdk).with_context(|| format!("cannot write to {:?}; set TMPDIR", env::temp_dir()))?;
        for (_, list) in variables.iter_mut().filter(|(name, _)| *name == "LD_LIBRARY_PATH") {
            let mut all: Vec<_> = [fronts.directory.clone()].into_iter().chain(env::split_paths(list)).collect();
            for directory in search_path.iter().filter(|directory| directories.contains(directory)) {
                if !all.contains(directory) {
                    all.push(directory.clone());
                }
            }
            *list = env::join_paths(&all).with_context(|| format!("cannot put {all:?} on LD_LIBRARY_PATH"))?;
        }
        Ok(Some(fronts))
    }

    fn write(pairs: &[(String, [PathBuf; 2])], sdk: &SdkTree) -> Result<Self> {
        remove_abandoned();
        let directory = nix::unistd::mkdtemp(&std::path::absolute(env::temp_dir())?.join(format!("{PREFIX}XXXXXX")))?;
        let lock = Flock::lock(File::open(&directory)?, FlockArg::LockExclusive).map_err(|(_, error)| error)?;
        let fronts = Self { directory, _lock: lock };
        // By this, a search for the vendor's libraries passes over the directory.
        symlink(sdk.core(), fronts.directory.join(library::CORE))?;
        for (name, needs) in pairs {
            fs::write(fronts.directory.join(name), empty_library(name.as_ref(), needs))?;
        }
        Ok(fronts)
    }
}

/// Removes the directories of runs that were killed. One that is still empty may not be locked yet.
fn remove_abandoned() {
    let entries = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_bytes().starts_with(PREFIX.as_bytes())) {
        let path = entry.path();
        let is_complete = entry.file_type().is_ok_and(|kind| kind.is_dir()) && path.join(library::CORE).is_symlink();
        if is_complete
            && File::open(&path).is_ok_and(|directory| Flock::lock(directory, FlockArg::LockExclusiveNonblock).is_ok())
        {
            _ = fs::remove_dir_all(path);
        }
    }
}

/// A shared library that has only a name and the libraries that it needs. No linker need be installed.
fn empty_library(name: &OsStr, needs: &[PathBuf; 2]) -> Vec<u8> {
    const HEADER: u64 = 64;
    const SEGMENT: u64 = 56;
    const SYMBOL: u64 = 24;
    const DYNAMIC: u64 = HEADER + 3 * SEGMENT;
    const HASH: u64 = DYNAMIC + 9 * 16;
    const SYMBOLS: u64 = HASH + 16;
    const STRINGS: u64 = SYMBOLS + SYMBOL;

    let mut strings = vec![0];
    let [name, first, second] = [name, needs[0].as_os_str(), needs[1].as_os_str()].map(|text| {
        let offset = strings.len() as u64;
        strings.extend(text.as_bytes().iter().chain(&[0]));
        offset
    });
    let size = STRINGS + strings.len() as u64;
    let machine = if cfg!(target_arch = "aarch64") { elf::EM_AARCH64 } else { elf::EM_X86_64 };
    // Small fields are packed into 64-bit words, the first in the lowest bits.
    let header = [
        u64::from_le_bytes(*b"\x7fELF\x02\x01\x01\0"),
        0,
        u64::from(elf::ET_DYN.0) | u64::from(machine.0) << 16 | 1 << 32,
        0,
        HEADER,
        0,
        HEADER << 32 | SEGMENT << 48,
        3,
    ];
    let segment = |kind: elf::ProgramType, start, size, alignment| {
        [u64::from(kind.0) | u64::from((elf::PF_R | elf::PF_W).0) << 32, start, start, start, size, size, alignment]
    };
    let segments = [
        segment(elf::PT_LOAD, 0, size, 1 << 16),
        segment(elf::PT_DYNAMIC, DYNAMIC, HASH - DYNAMIC, 8),
        segment(elf::PT_GNU_STACK, 0, 0, 16),
    ];
    let dynamic = [
        (elf::DT_NEEDED, first),
        (elf::DT_NEEDED, second),
        (elf::DT_SONAME, name),
        (elf::DT_HASH, HASH),
        (elf::DT_SYMTAB, SYMBOLS),
        (elf::DT_SYMENT, SYMBOL),
        (elf::DT_STRTAB, STRINGS),
        (elf::DT_STRSZ, strings.len() as u64),
        (elf::DT_NULL, 0),
    ];
    // One empty bucket, and the null symbol.
    let tables = [1 | 1 << 32, 0, 0, 0, 0];
    let words = header
        .into_iter()
        .chain(segments.concat())
        .chain(dynamic.into_iter().flat_map(|(tag, value)| [tag.0 as u64, value]));
    words.chain(tables).flat_map(u64::to_le_bytes).chain(strings).collect()
}
