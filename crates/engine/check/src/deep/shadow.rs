//! For each run of bytes, its last write and the reads since.

use std::collections::BTreeMap;
use std::ops::Range;

use sim::Call;
use sim::memory::Region;
use sim::observe::Label;
use sim::stream::Access;

use super::accesses::span;
use super::clock::{Clock, Epoch};

#[derive(Clone, Copy)]
pub struct Use {
    pub access: Access,
    pub epoch: Epoch,
    pub call: Call,
    /// `None` for the host.
    pub stream: Option<Label>,
    /// The host's time at the call.
    pub asked_at: u64,
    /// It takes turns with other such uses.
    pub is_atomic: bool,
}

impl Use {
    fn conflicts_with(&self, other: &Self) -> bool {
        (self.access.writes() || other.access.writes()) && !(self.is_atomic && other.is_atomic)
    }

    fn overwrites(&self) -> bool {
        self.access.writes() && !self.is_atomic
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.access.writes(), self.is_atomic) == (other.access.writes(), other.is_atomic)
    }
}

#[derive(Clone)]
struct Run {
    end: usize,
    /// At most one plain write, and one use of each other kind for each slot.
    uses: Vec<Use>,
}

/// Runs by block and start.
#[derive(Default)]
pub struct Shadow(BTreeMap<(u64, usize), Run>);

impl Shadow {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The uses that overlap a range of a block.
    pub fn uses(&self, block: u64, range: Range<usize>) -> impl Iterator<Item = &Use> {
        let runs = self.0.range((block, 0)..(block, range.end)).rev().map(|(_, run)| run);
        runs.take_while(move |run| run.end > range.start).flat_map(|run| &run.uses)
    }

    pub fn writes(&self, region: &Region) -> impl Iterator<Item = &Use> {
        self.uses(region.block(), span(region)).filter(|earlier| earlier.access.writes())
    }

    /// Notes `new`, and returns a use that conflicts with it and that is not `known` to come first.
    pub fn record(&mut self, new: Use, known: impl Fn(Epoch) -> bool) -> Option<Use> {
        let block = new.access.region().block();
        let range = span(&new.access.region());
        let conflicts = |earlier: &&Use| new.conflicts_with(earlier) && !known(earlier.epoch);
        let add = |run: &mut Run| {
            run.uses.retain(|earlier| !(new.overwrites() || new.is_like(earlier) && known(earlier.epoch)));
            run.uses.push(new);
        };
        // Most programs use the same ranges again and again.
        if let Some(run) = self.0.get_mut(&(block, range.start)).filter(|run| run.end == range.end) {
            let conflict = run.uses.iter().find(conflicts).copied();
            add(run);
            return conflict;
        }

        let conflict = self.uses(block, range.clone()).find(conflicts).copied();
        if new.overwrites() {
            self.clear(block, range.clone());
        } else {
            self.split(block, &range);
        }
        let mut next = range.start;
        while next < range.end {
            let following = self.0.range((block, next)..(block, range.end)).next();
            let end = following.map_or(range.end, |(&(_, start), _)| start);
            let run = self.0.entry((block, next)).or_insert(Run { end, uses: Vec::new() });
            add(run);
            next = run.end;
        }
        conflict
    }

    /// Makes no run cross an end of `range`.
    fn split(&mut self, block: u64, range: &Range<usize>) {
        for at in [range.start, range.end] {
            if let Some((_, run)) =
                self.0.range_mut((block, 0)..(block, at)).next_back().filter(|(_, run)| run.end > at)
            {
                let tail = run.clone();
                run.end = at;
                self.0.insert((block, at), tail);
            }
        }
    }

    pub fn clear(&mut self, block: u64, range: Range<usize>) {
        self.split(block, &range);
        while let Some((&key, _)) = self.0.range((block, range.start)..(block, range.end)).next() {
            self.0.remove(&key);
        }
    }

    /// Forgets the uses that nothing can race with any more.
    pub fn prune(&mut self, horizon: &Clock) {
        self.0.retain(|_, run| {
            run.uses.retain(|earlier| !horizon.knows(earlier.epoch));
            !run.uses.is_empty()
        });
    }
}
