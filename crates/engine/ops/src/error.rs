//! Why an operator is refused, or fails.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments, or the indices in them, make no sense for the operator.
    #[error("{0}")]
    Invalid(String),
    /// They may make sense, but this is not implemented.
    #[error("npushim does not simulate {0}")]
    Unsupported(String),
    #[error("the host has no memory for {0} bytes of the operator's intermediate values")]
    NoMemory(usize),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl From<input::Invalid> for Error {
    fn from(invalid: input::Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}
