//! Why a name or a file describes no machine.

use std::path::PathBuf;

use input::{Mistake, quote, show};

use crate::ascend::Preset;
use crate::{HoumoProduct, Soc};

/// A name that is neither an Ascend SoC nor an Ascend product.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not an Ascend product ({}) or SoC ({})", quote(.0), Preset::names(), Soc::names(|_| true))]
pub struct UnknownSoc(pub(crate) String);

/// A machine that cannot be loaded. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MachineError {
    #[error(
        "machine {spec:?} is not a file, a preset ({}, {}) or a SoC name (such as Ascend910B4)",
        Preset::names(),
        HoumoProduct::names()
    )]
    Unknown { spec: PathBuf },
    #[error("{}: {cause}", show::path(.path))]
    Unreadable { path: PathBuf, cause: String },
    #[error("{}", .mistake.in_file(.path))]
    Invalid { path: PathBuf, mistake: Mistake },
}
