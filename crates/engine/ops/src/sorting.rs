//! The crate's one sort. Each further type or comparison would compile the standard library's again.

/// A key, and the position of what it belongs to, which decides between equal keys.
pub(crate) type Keyed = (i64, usize);

#[inline(never)]
pub(crate) fn sort(entries: &mut [Keyed]) {
    entries.sort_unstable();
}

/// Keeps the `count` first entries, in order.
pub(crate) fn keep_first(entries: &mut Vec<Keyed>, count: usize) {
    if count < entries.len() {
        select(entries, count);
        entries.truncate(count);
    }
    sort(entries);
}

/// The entry that sorting would put at `position`. The others are left in some order.
#[inline(never)]
pub(crate) fn select(entries: &mut [Keyed], position: usize) -> Keyed {
    *entries.select_nth_unstable(position).1
}

/// The [`SortKey`] of every NaN.
pub(crate) const NAN_KEY: i64 = i64::MAX;

/// The order of elements: NaN comes after every number, and the two zeros are equal.
pub(crate) trait SortKey: Copy {
    fn sort_key(self) -> i64;
}

impl SortKey for i64 {
    fn sort_key(self) -> i64 {
        self
    }
}

impl SortKey for f64 {
    fn sort_key(self) -> i64 {
        if self.is_nan() { NAN_KEY } else { float_key(self + 0.0) }
    }
}

/// A key that orders numbers as [`f64::total_cmp`] does.
pub(crate) fn float_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// The dimensions from the longest stride to the shortest.
pub(crate) fn outermost_first(strides: &[isize]) -> Vec<usize> {
    let mut entries: Vec<Keyed> = strides.iter().map(|stride| -stride.abs() as i64).zip(0..).collect();
    sort(&mut entries);
    entries.iter().map(|&(_, dim)| dim).collect()
}
