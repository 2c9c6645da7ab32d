//! Waiting for peers: a short spin or a few yields, then sleep, with regular checks that the wait can still end. It
//! moves no data.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Instant;

use sim::memory::SharedFile;

use crate::deadlock::DeadlockDetector;
use crate::error::{Cause, GroupError, name_ranks};
use crate::futex::{Futex, TICK, now};
use crate::group::Group;
use crate::operation::Sequence;
use crate::process::MissingCall;
use crate::segment::ErrorFlag;

/// Spinning pays only while every rank has a core. Otherwise it keeps the awaited rank from running.
const SPINS: u32 = 4000;
const YIELDS: u32 = 32;
/// In microseconds. A yield that takes this long went to a thread that computes, and not to a rank that waits.
const SLOW_YIELD: u64 = 700;
/// After a slow yield there are none for this many times as long, which bounds the share of time that they can waste.
const YIELD_BACKOFF: u64 = 50;

const EXITED: &str = "exited or was killed";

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

/// What a rank waits for.
pub trait Condition {
    fn is_met(&self) -> bool;

    /// The ranks that have yet to act, each with the sequence of its call.
    fn needs(&self) -> Vec<(u32, Sequence)>;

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
        let spin = |_| {
            std::hint::spin_loop();
            condition.is_met()
        };
        let is_met = condition.is_met()
            || if self.group.has_cores_for_all { (0..SPINS).any(spin) } else { self.yield_until(condition) };
        if is_met { Ok(()) } else { self.sleep(futex, condition) }
    }

    /// Passing the core from rank to rank costs far less than sleeping and waking. But beside busy threads each
    /// yield loses a whole time slice, so the group then stops yielding for a while.
    fn yield_until(&self, condition: &dyn Condition) -> bool {
        let no_yields_until = &self.group.segment.group_status().no_yields_until;
        let mut before = now();
        for _ in 0..YIELDS {
            if before < no_yields_until.load(Relaxed) {
                break;
            }
            std::thread::yield_now();
            let after = now();
            if after - before > SLOW_YIELD {
                no_yields_until.store(after + ((after - before) * YIELD_BACKOFF).min(1_000_000), Relaxed);
            }
            if condition.is_met() {
                return true;
            }
            before = after;
        }
        false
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
        self.check_present(condition, EXITED, |rank| !group.process.is_alive(group.members[rank as usize].peer.id))?;
        let needs = condition.needs();
        if condition.is_met() || needs.is_empty() {
            return Ok(());
        }
        self.check_time(start, needs.iter().map(|&(rank, _)| rank))?;
        if !group.settings.finds_deadlocks {
            return Ok(());
        }
        detector.tick(needs.into_iter().map(|(rank, sequence)| missing_call(group, rank, sequence)).collect())
    }

    fn check_time(&self, start: Instant, missing: impl IntoIterator<Item = u32>) -> Result<(), GroupError> {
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

    fn lost(&self, ranks: Vec<u32>, how: &str) -> GroupError {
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

fn missing_call(group: &Group, rank: u32, sequence: Sequence) -> MissingCall {
    let member = &group.members[rank as usize];
    MissingCall { process: member.peer.id, device: member.place.device, group: group.id, rank, sequence }
}
