//! `npushim sweep`. A first run gives the [`plan`], each call of which gets a [`trial`]; the [`listing`] has the results.

mod found;
mod listing;
mod plan;
mod process;
mod progress;
mod trial;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail, ensure};
use check::fault::SiteId;
use input::options::{CheckLevel, var};
use input::quote;

use super::{faults, layout, outputs};
use crate::output::{counted, say, verdict};
use crate::report::results::Results;
use crate::report::{document, summary};
use crate::sdk::SdkTree;
use crate::settings::{BehaviourFlags, RunSettings, TargetFlags};
use crate::wait::restore_sigchld;
use listing::Listing;
use plan::Plan;
use process::{End, Outcome, Runner};
use progress::Progress;
use trial::{FaultTemplate, Trials};

const AFTER_HELP: &str = "\
The program runs once as it is, and then once for each of the first two and last two calls of each call site, under
--check all and with its output hidden. Any exit status is fine. A site is listed if a run crashes, hangs, or has a leak
or another finding that the first had not.

The exit status is 1 if any site is listed, or could not be tried.

Examples:
  npushim sweep -- ./my_test
  npushim sweep -j 8 --every-call --report sweep.sarif -- ./my_test
  npushim sweep -n 2 -- ./my_distributed_test
  npushim sweep --function 'aclrtMalloc*' --code 207001 -- ./my_test";

/// Fail a program's calls in turn, and list the call sites where it then crashes, hangs or leaks
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, args_override_self = true)]
#[command(mut_args = hide_unused)]
pub struct Sweep {
    /// Fail only these functions; * stands for any characters
    #[arg(long, value_name = "NAME", default_value = "*")]
    function: String,
    /// The status that the failed call returns [default: its API's internal error]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
    /// Fail every call, not only the first two and last two of each call site
    #[arg(long)]
    every_call: bool,
    /// Make N runs at a time
    #[arg(short = 'j', long, value_name = "N", default_value = "1")]
    jobs: NonZeroU32,
    /// Start N ranks, and fail the call in one of them
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..=layout::MAX_RANKS))]
    ranks: Option<u32>,
    /// When a run counts as hung [default: 5, plus 5 times the first run's]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    behaviour: BehaviourFlags,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Keeps out of the help those options of `run` that a sweep sets itself or has no use for.
fn hide_unused(option: clap::Arg) -> clap::Arg {
    let is_unused = ["check", "strict", "halt", "fault", "trace"].contains(&option.get_id().as_str());
    if is_unused { option.hide(true) } else { option }
}

fn seconds(text: &str) -> Result<Duration> {
    Some(Duration::try_from_secs_f64(text.parse()?)?).filter(|time| !time.is_zero()).context("it must be above 0")
}

impl Sweep {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let settings = self.settings()?;
        let sdk = SdkTree::locate()?;
        let template = FaultTemplate { function: &self.function, code: self.code.as_deref() };
        let listing_rule = template.rule(&format!("site={}", SiteId::LIST));
        faults::check(&[listing_rule.parse().map_err(Error::msg)?], settings.options.backend, &sdk)?;
        outputs::check(&settings, &self.behaviour)?;

        let own = vec![(var::REPORT, OsString::new()), (var::RUN_SWEEP, "1".into())];
        let variables = [sdk.variables(settings.options.backend)?, settings.variables()?, own].concat();
        let runner = Runner::new(&self.command, self.ranks, variables)?;
        restore_sigchld()?;
        let started = Instant::now();
        let first = runner.run(&listing_rule, self.timeout)?;
        let timeout = self.timeout.unwrap_or_else(|| self.default_timeout(started.elapsed()));
        let plan = Plan::new(&first.journal, self.every_call);
        self.judge_first(&first, &plan)?;

