//! Convolution as matrix products. The matrix of windows has a row for each channel and tap, and a column for each
//! sample and narrow position. It is never stored: products read blocks of it from the staged planes.

use std::marker::PhantomData;
use std::slice::from_ref;
use std::sync::Mutex;

use super::windows::Windows;
use crate::blocks::runs;
use crate::copy::copy;
use crate::matmul::{Factor, Product, Term, add_scaled};
use crate::walk::Walk;
use crate::{Result, Scalar, Tensor, TensorMut, parallel, scratch};

/// The elements that are staged at a time, unless one sample has more.
const STAGED: usize = 1 << 20;
/// The elements of small planes that are read at a time.
pub const PLANES: usize = 1 << 12;
/// The columns and the multiply-adds that make a product efficient.
const COLUMNS: usize = 512;
const WORK: usize = 1 << 25;
/// The rows of the matrix of windows that one thread widens at a time, roughly.
const WIDENED: usize = 288;

/// The three loops of a convolution. Tensors are `[samples, channels, space...]`, and no output overlaps an input.
pub trait Method {
    fn narrow(&self, wide: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut);
    fn widen(&self, narrow: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut);
    fn weight_gradient(&self, wide: &Tensor, narrow: &Tensor, out: &TensorMut) -> Result;
}

pub struct Products<T> {
    windows: Windows,
    groups: usize,
    /// The wide and the narrow channels of a group.
    channels: usize,
    filters: usize,
    sums: PhantomData<T>,
}

impl<T: Term> Products<T> {
    pub fn new(windows: Windows, groups: usize, weight: &[usize]) -> Self {
        Self { windows, groups, channels: weight[1], filters: weight[0] / groups, sums: PhantomData }
    }

    /// The rows of a group's matrix of windows.
    fn terms(&self) -> usize {
        self.channels * self.windows.taps.len()
    }

    /// The elements of a staged sample.
    fn pitch(&self) -> usize {
        (self.groups * self.channels).saturating_mul(self.windows.staged_len)
    }

    /// A sample of `T` that is a product by itself is read and written where it lies.
    fn samples_at_a_time(&self, wide: &Tensor) -> usize {
        let columns = self.windows.narrow_len;
        let is_large = columns >= COLUMNS && self.groups * self.filters * self.terms() >= WORK / columns;
        if is_large && wide.dtype() == T::DTYPE { 1 } else { (STAGED / self.pitch()).max(1) }
    }

    /// Stages a few samples at a time. `visit` gets the first, their number, and their matrix of windows.
    fn for_staged(&self, wide: &Tensor, visit: &dyn Fn(usize, usize, Factor<T>)) {
        let Windows { wide_len, staged_len, ref taps, .. } = self.windows;
        let most = self.samples_at_a_time(wide).min(wide.shape()[0]);
        if self.windows.is_pointwise {
            return runs(0..wide.shape()[0], most).for_each(|samples| {
                visit(samples.start, samples.len(), self.by_channel(wide, samples.start, samples.len()));
            });
        }
        let mut staged = scratch::zeros::<T>(most * self.pitch());
        let planes = PLANES.div_ceil(wide_len.max(staged_len));
        for samples in runs(0..wide.shape()[0], most) {
            let parts = staged[..samples.len() * self.pitch()].chunks_mut(planes * staged_len);
            let parts = scratch::collect(parts.len(), parts.map(Mutex::new));
            parallel::for_ranges(parts.len(), planes * wide_len, &|indices| {
                let mut walk = Walk::new(wide.count() / wide_len, from_ref(wide), &[]);
                for index in indices {
                    let Ok(mut part) = parts[index].lock() else { continue };
                    let first = samples.start * wide.shape()[1] + index * planes;
                    walk.step(first..first + part.len() / staged_len, &mut |given, _| {
                        let planes = given[0].chunks(wide_len).zip(part.chunks_mut(staged_len));
                        planes.for_each(|(wide, staged)| self.windows.stage::<T>(wide, staged));
                    });
                }
            });
            let read = |group: usize, term: usize, start: usize, into: &mut [T]| {
                let channel = group * self.channels + term / taps.len();
                let met = &staged[channel * staged_len + taps[term % taps.len()]..];
                self.windows.for_runs(start, into.len(), self.pitch(), |done, at, len| {
                    into[done..][..len].copy_from_slice(&met[at..][..len]);
                });
            };
            visit(samples.start, samples.len(), Factor::computed(false, &read));
        }
    }

