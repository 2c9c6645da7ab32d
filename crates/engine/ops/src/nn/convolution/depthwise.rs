//! Convolution with one filter for each channel, where a product would have one row and a few terms.
//!
//! A narrow plane is laid out with the pitch of a staged one. What a tap meets is then one run for the whole plane,
//! and the gaps between rows are computed and dropped.

use std::slice::from_ref;

use super::products::{Method, PLANES};
use super::windows::{Windows, copy_row};
use crate::blocks::runs;
use crate::rows::sum;
use crate::walk::Walk;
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
        let count = to.shape()[0] * channels;
        let few = PLANES.div_ceil(self.0.wide_len.max(self.0.narrow_len));
        parallel::for_ranges(count, self.cost(), &|planes| {
            let mut walk = Walk::new(count, from_ref(from), from_ref(to));
            let mut map = start();
            for planes in runs(planes, few) {
                let mut channel = planes.start % channels;
                walk.row_by_row(planes, &mut |given, results| {
                    map(channel, given[0], results[0]);
                    channel = (channel + 1) % channels;
                });
            }
        });
    }

    /// Lays out a narrow plane with gaps, which are left as they are.
    fn spread(&self, narrow: &[f32], into: &mut [f32]) {
        cpu::vectorized(
            #[inline(always)]
            || {
                for (row, &at) in narrow.chunks_exact(self.0.width).zip(&self.0.rows) {
                    copy_row(row, &mut into[at..]);
                }
            },
        )
    }

    /// The reverse of [`spread`](Self::spread).
    fn close_up(&self, spread: &[f32], narrow: &mut [f32]) {
        cpu::vectorized(
            #[inline(always)]
            || {
                for (row, &at) in narrow.chunks_exact_mut(self.0.width).zip(&self.0.rows) {
                    copy_row(&spread[at..][..row.len()], row);
                }
            },
        )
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

/// Adds the products of `a` and `b` to `sums`, lane by lane.
#[inline(never)]
fn add_products(a: &[f32], b: &[f32], sums: &mut [f32; LANES]) {
    cpu::vectorized(
        #[inline(always)]
        || {
            let mut lanes = *sums;
            for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    lanes[lane] += a[lane] * b[lane];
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
                self.close_up(&sums, narrow);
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
        let Windows { staged_len, width, ref taps, ref rows, .. } = self.0;
        let (samples, channels) = (wide.shape()[0], wide.shape()[1]);
        let given = [wide.clone(), narrow.clone()];
        parallel::for_ranges(channels, self.cost().saturating_mul(samples), &|range| {
            let lens = [staged_len + LANES, self.0.span().next_multiple_of(LANES), taps.len()];
            let [mut staged, mut spread, mut totals] = lens.map(scratch::zeros::<f32>);
            let mut sums = scratch::zeros::<[f32; LANES]>(taps.len());
            let mut walk = Walk::new((samples * channels).max(1), &given, &[]);
            let mut sum_taps = |channel: usize, skips_gaps: bool| {
                sums.fill([0.0; LANES]);
                for plane in (channel..samples * channels).step_by(channels) {
                    walk.step(plane..plane + 1, &mut |planes, _| {
                        self.0.stage(planes[0], &mut staged);
                        self.spread(planes[1], &mut spread);
                    });
                    for (&tap, sums) in taps.iter().zip(&mut sums) {
                        if skips_gaps {
                            let positions = rows.iter().flat_map(|&row| row..row + width);
                            positions.for_each(|at| sums[at % LANES] += spread[at] * staged[tap + at]);
                        } else {
                            add_products(&spread, &staged[tap..], sums);
                        }
                    }
                }
                totals.iter_mut().zip(&sums).for_each(|(total, lanes)| *total = sum(lanes));
                out.write(channel * taps.len(), &totals);
                totals.iter().any(|total| total.is_nan())
            };
            for channel in range {
                // The zeros of a gap may have met an infinity or a NaN that the tap does not.
                if sum_taps(channel, false) {
                    sum_taps(channel, true);
                }
            }
        });
        Ok(())
    }
}
