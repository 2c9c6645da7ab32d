//! A sweep's results, site by site: as text, and as a report.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use check::record::{Operation, Record};
use check::stack::Frame;
use input::{json, show};
use serde_json::{Value, json};

use super::found::Found;
use super::plan::{AT_EACH_END, Plan, Site};
use super::process::End;
use super::trial::{ATTEMPTS, Reach, Trial, Trouble};
use crate::output::counted;
use crate::report::results::Verdict;

/// How many callers of a site, and places of a run's findings, are shown. The report has them all.
const SHOWN: usize = 4;

pub struct Listing<W> {
    out: W,
    report: Option<File>,
    records: Vec<Record>,
    /// The options of `npushim run` that all runs share, for a shell.
    flags: String,
    failed: usize,
    fewer_calls: usize,
    missed: usize,
    wrong_runs: usize,
    wrong_sites: usize,
}

fn for_shell(word: &[u8]) -> String {
    // It refuses only a NUL, which no argument can have.
    let quoted = shlex::bytes::try_quote(word).unwrap_or_default();
    String::from_utf8_lossy(&quoted).into_owned()
}

fn labels(trouble: &Trouble) -> Vec<String> {
    let end = (!matches!(trouble.end, End::Exited(_))).then(|| trouble.end.to_string());
    let findings: BTreeSet<_> = trouble.findings.iter().map(Found::label).collect();
    end.into_iter().chain(findings).collect()
}

fn place(site: &Site) -> &str {
    site.stack.first().map_or("an unknown place", String::as_str)
}

/// The frame that is shown as `function file:line`. Both names may have spaces.
fn frame(shown: &str) -> Frame {
    let source = || {
        let (rest, line) = shown.rsplit_once(':')?;
        let splits = rest.rmatch_indices(' ').map(|(space, _)| (&rest[..space], &rest[space + 1..]));
        let (function, file) = splits.clone().find(|(_, file)| Path::new(file).is_file()).or(splits.clone().next())?;
        let line = Some(line.parse().ok()?);
        Some(Frame { function: Some(function.to_owned()), file: Some(file.to_owned()), line, ..Frame::default() })
    };
    source().unwrap_or_else(|| Frame { function: Some(shown.to_owned()), ..Frame::default() })
}

impl<W: Write> Listing<W> {
    pub fn new(out: W, report: Option<File>, flags: &[OsString]) -> Self {
        let flags = Vec::from_iter(flags.iter().map(|flag| for_shell(flag.as_bytes()))).join(" ");
        Self {
            out,
            report,
            records: Vec::new(),
            flags,
            failed: 0,
            fewer_calls: 0,
            missed: 0,
            wrong_runs: 0,
            wrong_sites: 0,
        }
    }

