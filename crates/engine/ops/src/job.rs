//! Planned work, and why there may be none.

use crate::scratch::catch_exhaustion;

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
pub struct Job {
    steps: Vec<Box<dyn FnOnce() -> Result>>,
    may_ignore: bool,
}

impl Job {
    pub fn new(step: impl FnOnce() -> Result + 'static) -> Self {
        Self { steps: vec![Box::new(step)], may_ignore: true }
    }

    /// Says whether every element of the inputs goes into the result. A new job may ignore some, or only move them.
    pub fn needing_all(self, needs_all: bool) -> Self {
        Self { may_ignore: !needs_all, ..self }
    }

    pub fn needs_all(&self) -> bool {
        !self.may_ignore
    }

    pub fn then(mut self, next: Self) -> Self {
        self.steps.extend(next.steps);
        self.may_ignore |= next.may_ignore;
        self
    }

    pub fn run(self) -> Result {
        catch_exhaustion(|| self.steps.into_iter().try_for_each(|step| step()))
    }
}

impl FromIterator<Self> for Job {
    fn from_iter<I: IntoIterator<Item = Self>>(jobs: I) -> Self {
        jobs.into_iter().fold(Self::default(), Self::then)
    }
}
