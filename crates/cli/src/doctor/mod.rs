//! `npushim doctor`.

mod probe;

use std::env;
use std::io::{Read, Seek, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anstyle::AnsiColor;
use anyhow::{Context, Result, bail, ensure};
use input::options::{Backend, var};
use machine::{Machine, Size};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use wait_timeout::ChildExt;

use crate::files;
use crate::output::{counted, verdict};
use crate::sdk::SdkTree;
use crate::settings::{BehaviourFlags, RunSettings, TargetFlags};
use crate::wait::restore_sigchld;
pub use probe::Probe;

/// Real drivers can take many seconds to start a device.
const PROBE_TIMEOUT: Duration = Duration::from_secs(120);
const REINSTALL: &str = "Build or unpack the SDK tree again, on a system no newer than this one.";

/// One file from each part of the tree.
const REQUIRED: &[&str] = &[
    "set_env.sh",
    "include/acl/acl.h",
    "include/tcim/tcim_runtime.h",
    "include/tiling/tiling_api.h",
    "lib64/libascendcl.so",
    "lib64/libacl_rt.so",
    "lib64/libtcim_runtime_lite.so",
    "lib64/libtiling_api.a",
];

const AFTER_HELP: &str = "\
It reads the same environment variables as `npushim run`. The exit status is 1 if a check fails.

Examples:
  npushim doctor --machine machine.toml
  npushim doctor --network eth0
  npushim doctor --backend vendor";

/// Check the installation and the options, and copy data to a device and back
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Doctor {
    #[command(flatten)]
    target: TargetFlags,
}

struct Report<'a, W> {
    out: &'a mut W,
    failures: usize,
}

impl<W: Write> Report<'_, W> {
    /// Prints a check's outcome, with `advice` if it failed.
    fn check(&mut self, topic: &str, outcome: Result<String>, advice: &str) -> Result<()> {
        let (mark, colour, text) = match outcome {
            Ok(seen) => ("ok", AnsiColor::Green, seen),
            Err(error) => {
                self.failures += 1;
                ("FAIL", AnsiColor::Red, format!("{error:#}\n{advice}"))
            }
        };
        let style = colour.on_default();
        // Each line starts with our own words, whatever a path or a child's output holds.
        for (index, line) in text.trim().split('\n').map(input::show::escape).enumerate() {
            match index {
                0 => writeln!(self.out, "{style}{mark:4}{style:#}  {topic:9}  {line}")?,
                _ => writeln!(self.out, "{:15}| {line}", "")?,
            }
        }
        Ok(())
    }
}

