//! Where findings go.

use std::collections::BTreeMap;
use std::path::Path;

use input::options::{CheckLevel, Options, var};
use input::show;

use crate::json_lines::LineFile;
use crate::record::Record;
use crate::report::{self, Document, ensure_report};
use crate::stack::Resolver;
use crate::stderr::{self, hash, say, say_once};
use crate::tally::Tally;
use crate::test_case::{TestCase, TestFailure};
use crate::timed_mutex::TimedMutex;
use crate::{Finding, FindingKind, Note, Origin, Severity, SourceRoot, Suppressions, TestNote, annotation, origin};

/// Beyond this many different findings, new ones are reported but not remembered.
const REMEMBERED: usize = 100_000;

/// Sends each new finding to stderr and to the report files, and counts them all.
pub struct Reporter {
    level: CheckLevel,
    is_strict: bool,
    /// The process is there to fail, so its findings go only to stderr.
    is_death_test: bool,
    test_of_process: Option<String>,
    report: Option<LineFile>,
    /// Where `npushim run` reads findings, and [`Note`]s.
    run_file: Option<LineFile>,
    suppressions: Suppressions,
    history: TimedMutex<History>,
    tally: Tally,
}

/// Whether a finding was written, which repeats and suppressed ones are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    No,
    Yes,
    AsFirstError,
}

#[derive(Default)]
struct History {
    process: u32,
    /// By identity.
    known: BTreeMap<u64, Known>,
    has_error: bool,
    resolver: Resolver,
    case: Option<TestCase>,
}

