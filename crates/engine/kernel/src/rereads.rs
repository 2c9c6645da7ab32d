//! Telling a core that polls from one that works, in a launch that uses windows.
//!
//! Such a launch polls as a matter of course, and for as long as its peers take. So this decides far sooner than
//! `polls`, and sees through a loop that also writes, at the price of remembering each access.

use std::collections::BTreeMap;
use std::ops::Range;

use twox_hash::XxHash3_64;

/// A run has at least this many instructions that use global memory.
const RUN: u32 = 32;
const REMEMBERED: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Rereads {
    /// By start and end, with a hash of what was last read there, unless the core has written it since.
    known: BTreeMap<(usize, usize), Option<u64>>,
    instructions: u32,
    has_accessed: bool,
    /// The run has used another address, or found that another has changed what it read.
    is_fresh: bool,
    /// The scalar pipe has read something in this run, so the loop's end may depend on it.
    pub has_looked: bool,
    /// The first address that the run has read in a window.
    window: Option<usize>,
    /// Neither the last run nor anything since was fresh.
    pub is_stale: bool,
    /// The `window` of the last run, while the core is stale.
    pub polled_window: Option<usize>,
    /// It has read global memory since it last read the clock.
    pub has_read: bool,
}

impl Rereads {
    pub fn is_in_use(&self) -> bool {
        !self.known.is_empty()
    }

    pub fn read(&mut self, range: Range<usize>, bytes: &[u8], is_window: bool) {
        self.window = self.window.or(is_window.then_some(range.start));
        self.has_read = true;
        self.access(range, Some(XxHash3_64::oneshot(bytes)));
    }

    pub fn wrote(&mut self, range: Range<usize>) {
        self.access(range, None);
    }

    fn access(&mut self, range: Range<usize>, hash: Option<u64>) {
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        self.has_accessed = true;
        let last = self.known.insert((range.start, range.end), hash);
        if last.is_none_or(|last| last.zip(hash).is_some_and(|(last, hash)| last != hash)) {
            (self.is_fresh, self.is_stale, self.polled_window) = (true, false, None);
        }
    }

    /// Whether the run was fresh. `None` until it is complete.
    pub fn end_run(&mut self) -> Option<bool> {
        self.instructions = self.instructions.saturating_add(std::mem::take(&mut self.has_accessed).into());
        if self.instructions < RUN || !(self.is_fresh || self.has_looked) {
            return None;
        }
        (self.instructions, self.has_looked, self.is_stale) = (0, false, !self.is_fresh);
        self.polled_window = self.window.take().filter(|_| !self.is_fresh);
        Some(std::mem::take(&mut self.is_fresh))
    }
}
