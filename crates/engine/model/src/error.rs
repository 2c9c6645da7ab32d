//! Why a model, a manifest, a recording or a tensor's description is refused.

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
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("{}: {}", show::path(path), show::escape(&cause.to_string())))
    }

    /// The same kind of error, with the file that it is in.
    pub fn about(mut self, path: &Path) -> Self {
        let (Self::Invalid(cause) | Self::OutOfRange(cause) | Self::Unsupported(cause) | Self::Exists(cause)) =
            &mut self;
        *cause = format!("{}: {cause}", show::path(path));
        self
    }
}

impl From<std::io::Error> for ModelError {
    fn from(error: std::io::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<input::Invalid> for ModelError {
    fn from(invalid: input::Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}
