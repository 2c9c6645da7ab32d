//! Linear maps that treat each of the last dimensions by itself: averaging, resampling and unfolding. The gradient of
//! one is its transpose.

use std::ops::Range;
use std::sync::OnceLock;

use crate::rows::map_rows;
use crate::{DType, Error, Plan, Result, Tensor, TensorMut, scratch};

/// Tells its second argument each run of source indices that go into a result index with one weight, and that weight.
type TapLister = Box<dyn Fn(usize, &mut dyn FnMut(Range<usize>, f64)) + Sync>;

/// The map of one dimension, from `sources` indices to `results`.
pub(super) struct Axis {
    pub sources: usize,
    pub results: usize,
    pub taps: TapLister,
}

/// One axis as a table, which is made only once the job runs.
struct Pass {
    dim: usize,
    results: usize,
    is_transposed: bool,
    /// One of the axis's results, a run of its sources, and their weight.
    taps: Vec<(usize, Range<usize>, f64)>,
}

impl Pass {
    fn new(dim: usize, axis: &Axis, is_transposed: bool) -> Self {
        let mut taps = Vec::new();
        for result in 0..axis.results {
            (axis.taps)(result, &mut |run, weight| {
                scratch::reserve(&mut taps, 1);
                taps.push((result, run, weight));
            });
        }
        Self { dim, results: if is_transposed { axis.sources } else { axis.results }, is_transposed, taps }
    }

    /// Maps `values`, of `shape`, into `mapped`, and gives `shape` its new size.
    fn run(&self, shape: &mut [usize], values: &[f64], mapped: &mut Vec<f64>) {
        let outer: usize = shape[..self.dim].iter().product();
        let inner: usize = shape[self.dim + 1..].iter().product();
        let sources = std::mem::replace(&mut shape[self.dim], self.results);
        mapped.clear();
        scratch::reserve(mapped, outer * self.results * inner);
        mapped.resize(outer * self.results * inner, 0.0);
        for block in 0..outer {
            let values = &values[block * sources * inner..];
            let mapped = &mut mapped[block * self.results * inner..];
            if inner == 1 {
                self.map_line(values, mapped);
                continue;
            }
            for (index, run, weight) in &self.taps {
                for other in run.clone() {
                    let (result, source) = if self.is_transposed { (other, *index) } else { (*index, other) };
                    for (sum, value) in mapped[result * inner..][..inner].iter_mut().zip(&values[source * inner..]) {
                        *sum += weight * value;
                    }
                }
            }
        }
    }

    fn map_line(&self, values: &[f64], mapped: &mut [f64]) {
        for &(index, ref run, weight) in &self.taps {
            if self.is_transposed {
                let share = weight * values[index];
                mapped[run.clone()].iter_mut().for_each(|sum| *sum += share);
            } else {
                mapped[index] += weight * values[run.clone()].iter().sum::<f64>();
            }
        }
    }
}

/// Refuses the types that f64 does not hold exactly.
pub(super) fn expect_exact_in_f64(x: &Tensor) -> Result {
    if x.dtype().is_float() || x.dtype().size() <= DType::I32.size() {
        return Ok(());
    }
    Err(Error::Unsupported(format!("this operator for {} elements", x.dtype())))
}

/// Maps each of the `planes` of `x`, in row-major order, to one of `out`. The caller has checked both shapes.
pub(super) fn map_planes(axes: Vec<Axis>, is_transposed: bool, planes: usize, x: &Tensor, out: &TensorMut) -> Plan {
    expect_exact_in_f64(x)?;
    out.expect_dtype(&[x.dtype()])?;
    let shape: Vec<_> = axes.iter().map(|axis| if is_transposed { axis.results } else { axis.sources }).collect();
    let passes = OnceLock::new();
    let job = map_rows::<f64>(planes, &[x], &[out], move |given, results| {
        let passes = passes.get_or_init(|| {
            // Shrinking first keeps every step small, and the last dimension, which is slowest, comes when it is smallest.
            let mut passes = Vec::new();
            let mut shrinking = 0;
            for (dim, axis) in axes.iter().enumerate() {
                let pass = Pass::new(dim, axis, is_transposed);
                let shrinks = pass.results < shape[dim];
                passes.insert(shrinking, pass);
                shrinking += usize::from(shrinks);
            }
            passes
        });
        let mut shape = shape.clone();
        let mut spare = Vec::new();
        passes[0].run(&mut shape, &given[0], &mut results[0]);
        for pass in &passes[1..] {
            pass.run(&mut shape, &results[0], &mut spare);
            std::mem::swap(&mut results[0], &mut spare);
        }
    });
    // Not every map uses every element.
    Ok(job.needing_all(false))
}
