//! Where a tensor's elements lie. Everything here counts elements, not bytes.

use std::ops::Range;

use smallvec::SmallVec;

use crate::patch::Patch;
use crate::sorting::outermost_first;
use crate::{Result, ensure};

/// More than any memory holds, and small enough that sums and byte counts cannot overflow.
const LIMIT: usize = 1 << 48;

/// Something for each dimension. Operators are planned at each call, so the usual ranks allocate nothing.
pub(crate) type PerDim<T> = SmallVec<[T; 5]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    shape: PerDim<usize>,
    strides: PerDim<isize>,
    count: usize,
    /// The position of the element whose indices are all 0.
    offset: isize,
    /// The same order of elements in as few sizes and strides as possible, innermost first. Never empty.
    merged: SmallVec<[(usize, isize); 3]>,
}

impl Layout {
    /// Null strides are row-major. The lowest element is at position 0.
    pub fn new(shape: &[usize], strides: Option<&[isize]>) -> Result<Self> {
        Self::check_shape(shape)?;
        let Some(strides) = strides else { return Ok(Self::contiguous(shape)) };
        ensure!(strides.len() == shape.len(), "shape {shape:?} and strides {strides:?} differ in length");
        let reaches =
            shape.iter().zip(strides).map(|(&size, stride)| size.max(1).saturating_mul(stride.unsigned_abs()));
        ensure!(reaches.fold(0, usize::saturating_add) < LIMIT, "strides {strides:?} reach beyond any memory");
        let mut layout = Self::merging(PerDim::from_slice(shape), PerDim::from_slice(strides), 0);
        layout.offset = -layout.span().start;
        Ok(layout)
    }

    /// The number of elements, with each size of 0 taken for 1. It bounds the loops and buffers of an empty tensor too.
    pub fn count_bound(shape: &[usize]) -> usize {
        shape.iter().fold(1, |count, &size| count.saturating_mul(size.max(1)))
    }

    pub(crate) fn check_shape(shape: &[usize]) -> Result {
        ensure!(Self::count_bound(shape) < LIMIT, "shape {shape:?} has more elements than any memory holds");
        Ok(())
    }

    pub(crate) fn contiguous(shape: &[usize]) -> Self {
        let mut strides = PerDim::from_elem(1, shape.len());
        for dim in (1..shape.len()).rev() {
            strides[dim - 1] = strides[dim] * shape[dim] as isize;
        }
        Self::merging(PerDim::from_slice(shape), strides, 0)
    }

    /// From each dimension's size and stride.
    pub(crate) fn of(dims: &[(usize, isize)], offset: isize) -> Self {
        let mut shape = PerDim::new();
        let mut strides = PerDim::new();
        for &(size, stride) in dims {
            shape.push(size);
            strides.push(stride);
        }
        Self::merging(shape, strides, offset)
    }

