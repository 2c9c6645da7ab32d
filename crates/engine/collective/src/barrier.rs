//! The barrier of a group's collectives: a counter in the segment that only grows, and a futex. Ranks of other hosts
//! send word of their arrival.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::error::GroupError;
use crate::group::Group;
use crate::operation::Sequence;
use crate::remote::RemoteRanks;
use crate::segment::{ErrorFlag, SlotKind};
use crate::wait::{Awaited, Condition, Waiter};

/// One rank's arrival at one barrier.
pub struct Arrival<'a> {
    group: &'a Group,
    /// The barrier's number, counted from 1, alike on every rank.
    pub number: u64,
    /// The last rank of a host to arrive must wake the others, as [`Self::wait`] does.
    pub is_last: bool,
}

impl<'a> Arrival<'a> {
    /// `posted` is the slot of a collective that starts here, and how much input was copied to it.
    #[inline]
    pub fn new(group: &'a Group, posted: Option<(SlotKind, usize)>) -> Self {
        let status = group.segment.rank_status(group.rank);
        let number = status.arrivals.load(Relaxed) + 1;
        // In this order, a rank that is killed between the two is still seen to be missing.
        let arrivals = group.segment.group_status().barrier.arrivals.fetch_add(1, SeqCst) + 1;
        status.arrivals.store(number, Relaxed);
        if let Some(remote) = &group.remote {
            remote.arrive(number, posted);
        }
        Self { group, number, is_last: arrivals == number * group.segment.local_ranks }
    }

    /// Waits until every rank has come as far.
    #[inline]
    pub fn wait(&self, waiter: &Waiter) -> Result<(), GroupError> {
        if let Some(remote) = &self.group.remote {
            return self.wait_across_hosts(waiter, remote);
        }
        let futex = &self.group.segment.group_status().barrier.futex;
        if self.is_last {
            futex.wake();
        } else {
            waiter.wait(futex, self)?;
        }
        self.check()
    }

    /// Each rank sleeps on its own futex, since each hears of the remote ranks by itself.
    fn wait_across_hosts(&self, waiter: &Waiter, remote: &RemoteRanks) -> Result<(), GroupError> {
        let group = self.group;
        if self.is_last {
            let neighbours = (0..group.size()).filter(|&rank| !group.is_remote(rank));
            neighbours.for_each(|rank| group.segment.rank_status(rank).futex.wake());
        }
        waiter.wait(&group.segment.rank_status(group.rank).futex, self)?;
        self.check().inspect(|()| remote.note_passed(self.number))
    }

    /// Then every rank has come, though word of some may be on its way. What others did next is no concern of ours.
    fn was_passed(&self) -> bool {
        self.group.segment.group_status().passed.load(SeqCst) >= self.number
    }

    /// A rank that gave up here is counted as present, but its buffers may be gone.
    #[inline]
    pub fn check(&self) -> Result<(), GroupError> {
        let segment = &self.group.segment;
        let status = self.group.segment.group_status();
        if status.has_failed_by(self.number) { segment.check(&status.error) } else { Ok(()) }
    }
}

impl Condition for Arrival<'_> {
    #[inline]
    fn is_met(&self) -> bool {
        let Group { segment, remote, .. } = self.group;
        segment.group_status().barrier.arrivals.load(SeqCst) >= self.number * segment.local_ranks
            && remote.as_ref().is_none_or(|remote| remote.inbox.have_all_arrived(self.number))
    }

    fn awaited(&self) -> Awaited {
        let lacks_remote = self.group.remote.as_ref().is_some_and(|remote| !remote.inbox.have_all_arrived(self.number));
        if lacks_remote { Awaited::OtherHosts } else { Awaited::ThisHost }
    }

    fn raised_error(&self) -> Option<&ErrorFlag> {
        Some(&self.group.segment.group_status().error).filter(|flag| flag.is_set() && !self.was_passed())
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        self.group.absent(|status| status.arrivals.load(Relaxed) >= self.number)
    }

    fn involves(&self) -> Vec<u32> {
        if self.was_passed() {
            return self.needs().into_iter().map(|(rank, _)| rank).collect();
        }
        (0..self.group.size()).collect()
    }
}
