//! Starts the program, and stands in for it towards whoever sends signals.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::{env, io};

use anyhow::{Context, Result};
use check::fault::journal::JournalEntry;
use input::options::var;
use nix::errno::Errno;
use nix::libc::SI_KERNEL;
use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::Signal::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::signalfd::{SfdFlags, SignalFd, siginfo};
use nix::unistd::{Pid, getpid, getppid};

use crate::output::say;
use crate::wait::restore_sigchld;

/// The status of a process that would have exited with 0, but for a finding.
pub const FINDINGS: u8 = 66;
pub const SIGNALLED: u8 = 128;

const FORWARDED: [Signal; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

pub struct Supervisor {
    pub signals: SignalFd,
    inherited_mask: SigSet,
}

impl Supervisor {
    /// From here on signals queue up, so none is lost before the program has started.
    pub fn new() -> Result<Self> {
        let inherited_mask = SigSet::thread_get_mask()?;
        restore_sigchld()?;
        let watched: SigSet = FORWARDED.into_iter().chain([SIGCHLD]).collect();
        watched.thread_block()?;
        let signals = SignalFd::with_flags(&watched, SfdFlags::SFD_CLOEXEC).context("cannot watch for signals")?;
        Ok(Self { signals, inherited_mask })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let mask = self.inherited_mask;
        let parent = getpid();
        let prepare = move || {
            // SIGKILL cannot be forwarded, yet a test runner that kills us means the program too.
            set_pdeathsig(SIGKILL)?;
            if getppid() != parent {
                return Err(Errno::ESRCH.into());
            }
            Ok(mask.thread_set_mask()?)
        };
        // SAFETY: `prepare` only makes system calls, which is allowed between fork and exec.
        unsafe { command.pre_exec(prepare) }.spawn()
    }

    pub fn wait(&self, mut child: Child) -> Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            match self.signals.read_signal() {
                Ok(Some(info)) => forward(&info, &child),
                Ok(None) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error).context("cannot wait for the program"),
            }
        }
    }
}

/// The signal, if it is one that we pass on.
pub fn forwarded(info: &siginfo) -> Option<Signal> {
    FORWARDED.into_iter().find(|&signal| signal as u32 == info.ssi_signo)
}

fn forward(info: &siginfo, child: &Child) {
    let Some(signal) = forwarded(info) else { return };
    // The terminal sends Ctrl-C to the program as well, and many programs take a second one as "quit at once".
    let from_keyboard = info.ssi_code == SI_KERNEL && matches!(signal, SIGINT | SIGQUIT);
    if !from_keyboard && info.ssi_pid != child.id() {
        _ = kill(Pid::from_raw(child.id() as i32), signal);
    }
}

/// The status as a shell gives it. The shell no longer sees a crash, so it is announced here.
pub fn exit_status(status: ExitStatus, who: &str) -> u8 {
    let Some(number) = status.signal() else { return status.code().unwrap_or_default() as u8 };
    match Signal::try_from(number) {
        Ok(Signal::SIGINT | Signal::SIGPIPE) => {}
        Ok(signal) => say(format_args!("{who} was ended by {signal}")),
        Err(_) => say(format_args!("{who} was ended by signal {number}")),
    }
    if let Some(journal) = env::var_os(var::RUN_FAULTS).filter(|_| env::var_os(var::RUN_SWEEP).is_some()) {
        JournalEntry::Crashed { signal: number }.append_to(journal.as_ref());
    }
    SIGNALLED + number as u8
}
