//! Finding the vendors' shared libraries, and reading what they need before the loader maps them.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use object::elf::DT_NEEDED;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSegment, ReadCache};

use crate::{file, show};

/// Every library of an npushim tree needs this one.
pub const CORE: &str = "libnpushim.so";

/// Where an SDK's libraries lie, from its root. Ascend's driver is installed beside the SDK.
const SUBDIRECTORIES: [&str; 7] =
    ["lib64", "lib", "hal/lib", "lib64/driver", "lib64/common", "../driver/lib64/driver", "../../driver/lib64/driver"];

/// Where a vendor's SDK is when the user names no place.
pub struct SdkPlaces {
    /// Variables that may name its root.
    variables: &'static [&'static str],
    /// Standard roots. A leading `~/` is the home directory.
    roots: &'static [&'static str],
}

impl SdkPlaces {
    pub const ASCEND: Self = Self {
        variables: &["ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH", "ASCEND_NNRT_HOME"],
        roots: &[
            "/usr/local/Ascend/cann",
            "/usr/local/Ascend/ascend-toolkit/latest",
            "/usr/local/Ascend/nnrt/latest",
            "~/Ascend/cann",
            "~/Ascend/ascend-toolkit/latest",
            "~/Ascend/nnrt/latest",
            "/usr/local/Ascend/driver",
        ],
    };
    pub const TCIM: Self = Self { variables: &["TCIM_RUNTIME_PATH", "HOUMO_PATH"], roots: &["/usr/local/houmo"] };
    pub const HOUMO_DRIVER: Self = Self { variables: &["HOUMO_SDK_PATH"], roots: &["/usr/local/houmo-sdk"] };

    /// The directories to try, in order. Each place of `vendor_path` may be a root or the directory of the libraries.
    pub fn directories(&self, vendor_path: &[PathBuf]) -> Vec<PathBuf> {
        let mut places = vendor_path.to_vec();
        if places.is_empty() {
            let home = env::home_dir().unwrap_or_default();
            let named = self.variables.iter().filter_map(env::var_os).filter(|value| !value.is_empty());
            places.extend(named.map(PathBuf::from));
            places.extend(
                self.roots.iter().map(|root| root.strip_prefix("~/").map_or(root.into(), |rest| home.join(rest))),
            );
        }
        let mut directories = Vec::new();
        for place in places.iter().filter_map(|place| std::path::absolute(place).ok()) {
            let below = SUBDIRECTORIES.iter().map(|below| place.join(below)).filter(|directory| directory.is_dir());
            for directory in [place.clone()].into_iter().chain(below) {
                if !directories.contains(&directory) {
                    directories.push(directory);
                }
            }
        }
        directories
    }
}

/// Every directory that may hold a library of a vendor's which one of ours hides: those of `first`, of all the SDKs,
/// and of the library path.
pub fn search_path(first: &[PathBuf], vendor_path: &[PathBuf]) -> Vec<PathBuf> {
    let sdks = [SdkPlaces::ASCEND, SdkPlaces::TCIM, SdkPlaces::HOUMO_DRIVER].map(|sdk| sdk.directories(vendor_path));
    let listed = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let listed = env::split_paths(&listed).filter(|directory| directory.is_absolute());
    let all = first.iter().cloned().chain(sdks.concat()).chain(listed);
    all.filter(|directory| directory.is_dir() && !directory.join(CORE).exists()).collect()
}

/// The libraries that the one at `path` needs. It refuses a file that is cut short, over which the loader would crash.
pub fn needed(path: &Path) -> Result<Vec<String>, String> {
    let (file, size) = file::open(path, "a library").map_err(|error| error.to_string())?;
    let data = ReadCache::new(file);
    let damaged = |_| "the file is cut short, or is no 64-bit library; install it again".to_owned();
    let elf = ElfFile64::<Endianness, _>::parse(&data).map_err(damaged)?;
    let ends = elf.segments().map(|segment| segment.file_range()).map(|(start, len)| start.saturating_add(len));
    if let Some(end) = ends.max().filter(|&end| end > size) {
        return Err(format!("the file is cut short, at {size} of at least {end} bytes; install it again"));
    }
    let table = elf.elf_dynamic_table().map_err(damaged)?;
    let names = table.iter().filter(|entry| entry.tag == DT_NEEDED).map(|entry| table.string(entry));
    names.map(|name| Ok(String::from_utf8_lossy(name.map_err(damaged)?).into_owned())).collect()
}

pub fn is_ours(path: &Path) -> bool {
    needed(path).is_ok_and(|names| names.iter().any(|name| name == CORE))
}

/// The first library of this name that is not npushim's. Like the loader, it passes over 32-bit ones.
pub fn find(name: &str, directories: &[PathBuf]) -> Option<PathBuf> {
    let mut candidates = directories.iter().map(|directory| directory.join(name));
    candidates.find(|path| path.is_file() && !file::starts_with(path, b"\x7fELF\x01") && !is_ours(path))
}

/// All that the library at `path` needs from `directories`, each after what it needs itself, and last `path`.
/// The error names the file that is damaged.
pub fn with_dependencies(path: &Path, directories: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut seen = BTreeSet::from_iter(path.file_name().map(|name| name.to_string_lossy().into_owned()));
    let mut files = Vec::new();
    visit(path, directories, &mut seen, &mut files).map(|()| files)
}

fn visit(path: &Path, places: &[PathBuf], seen: &mut BTreeSet<String>, files: &mut Vec<PathBuf>) -> Result<(), String> {
    for name in needed(path).map_err(|reason| format!("{}: {reason}", show::path(path)))? {
        if seen.insert(name.clone())
            && let Some(dependency) = find(&name, places)
        {
            visit(&dependency, places, seen, files)?;
        }
    }
    files.push(path.to_owned());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_that_is_cut_anywhere_is_refused() {
        let whole = std::fs::read("/bin/true").unwrap();
        let path = env::temp_dir().join(format!("npushim-cut-{}.so", std::process::id()));
        let read = |len: usize| std::fs::write(&path, &whole[..len]).map(|()| needed(&path)).unwrap();
        assert!(read(whole.len()).unwrap().iter().any(|name| name.starts_with("libc.so")));
        for len in (0..whole.len()).step_by(499).chain([whole.len() - 1]) {
            assert!(read(len).unwrap_err().contains("cut short"), "at {len} bytes");
        }
        std::fs::remove_file(path).unwrap();
    }
}
