//! Where findings go.

use std::collections::BTreeMap;

use input::options::{CheckLevel, Options, var};
use input::show;
use serde::{Deserialize, Serialize};

use crate::json_lines::LineFile;
use crate::report::{Line, ensure_report};
use crate::stack::Resolver;
use crate::stderr::{self, say, say_once};
use crate::tally::Tally;
use crate::timed_mutex::TimedMutex;
use crate::{Finding, FindingKind, Severity, Suppressions};

/// Beyond this many different findings, new ones are reported but not remembered.
const REMEMBERED: usize = 100_000;

/// Sends each new finding to stderr and to the report files, and counts them all.
pub struct Reporter {
    level: CheckLevel,
    is_strict: bool,
    report: Option<LineFile>,
    /// Where `npushim run` reads findings, and [`Note`]s about them.
    run_file: Option<LineFile>,
    suppressions: Suppressions,
    history: TimedMutex<History>,
    tally: Tally,
}

/// What a line of the run's file says, under the key `note`, of a process's findings of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Note {
    /// The program has counted those so far.
    Counted,
    /// One has come again since then.
    Repeated,
    Suppressed,
}

#[derive(Default)]
struct History {
    process: u32,
    /// By identity.
    known: BTreeMap<u64, Known>,
    resolver: Resolver,
}

impl History {
    /// A forked child has findings of its own.
    fn of_this_process(&mut self) -> &mut Self {
        if self.process != std::process::id() {
            self.process = std::process::id();
            self.known.clear();
        }
        self
    }
}

struct Known {
    kind: FindingKind,
    call: &'static str,
    is_suppressed: bool,
    repeats: u64,
}

impl Reporter {
    /// Fails if the suppressions cannot be read, or the report's file is some other file.
    pub fn new(options: &Options) -> Result<Self, String> {
        let suppressions = options.suppressions.as_deref().map(Suppressions::load).transpose()?.unwrap_or_default();
        if let Some(path) = &options.report {
            ensure_report(path).map_err(|error| format!("{}: cannot add to {path:?}: {error}", var::REPORT))?;
        }
        Ok(Self {
            level: options.check,
            is_strict: options.strict,
            report: options.report.as_deref().map(LineFile::new),
            run_file: options.run_findings.as_deref().map(LineFile::new),
            suppressions,
            history: TimedMutex::default(),
            tally: Tally::default(),
        })
    }

    /// Says whether the finding was written, which repeats and suppressed ones are not.
    pub fn report(&self, finding: &Finding) -> bool {
        if self.level == CheckLevel::Off {
            return false;
        }
        // Locked throughout, so that reports do not mingle. Without the history, every finding counts as new: a
        // repeat costs less than a lost finding.
        self.history.with(|history| {
            self.report_unless_known(finding, history.unwrap_or(&mut History::default()).of_this_process())
        })
    }

    fn report_unless_known(&self, finding: &Finding, history: &mut History) -> bool {
        let Finding { kind, severity, call, .. } = *finding;
        let stacks: Vec<_> = finding.involved.iter().map(|involved| involved.addresses()).collect();
        let identity = finding.identity(&stacks);
        if let Some(known) = history.known.get_mut(&identity) {
            known.repeats += 1;
            if !known.is_suppressed && self.tally.add(kind, severity) {
                self.note(Note::Repeated, kind, Some(severity));
            }
            return false;
        }
        let line = Line::new(finding, &stacks, &mut history.resolver);
        let is_suppressed = line.is_covered_by(&self.suppressions);
        if history.known.len() < REMEMBERED {
            history.known.insert(identity, Known { kind, call, is_suppressed, repeats: 0 });
        }
        if is_suppressed {
            self.note(Note::Suppressed, kind, Some(severity));
            return false;
        }
        self.tally.add(kind, severity);
        for file in self.files() {
            complain(file, file.append(&line));
        }
        stderr::write(&line.text());
        true
    }

    fn files(&self) -> impl Iterator<Item = &LineFile> {
        self.report.iter().chain(&self.run_file)
    }

