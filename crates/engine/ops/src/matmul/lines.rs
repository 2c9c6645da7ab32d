//! The blocks that kernels read and write. They may lie in a tensor's storage, to which no reference is made, so they hold
//! pointers. Every way to make one checks its bounds.

use std::marker::PhantomData;
use std::ops::Range;

use crate::storage::Storage;

/// `count` runs of `len` readable elements, of any alignment.
#[derive(Clone, Copy)]
pub struct Lines<'a, T> {
    start: *const T,
    pitch: isize,
    count: usize,
    len: usize,
    source: PhantomData<&'a [T]>,
}

impl<'a, T: Copy> Lines<'a, T> {
    pub fn of(values: &'a [T], pitch: usize, count: usize, len: usize) -> Self {
        assert!(count > 0 && (count - 1) * pitch + len <= values.len());
        Self { start: values.as_ptr(), pitch: pitch as isize, count, len, source: PhantomData }
    }

    pub fn stored(storage: &'a Storage, first: isize, pitch: isize, count: usize, len: usize) -> Self {
        let last = first + (count as isize - 1) * pitch;
        let start = storage.checked::<T>(first, first.min(last)..first.max(last) + len as isize);
        Self { start, pitch, count, len, source: PhantomData }
    }

    /// The same part of each line.
    pub fn along(self, part: Range<usize>) -> Self {
        assert!(part.end <= self.len);
        Self { start: self.at(0, part.start), len: part.len(), ..self }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn at(&self, line: usize, index: usize) -> *const T {
        self.start.wrapping_offset(line as isize * self.pitch).wrapping_add(index)
    }
}

/// Some rows of a right factor, as `count` panels of a kernel's width.
#[derive(Clone, Copy)]
pub struct Panels<'a, T> {
    first: Lines<'a, T>,
    step: usize,
    count: usize,
}

impl<'a, T: Copy> Panels<'a, T> {
    /// Panels that lie side by side in `rows`.
    pub fn across(rows: Lines<'a, T>, width: usize) -> Self {
        Self { first: rows.along(0..width), step: width, count: rows.len / width }
    }

    /// Panels that follow each other in `values`.
    pub fn packed(values: &'a [T], depth: usize, width: usize) -> Self {
        let step = depth * width;
        Self { first: Lines::of(values, width, depth, width), step, count: values.len() / step }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> Lines<'a, T> {
        assert!(index < self.count);
        Lines { start: self.first.at(0, index * self.step), ..self.first }
    }
}

/// Writable lines, which get the sums of a kernel.
pub struct Sums<'a, T> {
    lines: Lines<'a, T>,
    /// Whether they hold nothing yet, so that sums replace them and are not added.
    pub are_new: bool,
}

impl<'a, T: Copy> Sums<'a, T> {
    /// As many lines of `len` as fit in `values`.
    pub fn of(values: &'a mut [T], pitch: usize, len: usize, are_new: bool) -> Self {
        let count = (values.len() + pitch).saturating_sub(len) / pitch;
        let start = values.as_mut_ptr().cast_const();
        Self { lines: Lines { start, pitch: pitch as isize, count, len, source: PhantomData }, are_new }
    }

    pub fn stored(storage: &'a Storage, first: isize, pitch: usize, [count, len]: [usize; 2]) -> Self {
        storage.expect_writable();
        Self { lines: Lines::stored(storage, first, pitch as isize, count, len), are_new: true }
    }

    /// The lines from the `first` on. They count as new only if `still_new`.
    pub fn below(&self, first: usize, still_new: bool) -> Self {
        assert!(first <= self.lines.count);
        let lines = Lines { start: self.lines.at(first, 0), count: self.lines.count - first, ..self.lines };
        Self { lines, are_new: self.are_new && still_new }
    }

    pub fn holds(&self, count: usize, len: usize) -> bool {
        count <= self.lines.count && len <= self.lines.len
    }

    #[inline(always)]
    pub fn at(&self, line: usize, index: usize) -> *mut T {
        self.lines.at(line, index).cast_mut()
    }
}
