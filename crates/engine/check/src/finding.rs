//! One mistake, and the calls that had a part in it.

use std::hash::Hash;
use std::str::FromStr;

use input::{name, quote};
use serde::{Deserialize, Serialize};
use sim::Call;
use sim::observe::Label;
use strum::{IntoStaticStr, VariantArray};

use crate::stack;
use crate::stderr::{hash, without_numbers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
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
    UnfinishedWork,
    Kernel,
    Operator,
}

impl FindingKind {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// One sentence, for a list of rules.
    pub fn description(self) -> &'static str {
        match self {
            Self::Race => "Two accesses share a byte, one writes, and nothing orders them.",
            Self::UseAfterFree => "Memory is used after it was freed, or freed while a task that uses it is pending.",
            Self::InvalidFree => "A pointer is released twice, from inside its block, or by the wrong function.",
            Self::DestroyedHandle => "A call gets a handle that the program has destroyed.",
            Self::OutOfBounds => "An access leaves its allocation.",
            Self::UninitializedRead => "Device bytes that nothing has written are computed with, or reach the host.",
            Self::HostAccess => "The host dereferences a device pointer.",
            Self::Leak => "Memory or an object is never released.",
            Self::Deadlock => "Streams or ranks wait for something that nothing can bring about.",
            Self::CollectiveMismatch => "The ranks of a collective make different calls.",
            Self::PeerLost => "A rank is gone before the end of a call that needs it.",
            Self::Fork => "A process that was forked after a device was opened makes a device call.",
            Self::Tiling => "A tiling breaks a rule of its product, or does not fit its kernel.",
            Self::CardRule => "The product's card refuses this call.",
            Self::Kernel => "A kernel breaks a rule of its core, such as an operand's alignment or the use of a queue.",
            Self::Operator => "A custom operator's tensors are not as it needs them, or it leaves an output unwritten.",
            Self::UnfinishedWork => "A test ends with work on a stream that it has not waited for.",
        }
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    #[default]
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

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub message: String,
    /// The vendor function in which the mistake was made.
    pub call: &'static str,
    pub fix: Option<String>,
    /// For a leak, how many blocks or objects.
    pub(crate) blocks: Option<usize>,
    /// For a collective, the rank in its communicator that made the involved calls.
    pub(crate) rank: Option<u32>,
    pub(crate) involved: Vec<InvolvedCall>,
    numbers_matter: bool,
}

impl Finding {
    pub fn new(kind: FindingKind, severity: Severity, call: &'static str, message: String) -> Self {
        Self {
            kind,
            severity,
            call,
            message,
            fix: None,
            blocks: None,
            rank: None,
            involved: Vec::new(),
            numbers_matter: true,
        }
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

    /// Says which rank of a collective's communicator this is about.
    #[must_use]
    pub fn on_rank(self, rank: Option<u32>) -> Self {
        Self { rank, ..self }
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
