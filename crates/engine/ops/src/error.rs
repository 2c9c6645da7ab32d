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

/// Returns [`Error::Invalid`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
