//! The files that a run writes. Each replaces only a file of its own kind, and only once all is ready.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use check::Document;
use check::trace::TraceFile;
use input::options::{Backend, var};

use crate::files;
use crate::report::document;
use crate::report::results::{Results, command_line};
use crate::sdk::Variables;
use crate::settings::{BehaviourFlags, RunSettings};

/// Refuses a file that the trace or a report may not replace, and touches nothing.
pub fn check(settings: &RunSettings, flags: &BehaviourFlags) -> Result<()> {
    let report = settings.options.report.as_deref();
    report.map(|path| check_report(path, settings)).transpose()?;
    for path in &settings.documents {
        refuse_source("--report", path, settings)?;
        document::check(path)?;
        // The variable may be set for all the runs of a CI job, and must lose none of their findings.
        ensure!(
            !flags.report.is_empty() || !document::has_content(path),
            "{} adds to a report, and nothing can be added to {path:?}; remove it, or replace it with --report, or \
             collect several runs in a .jsonl file for `npushim report`",
            var::REPORT
        );
    }
    let Some(path) = &settings.options.trace else { return Ok(()) };
    refuse_source("--trace", path, settings)?;
    let mut reports = report.into_iter().chain(settings.documents.iter().map(AsRef::as_ref));
    ensure!(
        !reports.any(|report| report == path || files::is_same(report, path)),
        "--trace and --report name the same file"
    );
    // A file that has content stays as it is when it is opened to be continued.
    if path.metadata().is_ok_and(|metadata| metadata.len() > 0) { open_trace(path, true) } else { Ok(()) }
}

/// Readies the trace and the reports. That of JSON Lines stays open, so that the reader of a pipe waits for the whole run.
pub fn start(settings: &RunSettings, flags: &BehaviourFlags, unfinished: &Results) -> Result<Option<File>> {
    let options = &settings.options;
    if let Some(path) = &options.trace {
        let is_inherited = flags.trace.is_none() && options.run_findings.is_some();
        open_trace(path, is_inherited)?;
    }
    document::begin_all(&settings.documents, unfinished)?;
    options.report.as_deref().map(|path| open_report(path, !flags.report.is_empty())).transpose()
}

/// Says in `results` what was run, and on what.
pub fn label(results: Results, command: &[OsString], settings: &RunSettings) -> Results {
    let machine = match settings.options.backend {
        Backend::Sim => settings.machine.to_string(),
        Backend::Vendor => "the vendor's libraries".to_owned(),
    };
    let command = command_line(command.iter().map(|word| word.to_string_lossy()));
    Results { command, test: settings.options.test.clone(), machine, ..results }
}

/// Has the processes record their memory and streams, if a page is to show them.
pub fn variables(settings: &RunSettings) -> Variables {
    let has_page = settings.documents.iter().any(|path| Document::of(path) == Some(Document::Html));
    Vec::from_iter(has_page.then(|| (var::RUN_RECORD, "1".into())))
}

fn open_trace(path: &Path, continued: bool) -> Result<()> {
    TraceFile::open(path, continued).map(drop).with_context(|| format!("cannot write the trace {path:?}"))
}

/// Refuses what [`open_report`] would, and touches nothing.
fn check_report(path: &Path, settings: &RunSettings) -> Result<()> {
    refuse_source("--report", path, settings)?;
    let checked = files::check_writable(path).and_then(|()| check::ensure_report(path));
    checked.with_context(|| format!("cannot write the report {path:?}"))
}

/// The flag starts a report afresh. The variable adds to it, since it may be set for all the runs of a CI job.
fn open_report(path: &Path, is_from_flag: bool) -> Result<File> {
    let open = || -> io::Result<File> {
        let file = File::options().append(true).create(true).open(path)?;
        if is_from_flag && path.is_file() && !is_our_output(path) {
            check::ensure_report(path)?;
            file.set_len(0)?;
        }
        Ok(file)
    };
    open().with_context(|| format!("cannot write the report {path:?}"))
}

/// As `/dev/stdout` is, with a log behind it.
fn is_our_output(path: &Path) -> bool {
    ["/proc/self/fd/1", "/proc/self/fd/2"].iter().any(|output| files::is_same(path, output.as_ref()))
}

/// An empty file of suppressions or faults would pass for an empty output.
fn refuse_source(flag: &str, path: &Path, settings: &RunSettings) -> Result<()> {
    let is_source = settings.sources.iter().any(|source| files::is_same(path, source));
    ensure!(!is_source, "{flag} would overwrite {path:?}, which this run reads");
    Ok(())
}
