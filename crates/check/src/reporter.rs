use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use options::{CheckLevel, Options};
use serde::Serialize;

use crate::stderr::{Seen, say, say_once};
use crate::{Finding, Kind};

/// Sends each new finding to stderr and to the report files, and counts them all.
pub struct Reporter {
    level: CheckLevel,
    files: Vec<PathBuf>,
    seen: Seen,
    counts: [AtomicU64; Kind::ALL.len()],
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    pid: u32,
}

impl Reporter {
    pub fn new(options: &Options) -> Self {
        // The program may change its directory before the first finding.
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let files = options.report.iter().chain(&options.run_findings).map(absolute).collect();
        Self { level: options.check, files, seen: Seen::new(), counts: Default::default() }
    }

    pub fn report(&self, finding: &Finding) {
        if self.level == CheckLevel::Off {
            return;
        }
        let Finding { kind, severity, message, call, identity } = finding;
        self.counts[*kind as usize].fetch_add(1, Ordering::Relaxed);
        if !self.seen.is_new((kind, call, identity)) {
            return;
        }
        say(&format!("{}: {} in {call}: {message}", severity.name(), kind.name()));
        for path in &self.files {
            if let Err(error) = append(path, &Line { finding, pid: std::process::id() }) {
                say_once(path, &format!("cannot add the finding to {}: {error}", path.display()));
            }
        }
    }

    /// Findings of `kind` so far, repeats included.
    pub fn count(&self, kind: Kind) -> u64 {
        self.counts[kind as usize].load(Ordering::Relaxed)
    }
}

/// One write to a file opened for appending, so that processes can share it and a crash loses nothing.
fn append(path: &Path, line: &Line) -> std::io::Result<()> {
    let mut text = serde_json::to_vec(line)?;
    text.push(b'\n');
    OpenOptions::new().append(true).create(true).open(path)?.write_all(&text)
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
        let reporter = Reporter::new(&Options { report: Some(file.path().into()), ..Options::default() });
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
    fn nothing_is_found_when_checks_are_off() {
        let reporter = Reporter::new(&Options { check: CheckLevel::Off, ..Options::default() });
        reporter.report(&overrun(4));
        assert_eq!(reporter.count(Kind::OutOfBounds), 0);
    }
}
