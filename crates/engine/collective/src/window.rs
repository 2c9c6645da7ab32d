//! Windows: one allocation for each rank, which its peers map and write without its help.

use std::sync::atomic::Ordering::SeqCst;

use sim::memory::{BufferLocation, Exposed, Extent};

use crate::error::GroupError;
use crate::group::Group;
use crate::operation::Sequence;
use crate::segment::RankStatus;
use crate::wait::{Caller, Condition, Waiter};

impl Group {
    /// Lets peers reach an allocation for as long as the group lasts.
    pub fn open_window(&self, window: &Exposed) {
        let status = self.segment.rank_status(self.rank);
        status.window.set(window.location.to_words());
        status.has_window.store(true, SeqCst);
        self.segment.wake_all();
    }

    /// The window of a rank of this host, once it has opened one.
    pub fn window(&self, rank: u32) -> Result<Extent, GroupError> {
        let waiter = Waiter { group: self, caller: Caller::Kernel, what: &format!("Window(of rank {rank})") };
        let status = self.segment.rank_status(rank);
        waiter.wait(&self.segment.rank_status(self.rank).futex, &OpenWindow { status, rank })?;
        Ok(waiter.memory_of(rank)?.extent(BufferLocation::from_words(status.window.get())))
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
