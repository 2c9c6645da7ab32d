//! Loads the vendor's libraries beside ours, which have the same sonames.
//!
//! Nothing here holds a lock while it loads: a vendor's constructor may call the API.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_void};
use std::fmt::Write;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL};
use once_cell::race::OnceBox;

use crate::process;
use crate::rejection::{Code, Rejection, Reply};

/// Every library of an npushim tree defines this.
const MARKER: &str = "npushim_library_marker";
/// Our tree has an empty library of each name, which the loader would give to the vendor's libraries that need theirs.
const SHADOWED: [&str; 1] = ["libgraph.so"];
/// How many of a vendor library's dependencies we look for when the system's loader finds none.
const MAX_DEPENDENCIES: usize = 64;

/// Where a vendor keeps the libraries of one API.
pub struct Sdk {
    /// File names, dependencies first. A tree needs only one of them.
    files: &'static [&'static str],
    /// Variables that may name the SDK's root.
    variables: &'static [&'static str],
    /// Standard roots. A leading `~/` is the home directory.
    roots: &'static [&'static str],
    loaded: OnceBox<Reply<Vec<Loaded>>>,
}

struct Loaded {
    path: PathBuf,
    library: Library,
}

impl Sdk {
    pub const fn new(
        files: &'static [&'static str],
        variables: &'static [&'static str],
        roots: &'static [&'static str],
    ) -> Self {
        Self { files, variables, roots, loaded: OnceBox::new() }
    }

    /// The address of the vendor's `name`, which is never one of our own forwarders.
    ///
    /// Fails with [`Code::NoVendor`] if no library loads, and [`Code::Unsupported`] if none has the symbol.
    pub fn symbol(&self, name: &str) -> Reply<*mut c_void> {
        let libraries = self.loaded.get_or_init(|| Box::new(self.load())).as_ref().map_err(Clone::clone)?;
        let mut found = libraries.iter().filter_map(|loaded| address(&loaded.library, name));
        found.find(|&address| !is_ours(address)).ok_or_else(|| {
            let tried: Vec<_> = libraries.iter().map(|loaded| loaded.path.display().to_string()).collect();
            Rejection::because(Code::Unsupported, format!("the vendor's SDK has no {name}; tried {}", tried.join(", ")))
        })
    }

    /// Each place may be a root or the directory of the libraries.
    fn directories(&self) -> Reply<Vec<PathBuf>> {
        let mut places = process::options()?.vendor_path.clone();
        if places.is_empty() {
            let home = std::env::home_dir().unwrap_or_default();
            let named = self.variables.iter().filter_map(std::env::var_os).filter(|value| !value.is_empty());
            places.extend(named.map(PathBuf::from));
            places.extend(
                self.roots.iter().map(|root| root.strip_prefix("~/").map_or(root.into(), |rest| home.join(rest))),
            );
        }
        let mut directories = Vec::new();
        for place in places.iter().filter_map(|place| std::path::absolute(place).ok()) {
            for directory in [place.clone(), place.join("lib64"), place.join("lib"), place.join("hal/lib")] {
                if (directory == place || directory.is_dir()) && !directories.contains(&directory) {
                    directories.push(directory);
                }
            }
        }
        Ok(directories)
    }

    /// Loads from the first directory that has any of the files, so that two SDKs are never mixed.
    fn load(&self) -> Reply<Vec<Loaded>> {
        // Otherwise plug-ins that the program loads later would bind straight to the vendor.
        for file in self.files {
            _ = open(Path::new(file), RTLD_GLOBAL | libc::RTLD_NOLOAD);
        }
        let directories = self.directories()?;
        let mut tried = String::new();
        for directory in &directories {
            let paths = self.files.iter().map(|file| directory.join(file));
            let present: Vec<_> = paths.filter(|path| path.exists()).collect();
            if !present.is_empty() {
                for file in SHADOWED {
                    _ = load_file(directory.join(file), &directories);
                }
            }
            match present.into_iter().map(|path| load_file(path, &directories)).collect::<Result<Vec<_>, _>>() {
                Ok(loaded) if loaded.is_empty() => _ = write!(tried, "\n  {}: not there", directory.display()),
                Ok(loaded) => return Ok(loaded),
                Err(reason) => _ = write!(tried, "\n  {reason}"),
            }
        }
        let files = self.files.join(" or ");
        let advice = "set NPUSHIM_VENDOR_PATH to the vendor's SDK, or use the sim backend";
        Err(Rejection::because(Code::NoVendor, format!("cannot load the vendor's {files}; {advice}. Tried:{tried}")))
    }
}

