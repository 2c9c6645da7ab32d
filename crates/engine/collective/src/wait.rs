//! Waiting for peers: a short spin or a few yields, then sleep, with regular looks at whether the wait can still end.

use std::fmt::Display;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use sim::memory::SharedFile;

use crate::bell::{Bell, now};
use crate::board::Fuse;
use crate::deadlock::{Need, Watch};
use crate::error::name_ranks;
use crate::operation::Lane;
use crate::{Cause, Error, Group};

/// How often a waiter looks for dead peers.
pub const TICK: Duration = Duration::from_millis(100);

/// Spinning pays only while every rank has a core. Otherwise it keeps the awaited rank from running.
const SPINS: u32 = 4000;
const YIELDS: u32 = 32;
/// In microseconds. A yield that takes this long went to a thread that computes, and not to a rank that waits.
const SLOW_YIELD: u64 = 700;
/// Yields rest for this many times a slow one, which bounds the share of time that they can waste.
const REST: u64 = 50;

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

pub trait Condition {
    fn is_met(&self) -> bool;

    /// The ranks that have yet to act, each with the lane of its call.
    fn needs(&self) -> Vec<(u32, Lane)>;

    fn blown_fuse(&self) -> Option<&Fuse> {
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
    /// Whoever makes `condition` true rings `bell`.
    #[inline]
    pub fn wait(&self, bell: &Bell, condition: &impl Condition) -> Result<(), Error> {
        let spin = |_| {
            std::hint::spin_loop();
            condition.is_met()
        };
        let is_met = condition.is_met()
            || if self.group.has_cores_for_all { (0..SPINS).any(spin) } else { self.yield_until(condition) };
        if is_met { Ok(()) } else { self.sleep(bell, condition) }
    }

    /// Passing the core from rank to rank costs far less than sleeping and waking. But beside busy threads each
    /// yield loses a whole time slice, so the group then stops yielding for a while.
    fn yield_until(&self, condition: &dyn Condition) -> bool {
        let (resting, mut before) = (&self.group.board.head().no_yields_until, now());
        for _ in 0..YIELDS {
            if before < resting.load(Relaxed) {
                break;
            }
            std::thread::yield_now();
            let after = now();
            if after - before > SLOW_YIELD {
                resting.store(after + ((after - before) * REST).min(1_000_000), Relaxed);
            }
            if condition.is_met() {
                return true;
            }
            before = after;
        }
        false
    }

    fn sleep(&self, bell: &Bell, condition: &dyn Condition) -> Result<(), Error> {
        if self.caller != Caller::Host {
            self.group.process.hurry_other_devices(self.group.device());
        }
        let (start, began) = (Instant::now(), now());
        let (mut next_tick, mut watch) = (start + TICK, None);
        let outcome = loop {
            let news = bell.sleep_unless(|| self.news(condition), TICK);
            if let Some(outcome) = news.or_else(|| condition.is_met().then_some(Ok(()))) {
                break outcome;
            }
            if Instant::now() >= next_tick {
                let watch = watch.get_or_insert_with(|| Watch::begin(self.group, self.call()));
                if let Err(error) = self.patrol(condition, start, watch) {
                    break Err(error);
                }
                next_tick = Instant::now() + TICK / 2;
            }
        };
        // The other ranks of a deadlock fail too, and what they do next must not hide the cause.
        watch.and_then(|watch| watch.verdict()).map_or(outcome, Err).map_err(|error| self.root_cause(error, began))
    }

    /// A peer that a deadlock has failed is likely to leave. Those who were waiting behind it get the deadlock.
    #[cold]
    fn root_cause(&self, error: Error, began: u64) -> Error {
        let board = &self.group.board;
        match error.cause {
            Cause::Deadlock => {
                let seat = board.seat(self.group.rank);
                board.blow(&seat.deadlock, &error);
                seat.deadlocked_at.store(now(), SeqCst);
                error
            }
            Cause::PeerLost => {
                let seats = (0..self.group.size()).map(|rank| board.seat(rank));
                let mut failed_since = seats.filter(|seat| seat.deadlocked_at.load(SeqCst) >= began);
                failed_since.find_map(|seat| board.check(&seat.deadlock).err()).unwrap_or(error)
            }
            _ => error,
        }
    }

    fn news(&self, condition: &dyn Condition) -> Option<Result<(), Error>> {
        if condition.is_met() {
            return Some(Ok(()));
        }
        let board = &self.group.board;
        let checked = self.group.check_open().and_then(|()| self.check_fuses(condition));
        let checked = checked.and_then(|()| match board.head().departures.load(SeqCst) {
            0 => Ok(()),
            _ => self.check_present(condition, "left the group", |rank| board.seat(rank).left.load(SeqCst)),
        });
        // What went wrong may belong to a later call of a rank that is ahead.
        checked.err().map(|error| if condition.is_met() { Ok(()) } else { Err(error) })
    }

    fn check_fuses(&self, condition: &dyn Condition) -> Result<(), Error> {
        condition.blown_fuse().map_or(Ok(()), |fuse| self.group.board.check(fuse))
    }

    fn check_present(&self, condition: &dyn Condition, how: &str, is_gone: impl Fn(u32) -> bool) -> Result<(), Error> {
        let mut gone: Vec<_> = condition.involves().into_iter().filter(|&rank| is_gone(rank)).collect();
        // A rank may have done its part, or said why it could not, just before it went.
        let still_involved = if gone.is_empty() { Vec::new() } else { condition.involves() };
        gone.retain(|rank| still_involved.contains(rank));
        if gone.is_empty() || condition.is_met() {
            return Ok(());
        }
        self.check_fuses(condition)?;
        Err(self.lost(gone, how))
    }

    fn patrol(&self, condition: &dyn Condition, start: Instant, watch: &mut Watch) -> Result<(), Error> {
        let group = self.group;
        match (self.caller, group.process.sim.streams.own_task_was_aborted()) {
            (Caller::Task, None) | (Caller::Task | Caller::Kernel, Some(true)) => {
                return Err(Error::new(Cause::Aborted, "the stream was aborted while the task waited for its peers"));
            }
            _ => {}
        }
        self.check_present(condition, EXITED, |rank| !group.process.sees(group.members[rank as usize].peer.id))?;
        let needs = condition.needs();
        if condition.is_met() || needs.is_empty() {
            return Ok(());
        }
        self.check_time(start, needs.iter().map(|&(rank, _)| rank))?;
        watch.tick(needs.into_iter().map(|(rank, lane)| Need::new(group, rank, lane)).collect())
    }

    fn check_time(&self, start: Instant, missing: impl IntoIterator<Item = u32>) -> Result<(), Error> {
        let settings = &self.group.settings;
        let limit = if self.caller == Caller::Host { Some(settings.link_timeout) } else { settings.run_timeout };
        let Some(limit) = limit.filter(|&limit| start.elapsed() >= limit) else { return Ok(()) };
        let (who, missing) = (self.group.who(), name_ranks(missing));
        Err(Error::new(Cause::Timeout, format!("{who} waited {limit:?} in {} for {missing}", self.call())))
    }

    fn call(&self) -> String {
        format!("{}{}", self.group.settings.call_prefix, self.what)
    }

    fn lost(&self, ranks: Vec<u32>, how: &str) -> Error {
        let (gone, name) = (name_ranks(ranks), &self.group.settings.name);
        Error::new(Cause::PeerLost, format!("{gone} of {name:?} {how} before the end of {}", self.call()))
    }

    /// The file that holds a rank's device memory.
    #[inline]
    pub fn memory_of(&self, rank: u32) -> Result<&SharedFile, Error> {
        let (process, peer) = (self.group.process, &self.group.members[rank as usize].peer);
        peer.memory.get_or_try_init(|| {
            let start = Instant::now();
            loop {
                match process.fetch_memory(peer.id) {
                    Ok(Some(file)) => return Ok(file),
                    _ if !process.sees(peer.id) => return Err(self.lost(vec![rank], EXITED)),
                    Ok(None) => self.check_time(start, [rank])?,
                    Err(error) => return Err(error),
                }
            }
        })
    }
}

const EXITED: &str = "exited or was killed";