impl Doctor {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        restore_sigchld()?;
        let mut report = Report { out, failures: 0 };
        self.examine(&mut report)?;
        match report.failures {
            0 => writeln!(report.out, "All checks passed.")?,
            failures => writeln!(report.out, "{} failed.", counted(failures, "check"))?,
        }
        Ok(verdict(report.failures == 0))
    }

    fn examine(&self, report: &mut Report<impl Write>) -> Result<()> {
        let sdk = match SdkTree::locate() {
            Ok(sdk) => sdk,
            Err(error) => return report.check("tree", Err(error), ""),
        };
        if let Err(error) = sdk.check_place() {
            return report.check("tree", Err(error), "");
        }
        report.check("tree", tree(&sdk), REINSTALL)?;
        report.check("libraries", probe("libraries", Ok), REINSTALL)?;

        let settings = match RunSettings::read(&self.target, &BehaviourFlags::default()) {
            Ok(settings) => settings,
            Err(error) => return report.check("options", Err(error), "Correct that, and run the doctor again."),
        };
        let RunSettings { options, machine, .. } = &settings;
        let chosen = format!("backend {}, check {}, schedule {}", options.backend, options.check, options.schedule);
        report.check("options", Ok(chosen), "")?;
        let advice = match options.backend {
            Backend::Sim => {
                report.check("machine", Ok(machine.to_string()), "")?;
                report.check("limits", limits(machine), "Raise the limit, or lower `memory` in a machine file.")?;
                "Check the limits above, ASCEND_RT_VISIBLE_DEVICES, TCIM_BACKEND and TCIM_FORCE_BACKEND."
            }
            Backend::Vendor => {
                "Check --vendor-path, and that the vendor's own tools see a device. For a Houmo host, give --machine m50."
            }
        };

        let configure = |mut command: Command| {
            // The doctor's own calls do not belong in the user's report or trace, and must not fail on purpose.
            command.envs(sdk.variables(options.backend)?).envs(settings.variables()?);
            command.env_remove(var::REPORT).env_remove(var::TRACE).env_remove(var::FAULT);
            Ok(command)
        };
        if options.network.is_some() && options.backend == Backend::Sim {
            report.check("network", probe("network", configure), "docs/guide/several-hosts.md has the set-up.")?;
        }
        if machine.ascend.is_some() {
            report.check("acl", probe("acl", configure), advice)?;
            if let Some(python) = python() {
                let mut command = configure(Command::new(python))?;
                command.args(["-c", include_str!("pytorch.py")]);
                // torch_npu's warnings come before the verdict.
                let seen = output_of(command).map(|printed| printed.lines().last().unwrap_or_default().to_owned());
                report.check("pytorch", seen, "docs/guide/pytorch.md has the set-up.")?;
            }
        }
        // A real host seldom has both vendors' cards, as the default machine does.
        if machine.houmo.is_some() && (options.backend == Backend::Sim || options.machine.is_some()) {
            report.check("tcim", probe("tcim", configure), advice)?;
        }
        if options.backend == Backend::Sim {
            report.check("onnx", probe("engine", configure), "docs/guide/models.md has the set-up.")?;
        }
        Ok(())
    }
}

fn tree(sdk: &SdkTree) -> Result<String> {
    let missing: Vec<_> = REQUIRED.iter().copied().filter(|file| !sdk.path(file).exists()).collect();
    ensure!(missing.is_empty(), "{:?} lacks {}", sdk.path(""), missing.join(", "));
    Ok(input::show::path(&sdk.path("")))
}

/// Simulated device memory is address space backed by a file in memory, so both limits count it.
fn limits(machine: &Machine) -> Result<String> {
    let memories =
        machine.ascend.iter().map(|ascend| ascend.memory).chain(machine.houmo.iter().map(|houmo| houmo.memory));
    let memory = memories.max().unwrap_or_default();
    let mut low = Vec::new();
    for (resource, flag) in [(Resource::RLIMIT_AS, "ulimit -v"), (Resource::RLIMIT_FSIZE, "ulimit -f")] {
        let (limit, _) = getrlimit(resource)?;
        if limit != RLIM_INFINITY && limit < memory {
            low.push(format!("`{flag}` allows {}", Size(limit)));
        }
    }
    ensure!(low.is_empty(), "{}, so allocations fail before a device's {} is full", low.join(" and "), Size(memory));
    Ok(format!("`ulimit -v` and `ulimit -f` allow a device's {}", Size(memory)))
}

/// The Python that the user's shell would start, if it runs at all.
fn python() -> Option<&'static str> {
    let runs = |name: &&str| Command::new(name).arg("--version").output().is_ok_and(|output| output.status.success());
    ["python3", "python"].into_iter().find(runs)
}

/// Runs a [`Probe`] in a child process.
fn probe(name: &str, configure: impl Fn(Command) -> Result<Command>) -> Result<String> {
    let mut command = configure(Command::new(env::current_exe()?))?;
    command.args(["probe", name]);
    output_of(command)
}

/// All that `command` printed, which is the error if it failed.
fn output_of(mut command: Command) -> Result<String> {
    // Unlike a pipe, it never fills up while we wait.
    let mut output = files::in_memory("npushim-doctor")?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    let mut child = command.spawn().context("cannot start a child process")?;
    let Some(status) = child.wait_timeout(PROBE_TIMEOUT)? else {
        child.kill()?;
        bail!("there was no answer within {} seconds", PROBE_TIMEOUT.as_secs());
    };
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed).trim().to_owned();
    ensure!(status.code().is_some(), "{printed}\nthe check crashed: {status}");
    ensure!(status.success(), printed);
    Ok(printed)
}
