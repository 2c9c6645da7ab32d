//! Waiting for peers: a short spin or a few yields, then sleep, with regular checks that the wait can still end. It
//! moves no data.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use network::Loss;
use sim::memory::SharedFile;

use crate::deadlock::DeadlockDetector;
use crate::error::{Cause, GroupError, name_ranks};
use crate::futex::{Futex, TICK, now};
use crate::group::Group;
use crate::operation::Sequence;
use crate::process::MissingCall;
use crate::remote::RemoteRanks;
use crate::segment::ErrorFlag;
use crate::yielding::{ACROSS_HOSTS, ON_ONE_HOST};

/// Spinning pays only while every rank has a core. Otherwise it keeps the awaited rank from running.
const SPINS: u32 = 4000;

pub const EXITED: &str = "exited or was killed";

/// Where a wait takes place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// In the program's call.
    Host,
    /// In a task of a stream.
    Task,
    /// In a kernel's code, on the task's thread or on one that the kernel started.
    Kernel,
}

/// In a group that spans hosts, where the end of a wait comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    /// It cannot end before a message has come.
    OtherHosts,
    ThisHost,
    Either,
}

/// What a rank waits for.
pub trait Condition {
    fn is_met(&self) -> bool;

    /// The ranks that have yet to act, each with the sequence of its call.
    fn needs(&self) -> Vec<(u32, Sequence)>;

    fn awaited(&self) -> Awaited {
        Awaited::Either
    }

    /// A flag that a peer has set, which fails the wait.
    fn raised_error(&self) -> Option<&ErrorFlag> {
        None
    }

    /// The ranks without which the operation cannot finish.
    fn involves(&self) -> Vec<u32> {
        self.needs().into_iter().map(|(rank, _)| rank).collect()
    }
}

pub struct Waiter<'a> {
    pub group: &'a Group,
    pub caller: Caller,
    pub what: &'a dyn Display,
}