    fn line(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "{}", show::escape(text))?)
    }

    /// Shows the site's worst run, and each other one that adds to what is shown.
    pub fn add(&mut self, site: &Site, trials: &[Trial]) -> Result<()> {
        let count = |reach| trials.iter().filter(|trial| trial.reach == reach).count();
        self.failed += count(Reach::Failed);
        self.fewer_calls += count(Reach::FewerCalls);
        let mut troubles: Vec<_> = trials.iter().flat_map(|trial| &trial.troubles).collect();
        self.wrong_runs += troubles.len();
        self.wrong_sites += usize::from(!troubles.is_empty());
        troubles.sort_by_key(|trouble| (matches!(trouble.end, End::Exited(_)), Reverse(trouble.findings.len())));
        let mut shown = BTreeSet::new();
        for (index, trouble) in troubles.iter().enumerate() {
            let before = shown.len();
            shown.extend(labels(trouble).into_iter().chain(trouble.findings.iter().filter_map(Found::place)));
            if shown.len() == before {
                continue;
            }
            if index == 0 {
                self.head(site, trouble, troubles.len())?;
            } else {
                let when = if trouble.has_fired { "" } else { ", before the call" };
                self.line(&format!("    also {}{when}", labels(trouble).join(", ")))?;
            }
            self.details(site, trouble)?;
        }
        let missed = count(Reach::Missed);
        if missed > 0 {
            self.missed += missed;
            let message = format!("{} in {} was not reached again in {ATTEMPTS} runs", site.function, place(site));
            self.line(&format!("not tried: {message}"))?;
            let record = json!({"kind": "not-tried", "severity": "error", "message": message, "call": site.function});
            self.record(record, site, std::process::id(), None)?;
        }
        Ok(())
    }

    fn head(&mut self, site: &Site, trouble: &Trouble, runs: usize) -> Result<()> {
        let function = &site.function;
        let when = if trouble.has_fired { format!("after {function} failed") } else { format!("before {function}") };
        self.line(&format!("{}, {when} in {}", labels(trouble).join(", "), place(site)))?;
        for caller in site.stack.iter().skip(1).take(SHOWN) {
            self.line(&format!("    called from {caller}"))?;
        }
        if site.calls > 1 {
            let runs = counted(runs, "run");
            self.line(&format!("    {runs} went wrong, with {} of its {} calls tried", site.chosen.len(), site.calls))?;
        }
        Ok(())
    }

    fn details(&mut self, site: &Site, trouble: &Trouble) -> Result<()> {
        let places: BTreeSet<_> = trouble.findings.iter().filter_map(Found::place).collect();
        for line in trouble.hung_threads.iter().chain(places.iter().take(SHOWN)) {
            self.line(&format!("    {line}"))?;
        }
        if places.len() > SHOWN {
            self.line(&format!("    and {} more", places.len() - SHOWN))?;
        }
        let repeat = format!("{} --fault {}", self.flags, for_shell(trouble.rule.as_bytes()));
        self.line(&format!("    to repeat: {repeat}"))?;

        let kind = match trouble.end {
            End::Exited(_) => None,
            End::Crashed(_) => Some("crash"),
            End::Hung => Some("hang"),
        };
        let message = [&[trouble.end.to_string()], &trouble.hung_threads[..]].concat().join("\n");
        let end =
            kind.map(|kind| json!({"kind": kind, "severity": "error", "message": message, "call": site.function}));
        for record in end.into_iter().chain(trouble.findings.iter().map(|found| found.0.clone())) {
            self.record(record, site, trouble.pid, Some(&repeat))?;
        }
        Ok(())
    }

    /// `pid` is for a record that has none.
    fn record(&mut self, mut record: Value, site: &Site, pid: u32, repeat: Option<&str>) -> Result<()> {
        if record["pid"].is_null() {
            record["pid"] = pid.into();
        }
        record["fault"] = json!({"call": site.function, "stack": site.stack, "repeat": repeat});
        let mut shown: Record = serde_json::from_value(record.clone())?;
        let stack = site.stack.iter().map(|shown| frame(shown)).collect();
        let what = if repeat.is_some() { "failure injected" } else { "called" }.to_owned();
        shown.operations.push(Operation { what, call: site.function.clone(), stack, ..Operation::default() });
        self.records.push(shown);
        let Some(report) = &mut self.report else { return Ok(()) };
        report.write_all((json::escape(record.to_string()) + "\n").as_bytes()).context("cannot write the report")
    }

    /// What was listed, each with the failed call as its last.
    pub fn into_findings(self) -> Vec<(Record, Verdict)> {
        self.records.into_iter().map(|record| (record, Verdict::Fails)).collect()
    }

    /// Sums up, and says whether the sweep passes.
    pub fn finish(&mut self, plan: &Plan) -> Result<bool> {
        let spared = plan.sites.iter().map(|site| site.calls as usize - site.chosen.len()).filter(|&calls| calls > 0);
        if spared.clone().next().is_some() {
            let calls = counted(spared.clone().sum(), "call");
            let sites = counted(spared.count(), "site");
            let ranks = if plan.has_ranks { " in the lowest and highest rank" } else { "" };
            let tried = format!("only the first {AT_EACH_END} and last {AT_EACH_END}{ranks} were tried");
            self.line(&format!("left out: {calls} of {sites}, where {tried}; --every-call tries all"))?;
        }
        if self.fewer_calls > 0 {
            let calls = counted(self.fewer_calls, "call");
            self.line(&format!("left out: {calls} of sites that made fewer calls than in the first run"))?;
        }
        let mut summary =
            format!("{} failed in turn: {} went wrong", counted(self.failed, "call"), counted(self.wrong_runs, "run"));
        if self.wrong_sites > 0 {
            summary += &format!(", at {} of {}", self.wrong_sites, counted(plan.sites.len(), "site"));
        }
        if self.missed > 0 {
            summary += &format!("; {} could not be tried", counted(self.missed, "call"));
        }
        self.line(&summary)?;
        Ok(self.wrong_runs == 0 && self.missed == 0)
    }
}
