//! A kernel that waits by polling a window. Nothing says which peer it waits for, so its wait fails only when a peer
//! has failed or died before its part, or when none could end it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use crate::deadlock::DeadlockDetector;
use crate::error::{Cause, GroupError, name_ranks};
use crate::fingerprint::fingerprint;
use crate::futex::TICK;
use crate::group::Group;
use crate::operation::Sequence;
use crate::segment::KernelStatus;
use crate::wait::{Caller, EXITED, Waiter, missing_call};

/// How long all ranks may stand still. Another stream, or the host, may be about to write the flag.
const PATIENCE: Duration = Duration::from_secs(5);
/// A thread sleeps on one group only, so it looks at the others this often.
const GLANCE: Duration = Duration::from_millis(1);
const WHAT: &str = "Kernel(polling a window)";

/// A kernel's part in one group.
struct Membership {
    group: Arc<Group>,
    /// The rank's `launches` and `history`, up to this kernel.
    launches: u64,
    history: u64,
    /// The ranks whose windows it has written.
    written: BTreeSet<u32>,
    has_news: bool,
    /// The group's `changes` before the kernel last looked.
    seen: u64,
    is_counted_as_polling: bool,
}

impl Membership {
    fn status(&self, rank: u32) -> &KernelStatus {
        &self.group.segment.rank_status(rank).kernels
    }

    fn changes(&self) -> u64 {
        self.group.segment.group_status().changes.load(SeqCst)
    }

    /// Those that share windows with this rank.
    fn peers(&self) -> impl Iterator<Item = u32> {
        (0..self.group.size()).filter(|&rank| rank != self.group.rank && !self.group.is_remote(rank))
    }

    fn waiter(&self) -> Waiter<'_> {
        Waiter { group: &self.group, caller: Caller::Kernel, what: &WHAT }
    }

    fn count_as_polling(&mut self, is_polling: bool) {
        let was = std::mem::replace(&mut self.is_counted_as_polling, is_polling);
        let status = self.status(self.group.rank);
        status.looked_at.store(self.seen, SeqCst);
        if is_polling != was {
            status.polling.fetch_add(if is_polling { 1 } else { u32::MAX }, SeqCst);
        }
    }

    /// The peers that have gone and those that have not, unless one's fate fails the wait.
    fn call_roll(&self) -> Result<(Vec<u32>, Vec<u32>), GroupError> {
        let group = &self.group;
        group.check_open()?;
        group.segment.check(&group.segment.group_status().error)?;
        let has_left = |rank| group.segment.rank_status(rank).left.load(SeqCst);
        let (gone, present): (Vec<_>, _) = self.peers().partition(|&rank| group.is_dead(rank) || has_left(rank));
        let is_behind = |it: &KernelStatus| it.running.load(SeqCst) > 0 || it.launches.load(SeqCst) < self.launches;
        let lost = Vec::from_iter(gone.iter().copied().filter(|&rank| !has_left(rank) && is_behind(self.status(rank))));
        if lost.is_empty() { Ok((gone, present)) } else { Err(self.waiter().lost(lost, EXITED)) }
    }

    /// Whether all of a peer's kernels have seen the last change, and still poll.
    fn is_polling(&self, rank: u32) -> bool {
        let status = self.status(rank);
        let polling = status.polling.load(SeqCst);
        polling > 0 && polling == status.running.load(SeqCst) && status.looked_at.load(SeqCst) == self.seen
    }

    /// Whether a peer has ended its own launch of this kernel, which is one that all ranks do together.
    fn has_ended(&self, rank: u32) -> bool {
        let status = self.status(rank);
        self.peers().all(|peer| self.written.contains(&peer))
            && status.history.load(SeqCst) == self.history
            && status.running.load(SeqCst) == 0
    }

    /// Why no peer will write the flag, if none will.
    fn standstill(&self, gone: &[u32], present: &[u32]) -> Option<GroupError> {
        let (polling, ended): (Vec<_>, Vec<_>) = present.iter().partition(|&&rank| self.is_polling(rank));
        ended.iter().all(|&rank| self.has_ended(rank)).then(|| {
            let mut message =
                format!("no rank of {:?} can write what rank {} polls", self.group.settings.name, self.group.rank);
            for (fate, ranks) in [("gone", gone), ("done with this kernel", &ended), ("polling too", &polling)] {
                if !ranks.is_empty() {
                    message += &format!("\n  {fate}: {}", name_ranks(ranks.iter().copied()));
                }
            }
            GroupError::new(if gone.is_empty() { Cause::Deadlock } else { Cause::PeerLost }, message)
        })
    }
}

struct EndlessPoll {
    began: Instant,
    next_check: Instant,
    still_since: Option<Instant>,
    detector: DeadlockDetector,
}

/// One launch of a kernel, in each of the groups whose windows it can reach.
#[derive(Default)]
pub struct PollingKernel {
    groups: Vec<Membership>,
    poll: Option<EndlessPoll>,
}

