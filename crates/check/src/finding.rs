use serde::{Serialize, Serializer};

use crate::stderr::without_numbers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Race,
    UseAfterFree,
    OutOfBounds,
    UninitializedRead,
    HostAccess,
    Leak,
    Deadlock,
    CollectiveMismatch,
    PeerLost,
    Fork,
    Tiling,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::Race,
        Self::UseAfterFree,
        Self::OutOfBounds,
        Self::UninitializedRead,
        Self::HostAccess,
        Self::Leak,
        Self::Deadlock,
        Self::CollectiveMismatch,
        Self::PeerLost,
        Self::Fork,
        Self::Tiling,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::UseAfterFree => "use-after-free",
            Self::OutOfBounds => "out-of-bounds",
            Self::UninitializedRead => "uninitialized-read",
            Self::HostAccess => "host-access",
            Self::Leak => "leak",
            Self::Deadlock => "deadlock",
            Self::CollectiveMismatch => "collective-mismatch",
            Self::PeerLost => "peer-lost",
            Self::Fork => "fork",
            Self::Tiling => "tiling",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    /// Working production code does this too.
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for Severity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    pub message: String,
    /// The vendor function in which the mistake was made.
    pub call: &'static str,
    /// What tells this finding from others of its kind and call.
    #[serde(skip)]
    pub(crate) identity: String,
}

impl Finding {
    pub fn new(kind: Kind, severity: Severity, call: &'static str, message: String) -> Self {
        Self { kind, severity, call, identity: message.clone(), message }
    }

    /// Makes findings that differ only in their addresses and sizes count as repeats.
    #[must_use]
    pub fn whatever_the_numbers(mut self) -> Self {
        self.identity = without_numbers(&self.message);
        self
    }
}
