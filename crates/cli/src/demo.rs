//! `npushim demo`. The tree has each example beside its source, whose first comment says how to run it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anstyle::Style;
use anyhow::{Context, Result, ensure};

use crate::run::FINDINGS;
use crate::sdk::Sdk;
use crate::{counted, verdict};

const DIRECTORY: &str = "share/npushim/demo";
/// The examples are written for the default machine, so the user's own settings are left out.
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
    /// Whether it has a "Finds:" line.
    has_bug: bool,
}

impl Demo {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let directory = Sdk::locate()?.path(DIRECTORY);
        let mut examples =
            examples(&directory).with_context(|| format!("cannot read the examples in {directory:?}"))?;
        let known: Vec<_> = examples.iter().map(|example| example.name.as_str()).collect();
        for name in &self.names {
            ensure!(known.contains(&name.as_str()), "{name:?} is not an example; there are {}", known.join(", "));
        }
        examples.retain(|example| self.names.is_empty() || self.names.contains(&example.name));

        let (bold, mut failed) = (Style::new().bold(), Vec::new());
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

/// In order of name, and the one with a bug last.
fn examples(directory: &Path) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for entry in fs::read_dir(directory)? {
        let source = entry?.path();
        if source.extension().is_some_and(|extension| extension == "c" || extension == "cpp") {
            let text = fs::read_to_string(&source)?;
            let value = |key: &str| text.lines().find_map(|line| Some(line.split_once(key)?.1.trim().to_owned()));
            examples.push(Example {
                name: source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                program: source.with_extension(""),
                ranks: value("Ranks: "),
                has_bug: value("Finds: ").is_some(),
            });
        }
    }
    ensure!(!examples.is_empty(), "there are none");
    examples.sort_by(|a, b| (a.has_bug, &a.name).cmp(&(b.has_bug, &b.name)));
    Ok(examples)
}

impl Example {
    /// Whether it went as it should.
    fn run(&self) -> Result<bool> {
        let mut command = Command::new(env::current_exe()?);
        for (name, _) in env::vars_os() {
            if SETTING_PREFIXES.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        command.args(["run", "--check", "all"]).args(self.ranks.iter().flat_map(|ranks| ["-n", ranks]));
        let status = command.arg(&self.program).status().with_context(|| format!("cannot run {:?}", self.program))?;
        Ok(status.code() == Some(if self.has_bug { FINDINGS.into() } else { 0 }))
    }
}
