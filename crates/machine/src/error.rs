//! Why a name or a file describes no machine.

use std::path::{Path, PathBuf};

use crate::ascend::Preset;
use crate::name::quote;
use crate::{HoumoProduct, Soc};

/// A name that is neither an Ascend SoC nor an Ascend product.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not an Ascend product ({}) or SoC ({})", quote(.0), Preset::names(), Soc::names(|_| true))]
pub struct UnknownSoc(pub(crate) String);

/// A machine that cannot be loaded. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MachineError {
    #[error(
        "machine {} is not a file, a preset ({}, {}) or a SoC name (such as Ascend910B4)",
        quote(&.0.to_string_lossy()), Preset::names(), HoumoProduct::names()
    )]
    Unknown(PathBuf),
    #[error("{}: {cause}", escaped(.path))]
    Unreadable { path: PathBuf, cause: String },
    #[error("{}:{line}: {cause}", escaped(.path))]
    Invalid { path: PathBuf, line: usize, cause: String },
}

/// Unquoted, so that editors and terminals recognize `file:line`.
fn escaped(path: &Path) -> String {
    crate::name::escape(&path.to_string_lossy())
}