    fn merging(shape: PerDim<usize>, strides: PerDim<isize>, offset: isize) -> Self {
        let mut merged = SmallVec::<[(usize, isize); 3]>::new();
        let mut count = 1usize;
        for (&size, &stride) in shape.iter().zip(strides.iter()).rev() {
            count = count.saturating_mul(size);
            match merged.last_mut() {
                _ if size == 1 => {}
                Some((inner, step)) if *inner as isize * *step == stride => *inner *= size,
                _ => merged.push((size, stride)),
            }
        }
        if merged.is_empty() {
            merged.push((1, 1));
        }
        Self { shape, strides, count, offset, merged }
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    pub fn offset(&self) -> isize {
        self.offset
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn dims(&self) -> Vec<(usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied()).collect()
    }

    /// The one stride from each element to the next, if there is one.
    pub(crate) fn flat_stride(&self) -> Option<isize> {
        if let [(_, stride)] = self.merged[..] { Some(stride) } else { None }
    }

    /// Whether the elements lie in row-major order with no gaps.
    pub fn is_dense(&self) -> bool {
        self.flat_stride() == Some(1) || self.count() == 0
    }

    /// The size and the stride of the runs that the elements make in row-major order.
    pub(crate) fn run(&self) -> (usize, isize) {
        self.merged[0]
    }

    /// Whether neighbours in memory are in neighbouring runs.
    pub(crate) fn is_transposed(&self) -> bool {
        matches!(self.merged[..], [(_, stride), (_, pitch), ..] if pitch != 0 && pitch.abs() < stride.abs())
    }

    /// The first of each `len` elements, where `len` divides a run.
    pub(crate) fn every(&self, len: usize) -> Self {
        let mut dims = self.merged.clone();
        dims[0] = (dims[0].0 / len, dims[0].1 * len as isize);
        dims.reverse();
        Self::of(&dims, self.offset)
    }

    /// The number of elements after which they repeat, by broadcasting. It is not 0.
    pub(crate) fn period(&self) -> usize {
        let (size, stride) = self.merged[self.merged.len() - 1];
        if stride == 0 && size > 0 { self.count / size } else { self.count }.max(1)
    }

    pub(crate) fn steps_like(&self, other: &Self) -> bool {
        self.merged == other.merged
    }

    /// From the lowest position to just past the highest.
    pub fn span(&self) -> Range<isize> {
        if self.count() == 0 {
            return 0..0;
        }
        let reaches = self.merged.iter().map(|&(size, stride)| (size as isize - 1) * stride);
        reaches.fold(self.offset..self.offset + 1, |span, reach| span.start + reach.min(0)..span.end + reach.max(0))
    }

    /// The most of `len` elements from the `start`th, in row-major order, that make one patch. `len` is not 0.
    pub(crate) fn patch(&self, start: usize, len: usize) -> Patch {
        assert!(start + len <= self.count, "an access leaves its tensor");
        let (inner, stride) = self.merged[0];
        let mut patch = Patch { first: self.offset + start as isize * stride, stride, len, pitch: 0, rows: 1 };
        if start + len <= inner {
            return patch;
        }
        let (height, pitch) = self.merged[1];
        let (mut outer, within) = (start / inner, start % inner);
        if within == 0 && len > inner {
            patch.rows = (len / inner).min(height - outer % height);
            patch.pitch = pitch;
        }
        patch.len = len.min(inner - within);
        patch.first = self.offset + within as isize * stride;
        for &(size, stride) in &self.merged[1..] {
            patch.first += (outer % size) as isize * stride;
            outer /= size;
        }
        patch
    }

    /// Visits `len` elements in row-major order from the `start`th. `visit` also gets which of them a patch holds.
    #[inline]
    pub(crate) fn for_patches(&self, start: usize, len: usize, mut visit: impl FnMut(Patch, Range<usize>)) {
        let mut done = 0;
        while done < len {
            let patch = self.patch(start + done, len - done);
            visit(patch, done..done + patch.count());
            done += patch.count();
        }
    }

    /// As [`for_patches`](Self::for_patches), with each run's first position and its stride.
    #[inline]
    pub(crate) fn for_runs(&self, start: usize, len: usize, mut visit: impl FnMut(isize, isize, Range<usize>)) {
        self.for_patches(start, len, |patch, held| {
            for row in 0..patch.rows {
                let start = held.start + row * patch.len;
                visit(patch.row(row), patch.stride, start..start + patch.len);
            }
        });
    }

    /// Visits stripes that together are exactly the positions of the elements. The longest dimension with gaps costs
    /// nothing, since one stripe covers it.
    pub fn for_each_stripe(&self, visit: &mut dyn FnMut(Stripe)) {
        if self.count() == 0 {
            return;
        }
        let start = self.span().start;
        if self.is_dense() {
            return visit(Stripe { start: start as usize, width: self.count(), pitch: self.count(), count: 1 });
        }
        let strides: Vec<_> = self.merged.iter().map(|&(_, stride)| stride.abs()).collect();
        let mut dims: Vec<_> =
            outermost_first(&strides).iter().map(|&dim| (self.merged[dim].0, strides[dim])).collect();
        let mut width = 1;
        while let Some((size, stride)) = dims.pop_if(|(_, stride)| *stride <= width) {
            width += (size as isize - 1) * stride;
        }
        let longest = (0..dims.len()).max_by_key(|&dim| dims[dim].0);
        let (count, pitch) = longest.map_or((1, width), |dim| dims.remove(dim));
        let starts = Self::of(&dims, start);
        starts.for_runs(0, starts.count(), |first, stride, run| {
            for step in 0..run.len() as isize {
                visit(Stripe {
                    start: (first + step * stride) as usize,
                    width: width as usize,
                    pitch: pitch as usize,
                    count,
                });
            }
        });
    }
}

/// `width` positions from `start`, and again every `pitch`, `count` times in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stripe {
    pub start: usize,
    pub width: usize,
    pub pitch: usize,
    pub count: usize,
}

impl Stripe {
    /// The number of positions from the first to the last, with the gaps.
    pub fn reach(&self) -> usize {
        (self.count - 1) * self.pitch + self.width
    }
}

/// The shape that all of `shapes` stretch to.
pub fn broadcast_shapes(shapes: &[&[usize]]) -> Result<Vec<usize>> {
    let mut common = vec![1; shapes.iter().map(|shape| shape.len()).max().unwrap_or(0)];
    for shape in shapes {
        for (common, &size) in common.iter_mut().rev().zip(shape.iter().rev()) {
            ensure!(size == 1 || *common == 1 || size == *common, "shapes {shapes:?} do not broadcast");
            if size != 1 {
                *common = size;
            }
        }
    }
    Layout::check_shape(&common).map(|()| common)
}
