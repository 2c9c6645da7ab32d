//! Convolution with one filter for each channel, where a product would have one row and a few terms.
//!
//! A narrow plane is laid out with the pitch of a staged one. What a tap meets is then one run for the whole plane,
//! and the gaps between rows are computed and dropped.

use super::products::{Method, PLANES};
use super::windows::Windows;
use crate::matmul::runs;
use crate::{Result, Tensor, TensorMut, cpu, parallel, scratch};

/// The elements that are summed at a time. Buffers have this many to spare.
const LANES: usize = 32;

pub struct Depthwise(pub Windows);

/// Gets a channel, one of its planes, and the plane to fill.
type MapPlane<'a> = dyn FnMut(usize, &[f32], &mut [f32]) + 'a;

impl Depthwise {
    /// Whether the gaps between rows are small enough.
    pub fn suits(windows: &Windows) -> bool {
        windows.phase_len <= 4 * windows.narrow_len + LANES
    }

    fn cost(&self) -> usize {
        self.0.narrow_len.saturating_mul(self.0.taps.len()) / 8 + self.0.wide_len
    }

    /// Fills each plane of `to` from that of `from`. Each thread gets its function from `start`.
    fn map_planes<'a>(&self, from: &Tensor, to: &TensorMut, start: &(dyn Fn() -> Box<MapPlane<'a>> + Sync)) {
        let channels = to.shape()[1];
        let planes = to.shape()[0] * channels;
        let (from_len, to_len) = (from.count() / planes, to.count() / planes);
        let few = PLANES.div_ceil(from_len.max(to_len));
        parallel::for_ranges(planes, self.cost(), &|planes| {
            let (mut given, mut results) = (scratch::zeros(few * from_len), scratch::zeros(few * to_len));
            let mut map = start();
            for planes in runs(planes, few) {
                from.read(planes.start * from_len, &mut given[..planes.len() * from_len]);
                for (index, plane) in planes.clone().enumerate() {
                    map(plane % channels, &given[index * from_len..], &mut results[index * to_len..][..to_len]);
                }
                to.write(planes.start * to_len, &results[..planes.len() * to_len]);
            }
        });
    }

    /// Lays out a narrow plane with gaps, which are left as they are.
    fn spread(&self, narrow: &[f32], into: &mut [f32]) {
        let width = self.0.width;
        for (row, &at) in self.0.rows.iter().enumerate() {
            into[at..][..width].copy_from_slice(&narrow[row * width..][..width]);
        }
    }
}

/// Sets the first `len` sums, and a few more, to `bias` plus each tap's weight times the values at its offset.
#[inline(never)]
fn weigh(values: &[f32], taps: &[(usize, usize)], weights: &[f32], bias: f32, sums: &mut [f32], len: usize) {
    cpu::vectorized(
        #[inline(always)]
        || {
            for (index, sums) in sums[..len.next_multiple_of(LANES)].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut lanes = [bias; LANES];
                for &(tap, offset) in taps {
                    let (weight, met) = (weights[tap], &values[index * LANES + offset..][..LANES]);
                    for lane in 0..LANES {
                        lanes[lane] += weight * met[lane];
                    }
                }
                *sums = lanes;
            }
        },
    )
}

/// Adds the products of `a` and `b` to `sums`, lane by lane. Where `used` is 0, not even a NaN counts.
#[inline(never)]
fn add_products(a: &[f32], b: &[f32], used: &[u32], sums: &mut [f32; LANES]) {
    cpu::vectorized(
        #[inline(always)]
        || {
            let mut lanes = *sums;
            let (a, b, used) = (a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0, used.as_chunks::<LANES>().0);
            for ((a, b), used) in a.iter().zip(b).zip(used) {
                for lane in 0..LANES {
                    lanes[lane] += f32::from_bits((a[lane] * b[lane]).to_bits() & used[lane]);
                }
            }
            *sums = lanes;
        },
    )
}

