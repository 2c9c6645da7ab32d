//! All that is known of a run, read from the lines that its processes wrote.

use std::collections::BTreeMap;

use check::record::Record;
use check::recording::Recording;
use check::{Note, Origin, Severity, TestNote};
use serde::{Deserialize, Serialize};

/// What a finding means for its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    Fails,
    Passes,
    /// The program has counted it, and so made it on purpose.
    Counted,
}

impl Verdict {
    pub fn of(severity: Severity, is_strict: bool) -> Self {
        if is_strict || severity == Severity::Error { Self::Fails } else { Self::Passes }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Peak {
    pub server: usize,
    /// As in `Houmo device`, and `2`.
    pub noun: String,
    pub number: u32,
    pub bytes: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    /// The command, for a shell.
    pub command: String,
    pub test: Option<String>,
    pub machine: String,
    /// `None` until the run is over.
    pub status: Option<u8>,
    pub findings: Vec<(Record, Verdict)>,
    /// Counted by kind.
    pub suppressed: BTreeMap<String, usize>,
    pub tests: Vec<TestNote>,
    /// What the processes that a signal ended were waiting for.
    pub stops: Vec<(Origin, String)>,
    /// By process. One that began to record and sent nothing has `None`.
    pub recordings: BTreeMap<u32, Option<Recording>>,
    pub peaks: Vec<Peak>,
    /// The runs inside this one, each of which has its own machine and status.
    pub inner: Vec<Results>,
}

/// The line by which a run tells the one around it.
#[derive(Serialize, Deserialize)]
pub struct InnerRun<R> {
    pub inner: R,
}

/// `words` as a shell would take them.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    // It refuses only a NUL, which no argument can have.
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    Vec::from_iter(words.into_iter().map(|word| quote(word.as_ref()))).join(" ")
}

/// The test, or else the command.
pub fn name_of(origin: &Origin) -> String {
    origin.test.clone().unwrap_or_else(|| command_line(&origin.command))
}

impl Results {
    pub fn read(lines: &[u8], is_strict: bool) -> Self {
        let mut reader = Reader { is_strict, ..Reader::default() };
        for line in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            if let Ok(note) = serde_json::from_slice(line) {
                reader.note(note);
            } else if let Ok(record) = serde_json::from_slice(line) {
                reader.finding(record);
            } else if let Ok(InnerRun { inner }) = serde_json::from_slice(line) {
                reader.results.inner.push(inner);
            } else {
                // A finding that was cut short must not let the run pass.
                let message = "a process was ended while it wrote this".to_owned();
                reader.finding(Record {
                    kind: "unreadable".into(),
                    call: "a record".into(),
                    message,
                    ..Record::default()
                });
            }
        }
        reader.results
    }

    /// The test that the whole run is, or else its command.
    pub fn name(&self) -> &str {
        self.test.as_deref().unwrap_or(&self.command)
    }

    /// This run, and all inside it.
    pub fn runs(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.inner.iter().flat_map(Self::runs)).collect()
    }

    /// Whether a finding of its own processes fails it.
    pub fn fails(&self) -> bool {
        self.findings.iter().any(|(_, verdict)| *verdict == Verdict::Fails)
    }
}

#[derive(Default)]
struct Reader {
    results: Results,
    is_strict: bool,
    /// By process and kind, the positions of the findings that the program may yet count.
    open: BTreeMap<(u32, String), Vec<usize>>,
    /// The same by test and kind.
    of_tests: BTreeMap<(String, String), Vec<usize>>,
    /// By process, kind and severity, the position of the last finding.
    latest: BTreeMap<(u32, String, &'static str), usize>,
}

impl Reader {
    fn finding(&mut self, record: Record) {
        let Record { origin: Origin { pid, .. }, severity, .. } = record;
        let position = self.results.findings.len();
        self.open.entry((pid, record.kind.clone())).or_default().push(position);
        if let Some(test) = &record.origin.test {
            self.of_tests.entry((test.clone(), record.kind.clone())).or_default().push(position);
        }
        self.latest.insert((pid, record.kind.clone(), severity.name()), position);
        self.results.findings.push((record, Verdict::of(severity, self.is_strict)));
    }

