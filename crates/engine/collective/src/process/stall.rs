//! This process's answer to whether one of its ranks can still make a call. It only looks at the streams, the
//! threads and the table of waits.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use sim::host::sleepers;
use sim::stream::{BlockedWork, StreamId};
use twox_hash::XxHash3_64;

use super::state::Process;
use super::waits::{MissingCall, Stall, Wait};

/// Collects the waits that streams and threads are stuck behind. Its methods give `None` for one that is free.
struct StallSearch<'a> {
    blocked: &'a BlockedWork,
    waits: &'a BTreeMap<u32, Wait>,
    /// The threads of the waits found so far.
    found: BTreeSet<u32>,
    activity: u64,
}

impl StallSearch<'_> {
    fn follow_thread(&mut self, mut thread: u32) -> Option<()> {
        for _ in 0..=self.blocked.threads.len() {
            if self.waits.contains_key(&thread) {
                self.found.insert(thread);
                return Some(());
            }
            let blocked = self.blocked.threads.iter().find(|blocked| blocked.waiter == thread && !blocked.timed)?;
            thread = blocked.behind?;
        }
        None
    }

    fn follow_streams(&mut self, is_wanted: impl Fn(StreamId) -> bool) -> Option<()> {
        let mut streams = self.blocked.streams.iter().filter(|blocked| is_wanted(blocked.waiter));
        streams.try_for_each(|blocked| self.follow_thread(blocked.behind?))
    }

    /// Succeeds if every thread of the program is stuck in our calls, or sleeps until another of them wakes it.
    fn follow_program(&mut self, threads: &BTreeSet<u32>) -> Option<()> {
        self.follow_streams(|_| true)?;
        let stuck: Vec<_> = threads.iter().copied().filter(|&thread| self.follow_thread(thread).is_some()).collect();
        let mut hasher = XxHash3_64::new();
        sleepers::all_asleep(|thread| stuck.contains(&thread))?.hash(&mut hasher);
        self.activity = hasher.finish();
        Some(())
    }

    fn into_stall(self, is_abandoned: bool) -> Option<Stall> {
        let waits: Vec<_> = self.found.iter().map(|thread| self.waits[thread].clone()).collect();
        (!waits.is_empty()).then_some(Stall { waits, is_abandoned, activity: self.activity })
    }
}

impl Process {
    /// `None` if the rank can still get to the call.
    pub(super) fn stall(&self, call: &MissingCall) -> Option<Stall> {
        let waits = self.waits.by_thread();
        if waits.is_empty() {
            return None;
        }
        // Asked before and after the look at the streams, so that the call is in it.
        let is_pending = self.is_pending(call);
        let blocked = self.sim.streams.blocked_work();
        let streams = (self.streams_of)(call.device);
        let mut search = StallSearch { blocked: &blocked, waits: &waits, found: BTreeSet::new(), activity: 0 };
        search.follow_streams(|stream| streams.contains(&stream))?;
        if is_pending && self.is_pending(call) {
            // The call was made, so only the streams matter.
            return search.into_stall(false);
        }

        // Any thread may make the call, even one that has made none so far.
        let threads = BTreeSet::from_iter(sleepers::live_threads()?);
        search.follow_program(&threads)?;
        let callers = self.callers.lock().get(&call.device).cloned().unwrap_or_default();
        search.into_stall(!callers.is_empty() && callers.is_disjoint(&threads))
    }
}
