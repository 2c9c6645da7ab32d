//! `npushim sweep`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail};
use check::fault::FaultRule;
use check::fault::journal::JournalEntry;
use indicatif::{ProgressBar, ProgressStyle};
use input::options::{CheckLevel, var};
use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

use super::faults;
use super::job::LaunchedJob;
use crate::output::{counted, verdict};
use crate::sdk::SdkTree;
use crate::settings::{BehaviourFlags, RunSettings, TargetFlags};
use crate::wait::restore_sigchld;

/// Failing one of these leaks by itself, whatever the program does.
const RELEASING: [&str; 4] = ["free", "destroy", "release", "unregister"];

const AFTER_HELP: &str = "\
The program runs once as it is, and then once for each call that can fail, under --check all and with its output
hidden. Any exit status is fine. A run is listed if it crashes, hangs, leaks, or has a finding that the first had not.

The exit status is 1 if any run is listed.

Examples:
  npushim sweep -- ./my_test
  npushim sweep --function 'aclrtMalloc*' --code 207001 -- ./my_test";

/// Fail each of a program's calls in turn, and list the runs that crash, hang or leak
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, args_override_self = true)]
#[command(mut_arg("check", |arg| arg.hide(true)))]
pub struct Sweep {
    /// Fail only these functions; * stands for any characters
    #[arg(long, value_name = "NAME", default_value = "*")]
    function: String,
    /// The status that the failed call returns [default: its API's internal error]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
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

fn seconds(text: &str) -> Result<Duration> {
    Some(Duration::try_from_secs_f64(text.parse()?)?).filter(|time| !time.is_zero()).context("it must be above 0")
}

struct Outcome {
    /// `None` if it hung.
    status: Option<ExitStatus>,
    journal: Vec<JournalEntry>,
    /// Each finding's kind and call.
    findings: BTreeSet<(String, String, String)>,
}

impl Outcome {
    fn abnormal_end(&self) -> Option<String> {
        let Some(status) = self.status else { return Some("hung".to_owned()) };
        let number = status.signal()?;
        Some(format!(
            "crashed with {}",
            Signal::try_from(number).map_or(format!("signal {number}"), |name| name.to_string())
        ))
    }

    /// What went wrong after `call` had failed.
    fn trouble(&self, call: &str, first: &Self) -> Option<String> {
        let releases = RELEASING.iter().any(|word| call.to_lowercase().contains(word));
        let new = self.findings.difference(&first.findings).filter(|(kind, ..)| !(releases && kind == "leak"));
        let describe = |(kind, call, _): &(String, String, String)| match kind.as_str() {
            "leak" => format!("leaked memory of {call}"),
            _ => format!("{kind} in {call}"),
        };
        let troubles: Vec<_> = self.abnormal_end().into_iter().chain(new.map(describe)).collect();
        (!troubles.is_empty()).then(|| troubles.join(", "))
    }
}

impl Sweep {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let mut settings = RunSettings::read(&self.target, &self.behaviour)?;
        let sdk = SdkTree::locate()?;
        let options = &mut settings.options;
        if options.fault.is_some() || options.trace.is_some() || options.report.is_some() {
            bail!("a sweep takes no fault, trace or report; repeat one of its runs with `npushim run --fault`");
        }
        options.check = CheckLevel::All;
        let never = self.rule(u64::MAX)?;
        faults::check(std::slice::from_ref(&never), options.backend, &sdk)?;

        restore_sigchld()?;
        let started = Instant::now();
        let first = self.run(&never, &settings, &sdk, self.timeout)?;
        if let Some(end) = first.abnormal_end() {
            bail!("{:?} {end} without any fault", self.command[0]);
        }
        let timeout = self.timeout.unwrap_or(Duration::from_secs(5) + 5 * started.elapsed());
        let expected = faults::occasions(&never, &first.journal).unwrap_or(0);
        // It is drawn only on a terminal, and wiped when it is dropped.
        let style = ProgressStyle::with_template("[{bar:40}] {pos}/{len}")?.progress_chars("# ");
        let progress = ProgressBar::new(expected).with_style(style);
        let mut runs = 0;
        let mut listed = 0;
        // The count may differ from run to run, so the sweep ends when the fault no longer fires.
        loop {
            progress.set_length(expected.max(runs + 1));
            progress.set_position(runs);
            let rule = self.rule(runs + 1)?;
            let outcome = self.run(&rule, &settings, &sdk, Some(timeout))?;
            let Some(JournalEntry::Fired { call, stack, .. }) =
                outcome.journal.iter().find(|entry| matches!(entry, JournalEntry::Fired { .. }))
            else {
                break;
            };
            runs += 1;
            let place = stack.first().cloned().unwrap_or_default();
            if let Some(trouble) = outcome.trouble(call, &first) {
                listed += 1;
                let repeat = format!("to repeat: --check all --fault '{}'", rule.text);
                progress.suspend(|| writeln!(out, "{trouble}, after {call} failed in {place}\n    {repeat}"))?;
            }
        }
        drop(progress);
        if runs == 0 {
            bail!("{:?} made no call that matches {:?} and can fail", self.command[0], self.function);
        }
        writeln!(out, "{} failed in turn: {} went wrong", counted(runs as usize, "call"), counted(listed, "run"))?;
        Ok(verdict(listed == 0))
    }

    fn rule(&self, nth: u64) -> Result<FaultRule> {
        let code = self.code.as_ref().map(|code| format!(",code={code}")).unwrap_or_default();
        format!("fail:{},nth={nth}{code}", self.function).parse().map_err(Error::msg)
    }

    fn run(
        &self,
        rule: &FaultRule,
        settings: &RunSettings,
        sdk: &SdkTree,
        timeout: Option<Duration>,
    ) -> Result<Outcome> {
        let mut job = LaunchedJob::create()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).envs(sdk.variables(settings.options.backend)?).envs(settings.variables()?);
        command.envs(job.variables()).env(var::FAULT, &rule.text);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        // SAFETY: one system call, which is allowed between fork and exec.
        unsafe { command.pre_exec(|| Ok(set_pdeathsig(Signal::SIGKILL)?)) };
        let mut child = command.spawn().with_context(|| format!("cannot run {:?}", self.command[0]))?;
        let status = match timeout {
            Some(timeout) => child.wait_timeout(timeout)?,
            None => Some(child.wait()?),
        };
        if status.is_none() {
            killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL)?;
            child.wait()?;
        }
        Ok(Outcome { status, journal: job.faults()?, findings: job.findings()?.sources })
    }
}