        let mut results = outputs::label(Results::default(), &self.command, &settings);
        let report = outputs::start(&settings, &self.behaviour, &results)?;
        let mut flags = settings.flags()?;
        flags.extend(self.ranks.iter().flat_map(|ranks| ["-n".into(), ranks.to_string().into()]));
        let mut listing = Listing::new(out, report, &flags);
        let trials = Trials { runner: &runner, template, plan: &plan, first: &first, timeout };
        self.try_all(&trials, &mut listing)?;
        let passes = listing.finish(&plan)?;
        results.findings = listing.into_findings();
        results.status = Some(u8::from(!passes));
        summary::annotate(&results);
        document::write_all(&settings.documents, &results).map(|()| verdict(passes))
    }

    fn settings(&self) -> Result<RunSettings> {
        ensure!(!self.function.contains([',', ';']), "--function takes one name, not {}", quote(&self.function));
        let is_all = self.behaviour.check.is_none_or(|level| level == CheckLevel::All);
        ensure!(is_all, "a sweep always runs under --check all");
        if self.behaviour.strict {
            say("--strict has no effect on a sweep, which always lists new warnings");
        }
        let mut behaviour = self.behaviour.clone();
        behaviour.check = Some(CheckLevel::All);
        let settings = RunSettings::read(&self.target, &behaviour)?;
        if settings.options.fault.is_some() || settings.options.trace.is_some() || settings.options.halt {
            bail!("a sweep takes no fault or trace, and does not halt; repeat one of its runs with `npushim run`");
        }
        Ok(settings)
    }

    /// Runs that share a core take longer.
    fn default_timeout(&self, first: Duration) -> Duration {
        let cores = thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        Duration::from_secs(5) + 5 * first * self.jobs.get().div_ceil(cores)
    }

    /// Refuses to go on from a run with no fault that cannot serve for comparison.
    fn judge_first(&self, first: &Outcome, plan: &Plan) -> Result<()> {
        let program = &self.command[0];
        let End::Exited(status) = first.end else {
            let stacks: String = first.hung_threads().iter().map(|line| format!("\n{line}")).collect();
            bail!("{program:?} {} without any fault{stacks}", first.end);
        };
        if plan.sites.is_empty() {
            bail!("{program:?} exited with {status}, and made no call that matches {:?} and can fail", self.function);
        }
        if !first.findings.is_empty() {
            let findings = counted(first.findings.len(), "finding");
            say(format_args!("left out: {findings} of the run with no fault; see `npushim run --check all`"));
        } else if status != 0 {
            say(format_args!("the run with no fault exited with {status}; only the calls that it made are tried"));
        }
        Ok(())
    }

    /// Lists the sites in the plan's order, each as soon as its runs are done.
    fn try_all(&self, trials: &Trials, listing: &mut Listing<impl Write>) -> Result<()> {
        let sites = &trials.plan.sites;
        let calls = sites.iter().flat_map(|site| site.chosen.iter().map(move |call| (site, call)));
        let total = calls.clone().count();
        let queue = Mutex::new(calls.enumerate());
        let next = || queue.lock().ok()?.next();
        let mut progress = Progress::start(total, sites.len())?;
        thread::scope(|scope| {
            // Once the receiver has gone, each worker stops after its run.
            let (sender, receiver) = mpsc::channel();
            for _ in 0..total.min(self.jobs.get() as usize) {
                let sender = sender.clone();
                let work = move || {
                    while let Some((index, (site, call))) = next()
                        && sender.send((index, trials.try_call(site, call))).is_ok()
                    {}
                };
                thread::Builder::new().spawn_scoped(scope, work).context("cannot start a thread; lower -j")?;
            }
            drop(sender);
            let mut done = BTreeMap::new();
            let mut start = 0;
            for site in sites {
                let mut results = Vec::new();
                for index in start..start + site.chosen.len() {
                    while !done.contains_key(&index) {
                        let (index, trial) = receiver.recv().context("the sweep was cut short")?;
                        done.insert(index, trial?);
                        progress.advance();
                    }
                    results.extend(done.remove(&index));
                }
                start += site.chosen.len();
                progress.suspend(|| listing.add(site, &results))?;
            }
            Ok(())
        })
    }
}
