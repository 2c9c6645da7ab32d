//! Finds the host functions that stand in for device code: kernels, and compiled models.
//!
//! Nothing here holds a lock while it loads a library, whose constructors may call the API.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use input::show;
use libloading::os::unix::{Library, RTLD_NOW};
use once_cell::race::OnceBox;
use parking_lot::Mutex;
use sim::host::sanitizer;

use crate::handles::Key;
use crate::process;
use crate::rejection::{Code, Rejection, Reply};

/// The program's function, and the pointer that it wants back.
#[derive(Clone, Copy)]
pub struct StandIn<F> {
    pub function: F,
    pub user: Key,
}

/// The stand-ins of one kind, whose functions have the type `F`.
pub struct StandIns<F> {
    symbol_prefix: &'static str,
    registered: Mutex<BTreeMap<String, StandIn<F>>>,
}

impl<F: Copy> StandIns<F> {
    /// # Safety
    /// `F` is the function pointer type that the manual gives to symbols with this prefix.
    pub const unsafe fn new(symbol_prefix: &'static str) -> Self {
        Self { symbol_prefix, registered: Mutex::new(BTreeMap::new()) }
    }

    /// The symbol under which a library exports the stand-in for `name`.
    pub fn symbol(&self, name: &str) -> String {
        format!("{}{name}", self.symbol_prefix)
    }

    /// `None` takes a registration back.
    pub fn register(&self, name: String, stand_in: Option<StandIn<F>>) {
        let mut registered = self.registered.lock();
        match stand_in {
            Some(stand_in) => registered.insert(name, stand_in),
            None => registered.remove(&name),
        };
    }

    /// The stand-in that was registered for `name`, or else that of `own_library`, or else the first that a library in
    /// `NPUSHIM_KERNELS` exports.
    pub fn find(&self, name: &str, own_library: Option<&Path>) -> Reply<Option<StandIn<F>>> {
        let registered = || self.registered.lock().get(name).copied();
        let from_options = libraries_from_options()?;
        if let Some(stand_in) = registered() {
            return Ok(Some(stand_in));
        }
        let own_library = own_library.map(|path| open(path, "the stand-in library")).transpose()?;
        let symbol = self.symbol(name);
        let exported = own_library.iter().chain(from_options).find_map(|library| {
            // SAFETY: the symbol is an `F` by the contract of `new`, and the library is never unloaded.
            let function = unsafe { library.get::<F>(symbol.as_str()) }.ok()?;
            Some(StandIn { function: *function, user: Key::default() })
        });
        // The constructors of `own_library` may have registered one.
        Ok(registered().or(exported))
    }
}

fn libraries_from_options() -> Reply<&'static [Library]> {
    static LOADED: OnceBox<Reply<Vec<Library>>> = OnceBox::new();
    let load = || process::options()?.kernels.iter().map(|path| open(path, "NPUSHIM_KERNELS")).collect();
    LOADED.get_or_init(|| Box::new(load())).as_deref().map_err(Clone::clone)
}

fn open(path: &Path, origin: &str) -> Reply<Library> {
    let refusal = |cause: &dyn Display| {
        Rejection::because(Code::Setup, format!("{origin}: cannot load {}: {cause}", show::path(path)))
    };
    if input::file::starts_with(path, b"\x7fELF") {
        input::library::needed(path).map_err(|cause| refusal(&cause))?;
    }
    // SAFETY: naming a library is the user's request to run its constructors.
    let opened = sanitizer::visible(|| unsafe { Library::open(Some(path), RTLD_NOW | libc::RTLD_NODELETE) });
    opened.map_err(|error| refusal(error.source().unwrap_or(&error)))
}
