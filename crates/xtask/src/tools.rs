//! Runs the compilers and Cargo, as the usual variables choose them.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn c_compiler() -> Command {
    tool("CC", "cc")
}

pub fn cxx_compiler() -> Command {
    tool("CXX", "c++")
}

/// Cargo sets the variable to its own path, which may have spaces.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The variable may hold several words, as in `CC="ccache gcc"`.
fn tool(variable: &str, default: &str) -> Command {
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
