//! A process's own answer to whether one of its ranks can still make a call.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sim::host::sleepers;
use sim::stream::{Holdups, StreamId};

use super::{Need, Wait};
use crate::{Process, fingerprint};

/// The rank can do nothing until one of `waits` ends.
#[derive(Serialize, Deserialize)]
pub struct Stall {
    pub(super) waits: Vec<Wait>,
    /// Otherwise a thread that has made no call yet, or one whose wait times out, could still make this one.
    pub(super) is_certain: bool,
    /// Every thread that made calls for the rank has ended.
    pub(super) is_abandoned: bool,
    /// Changes when a thread that seems to be asleep runs.
    pub(super) activity: u64,
}

/// Collects the waits that streams and threads are stuck behind. Its methods give `None` for one that is free.
struct Inquiry<'a> {
    holdups: &'a Holdups,
    waiting: &'a BTreeMap<u32, Wait>,
    waiters: BTreeSet<u32>,
    is_certain: bool,
    activity: u64,
}

impl Inquiry<'_> {
    fn thread(&mut self, mut thread: u32) -> Option<()> {
        for _ in 0..=self.holdups.threads.len() {
            if self.waiting.contains_key(&thread) {
                self.waiters.insert(thread);
                return Some(());
            }
            let holdup = self.holdups.threads.iter().find(|holdup| holdup.waiter == thread)?;
            self.is_certain &= !holdup.timed;
            thread = holdup.behind?;
        }
        None
    }

    fn streams(&mut self, wanted: impl Fn(StreamId) -> bool) -> Option<()> {
        let mut holdups = self.holdups.streams.iter().filter(|holdup| wanted(holdup.waiter));
        holdups.try_for_each(|holdup| self.thread(holdup.behind?))
    }

    /// Every thread of the program is stuck in our calls, or sleeps until another of them wakes it.
    fn program(&mut self, threads: &BTreeSet<u32>) -> Option<()> {
        self.streams(|_| true)?;
        let stuck: Vec<_> = threads.iter().filter(|&&thread| self.thread(thread).is_some()).collect();
        self.activity = fingerprint(sleepers::all_asleep(|thread| stuck.contains(&&thread))?);
        Some(())
    }
}

impl Process {
    /// `None` if the rank can still get to the call.
    pub(crate) fn stall(&self, need: &Need) -> Option<Stall> {
        let waiting: BTreeMap<_, _> =
            self.waits.0.lock().iter().map(|(&thread, (wait, _))| (thread, wait.clone())).collect();
        if waiting.is_empty() {
            return None;
        }
        let (holdups, streams) = (self.sim.streams.holdups(), (self.streams_of)(need.device));
        let begin = || {
            let (holdups, waiting) = (&holdups, &waiting);
            let mut inquiry = Inquiry { holdups, waiting, waiters: BTreeSet::new(), is_certain: true, activity: 0 };
            inquiry.streams(|stream| streams.contains(&stream)).map(|()| inquiry)
        };
        let conclude = |Inquiry { waiters, is_certain, activity, .. }, is_abandoned| {
            let waits: Vec<_> = waiters.iter().map(|thread| waiting[thread].clone()).collect();
            (!waits.is_empty()).then_some(Stall { waits, is_certain, is_abandoned, activity })
        };

        let mut inquiry = begin()?;
        let mut groups = self.groups().into_iter().filter(|group| (group.id, group.rank) == (need.group, need.rank));
        if groups.any(|group| group.turns.lock().has_pending(need.lane)) {
            // The call was made, so only the streams matter.
            return conclude(inquiry, false);
        }

        let threads = BTreeSet::from_iter(sleepers::live_threads()?);
        let callers = self.callers.lock().get(&need.device).cloned().unwrap_or_default();
        let is_abandoned = !callers.is_empty() && callers.is_disjoint(&threads);
        if inquiry.program(&threads).is_some() {
            return conclude(inquiry, is_abandoned);
        }

        // MPI and the frameworks keep threads of their own awake, so go by those that have made calls.
        let mut inquiry = Inquiry { is_certain: false, ..begin()? };
        callers.intersection(&threads).next()?;
        callers.intersection(&threads).try_for_each(|&thread| inquiry.thread(thread))?;
        conclude(inquiry, false)
    }
}
