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
        entries.select_nth_unstable(count);
        entries.truncate(count);
    }
    sort(entries);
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
