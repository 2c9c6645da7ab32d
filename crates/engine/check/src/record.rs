//! A finding as it is written and read: a line of a report, and text for people.

use std::fmt::Write as _;

use input::show;
use serde::{Deserialize, Serialize};

use crate::stack::Frame;
use crate::{Origin, Severity, SourceRoot};

/// In text. A report has all frames.
const FRAMES_SHOWN: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub kind: String,
    pub severity: Severity,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub call: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<u64>,
    #[serde(flatten)]
    pub origin: Origin,
    /// Equal for the same mistake in any run of the same programs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub signature: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<Operation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<SweptCall>,
}

/// A call that had a part in a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Operation {
    pub what: String,
    pub call: String,
    pub thread: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<u32>,
    /// In the communicator of a collective.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    pub stack: Vec<Frame>,
}

/// The call that a sweep made fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SweptCall {
    pub call: String,
    pub stack: Vec<String>,
    /// The options of `npushim run` that do so again.
    pub repeat: Option<String>,
}

impl Operation {
    /// `read of 8 bytes on stream 1 by aclrtMemcpyAsync`.
    pub fn heading(&self) -> String {
        let stream = self.stream.map(|number| format!(" on stream {number}")).unwrap_or_default();
        let rank = self.rank.map(|rank| format!(" on rank {rank}")).unwrap_or_default();
        format!("{}{stream}{rank} by {}", self.what, self.call)
    }

    /// The innermost frame in the user's own sources, or else with any source, or else at all.
    pub fn place(&self, root: &SourceRoot) -> Option<&Frame> {
        // Every thread starts in the C library, whose lines are known where its debug package is installed.
        let with_source =
            || self.stack.iter().filter(|frame| frame.file.is_some() && !frame.module.contains("/libc.so"));
        let written = || with_source().filter(|frame| !frame.is_installed_python());
        let own = written().find(|frame| frame.file.as_deref().and_then(|file| root.relative(file)).is_some());
        own.or_else(|| written().next()).or_else(|| with_source().next()).or(self.stack.first())
    }
}

/// Adds a line for each frame.
pub(crate) fn write_stack(text: &mut String, stack: &[Frame]) {
    for (depth, frame) in stack.iter().take(FRAMES_SHOWN).enumerate() {
        _ = writeln!(text, "    #{depth} {}", show::escape(&frame.to_string()));
    }
    if stack.len() > FRAMES_SHOWN {
        _ = writeln!(text, "    and {} more frames", stack.len() - FRAMES_SHOWN);
    }
}

impl Record {
    /// The call in which the mistake was made. Of a race's two accesses, that is the later.
    pub fn culprit(&self) -> Option<&Operation> {
        let later = self.operations.get(1).filter(|second| self.kind == "race" && second.call == self.call);
        later.or(self.operations.first())
    }

    /// The user's line.
    pub fn place(&self, root: &SourceRoot) -> Option<&Frame> {
        self.culprit()?.place(root)
    }

    /// `race in aclrtMemcpy`.
    pub fn title(&self) -> String {
        show::escape(&format!("{} in {}", self.kind, self.call))
    }

    /// One line, with the user's text escaped.
    pub fn headline(&self) -> String {
        format!("{}: {}", self.title(), show::escape(self.message.lines().next().unwrap_or_default()))
    }

    /// Whole lines, with the user's text escaped.
    pub fn text(&self) -> String {
        // Our own lists are indented. Any other line break is the user's.
        let message: Vec<_> = self.message.split("\n  ").map(show::escape).collect();
        let mut text = format!("{}: {}\n", self.title(), message.join("\n  "));
        if let Some(test) = &self.origin.test {
            _ = writeln!(text, "  in the test {}", show::escape(test));
        }
        for operation in &self.operations {
            let thread = if operation.thread == 0 { String::new() } else { format!(", thread {}", operation.thread) };
            _ = writeln!(text, "  {}{thread}", show::escape(&operation.heading()));
            write_stack(&mut text, &operation.stack);
        }
        if let Some(fix) = &self.fix {
            _ = writeln!(text, "  fix: {}", show::escape(fix));
        }
        if let Some(repeat) = self.fault.as_ref().and_then(|fault| fault.repeat.as_ref()) {
            _ = writeln!(text, "  to repeat: {}", show::escape(repeat));
        }
        text
    }
}
