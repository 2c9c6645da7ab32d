//! The barrier of a group's collectives: a counter in the segment that only grows, and a futex.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::error::GroupError;
use crate::group::Group;
use crate::operation::Sequence;
use crate::segment::ErrorFlag;
use crate::wait::{Condition, Waiter};

/// One rank's arrival at one barrier.
pub struct Arrival<'a> {
    group: &'a Group,
    /// The barrier's number, counted from 1, alike on every rank.
    pub number: u64,
    /// The last rank to arrive must wake the others, as [`Self::wait`] does.
    pub is_last: bool,
}

impl<'a> Arrival<'a> {
    #[inline]
    pub fn new(group: &'a Group) -> Self {
        let status = group.segment.rank_status(group.rank);
        let number = status.arrivals.load(Relaxed) + 1;
        // In this order, a rank that is killed between the two is still seen to be missing.
        let arrivals = group.segment.group_status().barrier.arrivals.fetch_add(1, SeqCst) + 1;
        status.arrivals.store(number, Relaxed);
        Self { group, number, is_last: arrivals == number * u64::from(group.size()) }
    }

    /// Waits until every rank has come as far.
    #[inline]
    pub fn wait(&self, waiter: &Waiter) -> Result<(), GroupError> {
        let futex = &self.group.segment.group_status().barrier.futex;
        if self.is_last {
            futex.wake();
        } else {
            waiter.wait(futex, self)?;
        }
        self.check()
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
        self.group.segment.group_status().barrier.arrivals.load(SeqCst) >= self.number * u64::from(self.group.size())
    }

    fn raised_error(&self) -> Option<&ErrorFlag> {
        Some(&self.group.segment.group_status().error).filter(|flag| flag.is_set())
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        self.group.absent(|status| status.arrivals.load(Relaxed) >= self.number)
    }

    fn involves(&self) -> Vec<u32> {
        (0..self.group.size()).collect()
    }
}
