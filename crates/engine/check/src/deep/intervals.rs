//! A map from ranges that may overlap.

use std::collections::BTreeMap;
use std::ops::Range;

/// Sorted by the power of two that a range's length reaches, so that a search knows how far back to start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval<T> {
    class: u32,
    start: usize,
    end: usize,
    /// Tells equal ranges apart. Its default sorts first.
    tag: T,
}

impl<T> Interval<T> {
    pub fn new(range: Range<usize>, tag: T) -> Self {
        Self { class: range.len().max(1).ilog2(), start: range.start, end: range.end, tag }
    }
}

pub type Intervals<T, V> = BTreeMap<Interval<T>, V>;

pub fn overlapping<T: Ord + Default, V>(
    map: &Intervals<T, V>,
    range: Range<usize>,
) -> impl Iterator<Item = (&Interval<T>, &V)> {
    let Range { start, end } = range;
    let bound = |class, start| Interval { class, start, ..Interval::default() };
    let class_from = move |class| map.range(bound(class, 0)..).next().map(|(first, _)| first.class);
    let classes = std::iter::successors(class_from(0), move |class| class_from(class + 1));
    let near =
        classes.flat_map(move |class| map.range(bound(class, start.saturating_sub(2 << class))..bound(class, end)));
    near.filter(move |(interval, _)| interval.end > start)
}
