//! Windows: one allocation for each rank, which its peers map and write without its help.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use sim::memory::{BufferLocation, Exposed, Extent};

use crate::error::GroupError;
use crate::futex::TICK;
use crate::group::Group;
use crate::operation::Sequence;
use crate::segment::{KernelStatus, RankStatus};
use crate::wait::{Caller, Condition, Waiter};

impl Group {
    /// Lets peers reach an allocation for as long as the group lasts.
    pub fn open_window(&self, window: Exposed) {
        let status = self.segment.rank_status(self.rank);
        status.window.set(window.location.to_words());
        *self.window.lock() = Some(window);
        status.has_window.store(true, SeqCst);
        self.segment.wake_all();
    }

    /// The window of a rank of this host, once it has opened one.
    pub fn window(&self, rank: u32) -> Result<Extent, GroupError> {
        let waiter = Waiter { group: self, caller: Caller::Host, what: &"AllocComResourceByTiling" };
        let status = self.segment.rank_status(rank);
        waiter.wait(&self.segment.rank_status(self.rank).futex, &OpenWindow { status, rank })?;
        // In this order, a rank that leaves just now either is seen to, or keeps its window.
        status.is_mapped.store(true, SeqCst);
        if status.left.load(SeqCst) {
            return Err(waiter.lost(vec![rank], "left the group"));
        }
        Ok(waiter.memory_of(rank)?.extent(BufferLocation::from_words(status.window.get())))
    }

    /// Keeps other ranks out of a rank's window, so that a copy or a sum is whole before one of them sees it. A thread
    /// holds one window at a time, and waits for nothing meanwhile.
    pub fn lock_window(&self, rank: u32) {
        let KernelStatus { window_holder: holder, window_futex: futex, .. } = &self.segment.rank_status(rank).kernels;
        let take_from = |last: u32| holder.compare_exchange(last, self.rank + 1, SeqCst, SeqCst).is_ok();
        while !take_from(0) {
            let began = Instant::now();
            if futex.sleep_unless(|| take_from(0).then_some(()), TICK).is_some() {
                return;
            }
            let last = holder.load(SeqCst);
            if began.elapsed() >= TICK && last > 0 && self.is_dead(last - 1) && take_from(last) {
                return;
            }
        }
    }

    pub fn unlock_window(&self, rank: u32) {
        let status = &self.segment.rank_status(rank).kernels;
        status.window_holder.store(0, SeqCst);
        status.window_futex.wake();
    }

    /// Makes the kernels that poll look again. It gives the group's count of changes before this one.
    pub fn wake_pollers(&self) -> u64 {
        let status = self.segment.group_status();
        let before = status.changes.fetch_add(1, SeqCst);
        status.pollers.wake();
        before
    }

    /// Says that this rank is ready for its kernels' round `number`, and tells whether all that can be asked are.
    pub fn offer_round(&self, number: u64) -> bool {
        let offered = |rank| &self.segment.rank_status(rank).kernels.offered;
        if offered(self.rank).fetch_max(number, SeqCst) < number {
            self.wake_pollers();
        }
        (0..self.size()).all(|rank| self.is_remote(rank) || offered(rank).load(SeqCst) >= number)
    }
}

struct OpenWindow<'a> {
    status: &'a RankStatus,
    rank: u32,
}

impl Condition for OpenWindow<'_> {
    fn is_met(&self) -> bool {
        self.status.has_window.load(SeqCst)
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        vec![(self.rank, Sequence::Collective)]
    }
}
