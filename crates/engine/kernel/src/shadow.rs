//! Who last used each byte of a memory. It keeps ranges, so its size follows what a launch touches.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use crate::architecture::Pipe;

/// How an instruction uses memory, where that decides what a race is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Plain,
    /// The compiler makes the scalar pipe wait for this core's other pipes here.
    Synchronized,
    /// It goes past the cache, as the reading and the setting of a flag do.
    Flag,
    /// Its writes combine with those of others, in any order.
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub core: u32,
    pub time: u32,
    pub site: u32,
    /// For a write that may set a flag, the number under which its clock is kept. Else 0.
    pub release: u32,
    pub pipe: Pipe,
    pub writes: bool,
    pub manner: Manner,
}

/// The last plain write, and some of the reads and atomic writes since.
pub(crate) type Uses = SmallVec<[Use; 2]>;

#[derive(Default)]
pub(crate) struct Shadow {
    /// By start, with the end.
    ranges: BTreeMap<usize, (usize, Uses)>,
}

impl Shadow {
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, &Uses)> {
        self.ranges.iter().map(|(&start, (end, uses))| (start..*end, uses))
    }

    /// Makes a range start at `point`, if one spans it.
    fn split(&mut self, point: usize) {
        if let Some((_, (end, uses))) = self.ranges.range_mut(..point).next_back().filter(|(_, (end, _))| *end > point)
        {
            let tail = (std::mem::replace(end, point), uses.clone());
            self.ranges.insert(point, tail);
        }
    }

    /// Calls `change` for each part of `range` that has one history.
    pub fn update(&mut self, range: Range<usize>, mut change: impl FnMut(Range<usize>, &mut Uses)) {
        if let Some((_, uses)) = self.ranges.get_mut(&range.start).filter(|(end, _)| *end == range.end) {
            return change(range, uses);
        }
        self.split(range.start);
        self.split(range.end);
        let mut start = range.start;
        while start < range.end {
            let next = self.ranges.range(start..range.end).next().map_or(range.end, |(&next, _)| next);
            let known = if next == start { self.ranges.remove(&start) } else { None };
            let (end, mut uses) = known.unwrap_or((next, Uses::new()));
            change(start..end, &mut uses);
            match self.ranges.range_mut(..start).next_back() {
                Some((_, (before, same))) if *before == start && *same == uses => *before = end,
                _ => _ = self.ranges.insert(start, (end, uses)),
            }
            start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_what_an_array_of_bytes_would() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut shadow = Shadow::default();
        let mut plain = vec![Uses::new(); 64];
        for _ in 0..2000 {
            let start = random.usize(0..64);
            let range = start..random.usize(start + 1..=64.min(start + 12));
            let (time, writes) = (random.u32(0..3), random.bool());
            let new = Use { core: 0, time, site: 0, release: 0, pipe: Pipe(1), writes, manner: Manner::Plain };
            let change = |uses: &mut Uses| {
                uses.truncate(usize::from(!writes));
                uses.push(new);
            };
            plain[range.clone()].iter_mut().for_each(change);
            shadow.update(range, |_, uses| change(uses));
            let mut seen = vec![Uses::new(); 64];
            shadow.iter().for_each(|(range, uses)| seen[range].fill(uses.clone()));
            assert_eq!(seen, plain);
        }
    }
}
