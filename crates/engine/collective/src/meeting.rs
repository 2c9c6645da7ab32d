//! The barrier that a group's collectives meet at.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::board::Fuse;
use crate::operation::Lane;
use crate::wait::{Condition, Waiter};
use crate::{Error, Group};

pub struct Meeting<'a> {
    group: &'a Group,
    /// Counted from 1, alike on every rank.
    pub number: u64,
    /// Then this rank must ring the barrier's bell, as [`Self::attend`] does.
    pub is_last: bool,
}

impl<'a> Meeting<'a> {
    #[inline]
    pub fn arrive(group: &'a Group) -> Self {
        let seat = group.board.seat(group.rank);
        let number = seat.arrivals.load(Relaxed) + 1;
        // In this order, a rank that is killed between the two is still seen to be missing.
        let arrivals = group.board.head().barrier.arrivals.fetch_add(1, SeqCst) + 1;
        seat.arrivals.store(number, Relaxed);
        Self { group, number, is_last: arrivals == number * u64::from(group.size()) }
    }

    /// Waits until every rank has come as far.
    #[inline]
    pub fn attend(&self, waiter: &Waiter) -> Result<(), Error> {
        let bell = &self.group.board.head().barrier.bell;
        if self.is_last {
            bell.ring();
        } else {
            waiter.wait(bell, self)?;
        }
        self.check()
    }

    /// A rank that gave up here is counted as present, but no longer lends its buffers.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        let (board, head) = (&self.group.board, self.group.board.head());
        if !head.spoilt_from.load(SeqCst) <= self.number { board.check(&head.fuse) } else { Ok(()) }
    }
}

impl Condition for Meeting<'_> {
    #[inline]
    fn is_met(&self) -> bool {
        self.group.board.head().barrier.arrivals.load(SeqCst) >= self.number * u64::from(self.group.size())
    }

    fn blown_fuse(&self) -> Option<&Fuse> {
        Some(&self.group.board.head().fuse).filter(|fuse| fuse.is_blown())
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        self.group.absent(|seat| seat.arrivals.load(Relaxed) >= self.number)
    }

    fn involves(&self) -> Vec<u32> {
        (0..self.group.size()).collect()
    }
}
