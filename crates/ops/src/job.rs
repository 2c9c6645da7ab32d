//! Planned work, and why there may be none.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments, or the indices in them, make no sense for the operator.
    #[error("{0}")]
    Invalid(String),
    /// They may make sense, but this is not implemented.
    #[error("npushim does not simulate {0}")]
    Unsupported(String),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// What an operator returns.
pub type Plan = Result<Job>;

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

/// Steps that have been checked, and run in order. A job holds the tensors that it uses.
#[derive(Default)]
#[must_use]
pub struct Job(Vec<Box<dyn FnOnce() -> Result>>);

impl Job {
    pub fn new(step: impl FnOnce() -> Result + 'static) -> Self {
        Self(vec![Box::new(step)])
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    pub fn run(self) -> Result {
        self.0.into_iter().try_for_each(|step| step())
    }
}

impl FromIterator<Self> for Job {
    fn from_iter<I: IntoIterator<Item = Self>>(jobs: I) -> Self {
        jobs.into_iter().fold(Self::default(), Self::then)
    }
}
