//! Resizing of the dimensions behind the samples and the channels.

use super::checks::per_dimension;
use super::separable::{Axis, map_planes};
use crate::{DType, Number, Plan, Result, Tensor, TensorMut, ensure};

/// How a result is made of the elements around it. A flag says that the centres of the corner elements coincide.
#[derive(Clone, Copy)]
pub enum Filter {
    /// The element at a result's near edge.
    Nearest,
    /// The element at a result's centre.
    NearestExact,
    Linear(bool),
    Cubic(bool),
    /// Widened when shrinking, so that every element counts.
    LinearAntialiased(bool),
    CubicAntialiased(bool),
}

/// Keys' cubic kernel with the parameter `a`, and its slope, at a `distance` that is not negative.
pub(super) fn cubic(a: f64, distance: f64) -> (f64, f64) {
    let d = distance;
    match d {
        ..=1.0 => (((a + 2.0) * d - (a + 3.0)) * d * d + 1.0, (3.0 * (a + 2.0) * d - 2.0 * (a + 3.0)) * d),
        ..2.0 => (a * (((d - 5.0) * d + 8.0) * d - 4.0), a * ((3.0 * d - 10.0) * d + 8.0)),
        _ => (0.0, 0.0),
    }
}

/// PyTorch's parameter of the cubic kernel. With antialiasing it takes Pillow's.
pub(super) const SHARP: f64 = -0.75;
const SMOOTH: f64 = -0.5;

#[derive(Clone, Copy)]
struct Resizing {
    filter: Filter,
    sources: usize,
    results: usize,
    /// The distance between two results, in sources.
    step: f64,
    /// What positions are rounded to. That decides which element is nearest.
    precision: DType,
}

impl Resizing {
    /// A `scale` that is not positive is none.
    fn new(filter: Filter, sources: usize, results: usize, scale: f64, dtype: DType) -> Self {
        let precision = if dtype == DType::F64 { dtype } else { DType::F32 };
        let step = match filter {
            Filter::Linear(true)
            | Filter::Cubic(true)
            | Filter::LinearAntialiased(true)
            | Filter::CubicAntialiased(true) => {
                if results > 1 {
                    (sources - 1) as f64 / (results - 1) as f64
                } else {
                    0.0
                }
            }
            _ if scale > 0.0 => 1.0 / scale,
            _ => sources as f64 / results as f64,
        };
        Self { filter, sources, results, step: step.rounded_to(precision), precision }
    }

    fn taps(&self, index: usize, tap: &mut dyn FnMut(usize, f64)) {
        let edge = (index as f64 * self.step).rounded_to(self.precision);
        let centre = ((index as f64 + 0.5) * self.step).rounded_to(self.precision);
        let inside = |position: f64| (position as usize).min(self.sources - 1);
        match self.filter {
            Filter::Nearest => tap(inside(edge), 1.0),
            Filter::NearestExact => tap(inside(centre), 1.0),
            Filter::Linear(_) if self.sources == self.results => tap(index, 1.0),
            Filter::Linear(aligns) => {
                let position = if aligns { edge } else { (centre - 0.5).max(0.0) };
                let beyond = (position - inside(position) as f64).min(1.0);
                tap(inside(position), 1.0 - beyond);
                tap(inside(position + 1.0), beyond);
            }
            Filter::Cubic(aligns) => {
                let position = if aligns { edge } else { centre - 0.5 };
                for offset in -1..=2 {
                    let source = position.floor() + f64::from(offset);
                    tap(inside(source), cubic(SHARP, (position - source).abs()).0);
                }
            }
            Filter::LinearAntialiased(_) => self.widened(centre, 1.0, |distance| (1.0 - distance).max(0.0), tap),
            Filter::CubicAntialiased(_) => self.widened(centre, 2.0, |distance| cubic(SMOOTH, distance).0, tap),
        }
    }

    fn widened(&self, centre: f64, radius: f64, kernel: fn(f64) -> f64, tap: &mut dyn FnMut(usize, f64)) {
        let width = self.step.max(1.0);
        let sources =
            (centre - radius * width + 0.5) as usize..self.sources.min((centre + radius * width + 0.5) as usize);
        let weight = |source: usize| kernel((source as f64 + 0.5 - centre).abs() / width);
        let total: f64 = sources.clone().map(weight).sum();
        sources.for_each(|source| tap(source, if total == 0.0 { 0.0 } else { weight(source) / total }));
    }
}

impl Filter {
    /// The map of `x` to `resized`, which has `sizes`, and the number of planes. `scales` has one for each size.
    fn axes(self, x: &Tensor, sizes: &[i64], scales: &[f64], resized: &Tensor) -> Result<(Vec<Axis>, usize)> {
        x.expect_rank(2 + scales.len())?;
        ensure!(sizes.len() == scales.len(), "outputSize is {sizes:?}, and must have {} values", scales.len());
        let sizes = per_dimension("outputSize", sizes, scales.len(), 1)?;
        let (planes, sources) = x.shape().split_at(2);
        ensure!(!sources.contains(&0), "{} has shape {:?}, so nothing to resize", x.name(), x.shape());
        resized.expect_shape(&[planes, &sizes].concat())?;
        let mut axes = Vec::new();
        for (dim, &scale) in scales.iter().enumerate() {
            let resizing = Resizing::new(self, sources[dim], sizes[dim], scale, x.dtype());
            axes.push(Axis {
                sources: sources[dim],
                results: sizes[dim],
                taps: Box::new(move |index, tap| {
                    resizing.taps(index, &mut |source, weight| tap(source..source + 1, weight))
                }),
            });
        }
        Ok((axes, planes[0] * planes[1]))
    }

    pub fn resize(self, x: &Tensor, sizes: &[i64], scales: &[f64], out: &TensorMut) -> Plan {
        let (axes, planes) = self.axes(x, sizes, scales, out)?;
        map_planes(axes, false, planes, x, out)
    }

    /// The gradient of [`resize`](Self::resize), for an `x` of `shape`.
    pub fn resize_backward(self, grad: &Tensor, sizes: &[i64], shape: &[i64], scales: &[f64], out: &TensorMut) -> Plan {
        let agrees = out.shape().iter().map(|&size| size as i64).eq(shape.iter().copied());
        ensure!(agrees, "inputSize is {shape:?}, and {} has shape {:?}", out.name(), out.shape());
        let (axes, planes) = self.axes(out, sizes, scales, grad)?;
        map_planes(axes, true, planes, grad, out)
    }
}
