//! Where findings go.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use input::options::{CheckLevel, Options};
use input::{json, show};
use serde::Serialize;

use crate::finding::Note;
use crate::stack::{self, Frame};
use crate::stderr::{Patient, say, say_once};
use crate::{Finding, Kind, Suppressions};

/// Beyond this many different findings, new ones are reported but not remembered.
const REMEMBERED: usize = 100_000;

/// Sends each new finding to stderr and to the report files, and counts them all.
pub struct Reporter {
    level: CheckLevel,
    files: Vec<PathBuf>,
    suppressions: Suppressions,
    /// By identity.
    known: Patient<BTreeMap<u64, Known>>,
    counts: [AtomicU64; Kind::ALL.len()],
}

struct Known {
    kind: Kind,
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
        Ok(Self { level: options.check, files, suppressions, known: Patient::default(), counts: Default::default() })
    }

    /// Says whether the finding was written, which repeats and suppressed ones are not.
    pub fn report(&self, finding: &Finding) -> bool {
        if self.level == CheckLevel::Off {
            return false;
        }
        let (kind, call, identity) = (finding.kind, finding.call, finding.identity());
        let count = |is_suppressed: bool| {
            _ = self.counts[kind as usize].fetch_add(u64::from(!is_suppressed), Ordering::Relaxed)
        };
        // Held throughout, so that reports do not mingle. Without it, a repeat costs less than a lost finding.
        let mut known = self.known.lock();
        if let Some(known) = known.as_mut().and_then(|known| known.get_mut(&identity)) {
            known.repeats += 1;
            count(known.is_suppressed);
            return false;
        }
        let line = Line { finding, pid: std::process::id(), operations: finding.notes.iter().map(resolve).collect() };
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
    pub fn count(&self, kind: Kind) -> u64 {
        self.counts[kind as usize].load(Ordering::Relaxed)
    }

    /// Says how often findings came again.
    pub fn sum_up(&self) {
        let mut repeats = BTreeMap::<_, u64>::new();
        for known in self.known.lock().iter().flat_map(|known| known.values()) {
            if known.repeats > 0 && !known.is_suppressed {
                *repeats.entry((known.kind.name(), known.call)).or_default() += known.repeats;
            }
        }
        let counts: Vec<_> =
            repeats.iter().map(|((kind, call), count)| format!("{count} of {kind} in {call}")).collect();
        if !counts.is_empty() {
            say(&format!("repeats that were not shown: {}", counts.join(", ")));
        }
    }
}

fn resolve(note: &Note) -> Operation<'_> {
    let Note { what, call, stream, .. } = note;
    let (stream, stack) = (stream.map(|stream| stream.number), stack::resolve(&note.addresses()));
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
            (0..)
                .zip(stack)
                .for_each(|(depth, frame)| _ = write!(text, "\n    #{depth} {}", show::escape(&frame.to_string())));
        }
        fix.iter().for_each(|fix| _ = write!(text, "\n  fix: {fix}"));
        text
    }
}

/// One write to a file opened for appending, so that processes can share it and a crash loses nothing.
pub fn append_line(path: &Path, line: &impl Serialize) -> std::io::Result<()> {
    let text = json::escape(serde_json::to_string(line)?) + "\n";
    OpenOptions::new().append(true).create(true).open(path)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::Severity;

    fn overrun(bytes: u32) -> Finding {
        let message = format!("{bytes} bytes past \"the\" end");
        Finding::new(Kind::OutOfBounds, Severity::Error, "copy", message).whatever_the_numbers()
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
        assert_eq!((reporter.count(Kind::OutOfBounds), reporter.count(Kind::Race)), (2, 0));
    }

    #[test]
    fn any_text_stays_one_line_of_plain_json() {
        let (file, text) = (tempfile::NamedTempFile::new().unwrap(), "\"}\n\x1b[2J\u{9b}1m\x7f\u{202e}模");
        append_line(file.path(), &text).unwrap();
        let line = std::fs::read_to_string(file.path()).unwrap();
        input::mangle::assert_plain(line.strip_suffix('\n').unwrap());
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }

    #[test]
    fn nothing_is_found_when_checks_are_off() {
        let reporter = Reporter::new(&Options { check: CheckLevel::Off, ..Options::default() }).unwrap();
        reporter.report(&overrun(4));
        assert_eq!(reporter.count(Kind::OutOfBounds), 0);
    }
}
