//! Boxes of a tensor's elements: what two share, and which of many meet another.

use std::iter::zip;

/// A start and an extent for each axis.
pub type Bounds<'a> = (&'a [usize], &'a [usize]);

/// The start and shape of what two boxes have in common.
pub fn overlap(a: Bounds, b: Bounds) -> Option<(Vec<usize>, Vec<usize>)> {
    let along = |axis: usize| {
        let start = a.0[axis].max(b.0[axis]);
        let end = (a.0[axis] + a.1[axis]).min(b.0[axis] + b.1[axis]);
        (start < end).then(|| (start, end - start))
    };
    (0..a.0.len()).map(along).collect()
}

pub fn relative(position: &[usize], origin: &[usize]) -> Vec<usize> {
    zip(position, origin).map(|(at, from)| at - from).collect()
}

/// Finds the boxes near another without looking at them all.
pub struct BoxIndex {
    count: usize,
    /// For each axis, the boxes in the order of their starts.
    axes: Vec<Vec<Entry>>,
}

struct Entry {
    start: usize,
    /// The furthest end of this box and those before it.
    reach: usize,
    number: usize,
}

impl BoxIndex {
    /// The boxes have one rank, and are numbered in order.
    pub fn new(boxes: &[Bounds]) -> Self {
        let along = |axis: usize| {
            let entry = |(number, (start, shape)): (usize, &Bounds)| Entry {
                start: start[axis],
                reach: start[axis] + shape[axis],
                number,
            };
            let mut entries: Vec<_> = boxes.iter().enumerate().map(entry).collect();
            entries.sort_by_key(|entry| entry.start);
            let mut reach = 0;
            for entry in &mut entries {
                reach = entry.reach.max(reach);
                entry.reach = reach;
            }
            entries
        };
        let rank = if boxes.len() > 1 { boxes[0].0.len() } else { 0 };
        Self { count: boxes.len(), axes: (0..rank).map(along).collect() }
    }

    /// The numbers, in order, of all the boxes that meet `wanted`, and perhaps of some others.
    pub fn near(&self, (start, shape): Bounds) -> Vec<usize> {
        let candidates = self.axes.iter().enumerate().map(|(axis, entries)| {
            let entries = &entries[entries.partition_point(|entry| entry.reach <= start[axis])..];
            &entries[..entries.partition_point(|entry| entry.start < start[axis] + shape[axis])]
        });
        let Some(fewest) = candidates.min_by_key(|entries| entries.len()) else { return (0..self.count).collect() };
        let mut numbers: Vec<_> = fewest.iter().map(|entry| entry.number).collect();
        numbers.sort_unstable();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn among_slices_along_any_axis_only_the_one_that_meets_is_near() {
        for axis in 0..2 {
            let along = |at, other| if axis == 0 { [at, other] } else { [other, at] };
            let shape = along(1, 5);
            let starts: Vec<_> = (0..100).rev().map(|at| along(at, 0)).collect();
            let boxes: Vec<Bounds> = starts.iter().map(|start| (&start[..], &shape[..])).collect();
            assert_eq!(BoxIndex::new(&boxes).near((&along(7, 1), &along(2, 2))), [91, 92]);
        }
    }

    #[test]
    fn a_long_box_is_found_behind_short_ones() {
        let index = BoxIndex::new(&[(&[1], &[1]), (&[0], &[9]), (&[2], &[1]), (&[8], &[1])]);
        assert!(index.near((&[5], &[1])).contains(&1));
    }
}