impl PollingKernel {
    /// Groups are numbered in the order in which they are joined.
    pub fn join(&mut self, group: Arc<Group>, name: &str) {
        let status = &group.segment.rank_status(group.rank).kernels;
        status.running.fetch_add(1, SeqCst);
        let launches = status.launches.fetch_add(1, SeqCst) + 1;
        let history = fingerprint((status.history.load(SeqCst), name));
        status.history.store(history, SeqCst);
        let seen = group.segment.group_status().changes.load(SeqCst);
        let (written, has_news, is_counted_as_polling) = Default::default();
        self.groups.push(Membership { group, launches, history, written, has_news, seen, is_counted_as_polling });
    }

    pub fn note_write(&mut self, group: usize, rank: u32) {
        let membership = &mut self.groups[group];
        membership.written.insert(rank);
        membership.has_news = true;
    }

    /// The kernel has got on. This wakes the peers, if it has written a window.
    pub fn advance(&mut self) {
        self.end_poll();
        for membership in &mut self.groups {
            if std::mem::take(&mut membership.has_news) && membership.group.wake_pollers() == membership.seen {
                membership.seen += 1;
            }
        }
    }

    fn end_poll(&mut self) {
        if self.poll.take().is_some() {
            self.groups.iter_mut().for_each(|membership| membership.count_as_polling(false));
        }
    }

    /// Sleeps until a peer has changed something, for at most `longest`, and says whether one has.
    pub fn sleep(&mut self, longest: Duration) -> bool {
        let Some(widest) = self.groups.iter().max_by_key(|it| it.group.size()) else { return false };
        // The peer may need the work of our other streams first.
        widest.group.process.sim.streams.hurry();
        let (futex, end) = (&widest.group.segment.group_status().pollers, Instant::now() + longest);
        let nap = if self.has_one_group() { longest } else { GLANCE };
        let change = || self.groups.iter().find(|it| it.changes() != it.seen).map(drop);
        while futex.sleep_unless(change, nap).is_none() {
            if Instant::now() >= end {
                return false;
            }
        }
        self.end_poll();
        self.groups.iter_mut().for_each(|membership| membership.seen = membership.changes());
        true
    }

    fn has_one_group(&self) -> bool {
        self.groups.iter().filter(|it| it.group.size() > 1).count() <= 1
    }

    /// For a kernel that only a peer's write can move on. It fails once that write cannot come.
    pub fn check_progress(&mut self) -> Result<(), GroupError> {
        // With several groups, the peers of one cannot know what the kernel waits for.
        let is_known_to_poll = self.has_one_group();
        self.groups.iter_mut().for_each(|membership| membership.count_as_polling(is_known_to_poll));
        let Some(widest) = self.groups.iter().max_by_key(|it| it.group.size()) else { return Ok(()) };
        let now = Instant::now();
        let poll = self.poll.get_or_insert_with(|| {
            let call = format!("{}{WHAT}", widest.group.settings.call_prefix);
            let detector = DeadlockDetector::begin(&widest.group, call).for_any();
            EndlessPoll { began: now, next_check: now + TICK, still_since: None, detector }
        });
        if now < poll.next_check {
            return Ok(());
        }
        poll.next_check = now + TICK / 2;

        let (mut needs, mut standstills, mut lost) = (Vec::new(), Vec::new(), None);
        for membership in &self.groups {
            let (gone, present) = membership.call_roll()?;
            lost = lost.or((!gone.is_empty()).then(|| membership.waiter().lost(gone.clone(), "had gone")));
            standstills.push(membership.standstill(&gone, &present));
            needs.extend(present.iter().map(|&rank| missing_call(&membership.group, rank, Sequence::Collective)));
        }
        widest.waiter().check_time(poll.began, widest.peers())?;
        let finds_deadlocks = widest.group.settings.finds_deadlocks;
        // The longest says the most.
        let standstill = standstills.into_iter().collect::<Option<Vec<_>>>().into_iter().flatten();
        match standstill.max_by_key(|it| it.message.len()).filter(|it| finds_deadlocks || it.cause == Cause::PeerLost) {
            Some(error) if poll.still_since.get_or_insert(now).elapsed() > PATIENCE => return Err(error),
            Some(_) => {}
            None => poll.still_since = None,
        }
        // If the others wait for each other, a peer that has gone is the likely cause.
        if finds_deadlocks && !needs.is_empty() {
            poll.detector.tick(needs).map_err(|error| lost.unwrap_or(error))
        } else {
            Ok(())
        }
    }

    /// Fails all that the peers' kernels do with this rank from now on, for the reason that its poll has failed.
    pub fn give_up(&self, error: &GroupError) {
        for Membership { group, .. } in self.groups.iter().filter(|it| it.group.check_open().is_ok()) {
            group.give_up([&group.segment.group_status().error], error.clone());
        }
    }
}

impl Drop for PollingKernel {
    fn drop(&mut self) {
        self.advance();
        self.groups.iter().for_each(|it| _ = it.status(it.group.rank).running.fetch_sub(1, SeqCst));
    }
}
