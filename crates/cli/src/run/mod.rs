//! `npushim run`.

mod child;
mod faults;
mod findings;
mod job;
mod layout;
mod ranks;
mod relay;
mod rpath;
mod sweep;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use check::trace::TraceFile;
use input::file;
use input::options::Options;

use crate::files;
use crate::output::say;
use crate::sdk::{SdkTree, Variables};
use crate::settings::{BehaviourFlags, RunSettings, TargetFlags};
use child::{Supervisor, exit_status};
use job::LaunchedJob;
use ranks::Ranks;
pub use sweep::Sweep;

pub const FINDINGS: u8 = 66;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const MAX_RANKS: i64 = 1024;

const AFTER_HELP: &str = "\
Each option but -n is also an environment variable: --vendor-path is NPUSHIM_VENDOR_PATH. A flag wins over its variable.

The exit status is the program's, or 66 if that was 0 and there was an error finding (with --strict, any finding).

Examples:
  npushim run -- ./my_test
  npushim run --machine m50 --strict --report findings.jsonl -- ctest -j8
  npushim run -n 8 -- ./my_distributed_test
  npushim run --schedule random:7 -- ./my_test
  npushim run --check all --trace trace.json --fault fail:aclrtMalloc,nth=2 -- ./my_test
  npushim run --backend vendor --vendor-path /usr/local/Ascend/cann -- ./my_test";

/// Run a program and its children on one machine, and sum up their findings
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, args_override_self = true)]
pub struct RunCommand {
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    behaviour: BehaviourFlags,
    /// Start N ranks, each with RANK, LOCAL_RANK, WORLD_SIZE and RANK_TABLE_FILE
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_RANKS))]
    ranks: Option<u32>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl RunCommand {
    pub fn execute(self) -> Result<ExitCode> {
        let settings = RunSettings::read(&self.target, &self.behaviour)?;
        let options = &settings.options;
        let sdk = SdkTree::locate()?;
        let mut job = LaunchedJob::create()?;
        let (program, arguments) = self.command.split_first().context("no program was given")?;
        let common = [sdk.variables(options.backend)?, settings.variables()?, job.variables()].concat();
        let own = self.ranks.map_or(Ok(vec![Vec::new()]), |ranks| layout::variables(ranks, &settings, &mut job))?;
        let command = |own: Variables| {
            let mut command = Command::new(program);
            command.args(arguments).envs(common.clone()).envs(own);
            command
        };
        let mut commands: Vec<_> = own.into_iter().map(command).collect();

        faults::check(&settings.faults, options.backend, &sdk)?;
        for (flag, path) in [("--trace", &options.trace), ("--report", &options.report)] {
            if let Some(path) = path {
                refuse_to_overwrite(flag, path, &settings)?;
            }
        }
        if let Some(path) = &options.trace {
            self.start_trace(path, options)?;
        }
        // Held open, so that a reader at the end of a pipe waits for the whole run.
        let _report = options.report.as_deref().map(|path| self.start_report(path, options)).transpose()?;
        rpath::warn(program, &sdk);

        let supervisor = Supervisor::new()?;
        let started = match &mut commands[..] {
            [only] => {
                supervisor.spawn(only).map(|child| Ok(exit_status(supervisor.wait(child)?, &format!("{program:?}"))))
            }
            several => Ranks::start(&supervisor, several).map(|ranks| ranks.wait(&supervisor)),
        };
        let status = match started {
            Ok(status) => status?,
            Err(error) => return Ok(ExitCode::from(explain_failed_start(program, &error))),
        };

        let findings = job.findings()?;
        let unfired = faults::unfired(&settings.faults, &job.faults()?);
        unfired.iter().for_each(say);
        if findings.any() {
            say(&findings);
            findings.headlines(options.strict).for_each(|headline| say(format_args!("  {headline}")));
        }
        let fails = findings.fail(options.strict) || (options.strict && !unfired.is_empty());
        Ok(ExitCode::from(if status == 0 && fails { FINDINGS } else { status }))
    }

    /// Empties the trace, unless it was inherited from an enclosing run.
    fn start_trace(&self, path: &Path, options: &Options) -> Result<()> {
        let inherited = self.behaviour.trace.is_none() && options.run_findings.is_some();
        let is_report = options.report.as_deref().is_some_and(|report| report == path || files::is_same(report, path));
        ensure!(!is_report, "--trace and --report name the same file");
        TraceFile::open(path, inherited).map(drop).with_context(|| format!("cannot write the trace {path:?}"))
    }

    /// Empties the report, unless it was inherited from an enclosing run.
    fn start_report(&self, path: &Path, options: &Options) -> Result<File> {
        let inherited = self.behaviour.report.is_none() && options.run_findings.is_some();
        let file = File::options().write(true).create(true).truncate(!inherited).open(path);
        file.with_context(|| format!("cannot write the report {path:?}"))
    }
}

/// Catches `npushim run --report ./program argument`, where the report's name was forgotten.
fn refuse_to_overwrite(flag: &str, path: &Path, settings: &RunSettings) -> Result<()> {
    let is_program = file::starts_with(path, &object::elf::ELFMAG) || file::starts_with(path, b"#!");
    ensure!(!is_program, "{flag} would overwrite {path:?}, which is a program");
    let is_source = settings.sources.iter().any(|source| files::is_same(path, source));
    ensure!(!is_source, "{flag} would overwrite {path:?}, which this run reads");
    Ok(())
}

/// Says why `program` did not start, and gives the status that a shell would.
fn explain_failed_start(program: &OsStr, error: &io::Error) -> u8 {
    let is_only_here = Path::new(program).is_file() && !program.as_encoded_bytes().contains(&b'/');
    let hint = if is_only_here { "; put ./ before its name" } else { "" };
    say(format_args!("cannot run {program:?}: {error}{hint}"));
    if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE }
}