impl Method for Depthwise {
    fn narrow(&self, wide: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut) {
        let windows = &self.0;
        let (weights, bias) = (&weight.to_vec::<f32>(), &bias.map(Tensor::to_vec::<f32>));
        let taps = &scratch::collect(windows.taps.len(), windows.taps.iter().copied().enumerate());
        self.map_planes(wide, out, &|| {
            let mut staged = scratch::zeros(windows.staged_len + LANES);
            let mut sums = scratch::zeros(windows.span() + LANES);
            Box::new(move |channel, wide, narrow| {
                let bias = bias.as_ref().map_or(0.0, |bias| bias[channel]);
                windows.stage(wide, &mut staged);
                weigh(&staged, taps, &weights[channel * taps.len()..], bias, &mut sums, windows.span());
                for (row, &at) in windows.rows.iter().enumerate() {
                    narrow[row * windows.width..][..windows.width].copy_from_slice(&sums[at..][..windows.width]);
                }
            })
        });
    }

    fn widen(&self, narrow: &Tensor, weight: &Tensor, bias: Option<&Tensor>, out: &TensorMut) {
        let windows = &self.0;
        let Windows { staged_len, phase_len, .. } = *windows;
        let (weights, bias) = (&weight.to_vec::<f32>(), &bias.map(Tensor::to_vec::<f32>));
        let margin = phase_len - windows.span();
        let mut phases = scratch::zeros::<Vec<_>>(staged_len / phase_len);
        for (tap, at) in windows.taps.iter().enumerate() {
            phases[at / phase_len].push((tap, margin - at % phase_len));
        }
        let phases = &phases;
        self.map_planes(narrow, out, &|| {
            let mut spread = scratch::zeros(margin + phase_len + LANES);
            let mut staged = scratch::zeros(staged_len + LANES);
            Box::new(move |channel, narrow, wide| {
                let weights = &weights[channel * windows.taps.len()..];
                self.spread(narrow, &mut spread[margin..]);
                for (phase, taps) in phases.iter().enumerate() {
                    weigh(&spread, taps, weights, 0.0, &mut staged[phase * phase_len..], phase_len);
                }
                windows.unstage(&staged, bias.as_ref().map_or(0.0, |bias| bias[channel]), wide);
            })
        });
    }

    fn weight_gradient(&self, wide: &Tensor, narrow: &Tensor, out: &TensorMut) -> Result {
        let Windows { wide_len, narrow_len, staged_len, ref taps, .. } = self.0;
        let (samples, channels) = (wide.shape()[0], wide.shape()[1]);
        let mut used = scratch::zeros(self.0.span().next_multiple_of(LANES));
        self.0.rows.iter().for_each(|&at| used[at..][..self.0.width].fill(u32::MAX));
        parallel::for_ranges(channels, self.cost().saturating_mul(samples), &|range| {
            let lens = [wide_len, narrow_len, staged_len + LANES, used.len(), taps.len()];
            let [mut wide_plane, mut narrow_plane, mut staged, mut spread, mut totals] =
                lens.map(scratch::zeros::<f32>);
            let mut sums = scratch::zeros::<[f32; LANES]>(taps.len());
            for channel in range {
                sums.fill([0.0; LANES]);
                for sample in 0..samples {
                    wide.read((sample * channels + channel) * wide_len, &mut wide_plane);
                    narrow.read((sample * channels + channel) * narrow_len, &mut narrow_plane);
                    self.0.stage(&wide_plane, &mut staged);
                    self.spread(&narrow_plane, &mut spread);
                    taps.iter()
                        .zip(&mut sums)
                        .for_each(|(&at, sums)| add_products(&spread, &staged[at..], &used, sums));
                }
                totals.iter_mut().zip(&sums).for_each(|(total, lanes)| *total = lanes.iter().sum());
                out.write(channel * taps.len(), &totals);
            }
        });
        Ok(())
    }
}