impl Waiter<'_> {
    /// Whoever makes `condition` true wakes `futex`.
    #[inline]
    pub fn wait(&self, futex: &Futex, condition: &impl Condition) -> Result<(), GroupError> {
        if let Some(remote) = &self.group.remote {
            return self.wait_across_hosts(remote, futex, condition);
        }
        let spin = |_| {
            std::hint::spin_loop();
            condition.is_met()
        };
        let is_met = condition.is_met()
            || if self.group.has_cores_for_all {
                (0..SPINS).any(spin)
            } else {
                ON_ONE_HOST.yield_until(&self.group.segment, &|| condition.is_met())
            };
        if is_met { Ok(()) } else { self.sleep(futex, condition) }
    }

    /// At first this thread takes in the messages itself. Each look is a system call, so it never spins.
    fn wait_across_hosts(
        &self,
        remote: &RemoteRanks,
        futex: &Futex,
        condition: &dyn Condition,
    ) -> Result<(), GroupError> {
        let is_met = || {
            remote.poll();
            condition.is_met()
        };
        if is_met() || ACROSS_HOSTS.yield_until(&self.group.segment, &is_met) {
            return Ok(());
        }
        if condition.awaited() == Awaited::OtherHosts {
            self.group.process.sim.streams.hurry();
            remote.receive_while(&|| !condition.is_met() && condition.awaited() == Awaited::OtherHosts);
            if condition.is_met() {
                return Ok(());
            }
        }
        let sleep = || self.sleep(futex, condition);
        if condition.awaited() == Awaited::ThisHost { sleep() } else { remote.hand_over(sleep) }
    }

    fn sleep(&self, futex: &Futex, condition: &dyn Condition) -> Result<(), GroupError> {
        // The peer may need the work of our other streams first.
        self.group.process.sim.streams.hurry();
        let start = Instant::now();
        let began = now();
        let mut next_tick = start + TICK;
        let mut detector = None;
        let outcome = loop {
            let found = futex.sleep_unless(|| self.poll(condition), TICK);
            if let Some(outcome) = found.or_else(|| condition.is_met().then_some(Ok(()))) {
                break outcome;
            }
            if Instant::now() >= next_tick {
                let detector = detector.get_or_insert_with(|| DeadlockDetector::begin(self.group, self.call()));
                if let Err(error) = self.check_progress(condition, start, detector) {
                    break Err(error);
                }
                next_tick = Instant::now() + TICK / 2;
            }
        };
        // The other ranks of a deadlock fail too, and what they do next must not hide the cause.
        let deadlock = detector.and_then(|detector| detector.error());
        deadlock.map_or(outcome, Err).map_err(|error| self.root_cause(error, began))
    }

    /// A peer that a deadlock has failed is likely to leave. Those who were waiting behind it get the deadlock.
    #[cold]
    fn root_cause(&self, error: GroupError, began: u64) -> GroupError {
        let segment = &self.group.segment;
        match error.cause {
            Cause::Deadlock => {
                let status = segment.rank_status(self.group.rank);
                segment.set_error(&status.deadlock, &error);
                status.deadlocked_at.store(now(), SeqCst);
                if let Some(remote) = &self.group.remote {
                    remote.tell_deadlock(&error);
                }
                error
            }
            Cause::PeerLost => {
                let statuses = (0..self.group.size()).map(|rank| segment.rank_status(rank));
                let mut failed_since = statuses.filter(|status| status.deadlocked_at.load(SeqCst) >= began);
                failed_since.find_map(|status| segment.check(&status.deadlock).err()).unwrap_or(error)
            }
            _ => error,
        }
    }

    /// How the wait ends, if it ends now.
    fn poll(&self, condition: &dyn Condition) -> Option<Result<(), GroupError>> {
        if condition.is_met() {
            return Some(Ok(()));
        }
        let segment = &self.group.segment;
        let checked = self.group.check_open().and_then(|()| self.check_error(condition));
        let checked = checked.and_then(|()| match segment.group_status().departures.load(SeqCst) {
            0 => Ok(()),
            _ => self.check_present(condition, "left the group", |rank| segment.rank_status(rank).left.load(SeqCst)),
        });
        // What went wrong may belong to a later call of a rank that is ahead.
        checked.err().map(|error| if condition.is_met() { Ok(()) } else { Err(error) })
    }

    fn check_error(&self, condition: &dyn Condition) -> Result<(), GroupError> {
        condition.raised_error().map_or(Ok(()), |flag| self.group.segment.check(flag))
    }

    fn check_present(
        &self,
        condition: &dyn Condition,
        how: &str,
        is_gone: impl Fn(u32) -> bool,
    ) -> Result<(), GroupError> {
        let mut gone: Vec<_> = condition.involves().into_iter().filter(|&rank| is_gone(rank)).collect();
        // A rank may have done its part, or said why it could not, just before it went.
        let still_involved = BTreeSet::from_iter(if gone.is_empty() { Vec::new() } else { condition.involves() });
        gone.retain(|rank| still_involved.contains(rank));
        if gone.is_empty() || condition.is_met() {
            return Ok(());
        }
        self.check_error(condition)?;
        Err(self.lost(gone, how))
    }

    /// Looks for what wakes nobody: an abort, a dead peer, a timeout or a deadlock.
    fn check_progress(
        &self,
        condition: &dyn Condition,
        start: Instant,
        detector: &mut DeadlockDetector,
    ) -> Result<(), GroupError> {
        let group = self.group;
        match (self.caller, group.process.sim.streams.own_task_was_aborted()) {
            (Caller::Task, None) | (Caller::Task | Caller::Kernel, Some(true)) => {
                return Err(GroupError::new(
                    Cause::Aborted,
                    "the stream was aborted while the task waited for its peers",
                ));
            }
            _ => {}
        }
        self.check_present(condition, EXITED, |rank| group.is_dead(rank))?;
        let has_heard_all = group.remote.as_ref().map_or(Ok(true), |remote| self.check_remote(remote, condition))?;
        let needs = condition.needs();
        if condition.is_met() || needs.is_empty() {
            return Ok(());
        }
        self.check_time(start, needs.iter().map(|&(rank, _)| rank))?;
        if !group.settings.finds_deadlocks || !has_heard_all {
            return Ok(());
        }
        detector.tick(needs.into_iter().map(|(rank, sequence)| missing_call(group, rank, sequence)).collect())
    }

    /// Looks for lost ranks on other hosts. Says whether all that the needed ones sent by the last look has come, since
    /// a message on its way must not look like a deadlock.
    fn check_remote(&self, remote: &RemoteRanks, condition: &dyn Condition) -> Result<bool, GroupError> {
        let losses: Vec<_> =
            condition.involves().into_iter().filter_map(|rank| Some((rank, remote.loss(rank)?))).collect();
        // One that has left has closed its connections too.
        self.poll(condition).transpose()?;
        for (loss, how) in [
            (Loss::Ended, EXITED),
            (Loss::Unreachable, "could no longer be reached over the network"),
            (Loss::Garbled, "sent a message that makes no sense"),
        ] {
            self.check_present(condition, how, |rank| losses.contains(&(rank, loss)))?;
        }
        Ok(remote.has_caught_up(condition.needs().into_iter().map(|(rank, _)| rank)))
    }

    pub fn check_time(&self, start: Instant, missing: impl IntoIterator<Item = u32>) -> Result<(), GroupError> {
        let settings = &self.group.settings;
        let limit = if self.caller == Caller::Host { Some(settings.link_timeout) } else { settings.run_timeout };
        let Some(limit) = limit.filter(|&limit| start.elapsed() >= limit) else { return Ok(()) };
        let who = self.group.who();
        let missing = name_ranks(missing);
        Err(GroupError::new(Cause::Timeout, format!("{who} waited {limit:?} in {} for {missing}", self.call())))
    }

    fn call(&self) -> String {
        format!("{}{}", self.group.settings.call_prefix, self.what)
    }

    pub fn lost(&self, ranks: Vec<u32>, how: &str) -> GroupError {
        let gone = name_ranks(ranks);
        let name = &self.group.settings.name;
        GroupError::new(Cause::PeerLost, format!("{gone} of {name:?} {how} before the end of {}", self.call()))
    }

    /// The file that holds a rank's device memory.
    #[inline]
    pub fn memory_of(&self, rank: u32) -> Result<&SharedFile, GroupError> {
        let process = self.group.process;
        let peer = &self.group.members[rank as usize].peer;
        peer.memory.get_or_try_init(|| {
            let start = Instant::now();
            loop {
                match process.fetch_memory(peer.id) {
                    Ok(Some(file)) => return Ok(file),
                    _ if !process.is_alive(peer.id) => return Err(self.lost(vec![rank], EXITED)),
                    Ok(None) => self.check_time(start, [rank])?,
                    Err(error) => return Err(error),
                }
            }
        })
    }
}

pub fn missing_call(group: &Group, rank: u32, sequence: Sequence) -> MissingCall {
    let member = &group.members[rank as usize];
    MissingCall { process: member.peer.id, device: member.place.device, group: group.id, rank, sequence }
}