/// The address of `symbol` in `file`, a library of our own that lies beside the core.
pub fn own_library(file: &str, symbol: &str) -> Reply<*mut c_void> {
    let core = file_of(own_library as *mut c_void).unwrap_or_default();
    let path = core.canonicalize().unwrap_or(core).with_file_name(file);
    let found = open(&path, RTLD_LOCAL).and_then(|library| address(&library, symbol).ok_or(format!("no {symbol}")));
    found.map_err(|reason| {
        Rejection::because(Code::NoVendor, format!("npushim's tree lacks a working {}: {reason}", path.display()))
    })
}

fn load_file(path: PathBuf, directories: &[PathBuf]) -> Result<Loaded, String> {
    let failed = |reason: &str| format!("{}: {reason}", path.display());
    let mut budget = MAX_DEPENDENCIES;
    let library = open_with_dependencies(&path, directories, &mut budget).map_err(|reason| failed(&reason))?;
    if defines_marker(&library, &path) {
        return Err(failed("this is npushim's own library, not the vendor's"));
    }
    // The vendor's other libraries may need symbols of this one that our library of its name lacks.
    let library = open(&path, RTLD_GLOBAL).map_err(|reason| failed(&reason))?;
    Ok(Loaded { path, library })
}

/// The vendor's directory is usually not on the library path, where ours has taken its place.
fn open_with_dependencies(path: &Path, directories: &[PathBuf], budget: &mut usize) -> Result<Library, String> {
    loop {
        let reason = match open(path, RTLD_LOCAL) {
            Ok(library) => return Ok(library),
            Err(reason) => reason,
        };
        // The loader's message starts with the name that it could not find.
        let missing = reason.split(':').next().filter(|name| !name.contains('/')).unwrap_or_default();
        match directories.iter().map(|directory| directory.join(missing)).find(|candidate| candidate.is_file()) {
            Some(dependency) if *budget > 0 => {
                *budget -= 1;
                open_with_dependencies(&dependency, directories, budget)?;
            }
            _ => return Err(reason),
        }
    }
}

/// Opens a library for good: its threads and exit handlers may outlive any handle.
fn open(path: &Path, flags: i32) -> Result<Library, String> {
    // SAFETY: choosing the vendor backend is the user's request to run the vendor's constructors.
    let opened = unsafe { Library::open(Some(path), RTLD_LAZY | libc::RTLD_NODELETE | flags) };
    opened.map_err(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string))
}

fn address(library: &Library, name: &str) -> Option<*mut c_void> {
    // SAFETY: the symbol is only taken as an address here.
    let symbol = unsafe { library.get::<*mut c_void>(name) }.ok()?;
    Some(symbol.into_raw()).filter(|address| !address.is_null())
}

/// The file that `address` was loaded from.
fn file_of(address: *mut c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: on success `dladdr` fills `info`, whose name lives as long as the library.
    let name = unsafe {
        let found = libc::dladdr(address, info.as_mut_ptr()) != 0 && !info.assume_init_ref().dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.assume_init_ref().dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// A lookup also searches dependencies, and those of a vendor's library may be our forwarders.
fn defines_marker(library: &Library, path: &Path) -> bool {
    let home = address(library, MARKER).and_then(file_of);
    home.is_some_and(|home| home == path || same_file::is_same_file(home, path).unwrap_or(false))
}

fn is_ours(address: *mut c_void) -> bool {
    let Some(path) = file_of(address) else { return false };
    open(&path, libc::RTLD_NOLOAD).is_ok_and(|library| defines_marker(&library, &path))
}
