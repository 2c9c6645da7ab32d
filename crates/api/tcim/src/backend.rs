//! Which devices a backend's name stands for, and where each sits.

use std::collections::HashSet;
use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, Ordering};

use ffi::pointer::Text;
use ffi::{Reply, process};
use houmo::{HoumoDevice, NoSuchDevice};
use input::options::Backend;
use machine::{Houmo, HoumoProduct};
use sim::host::fork;

use crate::log::{self, Level};
use crate::status::{absent, invalid, unsupported};
use crate::vendor;

/// What an empty name means. The first that is set wins.
const DEFAULT_VARIABLES: [&str; 2] = ["TCIM_FORCE_BACKEND", "TCIM_BACKEND"];

pub fn is_vendor() -> Reply<bool> {
    Ok(process::options()?.backend == Backend::Vendor)
}

/// Checks that the classes can be served. Their layout differs between the vendor's releases.
pub fn require_simulator() -> Reply {
    if is_vendor()? {
        return Err(unsupported(
            "npushim cannot forward TCIM's classes to the vendor's library, only its free functions; to use a card, \
             build against the vendor's headers and run with its libraries",
        ));
    }
    if fork::in_child() { process::ready() } else { Ok(()) }
}

/// A backend's name as the caller gave it.
#[derive(Clone, Copy, Default)]
pub struct BackendName<'a>(&'a CStr);

impl<'a> BackendName<'a> {
    pub fn new(text: Text<'a>) -> Reply<Self> {
        if text.is_null() { Ok(Self::default()) } else { text.c_str().map(Self) }
    }

    /// The simulated devices of this backend.
    pub fn hardware(self) -> Reply<&'static Houmo> {
        require_simulator()?;
        let hardware = houmo::hardware()?.ok_or_else(|| absent(NoSuchDevice::All))?;
        let product = hardware.product;
        let given = (!self.0.is_empty()).then(|| (self.0.to_string_lossy(), ""));
        let from_variable = |variable: &&'static str| {
            let value = std::env::var_os(variable).filter(|value| !value.is_empty())?;
            Some((value.to_string_lossy().into_owned().into(), *variable))
        };
        match given.or_else(|| DEFAULT_VARIABLES.iter().find_map(from_variable)) {
            Some((name, _)) if product.has_backend(&name) => {}
            Some((name, variable)) => {
                let source = if variable.is_empty() { String::new() } else { format!(" (from {variable})") };
                let HoumoProduct { title, backend, .. } = product;
                let reason = format!("there is no backend {name:?}{source}; this machine's {title} has {backend}");
                return Err(invalid(reason));
            }
            None => note_default(product),
        }
        Ok(hardware)
    }

    pub fn device(self, id: c_int) -> Reply<HoumoDevice> {
        HoumoDevice::find(self.hardware()?, id).map_err(absent)
    }

    /// The devices that a model runs on.
    pub fn devices(self, ids: &[c_int]) -> Reply<Vec<HoumoDevice>> {
        check_list(ids)?;
        ids.iter().map(|&id| self.device(id)).collect()
    }

    pub fn device_count(self) -> Reply<i64> {
        if is_vendor()? { vendor::device_count(self.0) } else { Ok(self.hardware()?.chips.len() as i64) }
    }

    /// Only the vendor's library answers with a negative id.
    pub fn chip_id(self, id: c_int) -> Reply<c_int> {
        if is_vendor()? { vendor::chip_id(id, self.0) } else { Ok(self.device(id)?.chip().chip_id as c_int) }
    }

    pub fn group_id(self, id: c_int) -> Reply<c_int> {
        if is_vendor()? { vendor::group_id(id, self.0) } else { Ok(self.device(id)?.chip().group_id as c_int) }
    }
}

pub fn check_list(ids: &[c_int]) -> Reply {
    let mut seen = HashSet::new();
    match ids.iter().find(|&id| !seen.insert(id)) {
        Some(id) => Err(invalid(format!("device {id} is listed twice"))),
        None if ids.is_empty() => Err(invalid("the list of devices is empty")),
        None => Ok(()),
    }
}

fn note_default(product: &HoumoProduct) {
    static NOTED: AtomicBool = AtomicBool::new(false);
    if !NOTED.load(Ordering::Relaxed) && !NOTED.swap(true, Ordering::Relaxed) {
        log::routine(Level::Warning, || format!("no backend was named; using the default, {}", product.backend));
    }
}

pub fn supported() -> Reply<Vec<Vec<u8>>> {
    if is_vendor()? {
        return vendor::supported_backends();
    }
    Ok(houmo::hardware()?.iter().map(|hardware| hardware.product.backend.into()).collect())
}

pub fn version() -> Reply<Vec<u8>> {
    if is_vendor()? {
        return vendor::version();
    }
    let product = process::machine()?.houmo.as_ref().map_or(&HoumoProduct::M50, |hardware| hardware.product);
    Ok(houmo::version::runtime_text(product).into())
}
