//! For each run of bytes, the last read and the last write by each stream and by the host.
//!
//! Each has a history of its own, so an access looks only at those with something that it does not know to come first.

use std::collections::BTreeMap;
use std::ops::Range;

use sim::Call;
use sim::memory::Region;
use sim::observe::Label;
use sim::stream::Access;

use super::accesses::span;
use super::clock::{Clock, Epoch};
use super::intervals::{self, Interval, Intervals};
use super::shape::Shape;

#[derive(Clone, Copy)]
pub struct Use {
    pub access: Access,
    pub shape: Shape,
    pub epoch: Epoch,
    pub call: Call,
    /// `None` for the host.
    pub stream: Option<Label>,
    /// The host's time at the call.
    pub asked_at: u64,
    /// It takes turns with other such uses.
    pub is_atomic: bool,
}

/// Whose uses of which block a history has. A block's writes sort after its reads.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Owner {
    block: u64,
    writes: bool,
    is_atomic: bool,
    slot: usize,
}

#[derive(Clone, Copy)]
struct Run {
    end: usize,
    /// Counts the uses of all histories.
    number: u64,
    last: Use,
}

#[derive(Default)]
struct History {
    /// By start. They do not overlap.
    runs: BTreeMap<usize, Run>,
    /// The uses that have gaps.
    strided: Intervals<Shape, Use>,
    latest: u64,
}

impl History {
    fn len(&self) -> usize {
        self.runs.len() + self.strided.len()
    }

    fn runs_within(&self, range: Range<usize>) -> impl Iterator<Item = (&usize, &Run)> {
        self.runs.range(..range.end).rev().take_while(move |(_, run)| run.end > range.start)
    }

    /// A use of some byte of `shape` that is not `known`.
    fn find(&self, shape: Shape, known: impl Fn(Epoch) -> bool) -> Option<&Use> {
        let runs = self.runs_within(shape.span()).map(|(&start, run)| ((start..run.end).into(), &run.last));
        let strided = intervals::overlapping(&self.strided, shape.span()).map(|(_, last)| (last.shape, last));
        let mut unknown = runs.chain(strided).filter(|(_, last)| !known(last.epoch));
        unknown.find(|&(other, _)| shape.shared_with(other).is_some()).map(|(_, last)| last)
    }

    fn add(&mut self, new: Use, number: u64) {
        self.latest = new.epoch.time;
        let range = new.shape.span();
        if new.shape.has_gaps() {
            self.strided.insert(Interval::new(range, new.shape), new);
            return;
        }
        let run = Run { end: range.end, number, last: new };
        match self.runs.get_mut(&range.start) {
            // Most programs use the same ranges again and again.
            Some(same) if same.end == range.end => *same = run,
            _ => {
                self.clear_runs(&range);
                self.runs.insert(range.start, run);
            }
        }
    }

    fn clear_runs(&mut self, range: &Range<usize>) {
        for at in [range.start, range.end] {
            if let Some((_, run)) = self.runs.range_mut(..at).next_back().filter(|(_, run)| run.end > at) {
                let tail = *run;
                run.end = at;
                self.runs.insert(at, tail);
            }
        }
        while let Some((&start, _)) = self.runs.range(range.clone()).next() {
            self.runs.remove(&start);
        }
    }
}

#[derive(Default)]
pub struct Shadow {
    histories: BTreeMap<Owner, History>,
    /// The entries in all of them.
    len: usize,
    recorded: u64,
}

fn owners(block: u64, only_writes: bool) -> Range<Owner> {
    Owner { block, writes: only_writes, ..Owner::default() }..Owner { block: block + 1, ..Owner::default() }
}

impl Shadow {
    pub fn len(&self) -> usize {
        self.len
    }

    /// From each history, a use of `shape` that is not `known`.
    pub fn unknown_uses(
        &self,
        block: u64,
        shape: Shape,
        only_writes: bool,
        known: impl Fn(Epoch) -> bool,
    ) -> impl Iterator<Item = &Use> {
        self.histories.range(owners(block, only_writes)).filter_map(move |(owner, history)| {
            if known(Epoch { slot: owner.slot, time: history.latest }) { None } else { history.find(shape, &known) }
        })
    }

    /// Whether every use of `range` `is_over`.
    pub fn is_idle(&self, block: u64, range: Range<usize>, is_over: impl Fn(Epoch) -> bool) -> bool {
        self.unknown_uses(block, range.into(), false, is_over).next().is_none()
    }

    pub fn has_unknown_write(&self, region: &Region, known: impl Fn(Epoch) -> bool) -> bool {
        self.unknown_uses(region.block(), span(region).into(), true, known).next().is_some()
    }

    /// When the writes that may have given `word` its value were made.
    pub fn last_writes(&self, word: &Region) -> Vec<Epoch> {
        let histories = || self.histories.range(owners(word.block(), true)).map(|(_, history)| history);
        let runs = || histories().flat_map(|history| history.runs_within(span(word)));
        let mut epochs = Vec::new();
        for byte in span(word) {
            let plain = runs().filter(|&(&start, run)| (start..run.end).contains(&byte) && !run.last.is_atomic);
            epochs.extend(plain.max_by_key(|(_, run)| run.number).map(|(_, run)| run.last.epoch));
        }
        epochs.dedup();
        epochs.extend(runs().filter(|(_, run)| run.last.is_atomic).map(|(_, run)| run.last.epoch));
        let strided = histories().flat_map(|history| intervals::overlapping(&history.strided, span(word)));
        epochs.extend(strided.map(|(_, last)| last.epoch));
        epochs
    }

    /// Notes `new`, and returns uses that conflict with it and that are not `known` to come first.
    pub fn record(&mut self, new: Use, known: impl Fn(Epoch) -> bool) -> Vec<Use> {
        let block = new.access.region().block();
        let writes = new.access.writes();
        let unknown = self.unknown_uses(block, new.shape, !writes, known);
        let conflicts = unknown.filter(|earlier| !(new.is_atomic && earlier.is_atomic)).copied().collect();

        let owner = Owner { block, writes, is_atomic: new.is_atomic, slot: new.epoch.slot };
        let history = self.histories.entry(owner).or_default();
        self.recorded += 1;
        self.len -= history.len();
        history.add(new, self.recorded);
        self.len += history.len();
        conflicts
    }

    pub fn clear(&mut self, block: u64, range: Range<usize>) {
        let mut emptied = Vec::new();
        for (&owner, history) in self.histories.range_mut(owners(block, false)) {
            self.len -= history.len();
            history.clear_runs(&range);
            let strided: Vec<_> =
                intervals::overlapping(&history.strided, range.clone()).map(|(&key, _)| key).collect();
            for key in strided {
                history.strided.remove(&key);
            }
            self.len += history.len();
            if history.len() == 0 {
                emptied.push(owner);
            }
        }
        for owner in emptied {
            self.histories.remove(&owner);
        }
    }

    /// Forgets the uses that nothing can race with any more.
    pub fn prune(&mut self, horizon: &Clock) {
        self.histories.retain(|_, history| {
            history.runs.retain(|_, run| !horizon.knows(run.last.epoch));
            history.strided.retain(|_, last| !horizon.knows(last.epoch));
            history.len() > 0
        });
        self.len = self.histories.values().map(History::len).sum();
    }
}
