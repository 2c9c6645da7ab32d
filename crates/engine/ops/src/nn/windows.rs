//! The windows that pooling and unfolding cut from the last dimensions of a tensor.

use super::checks::per_dimension;
use crate::{Result, Tensor, ensure};

/// Windows of one size, at even steps. Each list has a value for each dimension, or one for all.
pub struct Sliding<'a> {
    pub kernel: &'a [i64],
    /// The kernel's size if empty.
    pub stride: &'a [i64],
    /// Before and after the elements.
    pub padding: [&'a [i64]; 2],
    pub dilation: &'a [i64],
    /// Whether a last window may hang over the end.
    pub rounds_up: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub kernel: usize,
    pub stride: usize,
    pub before: usize,
    pub after: usize,
    pub dilation: usize,
}

/// The `count` windows along a dimension of `size`. Without a slide, they share it out evenly.
#[derive(Clone, Copy)]
pub(super) struct WindowAxis {
    pub size: usize,
    pub count: usize,
    pub slide: Option<Slide>,
}

/// The `len` elements `first`, `first + step` and so on.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first: usize,
    pub len: usize,
    pub step: usize,
    /// With its positions in the padding.
    pub padded_len: usize,
}

impl WindowAxis {
    pub fn window(&self, index: usize) -> Window {
        let Some(Slide { kernel, stride, before, after, dilation }) = self.slide else {
            let edge = |index: usize| index as u128 * self.size as u128;
            let first = (edge(index) / self.count as u128) as usize;
            let len = edge(index + 1).div_ceil(self.count as u128) as usize - first;
            return Window { first, len, step: 1, padded_len: len };
        };
        let start = index * stride;
        let taps_below = |end: usize| end.saturating_sub(start).div_ceil(dilation).min(kernel);
        let skipped = taps_below(before);
        Window {
            first: (start + skipped * dilation).saturating_sub(before).min(self.size - 1),
            len: taps_below(before + self.size) - skipped,
            step: dilation,
            padded_len: taps_below(before + self.size + after),
        }
    }
}

/// The windows of each plane of a tensor.
#[derive(Clone)]
pub struct Windows {
    /// The sizes of the samples, if it has that dimension, and of the channels.
    pub(super) planes: Vec<usize>,
    pub(super) axes: Vec<WindowAxis>,
}

/// Splits the shape of `x` before its last `rank` dimensions.
pub(super) fn planes_and_sizes(x: &Tensor, rank: usize) -> Result<(&[usize], &[usize])> {
    let (name, shape) = (x.name(), x.shape());
    let (least, most) = (rank + 1, rank + 2);
    ensure!(
        (least..=most).contains(&x.rank()),
        "{name} has shape {shape:?}, and must have {least} or {most} dimensions"
    );
    let (planes, sizes) = shape.split_at(x.rank() - rank);
    ensure!(!sizes.contains(&0), "{name} has shape {shape:?}, and none of its last {rank} sizes may be 0");
    Ok((planes, sizes))
}

impl Sliding<'_> {
    /// Over the last `rank` dimensions of `x`.
    pub fn over(&self, x: &Tensor, rank: usize) -> Result<Windows> {
        let (planes, sizes) = planes_and_sizes(x, rank)?;
        let kernel = per_dimension("kernelSize", self.kernel, rank, 1)?;
        let stride = per_dimension("stride", if self.stride.is_empty() { self.kernel } else { self.stride }, rank, 1)?;
        let before = per_dimension("padding", self.padding[0], rank, 0)?;
        let after = per_dimension("padding", self.padding[1], rank, 0)?;
        let dilation = per_dimension("dilation", self.dilation, rank, 1)?;
        let mut axes = Vec::new();
        for (dim, &size) in sizes.iter().enumerate() {
            let (kernel, stride, before, after, dilation) =
                (kernel[dim], stride[dim], before[dim], after[dim], dilation[dim]);
            let reach = (kernel - 1) * dilation + 1;
            let room = before + size + after + if self.rounds_up { stride - 1 } else { 0 };
            ensure!(reach <= room, "a kernel of {reach} with a padding of {before} does not suit a size of {size}");
            let steps = (room - reach) / stride;
            let count = steps + usize::from(!self.rounds_up || steps * stride < before + size);
            axes.push(WindowAxis { size, count, slide: Some(Slide { kernel, stride, before, after, dilation }) });
        }
        Ok(Windows { planes: planes.to_vec(), axes })
    }
}

impl Windows {
    /// As many as `counts` says, along each of the last `rank` dimensions of `x`.
    pub fn adaptive(x: &Tensor, rank: usize, counts: &[i64]) -> Result<Self> {
        let (planes, sizes) = planes_and_sizes(x, rank)?;
        let counts = per_dimension("outputSize", counts, rank, 0)?;
        let axes = sizes.iter().zip(counts).map(|(&size, count)| WindowAxis { size, count, slide: None });
        Ok(Self { planes: planes.to_vec(), axes: axes.collect() })
    }

    /// Those that `pooled` has an element for.
    pub fn adapted_to(x: &Tensor, rank: usize, pooled: &Tensor) -> Result<Self> {
        pooled.expect_rank(x.rank())?;
        let counts: Vec<_> = pooled.shape()[x.rank().saturating_sub(rank)..].iter().map(|&size| size as i64).collect();
        Self::adaptive(x, rank, &counts)
    }

    pub(super) fn plane_count(&self) -> usize {
        self.planes.iter().product()
    }

    /// Checks that `whole` is like the tensor that was cut, and that `pooled` has an element for each window.
    pub(super) fn expect_pooling(&self, whole: &Tensor, pooled: &Tensor) -> Result {
        let mut shapes = [self.planes.clone(), self.planes.clone()];
        for axis in &self.axes {
            if let Some(Slide { kernel, before, after, dilation, .. }) = axis.slide {
                let (reach, padding) = ((kernel - 1) * dilation + 1, before.max(after));
                ensure!(2 * padding <= reach, "a padding of {padding} is more than half of a kernel of {reach}");
            }
            shapes[0].push(axis.size);
            shapes[1].push(axis.count);
        }
        whole.expect_shape(&shapes[0])?;
        pooled.expect_shape(&shapes[1])
    }
}
