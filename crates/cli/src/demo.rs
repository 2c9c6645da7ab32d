//! `npushim demo`. The tree has each example beside its source, whose first comment says how to run it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anstyle::Style;
use anyhow::{Context, Result, ensure};

use crate::output::{counted, verdict};
use crate::run::FINDINGS;
use crate::sdk::SdkTree;

const DIRECTORY: &str = "share/npushim/demo";
/// The examples choose their machines, so the user's own settings are left out.
const SETTING_PREFIXES: [&str; 4] = ["NPUSHIM_", "ASCEND_", "HCCL_", "TCIM_"];

const AFTER_HELP: &str = "\
The programs and their sources are in share/npushim/demo. Each checks its own results. One has a bug on purpose, which
must be found. The exit status is 1 if any goes otherwise.

Examples:
  npushim demo
  npushim demo missing_wait hccl_all_reduce";

/// Run the example programs on the simulated machine
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Demo {
    /// The examples to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

struct Example {
    name: String,
    program: PathBuf,
    /// From its "Ranks:" line.
    ranks: Option<String>,
    /// From its "Machines:" line. With none, it runs on the default machine.
    machines: Vec<String>,
    /// From its "Order:" line.
    order: Option<u32>,
    /// Whether it has a "Finds:" line.
    has_bug: bool,
}

impl Demo {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let directory = SdkTree::locate()?.path(DIRECTORY);
        let mut examples =
            examples(&directory).with_context(|| format!("cannot read the examples in {directory:?}"))?;
        let mut known: Vec<_> = examples.iter().map(|example| example.name.as_str()).collect();
        known.sort_unstable();
        for name in &self.names {
            ensure!(known.contains(&name.as_str()), "{name:?} is not an example; there are {}", known.join(", "));
        }
        examples.retain(|example| self.names.is_empty() || self.names.contains(&example.name));

        let bold = Style::new().bold();
        let mut failed = Vec::new();
        for example in &examples {
            writeln!(out, "{bold}== {}{bold:#}", example.name)?;
            if !example.run()? {
                failed.push(example.name.as_str());
            }
            writeln!(out)?;
        }
        match failed.len() {
            0 => writeln!(out, "{} ran as expected.", counted(examples.len(), "example"))?,
            count => writeln!(out, "{} went wrong: {}", counted(count, "example"), failed.join(", "))?,
        }
        Ok(verdict(failed.is_empty()))
    }
}

/// Those that state their order come first, the others follow by name, and the one with a bug is last.
fn examples(directory: &Path) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for entry in fs::read_dir(directory)? {
        let source = entry?.path();
        if source.extension().is_some_and(|extension| extension == "c" || extension == "cpp" || extension == "asc") {
            examples.push(Example::read(&source).with_context(|| format!("in {source:?}"))?);
        }
    }
    ensure!(!examples.is_empty(), "there are none");
    examples.sort_by_key(|example| (example.has_bug, example.order.unwrap_or(u32::MAX), example.name.clone()));
    Ok(examples)
}

impl Example {
    fn read(source: &Path) -> Result<Self> {
        let text = fs::read_to_string(source)?;
        let first_comment = text.lines().take_while(|line| !line.starts_with('#'));
        let value = |key: &str| {
            first_comment.clone().find_map(|line| Some(line.split_once(key)?.1.trim_end_matches("*/").trim()))
        };
        Ok(Self {
            name: source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            program: source.with_extension(""),
            ranks: value("Ranks: ").map(str::to_owned),
            machines: value("Machines: ").unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
            order: value("Order: ").map(str::parse).transpose().context("its order is not a number")?,
            has_bug: value("Finds: ").is_some(),
        })
    }

    /// Whether it went as it should on each of its machines.
    fn run(&self) -> Result<bool> {
        if self.machines.is_empty() {
            return self.run_on(None);
        }
        let mut went_well = true;
        for machine in &self.machines {
            went_well &= self.run_on(Some(machine))?;
        }
        Ok(went_well)
    }

    fn run_on(&self, machine: Option<&str>) -> Result<bool> {
        let mut command = Command::new(env::current_exe()?);
        for (name, _) in env::vars_os() {
            if SETTING_PREFIXES.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        // The example with a bug is none of the user's code.
        command.env_remove("GITHUB_ACTIONS");
        command.args(["run", "--check", "all"]).args(self.ranks.iter().flat_map(|ranks| ["-n", ranks]));
        command.args(machine.iter().flat_map(|machine| ["--machine", machine]));
        let status = command.arg(&self.program).status().with_context(|| format!("cannot run {:?}", self.program))?;
        Ok(status.code() == Some(if self.has_bug { FINDINGS.into() } else { 0 }))
    }
}
