//! Counts the findings of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, BufRead};

use serde::Deserialize;

use crate::output::counted;

#[derive(Deserialize)]
struct Line {
    kind: String,
    severity: String,
    #[serde(default)]
    call: String,
    pid: u32,
}

/// Errors and warnings, counted by kind.
#[derive(Default)]
pub struct Findings {
    errors: BTreeMap<String, usize>,
    warnings: BTreeMap<String, usize>,
    processes: BTreeSet<u32>,
    /// Each kind with the calls that it was found in.
    pub sources: BTreeSet<(String, String)>,
}

impl Findings {
    pub fn read(lines: impl BufRead) -> io::Result<Self> {
        let mut findings = Self::default();
        for line in lines.split(b'\n') {
            let (counts, kind) = match serde_json::from_slice(&line?) {
                Ok(Line { kind, severity, call, pid }) => {
                    findings.sources.insert((kind.clone(), call));
                    findings.processes.insert(pid);
                    (if severity == "warning" { &mut findings.warnings } else { &mut findings.errors }, kind)
                }
                // A finding that was cut short must not let the run pass.
                Err(_) => (&mut findings.errors, "unreadable".to_owned()),
            };
            *counts.entry(kind).or_default() += 1;
        }
        Ok(findings)
    }

    pub fn any(&self) -> bool {
        self.fail(true)
    }

    pub fn fail(&self, strict: bool) -> bool {
        !self.errors.is_empty() || (strict && !self.warnings.is_empty())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |(noun, counts): (&str, &BTreeMap<String, usize>)| {
            let kinds: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {}", kind.escape_debug())).collect();
            (!kinds.is_empty()).then(|| format!("{} ({})", counted(counts.values().sum(), noun), kinds.join(", ")))
        };
        let parts: Vec<_> =
            [("error", &self.errors), ("warning", &self.warnings)].into_iter().filter_map(describe).collect();
        write!(out, "found {}", parts.join(" and "))?;
        match self.processes.len() {
            0 | 1 => Ok(()),
            processes => write!(out, " in {processes} processes"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(kind: &str, severity: &str, pid: u32) -> String {
        format!(
            "{}\n",
            serde_json::json!({"kind": kind, "severity": severity, "message": "m", "call": "c", "pid": pid})
        )
    }

    #[test]
    fn the_summary_counts_by_severity_and_kind() {
        let lines =
            [line("race", "error", 1), line("leak", "warning", 1), line("race", "error", 2), line("fork", "error", 2)];
        let summary = Findings::read(lines.concat().as_bytes()).unwrap().to_string();
        assert_eq!(summary, "found 3 errors (1 fork, 2 race) and 1 warning (1 leak) in 2 processes");
    }

    #[test]
    fn a_line_that_was_cut_short_is_an_error() {
        let findings = Findings::read(&line("leak", "warning", 1).as_bytes()[..20]).unwrap();
        assert!(findings.fail(false));
    }
}
