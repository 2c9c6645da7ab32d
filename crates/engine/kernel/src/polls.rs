//! Telling a core that spins on global memory from one that works.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::rereads::Rereads;

/// A core's reads are looked at in runs of this many.
const RUN: u32 = 1024;
/// How many of a spinning core's states are compared.
const STATES: usize = 256;
const NOTHING: Range<usize> = Range { start: usize::MAX, end: 0 };

pub(crate) struct Polls {
    reads: u32,
    /// What the run of reads in progress spans, and what the one before did.
    span: Range<usize>,
    last_span: Range<usize>,
    has_written: bool,
    states: BTreeSet<u64>,
    /// Once it is in use, it decides.
    pub rereads: Rereads,
}

/// What a run of reads shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Advancing,
    /// It reads the same again, and writes too. It may be waiting, so others get a turn.
    Repeating,
    /// It reads the same again, and writes nothing.
    Spinning,
}

impl Polls {
    pub fn new() -> Self {
        let (states, rereads) = Default::default();
        Self { reads: 0, span: NOTHING, last_span: NOTHING, has_written: false, states, rereads }
    }

    #[inline]
    pub fn read(&mut self, range: &Range<usize>) {
        self.reads = self.reads.saturating_add(1);
        self.span = self.span.start.min(range.start)..self.span.end.max(range.end);
    }

    #[inline]
    pub fn wrote(&mut self) {
        self.has_written = true;
    }

    /// `None` until a run is complete.
    #[inline]
    pub fn end_run(&mut self) -> Option<Activity> {
        let activity = if self.rereads.is_in_use() {
            if self.rereads.end_run()? { Activity::Advancing } else { Activity::Spinning }
        } else if self.reads < RUN {
            return None;
        } else {
            match (self.span == self.last_span, self.has_written) {
                (false, _) => Activity::Advancing,
                (true, true) => Activity::Repeating,
                (true, false) => Activity::Spinning,
            }
        };
        if activity != Activity::Spinning {
            self.forget_states();
        }
        self.last_span = std::mem::replace(&mut self.span, NOTHING);
        (self.reads, self.has_written) = (0, false);
        Some(activity)
    }

    /// What the spinning core reads.
    pub fn address(&self) -> usize {
        self.rereads.polled_window.unwrap_or(self.last_span.start)
    }

    pub fn forget_states(&mut self) {
        self.states.clear();
    }

    /// Whether the spinning core has been in `state` before, so that only a write by another can end its loop.
    pub fn is_in_cycle(&mut self, state: u64) -> bool {
        if self.states.len() < STATES { !self.states.insert(state) } else { self.states.contains(&state) }
    }
}
