//! Runs several ranks as one program: their output is merged, and the first to fail ends them all.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::child::{FINDINGS, Supervisor, exit_status, forwarded};
use super::relay::Relay;
use crate::output::{counted, say};

/// What the other ranks get after one has failed, and when. The first pause lets them report what they were doing.
const STOPPING: [(Duration, Signal); 2] =
    [(Duration::from_secs(1), Signal::SIGTERM), (Duration::from_secs(3), Signal::SIGKILL)];

pub struct Ranks {
    /// Those that are still running. Each leads a process group, so that a signal reaches what a script started.
    running: Vec<(usize, Child)>,
    relays: Vec<Relay>,
    /// The status of the first rank to fail, and when it did.
    failure: Option<(u8, Instant)>,
    /// A rank that has only findings has done its part, so the others go on.
    has_findings: bool,
    /// Under `--halt` it has not.
    halts: bool,
    stops_sent: usize,
}

fn signal_group(leader: &Child, signal: Signal) {
    _ = killpg(Pid::from_raw(leader.id() as i32), signal);
}

impl Ranks {
    pub fn start(supervisor: &Supervisor, commands: &mut [Command], halts: bool) -> io::Result<Self> {
        let mut ranks =
            Self { running: Vec::new(), relays: Vec::new(), failure: None, has_findings: false, halts, stops_sent: 0 };
        for (rank, command) in commands.iter_mut().enumerate() {
            // Reading the terminal would stop a process that is not in the foreground group.
            if rank > 0 || io::stdin().is_terminal() {
                command.stdin(Stdio::null());
            }
            let mut child = supervisor.spawn(command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
            let out = child.stdout.take();
            let err = child.stderr.take();
            ranks.running.push((rank, child));
            ranks.relays.extend(out.map(|pipe| Relay::new(pipe, rank, false)).transpose()?);
            ranks.relays.extend(err.map(|pipe| Relay::new(pipe, rank, true)).transpose()?);
        }
        Ok(ranks)
    }

    /// The status of the first rank to fail, or else that of findings, or 0.
    pub fn wait(mut self, supervisor: &Supervisor) -> Result<u8> {
        while !self.running.is_empty() {
            let timeout = self.stop_when_due();
            let sources = self.relays.iter().map(Relay::pipe).chain([supervisor.signals.as_fd()]);
            let mut watched: Vec<_> = sources.map(|source| PollFd::new(source, PollFlags::POLLIN)).collect();
            match poll(&mut watched, timeout) {
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error).context("cannot wait for the ranks"),
            }
            let mut ready = watched.iter().map(|source| source.any() == Some(true)).collect::<Vec<_>>().into_iter();
            self.relays.retain_mut(|relay| ready.next() != Some(true) || relay.pump());
            if ready.next() == Some(true)
                && let Some(info) = supervisor.signals.read_signal()?
            {
                match forwarded(&info) {
                    Some(signal) => self.signal_all(signal),
                    // With several gone at once, the one that the signal names went first.
                    None => self.reap(info.ssi_pid)?,
                }
            }
        }
        for relay in &mut self.relays {
            relay.pump();
        }
        Ok(self.failure.map_or(if self.has_findings { FINDINGS } else { 0 }, |(status, _)| status))
    }

    fn signal_all(&self, signal: Signal) {
        self.running.iter().for_each(|(_, child)| signal_group(child, signal));
    }

    /// Gives the time until the next step of stopping.
    fn stop_when_due(&mut self) -> PollTimeout {
        let Some((_, since)) = self.failure else { return PollTimeout::NONE };
        let Some(&(delay, signal)) = STOPPING.get(self.stops_sent) else { return PollTimeout::NONE };
        if let Some(left) = delay.checked_sub(since.elapsed()) {
            return PollTimeout::try_from(left + Duration::from_millis(1)).unwrap_or(PollTimeout::MAX);
        }
        say(format_args!("sending {signal} to the remaining {}", counted(self.running.len(), "rank")));
        self.signal_all(signal);
        self.stops_sent += 1;
        PollTimeout::ZERO
    }

    fn reap(&mut self, first: u32) -> Result<()> {
        self.running.sort_by_key(|(_, child)| child.id() != first);
        let mut position = 0;
        while let Some((rank, child)) = self.running.get_mut(position) {
            let Some(status) = child.try_wait()? else {
                position += 1;
                continue;
            };
            if status.code() == Some(FINDINGS.into()) && !self.halts {
                self.has_findings = true;
            } else if self.failure.is_none() && !status.success() {
                // What the rank printed comes before our message.
                self.relays.retain_mut(Relay::pump);
                if let Some(code) = status.code() {
                    say(format_args!("rank {rank} exited with status {code}"));
                }
                self.failure = Some((exit_status(status, &format!("rank {rank}")), Instant::now()));
            } else if self.stops_sent == 0 {
                // A later crash is announced too.
                exit_status(status, &format!("rank {rank}"));
            }
            if self.failure.is_some() {
                signal_group(child, Signal::SIGKILL);
            }
            self.running.remove(position);
        }
        Ok(())
    }
}

impl Drop for Ranks {
    /// If we give up, no rank must be left waiting for the others.
    fn drop(&mut self) {
        self.signal_all(Signal::SIGKILL);
    }
}
