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
}

impl ModelError {
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("{}: {}", show::path(path), show::escape(&cause.to_string())))
    }
}

/// Returns [`ModelError::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(ModelError::Invalid(format!($($message)*)));
        }
    };
}
pub(crate) use require;
