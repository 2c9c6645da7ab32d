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

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, ensure};
use check::trace::TraceFile;
use input::options::Options;
use nix::sys::signal::Signal;

use crate::say;
use crate::sdk::{Sdk, Variables};
use crate::settings::{Behaviour, Settings, Target};
use child::Supervisor;
use job::Job;
use ranks::Ranks;
pub use sweep::Sweep;

pub const FINDINGS: u8 = 66;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const SIGNALLED: u8 = 128;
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
pub struct Run {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    behaviour: Behaviour,
    /// Start N ranks, each with RANK, LOCAL_RANK, WORLD_SIZE and RANK_TABLE_FILE
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_RANKS))]
    ranks: Option<u32>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let settings = Settings::read(&self.target, &self.behaviour)?;
        let options = &settings.options;
        let sdk = Sdk::locate()?;
        let mut job = Job::create()?;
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
        options.trace.as_deref().map(|path| self.start_trace(path, options)).transpose()?;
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
            Err(error) => {
                let hint =
                    if Path::new(program).is_file() && !is_path(program) { "; put ./ before its name" } else { "" };
                say(format_args!("cannot run {program:?}: {error}{hint}"));
                return Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound {
                    NOT_FOUND
                } else {
                    NOT_EXECUTABLE
                }));
            }
        };

        let (findings, unfired) = (job.findings()?, faults::unfired(&settings.faults, &job.faults()?));
        unfired.iter().for_each(say);
        if findings.any() {
            say(&findings);
        }
        let fails = findings.fail(options.strict) || (options.strict && !unfired.is_empty());
        Ok(ExitCode::from(if status == 0 && fails { FINDINGS } else { status }))
    }

    /// Empties the trace, unless it was inherited from an enclosing run.
    fn start_trace(&self, path: &Path, options: &Options) -> Result<()> {
        let inherited = self.behaviour.trace.is_none() && options.run_findings.is_some();
        ensure!(!is_input(path, options), "--trace would overwrite {path:?}, which is a program or the machine file");
        ensure!(options.report.as_deref() != Some(path), "--trace and --report name the same file");
        TraceFile::open(path, inherited).map(drop).with_context(|| format!("cannot write the trace {path:?}"))
    }

    /// Empties the report, unless it was inherited from an enclosing run.
    fn start_report(&self, path: &Path, options: &Options) -> Result<File> {
        let inherited = self.behaviour.report.is_none() && options.run_findings.is_some();
        ensure!(!is_input(path, options), "--report would overwrite {path:?}, which is a program or the machine file");
        let file = File::options().write(true).create(true).truncate(!inherited).open(path);
        file.with_context(|| format!("cannot write the report {path:?}"))
    }
}

/// Catches `npushim run --report ./program argument`, where the report's name was forgotten.
fn is_input(path: &Path, options: &Options) -> bool {
    let mut start = [0; 4];
    let is_program = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start == object::elf::ELFMAG || start.starts_with(b"#!"));
    is_program || options.machine.as_ref().is_some_and(|machine| same_file(path, machine.as_ref()))
}

fn same_file(left: &Path, right: &Path) -> bool {
    fs::canonicalize(left).is_ok_and(|left| fs::canonicalize(right).is_ok_and(|right| left == right))
}

/// Whether a program's name is used as it is, and not looked up on `PATH`.
fn is_path(program: &OsString) -> bool {
    program.as_encoded_bytes().contains(&b'/')
}

/// The status as a shell gives it. The shell no longer sees a crash, so it is announced here.
fn exit_status(status: ExitStatus, who: &str) -> u8 {
    let Some(number) = status.signal() else { return status.code().unwrap_or_default() as u8 };
    match Signal::try_from(number) {
        Ok(Signal::SIGINT | Signal::SIGPIPE) => {}
        Ok(signal) => say(format_args!("{who} was ended by {signal}")),
        Err(_) => say(format_args!("{who} was ended by signal {number}")),
    }
    SIGNALLED + number as u8
}
