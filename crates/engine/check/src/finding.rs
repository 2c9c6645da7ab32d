//! One mistake, and the calls that had a part in it.

use std::hash::Hash;
use std::str::FromStr;

use input::{name, quote};
use serde::Serialize;
use sim::Call;
use sim::observe::Label;
use strum::{IntoStaticStr, VariantArray};

use crate::stack;
use crate::stderr::{hash, without_numbers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, Serialize, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    Race,
    UseAfterFree,
    InvalidFree,
    DestroyedHandle,
    OutOfBounds,
    UninitializedRead,
    HostAccess,
    Leak,
    Deadlock,
    CollectiveMismatch,
    PeerLost,
    Fork,
    Tiling,
    CardRule,
}

impl FindingKind {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for FindingKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|kind| name::same(kind.name(), text)).ok_or_else(|| {
            let kinds = name::list(Self::ALL.iter().map(|kind| kind.name()));
            format!("{} is not a kind of finding; the kinds are {kinds}", quote(text))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, Serialize, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    /// Working production code does this too.
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A call that has a part in a finding.
#[derive(Clone, Debug)]
pub(crate) struct InvolvedCall {
    pub what: String,
    pub call: Call,
    pub stream: Option<Label>,
    stack: StackSource,
}

/// Where a call's stack comes from.
#[derive(Clone, Debug)]
enum StackSource {
    /// What [`stack::keep`] was given when the call was made.
    Kept,
    /// The call is still in progress on the thread that reports.
    Here,
    Given(Vec<usize>),
}

impl InvolvedCall {
    pub fn addresses(&self) -> Vec<usize> {
        match &self.stack {
            StackSource::Here if self.call.stack == 0 => stack::unwind(self.call.site),
            StackSource::Kept | StackSource::Here => stack::of(&self.call),
            StackSource::Given(stack) => stack.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub message: String,
    /// The vendor function in which the mistake was made.
    pub call: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// For a leak, how many blocks or objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<usize>,
    #[serde(skip)]
    pub(crate) involved: Vec<InvolvedCall>,
    #[serde(skip)]
    numbers_matter: bool,
}

impl Finding {
    pub fn new(kind: FindingKind, severity: Severity, call: &'static str, message: String) -> Self {
        Self { kind, severity, call, message, fix: None, blocks: None, involved: Vec::new(), numbers_matter: true }
    }

    pub(crate) fn error(kind: FindingKind, call: &'static str, message: String) -> Self {
        Self::new(kind, Severity::Error, call, message).whatever_the_numbers()
    }

    /// That `blocks` things which `call` made were never released.
    pub fn leak(call: Call, blocks: usize, message: String) -> Self {
        Self { blocks: Some(blocks), ..Self::new(FindingKind::Leak, Severity::Warning, call.name, message) }
    }

    /// Makes findings that differ only in their addresses and sizes count as repeats.
    #[must_use]
    pub fn whatever_the_numbers(self) -> Self {
        Self { numbers_matter: false, ..self }
    }

    fn involving(mut self, what: impl Into<String>, call: Call, stream: Option<Label>, stack: StackSource) -> Self {
        self.involved.push(InvolvedCall { what: what.into(), call, stream, stack });
        self
    }

    /// Shows a call that has a part in this. `what` reads on with "on stream 1 by aclrtFree".
    #[must_use]
    pub fn with(self, what: impl Into<String>, call: Call, stream: Option<Label>) -> Self {
        self.involving(what, call, stream, StackSource::Kept)
    }

    /// As [`Self::with`], for the call that this thread is in when it reports.
    #[must_use]
    pub fn here(self, what: &str) -> Self {
        self.involving(what, Call::current(), None, StackSource::Here)
    }

    pub(crate) fn with_stack(self, what: &str, call: Call, stack: Vec<usize>) -> Self {
        self.involving(what, call, None, StackSource::Given(stack))
    }

    /// Shows the current call if the finding is about it, and shows no call yet.
    #[must_use]
    pub fn located(self) -> Self {
        let call = Call::current();
        if self.involved.is_empty() && call.name == self.call {
            self.involving("made", call, None, StackSource::Here)
        } else {
            self
        }
    }

    #[must_use]
    pub fn fixed_by(self, fix: String) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Equal for a finding and its repeats. `stacks` are those of the involved calls, in whatever form.
    pub(crate) fn identity(&self, stacks: impl Hash) -> u64 {
        let message = if self.numbers_matter { self.message.clone() } else { without_numbers(&self.message) };
        // A leak's message only counts what its stack has left behind.
        let message = (self.kind != FindingKind::Leak).then_some(message);
        hash((self.kind.name(), self.call, message, stacks))
    }
}
