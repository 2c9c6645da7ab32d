//! The bytes that an access covers: one range, or evenly spaced rows.

use std::ops::Range;

use sim::stream::Rows;

/// The first `len` bytes of every `pitch`, from `start` to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    start: usize,
    end: usize,
    len: usize,
    pitch: usize,
}

impl From<Range<usize>> for Shape {
    fn from(range: Range<usize>) -> Self {
        let len = range.len().max(1);
        Self { start: range.start, end: range.end, len, pitch: len }
    }
}

impl From<Rows> for Shape {
    fn from(Rows { access, len, pitch }: Rows) -> Self {
        let start = access.region().addr().get();
        let end = start + access.region().size();
        if len >= pitch || len >= end - start { (start..end).into() } else { Self { start, end, len, pitch } }
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl Shape {
    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn has_gaps(self) -> bool {
        self.len < self.pitch
    }

    /// The parts of the rows that lie in `range`.
    pub fn rows_within(self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let end = self.end.min(range.end);
        let first = self.start + range.start.saturating_sub(self.start) / self.pitch * self.pitch;
        let rows = (first..end).step_by(self.pitch).map(move |row| row.max(range.start)..end.min(row + self.len));
        rows.filter(|row| !row.is_empty())
    }

    /// The first run of bytes that both cover.
    pub fn shared_with(self, other: Self) -> Option<Range<usize>> {
        let (wide, narrow) = if self.pitch >= other.pitch { (self, other) } else { (other, self) };
        // After this many rows the two lie as they did at first.
        let period = narrow.pitch / greatest_common_divisor(wide.pitch, narrow.pitch);
        wide.rows_within(narrow.span()).take(period + 2).find_map(|row| narrow.rows_within(row).next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_share_the_first_byte_that_a_search_of_all_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any = || {
            let start = random.usize(..60);
            let pitch = random.usize(1..16);
            let len = random.usize(1..=pitch.min(3));
            Shape { start, end: start + random.usize(..20) * pitch + len, len, pitch }
        };
        let covers =
            |shape: Shape, byte| shape.span().contains(&byte) && (byte - shape.start) % shape.pitch < shape.len;
        for _ in 0..5000 {
            let [one, other] = [any(), any()];
            let expected = (0..400).find(|&byte| covers(one, byte) && covers(other, byte));
            assert_eq!(one.shared_with(other).map(|run| run.start), expected, "{one:?} {other:?}");
        }
    }
}
