//! An operator's files, which are looked for at its first call.

use std::collections::BTreeMap;
use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use ascendc::{Binary, Kernel};
use ffi::{Rejection, Reply};
use input::operator::package::{self, API_LIBRARY, Index, KernelEntry, PATH_VARIABLE, UNITS};
use input::operator::{Config, Function};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use once_cell::race::OnceBox;
use parking_lot::Mutex;
use sim::host::module;

use super::host::Host;
use crate::codes::ACLNN_ERR_INNER_FIND_KERNEL_ERROR;

/// A package that has this file counts as one library, which holds its kernels.
const STANDS_ALONE: &str = "op_api/lib/needs_no_installing";
const MAX_BINARY_BYTES: u64 = 1 << 31;

pub struct Operator {
    pub function: Function,
    /// In the library of the generated function.
    address: usize,
    package: OnceBox<Package>,
}

pub struct Package {
    pub folder: PathBuf,
    pub indices: Vec<Index>,
    pub host: Host,
    /// By file and function.
    loaded: Mutex<BTreeMap<(String, String), Kernel>>,
}

pub fn not_found(message: String) -> Rejection {
    Rejection::new(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, message)
}

/// The folder that is `depth` above the library that holds `address`.
fn above(address: usize, depth: usize) -> Option<PathBuf> {
    Some(Path::new(&module::locate(address)?.0).canonicalize().ok()?.ancestors().nth(depth)?.to_owned())
}

/// Its libraries register their functions as they load, and then stay.
fn load_host_code(package: &Path) -> Result<Host, String> {
    let [tiling, inference] = package::host_libraries(package);
    let reason = |error: libloading::Error| error.source().map_or_else(|| error.to_string(), ToString::to_string);
    let open = |path: &Path| {
        // SAFETY: the user has installed this code for the runtime to load.
        let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) };
        library.map(ManuallyDrop::new).map_err(|error| format!("cannot load {path:?}: {}", reason(error)))
    };
    if inference.exists() {
        open(&inference)?;
    }
    Host::of(&*open(&tiling)?).map_err(|error| format!("{tiling:?} has no OP_ADD of npushim's: {}", reason(error)))
}

impl Operator {
    pub fn new(function: Function, address: usize) -> Self {
        Self { function, address, package: OnceBox::new() }
    }

    /// For the machine's SoC.
    pub fn config(&self) -> Reply<&Config> {
        let (definition, product) = (&self.function.definition, ascend::hardware()?.soc.product);
        let (name, title) = (&definition.name, product.title);
        let (unit, _) = UNITS.iter().find(|(_, known)| *known == product.name).ok_or_else(|| {
            not_found(format!(
                "npushim runs custom operators on atlas-a2 and atlas-a3 only, and the machine is {title}"
            ))
        })?;
        let lacking = || not_found(format!("{name} has no AddConfig(\"{unit}\"), so it does not run on {title}"));
        definition.config(unit).ok_or_else(lacking)
    }

    pub fn package(&self, config: &Config) -> Reply<&Package> {
        self.package.get_or_try_init(|| self.find(config).map(Box::new).map_err(not_found))
    }

    fn find(&self, config: &Config) -> Result<Package, String> {
        let definition = &self.function.definition;
        let own = above(self.address, 3).filter(|root| root.join(API_LIBRARY).exists());
        let mut installed = package::installed(&above(above as fn(_, _) -> _ as usize, 2).unwrap_or_default());
        installed.splice(..0, own.clone().filter(|root| root.join(STANDS_ALONE).exists()));
        for (position, root) in installed.iter().enumerate() {
            let folder = package::kernel_folder(root, &config.unit, &definition.kernel_file(config));
            let mut indices =
                package::indices(&folder).map_err(|reason| format!("{reason}; build the package again"))?;
            indices.retain(|index| index.operator == definition.name);
            if !indices.is_empty() {
                // A library runs its own functions. For those that it lacks, the last registration counts.
                installed[position + 1..].iter().rev().for_each(|later| _ = load_host_code(later));
                let host = load_host_code(root)?;
                installed[..position].iter().rev().for_each(|earlier| _ = load_host_code(earlier));
                return Ok(Package { folder, indices, host, loaded: Mutex::default() });
            }
        }
        let is_searched =
            |own: &PathBuf| installed.iter().any(|root| root.canonicalize().is_ok_and(|root| root == *own));
        let fix = match own {
            Some(own) if is_searched(&own) => format!("build {own:?} with --soc {}", config.unit),
            Some(own) => format!("add {own:?} to {PATH_VARIABLE}"),
            None => format!("add its folder, vendors/NAME, to {PATH_VARIABLE}"),
        };
        Err(format!(
            "no package has kernels of {} for {} (searched: {installed:?}); {fix}",
            definition.name, config.unit
        ))
    }
}

impl Package {
    pub fn kernel(&self, entry: &KernelEntry) -> Reply<Kernel> {
        let name = (entry.file.clone(), entry.function.clone());
        if let Some(kernel) = self.loaded.lock().get(&name) {
            return Ok(kernel.clone());
        }
        let path = self.folder.join(&entry.file);
        let load = || -> Result<Kernel, Box<dyn Error>> {
            let binary = Binary::load(&input::file::read_bytes(&path, "a fat binary", MAX_BINARY_BYTES)?)?;
            Ok(binary.find(&entry.function)?.ok_or_else(|| format!("it lacks {}", entry.function))?)
        };
        let kernel = load().map_err(|reason| not_found(format!("cannot load {path:?}: {reason}")))?;
        Ok(self.loaded.lock().entry(name).or_insert(kernel).clone())
    }
}
