//! Where findings go.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use input::options::{CheckLevel, Options};
use input::show;
use serde::Serialize;

use crate::finding::InvolvedCall;
use crate::json_lines::append_line;
use crate::stack::{self, Frame};
use crate::stderr::{say, say_once};
use crate::timed_mutex::TimedMutex;
use crate::{Finding, FindingKind, Suppressions};

/// Beyond this many different findings, new ones are reported but not remembered.
const REMEMBERED: usize = 100_000;

/// Sends each new finding to stderr and to the report files, and counts them all.
pub struct Reporter {
    level: CheckLevel,
    files: Vec<PathBuf>,
    suppressions: Suppressions,
    /// By identity.
    known: TimedMutex<BTreeMap<u64, Known>>,
    counts: [AtomicU64; FindingKind::ALL.len()],
}

struct Known {
    kind: FindingKind,
    call: &'static str,
    is_suppressed: bool,
    repeats: u64,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    pid: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operations: Vec<Operation<'a>>,
}

#[derive(Serialize)]
struct Operation<'a> {
    what: &'a str,
    call: &'static str,
    thread: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<u32>,
    stack: Vec<Frame>,
}

impl Reporter {
    /// Fails if the suppressions cannot be read.
    pub fn new(options: &Options) -> Result<Self, String> {
        // The program may change its directory before the first finding.
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let files = options.report.iter().chain(&options.run_findings).map(absolute).collect();
        let suppressions = options.suppressions.as_deref().map(Suppressions::load).transpose()?.unwrap_or_default();
        Ok(Self { level: options.check, files, suppressions, known: TimedMutex::default(), counts: Default::default() })
    }

    /// Says whether the finding was written, which repeats and suppressed ones are not.
    pub fn report(&self, finding: &Finding) -> bool {
        if self.level == CheckLevel::Off {
            return false;
        }
        // Locked throughout, so that reports do not mingle.
        self.known.with(|known| self.report_unless_known(finding, known))
    }

    /// Without `known`, every finding counts as new: a repeat costs less than a lost finding.
    fn report_unless_known(&self, finding: &Finding, mut known: Option<&mut BTreeMap<u64, Known>>) -> bool {
        let Finding { kind, call, .. } = *finding;
        let identity = finding.identity();
        let count = |is_suppressed: bool| {
            if !is_suppressed {
                self.counts[kind as usize].fetch_add(1, Ordering::Relaxed);
            }
        };
        if let Some(known) = known.as_mut().and_then(|known| known.get_mut(&identity)) {
            known.repeats += 1;
            count(known.is_suppressed);
            return false;
        }
        let line =
            Line { finding, pid: std::process::id(), operations: finding.involved.iter().map(resolve).collect() };
        let is_suppressed = self.suppressions.cover(kind, &line.names());
        if let Some(known) = known.as_mut().filter(|known| known.len() < REMEMBERED) {
            known.insert(identity, Known { kind, call, is_suppressed, repeats: 0 });
        }
        count(is_suppressed);
        if !is_suppressed {
            self.write(&line);
        }
        !is_suppressed
    }

    fn write(&self, line: &Line) {
        for path in &self.files {
            if let Err(error) = append_line(path, line) {
                say_once(path, &format!("cannot add the finding to {}: {error}", show::path(path)));
            }
        }
        say(&line.text());
    }

    /// Findings of `kind` so far, repeats included.
    pub fn count(&self, kind: FindingKind) -> u64 {
        self.counts[kind as usize].load(Ordering::Relaxed)
    }

    /// Says how often findings came again.
    pub fn sum_up(&self) {
        let mut repeats = BTreeMap::<_, u64>::new();
        self.known.with(|known| {
            for known in known.iter().flat_map(|known| known.values()) {
                if known.repeats > 0 && !known.is_suppressed {
                    *repeats.entry((known.kind.name(), known.call)).or_default() += known.repeats;
                }
            }
        });
        let counts: Vec<_> =
            repeats.iter().map(|((kind, call), count)| format!("{count} of {kind} in {call}")).collect();
        if !counts.is_empty() {
            say(&format!("repeats that were not shown: {}", counts.join(", ")));
        }
    }
}

fn resolve(involved: &InvolvedCall) -> Operation<'_> {
    let InvolvedCall { what, call, stream, .. } = involved;
    let stream = stream.map(|stream| stream.number);
    let stack = stack::resolve(&involved.addresses());
    Operation { what, call: call.name, thread: call.thread, stream, stack }
}

impl Line<'_> {
    /// What suppressions are matched against.
    fn names(&self) -> Vec<&str> {
        let frames = self.operations.iter().flat_map(|operation| &operation.stack);
        let places = frames.flat_map(|frame| [frame.function.as_deref(), frame.file.as_deref(), Some(&frame.module)]);
        let calls = self.operations.iter().map(|operation| operation.call);
        places.flatten().chain(calls).chain([self.finding.call]).collect()
    }

    fn text(&self) -> String {
        let Finding { kind, severity, call, message, fix, .. } = self.finding;
        let mut text = format!("{}: {} in {call}: {message}", severity.name(), kind.name());
        for Operation { what, call, thread, stream, stack } in &self.operations {
            let stream = stream.map(|number| format!(" on stream {number}")).unwrap_or_default();
            _ = write!(text, "\n  {what}{stream} by {call}, thread {thread}");
            for (depth, frame) in stack.iter().enumerate() {
                _ = write!(text, "\n    #{depth} {}", show::escape(&frame.to_string()));
            }
        }
        if let Some(fix) = fix {
            _ = write!(text, "\n  fix: {fix}");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::Severity;

    fn overrun(bytes: u32) -> Finding {
        let message = format!("{bytes} bytes past \"the\" end");
        Finding::new(FindingKind::OutOfBounds, Severity::Error, "copy", message).whatever_the_numbers()
    }

    #[test]
    fn a_repeat_is_counted_but_not_written() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let reporter = Reporter::new(&Options { report: Some(file.path().into()), ..Options::default() }).unwrap();
        reporter.report(&overrun(4));
        reporter.report(&overrun(8));

        let line: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        let message = "4 bytes past \"the\" end";
        let pid = std::process::id();
        assert_eq!(
            line,
            json!({"kind": "out-of-bounds", "severity": "error", "message": message, "call": "copy", "pid": pid})
        );
        assert_eq!((reporter.count(FindingKind::OutOfBounds), reporter.count(FindingKind::Race)), (2, 0));
    }

    #[test]
    fn nothing_is_found_when_checks_are_off() {
        let reporter = Reporter::new(&Options { check: CheckLevel::Off, ..Options::default() }).unwrap();
        reporter.report(&overrun(4));
        assert_eq!(reporter.count(FindingKind::OutOfBounds), 0);
    }
}