    /// Some samples of the narrow size as a matrix for each group, with a row for each channel.
    fn by_channel(&self, tensor: &Tensor, first: usize, samples: usize) -> Factor<'static, T> {
        let columns = samples * self.windows.narrow_len;
        Factor::reshaped(&tensor.narrow(0, first, samples).transpose(0, 1), tensor.shape()[1] / self.groups, columns)
    }
}

impl<T: Term> Method for Products<T> {
    fn narrow(&self, wide: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut) {
        let bias = bias.map(Tensor::to_vec::<T>);
        self.for_staged(wide, &|first, samples, b| {
            let out = out.narrow(0, first, samples).transpose(0, 1);
            let columns = samples * self.windows.narrow_len;
            let a = Factor::reshaped(weight, self.filters, self.terms());
            let product = Product { count: self.groups, sizes: [self.filters, columns, self.terms()], a, b };
            let Some(bias) = &bias else { return product.run_into(&out) };
            product.run(&|group, row, column, sums| {
                let filter = group * self.filters + row;
                let bias = bias[filter];
                sums.iter_mut().for_each(|sum| *sum += bias);
                out.write(filter * columns + column, sums);
            });
        });
    }

    /// Windows overlap, so each thread sums whole planes.
    fn widen(&self, narrow: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut) {
        let Windows { wide_len, narrow_len, staged_len, ref taps, .. } = self.windows;
        let bias = bias.map(Tensor::to_vec::<T>);
        let batch = narrow.shape()[0];
        let blocks = self.terms().div_ceil(WIDENED);
        let (block, few) = (self.channels.div_ceil(blocks), COLUMNS.div_ceil(narrow_len).min(batch));
        let blocks = self.channels.div_ceil(block);
        let cost = (block * taps.len() * few * narrow_len).saturating_mul(self.filters / 16 + 1);
        parallel::for_ranges(batch.div_ceil(few) * self.groups * blocks, cost, &|indices| {
            let pitch = block.saturating_mul(staged_len);
            let mut staged = scratch::zeros::<T>(pitch.saturating_mul(few));
            let mut plane = scratch::zeros::<T>(wide_len);
            for index in indices {
                let (first, group) = (index / blocks / self.groups * few, index / blocks % self.groups);
                let samples = few.min(batch - first);
                let channels = index % blocks * block..self.channels.min((index % blocks + 1) * block);
                let a = Factor::reshaped(weight, self.filters, self.terms()).transposed();
                let b = self.by_channel(narrow, first, samples);
                let sizes = [self.terms(), samples * narrow_len, self.filters];
                let terms = channels.start * taps.len()..channels.end * taps.len();
                staged.fill(T::ZERO);
                Product { count: self.groups, sizes, a, b }.run_here(group, terms, &mut |term, column, sums| {
                    let met =
                        &mut staged[(term / taps.len() - channels.start) * staged_len + taps[term % taps.len()]..];
                    self.windows.for_runs(column, sums.len(), pitch, |done, at, len| {
                        met[at..][..len].iter_mut().zip(&sums[done..]).for_each(|(total, &sum)| *total += sum);
                    });
                });
                for sample in 0..samples {
                    for within in 0..channels.len() {
                        let channel = group * self.channels + channels.start + within;
                        let bias = bias.as_ref().map_or(T::ZERO, |bias| bias[channel]);
                        self.windows.unstage(&staged[sample * pitch + within * staged_len..], bias, &mut plane);
                        out.write(((first + sample) * out.shape()[1] + channel) * wide_len, &plane);
                    }
                }
            }
        });
    }

    fn weight_gradient(&self, wide: &Tensor, narrow: &Tensor, out: &TensorMut) -> Result {
        let rounds_once = out.dtype() == T::DTYPE || wide.shape()[0] <= self.samples_at_a_time(wide);
        let total = if rounds_once { out.clone() } else { TensorMut::zeros(T::DTYPE, out.shape()) };
        if wide.is_empty() {
            return copy(&Scalar::from(0), out)?.run();
        }
        self.for_staged(wide, &|first, samples, windows| {
            let sizes = [self.filters, self.terms(), samples * self.windows.narrow_len];
            let (a, b) = (self.by_channel(narrow, first, samples), windows.transposed());
            Product { count: self.groups, sizes, a, b }.run(&|group, row, column, sums| {
                let start = (group * self.filters + row) * self.terms() + column;
                if first > 0 {
                    add_scaled(sums, T::ONE, &total, start);
                }
                total.write(start, sums);
            });
        });
        if rounds_once { Ok(()) } else { copy(&total, out)?.run() }
    }
}
