//! Why an instruction does not complete.

use check::{FindingKind, Severity};

pub struct Mistake {
    /// `None` for what a card reports well enough itself, and for what is not simulated.
    pub kind: Option<FindingKind>,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
}

impl Mistake {
    #[cold]
    pub fn new(kind: FindingKind, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind: Some(kind), severity: Severity::Error, message: message.into(), fix: fix.into() }
    }

    /// Fails the launch with no finding.
    #[cold]
    pub fn failure(message: impl Into<String>) -> Self {
        Self { kind: None, severity: Severity::Error, message: message.into(), fix: String::new() }
    }

    #[must_use]
    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}

pub enum Stop {
    /// The instruction has changed nothing, and is tried again when other cores have run. If none can, this is the
    /// deadlock's description.
    Blocked(Box<Mistake>),
    /// The launch fails.
    Failed(Box<Mistake>),
}

impl Stop {
    pub fn blocked(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Blocked(Box::new(Mistake::new(FindingKind::Deadlock, message, fix)))
    }
}

impl From<Mistake> for Stop {
    fn from(mistake: Mistake) -> Self {
        Self::Failed(Box::new(mistake))
    }
}

pub type Outcome<T = ()> = Result<T, Stop>;
