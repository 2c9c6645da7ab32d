//! `npushim run`.

mod child;
mod faults;
mod fronts;
mod job;
mod layout;
mod outputs;
mod parent;
mod processes;
mod program;
mod ranks;
mod relay;
mod rpath;
mod sweep;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use input::options::{Backend, var};

use crate::output::say;
use crate::report::results::Results;
use crate::report::{document, summary};
use crate::sdk::{SdkTree, Variables};
use crate::settings::{BehaviourFlags, RunSettings, TargetFlags};
pub use child::FINDINGS;
use child::{Supervisor, exit_status};
use fronts::Fronts;
use job::LaunchedJob;
use outputs::label;
use ranks::Ranks;
pub use sweep::Sweep;

const AFTER_HELP: &str = "\
Each option but -n and --summary is also an environment variable: --vendor-path is NPUSHIM_VENDOR_PATH. A flag wins over its variable.

The exit status is the program's, or 66 if that was 0 and there was an error finding (with --strict, any finding).

Examples:
  npushim run -- ./my_test
  npushim run --machine m50 --strict --report findings.jsonl -- ctest -j8
  npushim run --check all --report npu.html --report npu.sarif -- ctest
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
    /// Start N ranks, each with RANK, LOCAL_RANK, WORLD_SIZE, MASTER_ADDR, MASTER_PORT and RANK_TABLE_FILE
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..=layout::MAX_RANKS))]
    ranks: Option<u32>,
    /// Sum up even a run without findings, with each device's peak
    #[arg(long)]
    summary: bool,
    /// The program is running already, and has started us
    #[arg(long, hide = true, conflicts_with = "ranks")]
    for_parent: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl RunCommand {
    pub fn execute(self) -> Result<ExitCode> {
        let settings = RunSettings::read(&self.target, &self.behaviour)?;
        let options = &settings.options;
        let sdk = SdkTree::locate()?;
        let mut job = LaunchedJob::create(job::chosen_id())?;
        let (program, arguments) = self.command.split_first().context("no program was given")?;
        let mut common =
            [sdk.variables(options.backend)?, settings.variables()?, outputs::variables(&settings), job.variables()]
                .concat();
        let _fronts = Fronts::prepare(&sdk, options, &mut common)?;
        // A sweep reads the journal while we run, and may kill us.
        common.retain(|&(name, _)| !(options.run_sweep && name == var::RUN_FAULTS));
        let own = self.ranks.map_or(Ok(vec![Vec::new()]), |ranks| layout::variables(ranks, &settings, &mut job))?;
        let command = |own: Variables| {
            let mut command = Command::new(program);
            command.args(arguments).envs(common.clone()).envs(own);
            command
        };
        let mut commands: Vec<_> = own.into_iter().map(command).collect();

        if options.backend == Backend::Vendor && self.target.machine.is_some() {
            say("--machine has no effect on the calls that the vendor backend forwards");
        }
        faults::check(&settings.faults, options.backend, &sdk)?;
        outputs::check(&settings, &self.behaviour)?;
        let search_path = common.iter().find(|(name, _)| *name == "PATH").map(|(_, list)| list.as_os_str());
        if !self.for_parent
            && (options.report.is_some() || !settings.documents.is_empty() || options.trace.is_some())
            && let Err(error) = program::check(program, search_path)
        {
            return Ok(ExitCode::from(program::explain_failed_start(program, &error)));
        }
        let _report = outputs::start(&settings, &self.behaviour, &label(Results::default(), &self.command, &settings))?;
        if self.for_parent {
            return self.conclude(&settings, &job, parent::serve(&common)?).map(ExitCode::from);
        }
        rpath::warn(program, &sdk);

        let supervisor = Supervisor::new()?;
        let started = match &mut commands[..] {
            [only] => {
                supervisor.spawn(only).map(|child| Ok(exit_status(supervisor.wait(child)?, &format!("{program:?}"))))
            }
            several => Ranks::start(&supervisor, several, options.halt).map(|ranks| ranks.wait(&supervisor)),
        };
        let status = match started {
            Ok(status) => status?,
            Err(error) => return Ok(ExitCode::from(program::explain_failed_start(program, &error))),
        };

        processes::stop_the_rest(&job, status);
        self.conclude(&settings, &job, status).map(ExitCode::from)
    }

    /// Sums up, writes the reports, and gives the run's status from the program's.
    fn conclude(&self, settings: &RunSettings, job: &LaunchedJob, status: u8) -> Result<u8> {
        let options = &settings.options;
        let mut results = label(Results::read(&job.finding_lines()?, options.strict), &self.command, settings);
        results.peaks = job.peaks(&settings.machine);
        // In a sweep, the journal is the sweep's.
        let unfired = if options.run_sweep { Vec::new() } else { faults::unfired(&settings.faults, &job.faults()?) };
        let fails = results.fails() || (options.strict && !unfired.is_empty());
        let status = *results.status.insert(if status == 0 && fails { FINDINGS } else { status });
        job.tell_enclosing_run(options, &results)?;
        unfired.iter().for_each(say);
        summary::print(&results, self.summary);
        if options.run_findings.is_none() {
            summary::annotate(&results);
        }
        document::write_all(&settings.documents, &results).map(|()| status)
    }
}
