//! Sampling of planes or volumes at the points of a grid, whose coordinates run from -1 to 1.

use super::checks::expect_floats;
use super::resampling::{SHARP, cubic};
use crate::rows::map_rows;
use crate::{DType, Error, Number, Plan, Result, Tensor, TensorMut, ensure};

#[derive(Clone, Copy)]
enum Interpolation {
    Linear,
    Nearest,
    Cubic,
}

/// What lies outside the elements.
#[derive(Clone, Copy)]
enum Outside {
    Zeros,
    Border,
    Reflection,
}

/// An element's part in a sample.
#[derive(Clone, Copy)]
struct Tap {
    index: usize,
    weight: f64,
    /// The weight's derivative by each coordinate.
    slopes: [f64; 3],
}

pub struct GridSampler {
    x: Tensor,
    grid: Tensor,
    interpolation: Interpolation,
    outside: Outside,
    aligns_corners: bool,
    /// Of the result.
    shape: Vec<usize>,
}

impl GridSampler {
    /// The modes are PyTorch's numbers.
    pub fn new(x: &Tensor, grid: &Tensor, rank: usize, modes: [i64; 2], aligns_corners: bool) -> Result<Self> {
        expect_floats(&[x, grid])?;
        x.expect_rank(rank + 2)?;
        grid.expect_rank(rank + 2)?;
        ensure!(!x.shape()[2..].contains(&0), "{} has shape {:?}, so nothing to sample", x.name(), x.shape());
        let points = &grid.shape()[1..=rank];
        grid.expect_shape(&[&x.shape()[..1], points, &[rank]].concat())?;
        let interpolation = match modes[0] {
            0 => Interpolation::Linear,
            1 => Interpolation::Nearest,
            2 if rank == 2 => Interpolation::Cubic,
            mode => return Err(Error::Invalid(format!("interpolationMode is {mode}, and must be 0, 1, or 2 in 2-D"))),
        };
        let outside = match modes[1] {
            0 => Outside::Zeros,
            1 => Outside::Border,
            2 => Outside::Reflection,
            mode => return Err(Error::Invalid(format!("paddingMode is {mode}, and must be 0, 1 or 2"))),
        };
        let shape = [&x.shape()[..2], points].concat();
        Ok(Self { x: x.clone(), grid: grid.clone(), interpolation, outside, aligns_corners, shape })
    }

    /// Where a position has its value from, and the derivative of that.
    fn folded(&self, mut position: f64, size: usize) -> (f64, f64) {
        let last = (size - 1) as f64;
        let mut slope = 1.0;
        match self.outside {
            Outside::Zeros => return (position, slope),
            Outside::Border => {}
            Outside::Reflection => {
                let (low, span) = if self.aligns_corners { (0.0, last) } else { (-0.5, last + 1.0) };
                let distance = (position - low).abs() % (2.0 * span);
                slope = if (position < low) == (distance < span) { -1.0 } else { 1.0 };
                position = low + span - (span - distance).abs();
            }
        }
        if position > 0.0 && position < last { (position, slope) } else { (position.max(0.0).min(last), 0.0) }
    }

    /// Tells `tap` the elements along one dimension that a coordinate draws on, each with its weight and slope.
    fn along(&self, coordinate: f64, size: usize, tap: &mut dyn FnMut(usize, f64, f64)) {
        let precision = if self.x.dtype() == DType::F64 { DType::F64 } else { DType::F32 };
        let scale = (size - usize::from(self.aligns_corners)) as f64 / 2.0;
        let position = ((coordinate + 1.0).rounded_to(precision) * scale).rounded_to(precision);
        let position = if self.aligns_corners { position } else { position - 0.5 };
        let mut inside = |source: f64, weight, slope: f64| {
            if source >= 0.0 && source < size as f64 {
                tap(source as usize, weight, slope * scale);
            }
        };
        let (folded, slope) = self.folded(position, size);
        match self.interpolation {
            Interpolation::Nearest => inside(folded.round_ties_even(), 1.0, 0.0),
            Interpolation::Linear => {
                let below = folded.floor();
                inside(below, 1.0 - (folded - below), -slope);
                inside(below + 1.0, folded - below, slope);
            }
            Interpolation::Cubic => {
                for offset in -1..=2 {
                    let source = position.floor() + f64::from(offset);
                    let (weight, slope) = cubic(SHARP, (position - source).abs());
                    inside(self.folded(source, size).0, weight, if offset > 0 { -slope } else { slope });
                }
            }
        }
    }

