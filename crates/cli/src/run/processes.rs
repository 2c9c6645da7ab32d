//! Finds a run's processes in /proc.

use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use input::options::var;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::child::SIGNALLED;
use super::job::LaunchedJob;
use crate::files;

/// A little longer than a process gives itself to describe its waits.
const LAST_WORDS: Duration = Duration::from_secs(4);

/// The processes or threads that a directory of /proc lists.
pub fn ids(directory: &str) -> impl Iterator<Item = Pid> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid::from_raw)
}

pub fn has_library(process: Pid) -> bool {
    fs::read(format!("/proc/{process}/maps"))
        .is_ok_and(|maps| String::from_utf8_lossy(&maps).contains("/libnpushim.so"))
}

/// If `SIGTERM` or `SIGQUIT` has ended the program, passes it on to the processes that it left on the simulator, and
/// gives them time to say what they wait for. A test runner does neither.
pub fn stop_the_rest(job: &LaunchedJob, status: u8) {
    let ended = |signal: &Signal| status == SIGNALLED + *signal as u8;
    let Some(signal) = [Signal::SIGTERM, Signal::SIGQUIT].into_iter().find(ended) else { return };
    // Another PID namespace's /proc would give numbers that mean other processes here.
    if !fs::read_link("/proc/self").is_ok_and(|own| own.as_os_str() == std::process::id().to_string().as_str()) {
        return;
    }
    let marks = job.variables().into_iter().filter(|(name, _)| [var::JOB, var::RUN_FINDINGS].contains(name));
    let marks = Vec::from_iter(marks.map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat()));
    let is_member = |process: &Pid| {
        let variables = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        // A rank's job has a suffix.
        let mut variables = Vec::from_iter(variables.split(|&byte| byte == 0));
        variables.retain(|variable| variable.starts_with(&marks[0]) || **variable == marks[1]);
        variables.len() == marks.len()
    };
    let launcher = env::current_exe().unwrap_or_default();
    let is_ours =
        |&process: &Pid| has_library(process) || files::is_same(format!("/proc/{process}/exe").as_ref(), &launcher);
    let mut rest = Vec::from_iter(ids("/proc").filter(is_member).filter(is_ours));
    rest.iter().for_each(|&process| _ = kill(process, signal));
    let deadline = Instant::now() + LAST_WORDS;
    while !rest.is_empty() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
        rest.retain(is_member);
    }
}
