//! The SDK, the host's tools, and a folder for what passes between them.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// A tool has failed, and has said why.
#[derive(Debug)]
pub struct Failed;

impl fmt::Display for Failed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a tool failed")
    }
}

impl std::error::Error for Failed {}

pub struct Tools {
    pub sdk: PathBuf,
    folder: TempDir,
    is_verbose: bool,
}

impl Tools {
    pub fn new(is_verbose: bool) -> Result<Self> {
        let program = env::current_exe()?.canonicalize()?;
        let sdk = program.ancestors().nth(2).context("bisheng is not in an SDK's bin folder")?.to_owned();
        let folder = TempDir::with_prefix("bisheng-").context("cannot make a temporary folder")?;
        Ok(Self { sdk, folder, is_verbose })
    }

    /// Not `CXX`, which projects set to this program.
    pub fn compiler(&self) -> Command {
        Command::new(env::var_os("NPUSHIM_CXX").filter(|name| !name.is_empty()).unwrap_or_else(|| "c++".into()))
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn run(&self, command: &mut Command) -> Result<()> {
        if self.is_verbose {
            eprintln!("{command:?}");
        }
        let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        if status.success() { Ok(()) } else { Err(Failed.into()) }
    }
}
