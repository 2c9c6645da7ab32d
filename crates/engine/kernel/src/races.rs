//! Finding two accesses that nothing orders, between pipes or between cores.
//!
//! Cores may order themselves through a flag in global memory. A read counts as the poll of a flag if it goes past the
//! cache, if its instruction has been seen to spin, or if it copies a small write that the scalar pipe looks at next.
//! A poll is no race, and learns what the flag's writer knew.
//!
//! They may also order themselves through a peer. So a read of a window learns all that any write to one knew.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::architecture::{Pipe, Space};
use crate::clock::{Clock, Clocks, Token};
use crate::shadow::{Manner, Shadow, Use, Uses};

/// The longest write that may set a flag.
const FLAG_BYTES: usize = 64;
/// How many uses of one range are remembered. Many cores read the same input.
const REMEMBERED: usize = 6;

pub(crate) struct Race {
    pub earlier: Use,
    pub later: Use,
    pub space: Space,
    pub range: Range<usize>,
}

/// What the search keeps for one core.
pub(crate) struct CoreHistory {
    pub clocks: Clocks,
    local: Vec<Shadow>,
    /// The accesses of the instruction in progress: whether each writes, and where.
    noted: Vec<(bool, Space, Range<usize>)>,
    /// Copies that are polls if the scalar pipe looks at local memory before the next global access.
    suspects: Vec<Race>,
    /// The instructions that have read global memory since the core last wrote there, or began a turn.
    pub reading_sites: BTreeSet<u32>,
    /// Whether the instruction in progress reads a window, and whether it writes one.
    pub uses_window: [bool; 2],
}

impl CoreHistory {
    pub fn new(core: u32, memories: usize) -> Self {
        let local = std::iter::repeat_with(Shadow::default).take(memories).collect();
        Self {
            clocks: Clocks::new(core),
            local,
            noted: Vec::new(),
            suspects: Vec::new(),
            reading_sites: BTreeSet::new(),
            uses_window: [false; 2],
        }
    }

    #[inline]
    pub fn note(&mut self, writes: bool, space: Space, range: Range<usize>) {
        let is_continued =
            |it: &&mut (bool, Space, Range<usize>)| (it.0, it.1, it.2.end) == (writes, space, range.start);
        // An instruction takes its operands in turn.
        match self.noted.iter_mut().rev().take(3).find(is_continued) {
            Some((_, _, last)) => last.end = range.end,
            None => self.noted.push((writes, space, range)),
        }
    }

    pub fn has_noted(&self) -> bool {
        !self.noted.is_empty()
    }
}

#[derive(Default)]
pub(crate) struct Races {
    pub global: Shadow,
    pub polling_sites: BTreeSet<u32>,
    /// See [`Use::release`], which counts from 1.
    releases: Vec<Clock>,
    pub found: Vec<Race>,
    /// All that the peers may have learnt, and may pass back.
    pub outside: Token,
}

impl Races {
    pub fn is_poll(&self, used: &Use) -> bool {
        !used.writes && (used.manner == Manner::Flag || self.polling_sites.contains(&used.site))
    }

    /// The core's suspects were no polls.
    pub fn convict(&mut self, core: &mut CoreHistory) {
        self.found.append(&mut core.suspects);
    }

