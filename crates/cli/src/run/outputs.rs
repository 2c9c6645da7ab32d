//! The files that a run writes. Each replaces only a file of its own kind, and only once all is ready.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use check::trace::TraceFile;
use input::options::Options;
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};

use crate::files;
use crate::settings::{BehaviourFlags, RunSettings};

/// Refuses a file that the trace or the report may not replace, and touches nothing.
pub fn check(settings: &RunSettings) -> Result<()> {
    let report = settings.options.report.as_deref();
    report.map(|path| check_report(path, settings)).transpose()?;
    let Some(path) = &settings.options.trace else { return Ok(()) };
    refuse_source("--trace", path, settings)?;
    let is_report = report.is_some_and(|report| report == path || files::is_same(report, path));
    ensure!(!is_report, "--trace and --report name the same file");
    // A file that has content stays as it is when it is opened to be continued.
    if path.metadata().is_ok_and(|metadata| metadata.len() > 0) { open_trace(path, true) } else { Ok(()) }
}

/// Readies the trace and the report. The report stays open, so that the reader of a pipe waits for the whole run.
pub fn start(options: &Options, flags: &BehaviourFlags) -> Result<Option<File>> {
    if let Some(path) = &options.trace {
        let is_inherited = flags.trace.is_none() && options.run_findings.is_some();
        open_trace(path, is_inherited)?;
    }
    options.report.as_deref().map(|path| open_report(path, flags.report.is_some())).transpose()
}

fn open_trace(path: &Path, continued: bool) -> Result<()> {
    TraceFile::open(path, continued).map(drop).with_context(|| format!("cannot write the trace {path:?}"))
}

/// Refuses what [`open_report`] would, and touches nothing.
pub fn check_report(path: &Path, settings: &RunSettings) -> Result<()> {
    refuse_source("--report", path, settings)?;
    let check = || -> io::Result<()> {
        if path.is_dir() {
            return Err(Errno::EISDIR.into());
        }
        let directory = path.parent().filter(|_| !path.exists());
        access(directory.unwrap_or(path), AccessFlags::W_OK)?;
        check::ensure_report(path)
    };
    check().with_context(|| format!("cannot write the report {path:?}"))
}

/// The flag starts a report afresh. The variable adds to it, since it may be set for all the runs of a CI job.
pub fn open_report(path: &Path, is_from_flag: bool) -> Result<File> {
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
