//! One mistake, and the calls that had a part in it.

use std::str::FromStr;

use input::{name, quote};
use serde::{Serialize, Serializer};
use sim::Call;
use sim::observe::Label;

use crate::stack;
use crate::stderr::{hash, without_numbers};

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

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|kind| name::same(kind.name(), text)).ok_or_else(|| {
            format!("{} is not a kind of finding; the kinds are {}", quote(text), name::list(Self::ALL.map(Self::name)))
        })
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

/// A call that has a part in a finding.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub what: String,
    pub call: Call,
    pub stream: Option<Label>,
    trail: Trail,
    /// Whether another site here makes another finding.
    identifies: bool,
}

/// Where a note's stack comes from.
#[derive(Clone, Debug)]
enum Trail {
    Kept,
    /// The call is still in progress on the thread that reports.
    Here,
    Given(Vec<usize>),
}

impl Note {
    pub fn addresses(&self) -> Vec<usize> {
        match &self.trail {
            Trail::Kept => stack::of(&self.call),
            Trail::Here => stack::unwind(self.call.site),
            Trail::Given(stack) => stack.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    pub message: String,
    /// The vendor function in which the mistake was made.
    pub call: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(skip)]
    pub(crate) notes: Vec<Note>,
    #[serde(skip)]
    numbers_matter: bool,
}

impl Finding {
    pub fn new(kind: Kind, severity: Severity, call: &'static str, message: String) -> Self {
        Self { kind, severity, call, message, fix: None, notes: Vec::new(), numbers_matter: true }
    }

    pub(crate) fn error(kind: Kind, call: &'static str, message: String) -> Self {
        Self::new(kind, Severity::Error, call, message).whatever_the_numbers()
    }

    /// Makes findings that differ only in their addresses and sizes count as repeats.
    #[must_use]
    pub fn whatever_the_numbers(self) -> Self {
        Self { numbers_matter: false, ..self }
    }

    fn note(
        mut self,
        what: impl Into<String>,
        call: Call,
        stream: Option<Label>,
        trail: Trail,
        identifies: bool,
    ) -> Self {
        self.notes.push(Note { what: what.into(), call, stream, trail, identifies });
        self
    }

    /// Shows a call that has a part in this. `what` reads on with "on stream 1 by aclrtFree".
    #[must_use]
    pub fn with(self, what: impl Into<String>, call: Call, stream: Option<Label>) -> Self {
        self.note(what, call, stream, Trail::Kept, true)
    }

    /// As [`Self::with`], for the call that this thread is in when it reports.
    #[must_use]
    pub fn here(self, what: &str) -> Self {
        self.note(what, Call::current(), None, Trail::Here, true)
    }

    pub(crate) fn with_stack(self, what: &str, call: Call, stack: Vec<usize>) -> Self {
        self.note(what, call, None, Trail::Given(stack), true)
    }

    pub(crate) fn with_background(self, what: String, call: Call) -> Self {
        self.note(what, call, None, Trail::Kept, false)
    }

    /// Shows the current call if the finding is about it, and shows no call yet.
    #[must_use]
    pub fn located(self) -> Self {
        let call = Call::current();
        if self.notes.is_empty() && call.name == self.call {
            self.note("made", call, None, Trail::Here, false)
        } else {
            self
        }
    }

    #[must_use]
    pub fn fixed_by(self, fix: String) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Equal for a finding and its repeats.
    pub(crate) fn identity(&self) -> u64 {
        let message = if self.numbers_matter { self.message.clone() } else { without_numbers(&self.message) };
        let sites: Vec<_> = self.notes.iter().filter(|note| note.identifies).map(|note| note.call.site).collect();
        hash((self.kind, self.call, message, sites))
    }
}
