//! Counts the findings of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, BufRead};

use check::Note;
use serde::Deserialize;

use crate::output::counted;

/// How many findings' first lines are kept, and how many of those the summary shows.
const KEPT: usize = 1000;
const SHOWN: usize = 5;

#[derive(Deserialize)]
struct Line {
    kind: String,
    severity: Option<String>,
    /// Makes the line a note about findings, and not one itself.
    note: Option<Note>,
    #[serde(default)]
    call: String,
    #[serde(default)]
    message: String,
    pid: u32,
}

/// Errors and warnings, counted by kind.
#[derive(Default)]
pub struct Findings {
    errors: BTreeMap<String, usize>,
    warnings: BTreeMap<String, usize>,
    processes: BTreeSet<u32>,
    suppressed: BTreeMap<String, usize>,
    /// The process and kind of the findings that no program has counted, and whether they are warnings.
    uncounted: BTreeSet<(u32, String, bool)>,
    /// The first findings, each under its key of `uncounted`.
    headlines: Vec<((u32, String, bool), String)>,
}

impl Findings {
    pub fn read(lines: impl BufRead) -> io::Result<Self> {
        let mut findings = Self::default();
        for line in lines.split(b'\n') {
            match serde_json::from_slice(&line?) {
                Ok(line) => findings.add(line),
                // A finding that was cut short must not let the run pass.
                Err(_) => {
                    *findings.errors.entry("unreadable".to_owned()).or_default() += 1;
                    findings.uncounted.insert((0, String::new(), false));
                }
            }
        }
        Ok(findings)
    }

    fn add(&mut self, Line { kind, severity, note, call, message, pid }: Line) {
        let is_warning = severity.as_deref() == Some("warning");
        match note {
            Some(Note::Suppressed) => *self.suppressed.entry(kind).or_default() += 1,
            Some(Note::Repeated) => _ = self.uncounted.insert((pid, kind, is_warning)),
            Some(Note::Counted) => {
                self.uncounted.remove(&(pid, kind.clone(), false));
                self.uncounted.remove(&(pid, kind, true));
            }
            None => {
                if self.headlines.len() < KEPT {
                    let headline = format!("{kind} in {call}: {}", message.lines().next().unwrap_or_default());
                    self.headlines.push(((pid, kind.clone(), is_warning), input::show::escape(&headline)));
                }
                self.processes.insert(pid);
                self.uncounted.insert((pid, kind.clone(), is_warning));
                let counts = if is_warning { &mut self.warnings } else { &mut self.errors };
                *counts.entry(kind).or_default() += 1;
            }
        }
    }

    /// Whether there is anything to sum up.
    pub fn any(&self) -> bool {
        [&self.errors, &self.warnings, &self.suppressed].iter().any(|counts| !counts.is_empty())
    }

    /// The first line of the first few findings that fail the run, for when a test runner has hidden their reports.
    pub fn headlines(&self, strict: bool) -> impl Iterator<Item = &str> {
        let failing = self.headlines.iter().filter(move |(key, _)| (strict || !key.2) && self.uncounted.contains(key));
        failing.take(SHOWN).map(|(_, headline)| headline.as_str())
    }

    pub fn fail(&self, strict: bool) -> bool {
        self.uncounted.iter().any(|&(_, _, is_warning)| strict || !is_warning)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |(noun, counts): (&str, &BTreeMap<String, usize>)| {
            let kinds: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {}", kind.escape_debug())).collect();
            (!kinds.is_empty()).then(|| format!("{} ({})", counted(counts.values().sum(), noun), kinds.join(", ")))
        };
        let found: Vec<_> =
            [("error", &self.errors), ("warning", &self.warnings)].into_iter().filter_map(describe).collect();
        let mut clauses = Vec::new();
        if !found.is_empty() {
            let mut clause = format!("found {}", found.join(" and "));
            if self.processes.len() > 1 {
                clause += &format!(" in {} processes", self.processes.len());
            }
            if self.uncounted.is_empty() {
                clause += ", which the program counted itself";
            }
            clauses.push(clause);
        }
        clauses.extend(describe(("finding", &self.suppressed)).map(|counts| format!("suppressed {counts}")));
        out.write_str(&clauses.join("; "))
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