    /// Records and checks what `core` has noted.
    pub fn record(&mut self, core: &mut CoreHistory, pipe: Pipe, manner: Manner, site: u32) {
        let mut noted = std::mem::take(&mut core.noted);
        noted.sort_unstable_by_key(|(writes, space, range)| (*writes, *space, range.start));
        noted.dedup_by(|next, last| {
            let is_joined = (next.0, next.1) == (last.0, last.1) && next.2.start <= last.2.end;
            if is_joined {
                last.2.end = last.2.end.max(next.2.end);
            }
            is_joined
        });
        if noted.iter().any(|(_, space, _)| *space == Space::Global) {
            self.convict(core);
        } else if pipe == Pipe::SCALAR && noted.iter().any(|(writes, ..)| !writes) {
            for suspect in std::mem::take(&mut core.suspects) {
                self.polling_sites.insert(suspect.later.site);
                self.acquire(core, Pipe::SCALAR, &suspect.earlier);
            }
        }
        let [reads_window, writes_window] = std::mem::take(&mut core.uses_window);
        if let Some(outside) = self.outside.0.as_ref().filter(|_| reads_window && manner != Manner::Atomic) {
            core.clocks.acquire(pipe, outside);
        }
        let is_single = noted.iter().filter(|(writes, ..)| *writes).count() == 1;
        for (writes, space, range) in noted.drain(..) {
            let clock = core.clocks.of(pipe);
            let manner = if manner == Manner::Atomic && space != Space::Global { Manner::Plain } else { manner };
            let mut new = Use { core: clock.core, time: clock.time(pipe), site, release: 0, pipe, writes, manner };
            if space == Space::Global && !writes {
                core.reading_sites.insert(site);
            } else if space == Space::Global && is_single && range.len() <= FLAG_BYTES {
                if !self.releases.last().is_some_and(|last| last.is_same(clock)) {
                    self.releases.push(clock.clone());
                }
                new.release = self.releases.len() as u32;
            }
            self.access(core, new, space, range);
        }
        core.noted = noted;
        if writes_window {
            self.outside.join(Token(Some(core.clocks.release(pipe))));
        }
    }

    fn acquire(&self, core: &mut CoreHistory, pipe: Pipe, write: &Use) {
        if let Some(index) = write.release.checked_sub(1) {
            core.clocks.acquire(pipe, &self.releases[index as usize]);
        }
    }

    fn access(&mut self, core: &mut CoreHistory, new: Use, space: Space, range: Range<usize>) {
        let shadow = match space {
            Space::Global => &mut self.global,
            Space::Local(index) => &mut core.local[usize::from(index)],
        };
        let clock = core.clocks.of(new.pipe);
        let mut conflicts: Vec<Race> = Vec::new();
        shadow.update(range, |range, uses| {
            for &earlier in uses.iter().filter(|earlier| conflict(earlier, &new) && !is_ordered(earlier, &new, clock)) {
                match conflicts.last_mut() {
                    Some(last) if last.earlier == earlier && last.range.end == range.start => {
                        last.range.end = range.end
                    }
                    _ => conflicts.push(Race { earlier, later: new, space, range: range.clone() }),
                }
            }
            remember(uses, new, clock);
        });
        for race in conflicts {
            let earlier = race.earlier;
            if earlier.core == new.core {
                if new.pipe == Pipe::SCALAR && new.manner == Manner::Synchronized {
                    let clock = core.clocks.release(earlier.pipe);
                    core.clocks.acquire(Pipe::SCALAR, &clock);
                } else if !(self.is_poll(&earlier) || space == Space::Global && self.is_poll(&new)) {
                    self.found.push(race);
                }
            } else if self.is_poll(&new) {
                self.acquire(core, new.pipe, &earlier);
            } else if !new.writes && new.pipe != Pipe::SCALAR && earlier.release != 0 {
                core.suspects.push(race);
            } else if !self.is_poll(&earlier) {
                self.found.push(race);
            }
        }
    }
}

fn conflict(one: &Use, other: &Use) -> bool {
    (one.writes || other.writes) && !(one.manner == Manner::Atomic && other.manner == Manner::Atomic)
}

fn is_ordered(earlier: &Use, later: &Use, clock: &Clock) -> bool {
    (earlier.core, earlier.pipe) == (later.core, later.pipe) || clock.knows(earlier.core, earlier.pipe, earlier.time)
}

fn remember(uses: &mut Uses, new: Use, clock: &Clock) {
    if new.writes && new.manner != Manner::Atomic {
        uses.clear();
    }
    // Whatever races with a use of the same sort that precedes this one, races with this one.
    uses.retain(|old| (old.writes, old.manner) != (new.writes, new.manner) || !is_ordered(old, &new, clock));
    uses.truncate(REMEMBERED - 1);
    uses.push(new);
}
