//! Who made a finding: the command, the rank and the test.

use std::env;

use input::options::{self, Options};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub pid: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

/// As the process was started. GoogleTest and MPI take their own options out of `argv`.
fn arguments() -> impl Iterator<Item = String> {
    let line = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    Vec::from_iter(String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned)).into_iter()
}

impl Origin {
    pub(crate) fn of_this_process(test: Option<String>) -> Self {
        Self { pid: std::process::id(), command: arguments().collect(), rank: options::rank(), test }
    }
}

/// The test that the whole process is: the one case that GoogleTest was told to run, or the name that the user gave.
pub(crate) fn test_of_process(options: &Options) -> Option<String> {
    let filter = arguments().filter_map(|argument| Some(argument.strip_prefix("--gtest_filter=")?.to_owned())).last();
    filter.filter(|filter| !filter.is_empty() && !filter.contains(['*', '?', ':', '-'])).or(options.test.clone())
}

/// The test that pytest is in, which it tells its children too.
pub(crate) fn test_of_pytest() -> Option<String> {
    let current = env::var_os("PYTEST_CURRENT_TEST")?;
    let current = current.to_string_lossy();
    Some(current.rsplit_once(" (").map_or(&*current, |(name, _phase)| name).to_owned())
}

/// Whether GoogleTest has started this process to see it die. Its findings are then for that test to judge.
pub(crate) fn is_death_test() -> bool {
    arguments().any(|argument| argument.starts_with("--gtest_internal_run_death_test="))
}