    /// The first coordinate of a point is along the last dimension.
    fn taps(&self, point: &[f64], taps: &mut Vec<Tap>) {
        taps.clear();
        taps.push(Tap { index: 0, weight: 1.0, slopes: [1.0; 3] });
        for (axis, &size) in (0..point.len()).rev().zip(&self.x.shape()[2..]) {
            let outer = taps.len();
            self.along(point[axis], size, &mut |index, weight, slope| {
                for at in 0..outer {
                    let old = taps[at];
                    let mut slopes = old.slopes.map(|slope| slope * weight);
                    slopes[axis] = old.slopes[axis] * slope;
                    taps.push(Tap { index: old.index * size + index, weight: old.weight * weight, slopes });
                }
            });
            taps.drain(..outer);
        }
    }

    /// The number of coordinates, of channels, and of the elements of a channel.
    fn sizes(&self) -> [usize; 3] {
        [self.x.rank() - 2, self.shape[1], self.x.shape()[2..].iter().product()]
    }

    pub fn forward(self, out: &TensorMut) -> Plan {
        out.expect_float()?;
        out.expect_shape(&self.shape)?;
        let (x, grid) = (self.x.clone(), self.grid.clone());
        let [rank, channels, len] = self.sizes();
        let job = map_rows::<f64>(self.shape[0], &[&x, &grid], &[out], move |given, results| {
            let points = given[1].len() / rank;
            let mut taps = Vec::new();
            for (number, point) in given[1].chunks(rank).enumerate() {
                self.taps(point, &mut taps);
                for channel in 0..channels {
                    let terms = taps.iter().map(|tap| tap.weight * given[0][channel * len + tap.index]);
                    results[0][channel * points + number] = terms.fold(0.0, |sum, term| sum + term);
                }
            }
        });
        Ok(job.needing_all(false))
    }

    /// Writes those of the gradients of `x` and of the grid that are given.
    pub fn backward(self, grad: &Tensor, [x_grad, grid_grad]: [Option<TensorMut>; 2]) -> Plan {
        let (x, grid) = (self.x.clone(), self.grid.clone());
        let x_grad = x_grad.unwrap_or_else(|| TensorMut::zeros(x.dtype(), x.shape()));
        let grid_grad = grid_grad.unwrap_or_else(|| TensorMut::zeros(grid.dtype(), grid.shape()));
        expect_floats(&[grad, &x_grad, &grid_grad])?;
        grad.expect_shape(&self.shape)?;
        x_grad.expect_shape(x.shape())?;
        grid_grad.expect_shape(grid.shape())?;
        let [rank, channels, len] = self.sizes();
        let job = map_rows::<f64>(self.shape[0], &[&x, &grid, grad], &[&x_grad, &grid_grad], move |given, results| {
            results.iter_mut().for_each(|result| result.fill(0.0));
            let points = given[1].len() / rank;
            let mut taps = Vec::new();
            for (number, point) in given[1].chunks(rank).enumerate() {
                self.taps(point, &mut taps);
                for tap in &taps {
                    let mut pull = 0.0;
                    for channel in 0..channels {
                        let grad = given[2][channel * points + number];
                        results[0][channel * len + tap.index] += tap.weight * grad;
                        pull += given[0][channel * len + tap.index] * grad;
                    }
                    (0..rank).for_each(|axis| results[1][number * rank + axis] += tap.slopes[axis] * pull);
                }
            }
        });
        Ok(job.needing_all(false))
    }
}

/// The image, under each sample's matrix, of the centre of each element of a tensor of `shape`.
pub fn affine_grid(matrices: &Tensor, shape: &[usize], aligns_corners: bool, out: &TensorMut) -> Plan {
    expect_floats(&[matrices, out])?;
    ensure!(matches!(shape.len(), 4 | 5), "size is {shape:?}, and must have 4 or 5 values");
    let sizes = shape[2..].to_vec();
    let rank = sizes.len();
    matrices.expect_shape(&[shape[0], rank, rank + 1])?;
    out.expect_shape(&[&shape[..1], &sizes, &[rank]].concat())?;
    Ok(map_rows::<f64>(shape[0], &[matrices], &[out], move |given, results| {
        for (at, result) in results[0].iter_mut().enumerate() {
            let row = &given[0][at % rank * (rank + 1)..];
            let mut rest = at / rank;
            *result = row[rank];
            for (factor, &size) in row.iter().zip(sizes.iter().rev()) {
                let span = (size - usize::from(aligns_corners)).max(1);
                *result += factor * ((2 * (rest % size) + 1) as f64 - size as f64) / span as f64;
                rest /= size;
            }
        }
    }))
}
