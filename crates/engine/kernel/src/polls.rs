//! Telling a core that spins on global memory from one that works.

use std::collections::BTreeSet;
use std::ops::Range;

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
        Self { reads: 0, span: NOTHING, last_span: NOTHING, has_written: false, states: BTreeSet::new() }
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
        if self.reads < RUN {
            return None;
        }
        let activity = match (self.span == self.last_span, self.has_written) {
            (false, _) => Activity::Advancing,
            (true, true) => Activity::Repeating,
            (true, false) => Activity::Spinning,
        };
        if activity != Activity::Spinning {
            self.states.clear();
        }
        self.last_span = std::mem::replace(&mut self.span, NOTHING);
        (self.reads, self.has_written) = (0, false);
        Some(activity)
    }

    pub fn span(&self) -> Range<usize> {
        self.last_span.clone()
    }

    /// Whether the spinning core has been in `state` before, so that only a write by another can end its loop.
    pub fn is_in_cycle(&mut self, state: u64) -> bool {
        if self.states.len() < STATES { !self.states.insert(state) } else { self.states.contains(&state) }
    }
}