    fn note(&mut self, note: Note) {
        let Results { findings, suppressed, tests, stops, recordings, .. } = &mut self.results;
        match note {
            Note::Counted { pid, kind } => {
                for position in self.open.remove(&(pid, kind)).unwrap_or_default() {
                    findings[position].1 = Verdict::Counted;
                }
            }
            Note::Repeated { pid, kind, severity } => {
                let latest = self.latest.get(&(pid, kind.clone(), severity.name()));
                if let Some(&position) = latest.filter(|&&position| findings[position].1 == Verdict::Counted) {
                    findings[position].1 = Verdict::of(severity, self.is_strict);
                    self.open.entry((pid, kind)).or_default().push(position);
                }
            }
            Note::Expected { test, kind } => {
                for position in self.of_tests.remove(&(test, kind)).unwrap_or_default() {
                    findings[position].1 = Verdict::Counted;
                    let Record { origin, kind, .. } = &findings[position].0;
                    self.open.entry((origin.pid, kind.clone())).or_default().retain(|&other| other != position);
                }
            }
            Note::Suppressed { kind } => *suppressed.entry(kind).or_default() += 1,
            Note::Test(test) => {
                // Any finding fails its case, and the program can no longer take that back.
                let pid = test.origin.pid;
                for (_, positions) in self.open.range_mut((pid, String::new())..).take_while(|(key, _)| key.0 == pid) {
                    let is_own = |position: &mut usize| findings[*position].0.origin.test == test.origin.test;
                    for position in Vec::from_iter(positions.extract_if(.., is_own)) {
                        findings[position].1 = Verdict::Fails;
                    }
                }
                tests.push(test);
            }
            Note::Stopped { origin, text } => stops.push((origin, text)),
            Note::Records { pid } => _ = recordings.entry(pid).or_default(),
            Note::Recording(recording) => _ = recordings.insert(recording.origin.pid, Some(recording)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEAK: &str = r#"{"kind":"leak","severity":"warning","pid":1,"test":"a"}"#;
    const COUNT: &str = r#"{"counted":{"pid":1,"kind":"leak"}}"#;
    const REPEAT: &str = r#"{"repeated":{"pid":1,"kind":"leak","severity":"warning"}}"#;
    const END: &str = r#"{"test":{"origin":{"pid":1,"test":"a"},"seconds":1}}"#;

    fn verdict(lines: &[&str]) -> Verdict {
        Results::read(lines.join("\n").as_bytes(), false).findings[0].1
    }

    #[test]
    fn a_warning_fails_its_case_unless_the_case_has_counted_it() {
        assert_eq!(verdict(&[LEAK]), Verdict::Passes);
        assert_eq!(verdict(&[LEAK, END, COUNT]), Verdict::Fails);
        assert_eq!(verdict(&[LEAK, COUNT, END]), Verdict::Counted);
        assert_eq!(verdict(&[LEAK, COUNT, REPEAT, END]), Verdict::Fails);
    }

    #[test]
    fn a_framework_excuses_only_the_test_and_the_kind_that_it_names() {
        let expected = |test, kind| format!(r#"{{"expected":{{"test":"{test}","kind":"{kind}"}}}}"#);
        assert_eq!(verdict(&[LEAK, END, &expected("a", "leak")]), Verdict::Counted);
        assert_eq!(verdict(&[LEAK, &expected("a", "leak"), END]), Verdict::Counted);
        assert_eq!(verdict(&[LEAK, END, &expected("b", "leak"), &expected("a", "race")]), Verdict::Fails);
    }

    #[test]
    fn a_line_that_was_cut_short_is_an_error() {
        assert_eq!(verdict(&[&LEAK[..20]]), Verdict::Fails);
    }
}
