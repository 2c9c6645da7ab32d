//! Which keys a query does not see.

use std::ops::Range;

use super::sequence::{Sequence, row_start};
use crate::Tensor;

/// The rows and columns of a mask that [is a triangle](Mask::is_triangle).
pub const TRIANGLE: usize = 2048;

/// A device works in tiles. It skips those outside a window, and reads a triangle only in those that an edge crosses.
/// So a mask counts up to about this far from an edge.
const REACH: i64 = 128;

/// The keys from `before` a query's position to `after` it.
#[derive(Clone, Copy)]
pub struct Window {
    pub before: i64,
    pub after: i64,
    /// Whether the last query's position is the last key's. Otherwise the first's is the first's.
    pub aligns_ends: bool,
}

impl Window {
    pub const ALL: Self = Self { before: i64::MAX, after: i64::MAX, aligns_ends: false };

    /// The last key before the window of `query`, and the last key in it.
    fn edges(self, sequence: &Sequence, query: usize) -> [i64; 2] {
        const FAR: i64 = i64::MAX / 4;
        let first = if self.aligns_ends { sequence.keys.len() as i64 - sequence.queries.len() as i64 } else { 0 };
        let position = first + query as i64;
        [position - self.before.clamp(-FAR, FAR) - 1, position + self.after.clamp(-FAR, FAR)]
    }
}

/// True hides.
pub struct Mask {
    pub tensor: Tensor,
    /// Whether it is meant to be true just above its diagonal and beyond, and stands for both edges of the window.
    /// Otherwise it has an element for each query and key, and the window only says which need computing.
    pub is_triangle: bool,
    pub window: Window,
}

/// The part of `keys` from `start` to `end`.
fn clipped(keys: &Range<usize>, start: i64, end: i64) -> Range<usize> {
    let [start, end] = [start, end].map(|key| key.clamp(keys.start as i64, keys.end as i64) as usize);
    start..end.max(start)
}

impl Mask {
    /// The keys that any of `queries` may see.
    pub(super) fn candidates(&self, sequence: &Sequence, queries: &Range<usize>) -> Range<usize> {
        let [lower, _] = self.window.edges(sequence, queries.start);
        let [_, upper] = self.window.edges(sequence, queries.end - 1);
        clipped(&(0..sequence.keys.len()), lower - REACH, upper + REACH)
    }

    /// Says of each of `keys` whether it is hidden. The place is the sequence's number, the head and the query.
    pub(super) fn read(&self, sequence: &Sequence, place: [usize; 3], keys: &Range<usize>, hidden: &mut [u8]) {
        if !self.is_triangle {
            return self.tensor.read_bits(row_start(&self.tensor, place) + keys.start, hidden);
        }
        let [lower, upper] = self.window.edges(sequence, place[2]);
        let mut near = [0; 2 * REACH as usize];
        let (start, past) = self.read_near(upper, keys, &mut near);
        hidden[..start].fill(0);
        hidden[start..][..past.len()].copy_from_slice(past);
        hidden[start + past.len()..].fill(1);
        let (start, past) = self.read_near(lower, keys, &mut near);
        hidden[..start].fill(1);
        for (hides, &is_past) in hidden[start..].iter_mut().zip(past) {
            *hides |= u8::from(is_past == 0);
        }
    }

    /// What the triangle has as far from its diagonal as the keys near `edge` are from it, and where in `keys` they start.
    fn read_near<'a>(&self, edge: i64, keys: &Range<usize>, room: &'a mut [u8]) -> (usize, &'a [u8]) {
        let near = clipped(keys, edge - REACH, edge + REACH);
        let past = &mut room[..near.len()];
        if !self.tensor.shape().ends_with(&[TRIANGLE; 2]) || self.tensor.is_empty() {
            // There is nothing to read in a mask of another size, to which the job has objected.
            past.iter_mut().zip(near.clone()).for_each(|(is_past, key)| *is_past = u8::from(key as i64 > edge));
        } else if !near.is_empty() {
            let row = edge.clamp(0, TRIANGLE as i64 - REACH);
            self.tensor.read_bits((row * TRIANGLE as i64 + row + near.start as i64 - edge) as usize, past);
        }
        (near.start - keys.start, past)
    }
}
