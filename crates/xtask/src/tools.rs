//! The C toolchain, as the usual variables choose it.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn compiler(cxx: bool) -> Command {
    if cxx { tool("CXX", "c++") } else { tool("CC", "cc") }
}

/// The variable may hold several words, as in `CC="ccache gcc"`.
pub fn tool(variable: &str, default: &str) -> Command {
    let chosen = std::env::var(variable).unwrap_or_default();
    let mut words = chosen.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or(default));
    command.args(words);
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "failed: {command:?}");
    Ok(())
}

/// What the command prints.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(output.status.success(), "failed: {command:?}");
    Ok(output.stdout)
}