    fn note(&self, note: Note, kind: FindingKind, severity: Option<Severity>) {
        if let Some(file) = &self.run_file {
            let line = serde_json::json!({"note": note, "kind": kind, "severity": severity, "pid": std::process::id()});
            complain(file, file.append(&line));
        }
    }

    /// Findings of `kind` so far, repeats included. They are now the program's to judge, and fail nothing.
    pub fn hand_over(&self, kind: FindingKind) -> u64 {
        // Locked, so that the run's file has findings and notes in the tally's order.
        self.history.with(|_| {
            if self.tally.hand_over(kind) {
                self.note(Note::Counted, kind, None);
            }
            self.tally.count(kind)
        })
    }

    /// Whether this process must not end with success. It says why, unless `npushim run` will, and is safe in a
    /// signal handler.
    pub fn fails_the_process(&self) -> bool {
        let reason = if self.tally.has_uncounted(Severity::Error) {
            "npushim: the exit status is 66 because of the errors above\n"
        } else if self.is_strict && self.tally.has_uncounted(Severity::Warning) {
            "npushim: the exit status is 66 because of the warnings above, and NPUSHIM_STRICT\n"
        } else {
            return false;
        };
        if self.run_file.is_none() {
            stderr::write(reason);
        }
        true
    }

    /// Writes what could not be written before, and says what was not shown.
    pub fn sum_up(&self) {
        for file in self.files() {
            complain(file, file.flush());
        }
        let mut repeats = BTreeMap::<_, u64>::new();
        let mut suppressed = BTreeMap::<_, u64>::new();
        self.history.with(|history| {
            for known in history.into_iter().flat_map(|history| history.of_this_process().known.values()) {
                if known.is_suppressed {
                    *suppressed.entry(known.kind.name()).or_default() += 1;
                } else if known.repeats > 0 {
                    *repeats.entry((known.kind.name(), known.call)).or_default() += known.repeats;
                }
            }
        });
        if !repeats.is_empty() {
            let counts: Vec<_> =
                repeats.iter().map(|((kind, call), count)| format!("{count} of {kind} in {call}")).collect();
            say(&format!("repeats that were not shown: {}", counts.join(", ")));
        }
        if !suppressed.is_empty() && self.run_file.is_none() {
            let total: u64 = suppressed.values().sum();
            let plural = if total == 1 { "" } else { "s" };
            let counts: Vec<_> = suppressed.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
            say(&format!("suppressed {total} finding{plural} ({})", counts.join(", ")));
        }
    }
}

fn complain(file: &LineFile, outcome: std::io::Result<()>) {
    if let Err(error) = outcome {
        say_once(&file.path, &format!("cannot add the finding to {}: {error}", show::path(&file.path)));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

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

        ensure_report(file.path()).unwrap();
        let mut line: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        line.as_object_mut().unwrap().remove("signature").unwrap();
        let message = "4 bytes past \"the\" end";
        let pid = std::process::id();
        assert_eq!(
            line,
            json!({"kind": "out-of-bounds", "severity": "error", "message": message, "call": "copy", "pid": pid})
        );
        assert_eq!((reporter.hand_over(FindingKind::OutOfBounds), reporter.hand_over(FindingKind::Race)), (2, 0));
    }

    #[test]
    fn only_what_the_program_has_not_counted_fails_it() {
        let reporter = Reporter::new(&Options::default()).unwrap();
        reporter.report(&overrun(4));
        reporter.hand_over(FindingKind::Race);
        assert!(reporter.fails_the_process());
        reporter.hand_over(FindingKind::OutOfBounds);
        assert!(!reporter.fails_the_process());
        reporter.report(&overrun(4));
        assert!(reporter.fails_the_process());
    }

    #[test]
    fn nothing_is_found_when_checks_are_off() {
        let reporter = Reporter::new(&Options { check: CheckLevel::Off, ..Options::default() }).unwrap();
        reporter.report(&overrun(4));
        assert_eq!(reporter.hand_over(FindingKind::OutOfBounds), 0);
    }
}
