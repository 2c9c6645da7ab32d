//! A whole machine.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use crate::{Ascend, Houmo, HoumoProduct, MachineError, Soc, file};

/// The devices that a program finds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    pub ascend: Option<Ascend>,
    pub houmo: Option<Houmo>,
}

impl Machine {
    /// The machine that a preset's name, a SoC's name or a file's path stands for. A name wins over a file.
    pub fn load(spec: &OsStr) -> Result<Self, MachineError> {
        Self::named(spec).map_or_else(|| file::load(Path::new(spec)), Ok)
    }

    /// The machine that a preset's or a SoC's name stands for.
    pub fn named(name: &OsStr) -> Option<Self> {
        let name = name.to_str()?;
        match Soc::resolve(name) {
            Ok(soc) => Some(Self { ascend: Some(Ascend::of(soc)), houmo: None }),
            Err(_) => Some(Self { ascend: None, houmo: Some(Houmo::of(HoumoProduct::find(name)?)) }),
        }
    }
}

impl Default for Machine {
    /// 8 Atlas A2 and 4 M50.
    fn default() -> Self {
        Self { ascend: Soc::resolve("atlas-a2").ok().map(Ascend::of), houmo: Some(Houmo::of(&HoumoProduct::M50)) }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.ascend, &self.houmo) {
            (Some(ascend), Some(houmo)) => write!(out, "{ascend} and {houmo}"),
            (Some(ascend), None) => ascend.fmt(out),
            (None, Some(houmo)) => houmo.fmt(out),
            (None, None) => out.write_str("no devices"),
        }
    }
}
