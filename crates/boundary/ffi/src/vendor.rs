//! Loads the vendor's libraries beside ours, which have the same sonames.
//!
//! Nothing here holds a lock while it loads: a vendor's constructor may call the API.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::{CStr, OsStr, c_void};
use std::fmt::Write;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use input::library::SdkPlaces;
use input::options::{Backend, Options, var};
use input::{library, show};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL};
use once_cell::race::OnceBox;
use parking_lot::Mutex;

use crate::guard::guarded;
use crate::process;
use crate::rejection::{Code, Rejection, Reply};

/// Every library of an npushim tree defines this.
const MARKER: &str = "npushim_library_marker";
/// How many of a vendor library's dependencies we look for when the system's loader finds none.
const MAX_DEPENDENCIES: usize = 64;

/// Where a vendor keeps the libraries of one API.
pub struct Sdk {
    /// File names, dependencies first. A tree needs only one of them.
    files: &'static [&'static str],
    places: &'static SdkPlaces,
    loaded: OnceBox<Reply<Vec<Loaded>>>,
}

struct Loaded {
    path: PathBuf,
    library: Library,
}

impl Sdk {
    pub const fn new(files: &'static [&'static str], places: &'static SdkPlaces) -> Self {
        Self { files, places, loaded: OnceBox::new() }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some_and(Result::is_ok)
    }

    /// The address of the vendor's `name`, which is never one of our own forwarders.
    ///
    /// Fails with [`Code::NoVendor`] if no library loads, and [`Code::Unsupported`] if none has the symbol.
    pub fn symbol(&self, name: &str) -> Reply<*mut c_void> {
        let libraries = self.loaded.get_or_init(|| Box::new(self.load())).as_ref().map_err(Clone::clone)?;
        let mut found = libraries.iter().filter_map(|loaded| address(&loaded.library, name));
        found.find(|&address| !is_ours(address)).ok_or_else(|| {
            let tried: BTreeSet<_> = libraries.iter().map(|loaded| loaded.path.display().to_string()).collect();
            let tried = Vec::from_iter(tried);
            Rejection::because(Code::Unsupported, format!("the vendor's SDK has no {name}; tried {}", tried.join(", ")))
        })
    }

    /// Loads from the first directory that has any of the files, so that two SDKs are never mixed.
    fn load(&self) -> Reply<Vec<Loaded>> {
        let vendor_path = &process::options()?.vendor_path;
        let directories = self.places.directories(vendor_path);
        let mut tried = String::new();
        for directory in &directories {
            let search_path = library::search_path(std::slice::from_ref(directory), vendor_path);
            let present = self.files.iter().map(|file| directory.join(file)).filter(|path| path.exists());
            match present.map(|path| load_file(&path, &search_path)).collect::<Result<Vec<_>, _>>() {
                Ok(loaded) if loaded.is_empty() => _ = write!(tried, "\n  {}: not there", directory.display()),
                Ok(loaded) => return Ok(loaded.into_iter().flatten().collect()),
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
    let path = beside_core(file);
    let found = open(&path, RTLD_LOCAL).and_then(|library| address(&library, symbol).ok_or(format!("no {symbol}")));
    found.map_err(|reason| {
        Rejection::because(Code::NoVendor, format!("npushim's tree lacks a working {}: {reason}", path.display()))
    })
}

fn beside_core(file: impl AsRef<OsStr>) -> PathBuf {
    let core = file_of(own_library as *mut c_void).unwrap_or_default();
    core.canonicalize().unwrap_or(core).with_file_name(file)
}

/// Each library of ours calls this as it is loaded. On the vendor backend it brings in the libraries that ours hide,
/// where lazy binding then finds the functions that ours lack.
#[unsafe(export_name = "npushim__internal__library_loaded")]
extern "C" fn library_loaded() {
    if std::env::var_os(var::BACKEND).is_some() {
        _ = guarded(|| {
            // The program may still set its options, so they are not settled here.
            if let Some(options) = Options::from_env().ok().filter(|options| options.backend == Backend::Vendor) {
                load_hidden(&library::search_path(&[], &options.vendor_path));
            }
            Ok(())
        });
    }
}

fn load_hidden(search_path: &[PathBuf]) {
    static TRIED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let ours = [".", "../hal/lib"].into_iter().flat_map(|directory| beside_core(directory).read_dir());
    for name in ours.flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()) {
        let is_new = name.ends_with(".so")
            && open(Path::new(&name), libc::RTLD_NOLOAD).is_ok()
            && TRIED.lock().insert(name.clone());
        if is_new
            && let Some(path) = library::find(&name, search_path)
            && let Err(reason) = load_file(&path, search_path)
        {
            check::stderr::say(&format!("cannot load the vendor's {name}: {reason}"));
        }
    }
}

/// Loads `path`, and before it those of its dependencies for which the loader would take a library of ours.
fn load_file(path: &Path, search_path: &[PathBuf]) -> Result<Vec<Loaded>, String> {
    let failed = |reason: String| format!("{}: {reason}", show::path(path));
    if library::is_ours(path) {
        return Err(failed("this is npushim's own library, not the vendor's".to_owned()));
    }
    let mut loaded = Vec::new();
    for file in library::with_dependencies(path, search_path)? {
        let Some(name) = file.file_name().filter(|name| file == path || beside_core(name).exists()) else { continue };
        // Otherwise plug-ins that the program loads later would bind straight to the vendor.
        _ = open(Path::new(name), RTLD_GLOBAL | libc::RTLD_NOLOAD);
        let mut budget = MAX_DEPENDENCIES;
        open_with_dependencies(&file, search_path, &mut budget).map_err(failed)?;
        // The vendor's other libraries may need symbols of this one that our library of its name lacks.
        loaded.push(Loaded { library: open(&file, RTLD_GLOBAL).map_err(failed)?, path: file });
    }
    Ok(loaded)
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
