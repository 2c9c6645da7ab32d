//! One run of a sweep: starts it, sees how it ends, and if it hangs asks for its stacks and kills it.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use anyhow::{Context, Result};
use check::fault::hang;
use check::fault::journal::JournalEntry;
use input::options::var;
use input::show;
use nix::libc;
use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getsid, setsid};
use wait_timeout::ChildExt;

use super::found::Found;
use crate::run::child::SIGNALLED;
use crate::run::job::LaunchedJob;
use crate::run::processes::{has_library, ids};
use crate::sdk::Variables;

/// How long the threads of a hung run get to read their debug information.
const STACK_TIMEOUT: Duration = Duration::from_secs(10);
const CRASHES: [i32; 5] = [libc::SIGILL, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGSEGV];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Crashed(i32),
    Hung,
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(status) => write!(out, "exited with {status}"),
            Self::Crashed(number) => match Signal::try_from(number) {
                Ok(signal) => write!(out, "crashed with {signal}"),
                Err(_) => write!(out, "crashed with signal {number}"),
            },
            Self::Hung => write!(out, "hung"),
        }
    }
}

impl End {
    fn new(status: Option<ExitStatus>, journal: &[JournalEntry]) -> Self {
        let inner_crash = journal.iter().find_map(|entry| match entry {
            JournalEntry::Crashed { signal } => Some(*signal),
            _ => None,
        });
        let Some(status) = status else { return inner_crash.map_or(Self::Hung, Self::Crashed) };
        let code = status.code().unwrap_or_default();
        // A shell gives a crash as a status, but so does a program that exits with the failed call's code.
        let has_exited = journal.iter().any(|entry| matches!(entry, JournalEntry::Disarmed));
        let has_fired = journal.iter().any(|entry| matches!(entry, JournalEntry::Fired { .. }));
        let in_shell =
            Some(code - i32::from(SIGNALLED)).filter(|signal| has_fired && !has_exited && CRASHES.contains(signal));
        status.signal().or(inner_crash).or(in_shell).map_or(Self::Exited(code), Self::Crashed)
    }
}

pub struct Outcome {
    pub pid: u32,
    pub end: End,
    pub journal: Vec<JournalEntry>,
    pub findings: Vec<Found>,
}

impl Outcome {
    /// The lines that show where it hung. Threads with one stack are shown once.
    pub fn hung_threads(&self) -> Vec<String> {
        let mut threads = Vec::new();
        for entry in &self.journal {
            if let JournalEntry::Hung { rank, thread, stack } = entry {
                threads.push((rank, thread, stack));
            }
        }
        threads.sort();
        threads.dedup_by_key(|(rank, _, stack)| (*rank, *stack));
        let mut lines = Vec::new();
        for (rank, thread, stack) in threads {
            let rank = rank.map(|rank| format!(" of rank {rank}")).unwrap_or_default();
            lines.push(format!("thread {thread}{rank} was in"));
            lines.extend(stack.iter().enumerate().map(|(depth, frame)| format!("  #{depth} {}", show::escape(frame))));
        }
        lines
    }
}

pub struct Runner {
    command: Vec<OsString>,
    variables: Variables,
}

impl Runner {
    pub fn new(command: &[OsString], ranks: Option<u32>, variables: Variables) -> Result<Self> {
        let mut launcher = Vec::new();
        if let Some(ranks) = ranks {
            launcher.push(env::current_exe()?.into());
            launcher.extend(["run", "-n", &ranks.to_string(), "--"].map(OsString::from));
        }
        Ok(Self { command: [&launcher, command].concat(), variables })
    }

    pub fn run(&self, rule: &str, timeout: Option<Duration>) -> Result<Outcome> {
        let job = LaunchedJob::create(None)?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).envs(self.variables.clone()).envs(job.variables()).env(var::FAULT, rule);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Unlike a process group, a session also holds the ranks of a launcher.
        let prepare = || Ok(setsid().and_then(|_| set_pdeathsig(Signal::SIGKILL))?);
        // SAFETY: `prepare` only makes system calls, which is allowed between fork and exec.
        let spawned = unsafe { command.pre_exec(prepare) }.spawn();
        let mut child = spawned.with_context(|| format!("cannot run {:?}", self.command[0]))?;
        let status = match timeout {
            Some(timeout) => child.wait_timeout(timeout)?,
            None => Some(child.wait()?),
        };
        let mut journal = job.faults()?;
        if status.is_none() {
            let leader = Pid::from_raw(child.id() as i32);
            let stacks = collect_stacks(leader, &job);
            members(leader).for_each(|process| _ = kill(process, Signal::SIGKILL));
            _ = killpg(leader, Signal::SIGKILL);
            child.wait()?;
            // The rest of the journal would now tell of our own kills.
            journal.extend(stacks?);
        }
        let findings = Found::read(&job.finding_lines()?);
        Ok(Outcome { pid: child.id(), end: End::new(status, &journal), journal, findings })
    }
}

/// The processes of the session of `leader`, which has not been reaped.
fn members(leader: Pid) -> impl Iterator<Item = Pid> {
    ids("/proc").filter(move |&process| getsid(Some(process)) == Ok(leader))
}

fn would_answer(process: Pid, thread: Pid) -> bool {
    let status = fs::read_to_string(format!("/proc/{process}/task/{thread}/status")).unwrap_or_default();
    let has_signal = |key: &str| {
        let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix(key)?.trim(), 16).ok());
        mask.is_some_and(|mask| mask & (1 << (hang::SIGNAL as u32 - 1)) != 0)
    };
    has_signal("SigCgt:") && !has_signal("SigBlk:")
}

fn collect_stacks(leader: Pid, job: &LaunchedJob) -> Result<Vec<JournalEntry>> {
    let mut asked = 0;
    // A shell or an interpreter without our library may catch the signal for its own ends.
    for process in members(leader).filter(|&process| has_library(process)) {
        for thread in ids(&format!("/proc/{process}/task")).filter(|&thread| would_answer(process, thread)) {
            // SAFETY: the call takes only numbers.
            let sent =
                unsafe { libc::syscall(libc::SYS_tgkill, process.as_raw(), thread.as_raw(), hang::SIGNAL as i32) };
            asked += usize::from(sent == 0);
        }
    }
    let deadline = Instant::now() + STACK_TIMEOUT;
    loop {
        let mut stacks = job.faults()?;
        stacks.retain(|entry| matches!(entry, JournalEntry::Hung { .. }));
        if stacks.len() >= asked || Instant::now() > deadline {
            return Ok(stacks);
        }
        thread::sleep(Duration::from_millis(10));
    }
}
