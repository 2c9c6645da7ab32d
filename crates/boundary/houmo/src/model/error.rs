//! Why a tensor's description, a manifest or a recording is refused.

use std::fmt::Display;
use std::path::Path;

use input::show;

/// Why a description or a file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    OutOfRange(String),
    #[error("{0}")]
    Unsupported(String),
    /// A file that is not ours to replace.
    #[error("{0}")]
    Exists(String),
}

impl ModelError {
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("{}: {}", show::path(path), show::escape(&cause.to_string())))
    }
}

impl From<input::Invalid> for ModelError {
    fn from(invalid: input::Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}