impl History {
    /// A forked child has findings of its own.
    fn of_this_process(&mut self) -> &mut Self {
        if self.process != std::process::id() {
            self.process = std::process::id();
            self.known.clear();
            self.has_error = false;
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

/// `is_checked` says that a launcher has found the file writable, if perhaps for another user.
fn open_report(path: &Path, is_checked: bool) -> Result<LineFile, String> {
    if let Some(document) = Document::of(path) {
        return Err(format!(
            "{}: a program cannot write {path:?} by itself, since {} is written when a whole run is over; use \
             `npushim run --report FILE`, or name a .jsonl file here and convert that with `npushim report`",
            var::REPORT,
            document.name()
        ));
    }
    let open = || {
        ensure_report(path)?;
        let file = LineFile::new(path);
        if is_checked { Ok(file) } else { file.check().map(|()| file) }
    };
    open().map_err(|error| format!("{}: cannot add to {path:?}: {error}", var::REPORT))
}

impl Reporter {
    /// Fails if the suppressions cannot be read, or the report cannot be added to.
    pub fn new(options: &Options) -> Result<Self, String> {
        let suppressions = options.suppressions.as_deref().map(Suppressions::load).transpose()?.unwrap_or_default();
        let is_death_test = origin::is_death_test();
        let report = options.report.as_deref().filter(|_| !is_death_test);
        Ok(Self {
            level: options.check,
            is_strict: options.strict,
            is_death_test,
            test_of_process: origin::test_of_process(options),
            report: report.map(|path| open_report(path, options.run_findings.is_some())).transpose()?,
            run_file: options.run_findings.as_deref().filter(|_| !is_death_test).map(LineFile::new),
            suppressions,
            history: TimedMutex::default(),
            tally: Tally::default(),
        })
    }

    /// Runs `body` with the history locked, so that reports do not mingle. Without the history, every finding counts
    /// as new: a repeat costs less than a lost finding.
    fn with_history<R>(&self, body: impl FnOnce(&mut History) -> R) -> R {
        self.history.with(|history| body(history.unwrap_or(&mut History::default()).of_this_process()))
    }

    pub fn report(&self, finding: &Finding) -> Written {
        if self.level == CheckLevel::Off {
            return Written::No;
        }
        self.with_history(|history| self.report_unless_known(finding, history))
    }

    fn report_unless_known(&self, finding: &Finding, history: &mut History) -> Written {
        let Finding { kind, severity, call, .. } = *finding;
        let stacks: Vec<_> = finding.involved.iter().map(|involved| involved.addresses()).collect();
        let test = self.test(history);
        // Each test and each rank answers for its own.
        let identity = hash((finding.identity(&stacks), finding.rank, &test, history.case.as_ref().map(|it| it.began)));
        if let Some(known) = history.known.get_mut(&identity) {
            known.repeats += 1;
            if !known.is_suppressed && self.tally.add(kind, severity) {
                self.note(&Note::Repeated { pid: history.process, kind: kind.name().to_owned(), severity });
            }
            if let Some(case) = &mut history.case {
                case.repeat(identity);
            }
            return Written::No;
        }
        let origin = Origin::of_this_process(test);
        let record = report::record(finding, &stacks, origin, &mut history.resolver, &self.suppressions);
        if history.known.len() < REMEMBERED {
            history.known.insert(identity, Known { kind, call, is_suppressed: record.is_none(), repeats: 0 });
        }
        let Some(record) = record else {
            self.note(&Note::Suppressed { kind: kind.name().to_owned() });
            return Written::No;
        };
        self.tally.add(kind, severity);
        if let Some(case) = &mut history.case {
            case.add(identity, kind, &record);
        }
        self.write(&record);
        let is_first_error = severity == Severity::Error && !std::mem::replace(&mut history.has_error, true);
        if is_first_error && !self.is_death_test { Written::AsFirstError } else { Written::Yes }
    }

    fn write(&self, record: &Record) {
        for file in self.files() {
            complain(file, file.append(record));
        }
        stderr::write(&format!("npushim: {}: {}", record.severity.name(), record.text()));
        if self.run_file.is_none() && !self.is_death_test && annotation::are_wanted() {
            annotation::write(record, record.severity, &SourceRoot::find());
        }
    }

    fn test(&self, history: &History) -> Option<String> {
        let case = history.case.as_ref().map(|case| case.name.clone());
        case.or_else(origin::test_of_pytest).or_else(|| self.test_of_process.clone())
    }

    /// This process, and the test that it is as a whole.
    pub fn origin(&self) -> Origin {
        Origin::of_this_process(self.test_of_process.clone())
    }

    /// Says on stderr, and to the launcher, what a signal has interrupted.
    pub fn stopped(&self, text: String) {
        let origin = Origin::of_this_process(self.with_history(|history| self.test(history)));
        stderr::write(&format!("npushim: {text}"));
        self.note(&Note::Stopped { origin, text });
    }

    fn files(&self) -> impl Iterator<Item = &LineFile> {
        self.report.iter().chain(&self.run_file)
    }

    pub fn note(&self, note: &Note) {
        if let Some(file) = &self.run_file {
            complain(file, file.append(note));
        }
    }

    /// Findings belong to the test case `name` from now on.
    pub fn begin_case(&self, name: String) {
        self.with_history(|history| history.case = Some(TestCase::new(name)));
    }

    /// Ends the test case, and gives its findings but those that it has counted.
    pub fn end_case(&self) -> Vec<TestFailure> {
        let Some(case) = self.with_history(|history| history.case.take()) else { return Vec::new() };
        let origin = Origin::of_this_process(Some(case.name.clone()));
        self.note(&Note::Test(TestNote { origin, seconds: case.began.elapsed().as_secs_f64() }));
        case.failures()
    }

    /// Findings of `kind` so far, repeats included. They are now the program's to judge, and fail nothing.
    pub fn hand_over(&self, kind: FindingKind) -> u64 {
        // Locked, so that the run's file has findings and notes in the tally's order.
        self.with_history(|history| {
            if self.tally.hand_over(kind) {
                self.note(&Note::Counted { pid: history.process, kind: kind.name().to_owned() });
                if let Some(case) = &mut history.case {
                    case.hand_over(kind);
                }
            }
            self.tally.count(kind)
        })
    }

    /// Whether this process must not end with success. It says why, unless `npushim run` will, and is safe in a
    /// signal handler.
    pub fn fails_the_process(&self) -> bool {
        let reason = if self.is_death_test {
            return false;
        } else if self.tally.has_uncounted(Severity::Error) {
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
        assert_eq!(line.as_object_mut().unwrap().remove("command").unwrap(), json!(Vec::from_iter(std::env::args())));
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
    fn each_case_fails_by_its_own_findings_unless_it_counts_them() {
        let reporter = Reporter::new(&Options::default()).unwrap();
        let failures = |steps: &str| {
            reporter.begin_case("case".to_owned());
            for step in steps.split(' ') {
                match step {
                    "overrun" => _ = reporter.report(&overrun(4)),
                    "count" => _ = reporter.hand_over(FindingKind::OutOfBounds),
                    _ => {}
                }
            }
            reporter.end_case().len()
        };
        let cases = ["overrun", "nothing", "overrun overrun", "overrun count", "overrun count overrun"];
        assert_eq!(cases.map(failures), [1, 0, 1, 0, 1]);
    }

    #[test]
    fn nothing_is_found_when_checks_are_off() {
        let reporter = Reporter::new(&Options { check: CheckLevel::Off, ..Options::default() }).unwrap();
        reporter.report(&overrun(4));
        assert_eq!(reporter.hand_over(FindingKind::OutOfBounds), 0);
    }
}
