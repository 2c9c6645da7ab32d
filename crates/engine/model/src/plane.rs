//! Strided boxes of elements, and the runs of bytes that copy one to another.

use std::iter::zip;

/// A box of elements in a buffer. An image has two: Y and UV.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plane {
    /// Of the first element, in bytes like the strides.
    pub offset: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
    pub element_size: usize,
}

impl Plane {
    /// Row-major. The product of the extents that are not 0 must be known to fit.
    pub fn dense(offset: usize, shape: &[usize], element_size: usize) -> Self {
        let mut strides = vec![element_size; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis] * shape[axis].max(1);
        }
        Self { offset, shape: shape.to_vec(), strides, element_size }
    }

    /// The end of the last element, unless that overflows.
    pub fn end(&self) -> Option<usize> {
        if self.shape.contains(&0) {
            return Some(0);
        }
        let add = |end: usize, (extent, &stride): (&usize, _)| end.checked_add((extent - 1).checked_mul(stride)?);
        zip(&self.shape, &self.strides).try_fold(self.offset.checked_add(self.element_size)?, add)
    }

    /// Whether each element is at the same byte in both. The stride of an extent of 1 moves nothing.
    pub fn lies_like(&self, other: &Self) -> bool {
        let same = |axis: usize| self.shape[axis] == 1 || self.strides[axis] == other.strides[axis];
        self.shape == other.shape && self.offset == other.offset && (0..self.shape.len()).all(same)
    }

    /// The box of `shape` at `start`, which must lie inside.
    pub fn part(&self, start: &[usize], shape: &[usize]) -> Self {
        let skipped =
            if shape.contains(&0) { 0 } else { zip(start, &self.strides).map(|(at, stride)| at * stride).sum() };
        Self { offset: self.offset + skipped, shape: shape.to_vec(), ..self.clone() }
    }

    /// Calls `visit(offset here, offset in other, bytes)` for runs that cover two planes of one shape.
    #[inline]
    pub fn for_each_run(&self, other: &Self, mut visit: impl FnMut(usize, usize, usize)) {
        if self.shape.contains(&0) {
            return;
        }
        // Innermost first. Axes that continue the one before in both planes are merged into it.
        let mut run = self.element_size;
        let mut axes: Vec<(usize, [usize; 2])> = Vec::new();
        for axis in (0..self.shape.len()).rev().filter(|&axis| self.shape[axis] > 1) {
            let extent = self.shape[axis];
            let strides = [self.strides[axis], other.strides[axis]];
            match axes.last_mut() {
                None if strides == [run; 2] => run *= extent,
                Some((count, steps)) if steps.map(|step| step.saturating_mul(*count)) == strides => *count *= extent,
                _ => axes.push((extent, strides)),
            }
        }
        let (&(rows, steps), outer) = axes.split_first().unwrap_or((&(1, [0, 0]), &[]));
        for mut index in 0..outer.iter().map(|(extent, _)| extent).product() {
            let mut here = self.offset;
            let mut there = other.offset;
            for (extent, strides) in outer {
                here += index % extent * strides[0];
                there += index % extent * strides[1];
                index /= extent;
            }
            for row in 0..rows {
                visit(here + row * steps[0], there + row * steps[1], run);
            }
        }
    }
}
