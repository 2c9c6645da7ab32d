//! Where the windows of a convolution lie in a *staged* plane: one channel of one wide sample, copied so that what a
//! tap meets along a narrow row is contiguous.
//!
//! Staging adds the padding, and undoes the strides by splitting each dimension into *phases*: indices that are a stride
//! apart. Phases that no tap meets are left out.

use crate::{Number, cpu, scratch};

/// One dimension of space.
#[derive(Clone, Copy)]
pub struct Axis {
    pub wide: usize,
    pub narrow: usize,
    pub taps: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Axis {
    /// Whether each position is its own window.
    pub fn is_pointwise(&self) -> bool {
        (self.taps, self.stride, self.padding) == (1, 1, 0) && self.wide == self.narrow
    }

    /// After this many taps, their phases repeat. Taps that are too far apart to share anything have one each.
    fn phases(&self) -> usize {
        let period = (1..self.taps).find(|tap| (tap * self.dilation).is_multiple_of(self.stride));
        period.filter(|period| period * self.dilation / self.stride <= self.narrow).unwrap_or(self.taps)
    }

    /// Where `tap` starts in its phase.
    fn shift(&self, tap: usize, phases: usize) -> usize {
        tap / phases * phases * self.dilation / self.stride
    }

    /// The size of a phase.
    fn extent(&self) -> usize {
        self.narrow + self.shift(self.taps - 1, self.phases())
    }

    /// The indices of a phase that are not padding.
    fn filled(&self, phase: usize, extent: usize) -> Run {
        let origin = phase * self.dilation;
        let from = |padded: usize| padded.saturating_sub(origin).div_ceil(self.stride).min(extent);
        let staged = from(self.padding);
        match from(self.padding + self.wide) - staged {
            0 => Run { wide: 0, staged: 0, len: 0 },
            len => Run { wide: staged * self.stride + origin - self.padding, staged, len },
        }
    }
}

/// Elements that are a stride apart in a wide plane, and contiguous in a staged one.
#[derive(Clone, Copy)]
struct Run {
    wide: usize,
    staged: usize,
    len: usize,
}

pub struct Windows {
    /// The elements of a wide, a narrow and a staged plane, and of one phase of that.
    pub wide_len: usize,
    pub narrow_len: usize,
    pub staged_len: usize,
    pub phase_len: usize,
    /// Where each tap of the first window lies.
    pub taps: Vec<usize>,
    /// How far the first window of each narrow row is from the very first.
    pub rows: Vec<usize>,
    /// The elements of a narrow row.
    pub width: usize,
    /// Whether staging would change nothing.
    pub is_pointwise: bool,
    runs: Vec<Run>,
    stride: usize,
}

/// Copies a row, which is too short to repay a call of `memcpy`. The last vector may overlap the one before.
#[inline(always)]
pub fn copy_row<T: Copy>(from: &[T], into: &mut [T]) {
    const VECTOR: usize = 8;
    let Some(last) = from.len().checked_sub(VECTOR) else { return into[..from.len()].copy_from_slice(from) };
    let into = &mut into[..from.len()];
    let mut at = 0;
    while at < last {
        into[at..at + VECTOR].copy_from_slice(&from[at..at + VECTOR]);
        at += VECTOR;
        cpu::keep_scalar();
    }
    into[last..].copy_from_slice(&from[last..last + VECTOR]);
}

/// Each of `outer` with each of `count` offsets added.
fn spread(outer: &[usize], count: usize, offset: &dyn Fn(usize) -> usize) -> Vec<usize> {
    let mut sums = Vec::new();
    scratch::reserve(&mut sums, outer.len() * count);
    for start in outer {
        for index in 0..count {
            sums.push(start + offset(index));
        }
    }
    sums
}

impl Windows {
    pub fn new(axes: &[Axis]) -> Self {
        let product = |size: fn(&Axis) -> usize| axes.iter().map(size).product::<usize>();
        let (wide_len, phase_len) = (product(|axis| axis.wide), product(Axis::extent));
        let staged_len = phase_len * product(Axis::phases);
        let (mut wide_step, mut step, mut phase_step) = (wide_len, phase_len, staged_len);
        let (mut taps, mut rows, mut runs) = (vec![0], vec![0], vec![Run { wide: 0, staged: 0, len: 0 }]);
        for (dim, axis) in axes.iter().enumerate() {
            let (phases, extent, is_last) = (axis.phases(), axis.extent(), dim + 1 == axes.len());
            (wide_step, step, phase_step) = (wide_step / axis.wide, step / extent, phase_step / phases);
            taps = spread(&taps, axis.taps, &|tap| tap % phases * phase_step + axis.shift(tap, phases) * step);
            if !is_last {
                rows = spread(&rows, axis.narrow, &|index| index * step);
            }
            for outer in std::mem::take(&mut runs) {
                for phase in 0..phases {
                    let Run { wide, staged, len } = axis.filled(phase, extent);
                    let count = if is_last { len.min(1) } else { len };
                    scratch::reserve(&mut runs, count);
                    for index in 0..count {
                        let wide = outer.wide + (wide + index * axis.stride) * wide_step;
                        runs.push(Run {
                            wide,
                            staged: outer.staged + phase * phase_step + (staged + index) * step,
                            len,
                        });
                    }
                }
            }
        }
        let Axis { narrow: width, stride, .. } = axes[axes.len() - 1];
        let (narrow_len, is_pointwise) = (rows.len() * width, axes.iter().all(Axis::is_pointwise));
        Self { wide_len, narrow_len, staged_len, phase_len, taps, rows, width, is_pointwise, runs, stride }
    }

    /// The distance from the first window to just past the last.
    pub fn span(&self) -> usize {
        self.rows[self.rows.len() - 1] + self.width
    }

    /// The padding of `staged` is left as it is.
    #[inline(never)]
    pub fn stage<T: Number>(&self, wide: &[T], staged: &mut [T]) {
        cpu::vectorized(
            #[inline(always)]
            || {
                for run in &self.runs {
                    let (from, into) =
                        (&wide[run.wide..][..(run.len - 1) * self.stride + 1], &mut staged[run.staged..][..run.len]);
                    match self.stride {
                        1 => copy_row(from, into),
                        2 => {
                            into.iter_mut().zip(from.as_chunks::<2>().0).for_each(|(slot, pair)| *slot = pair[0]);
                            into[run.len - 1] = from[from.len() - 1];
                        }
                        _ => into.iter_mut().enumerate().for_each(|(index, slot)| *slot = from[index * self.stride]),
                    }
                }
            },
        )
    }

    /// The reverse of [`stage`](Self::stage), with `bias` added to all of `wide`.
    #[inline(never)]
    pub fn unstage<T: Number>(&self, staged: &[T], bias: T, wide: &mut [T]) {
        wide.fill(bias);
        cpu::vectorized(
            #[inline(always)]
            || {
                for run in &self.runs {
                    let (from, into) = (&staged[run.staged..][..run.len], &mut wide[run.wide..]);
                    match self.stride {
                        1 => into.iter_mut().zip(from).for_each(|(slot, &value)| *slot = bias + value),
                        2 => {
                            into.as_chunks_mut::<2>()
                                .0
                                .iter_mut()
                                .zip(from)
                                .for_each(|(pair, &value)| pair[0] = bias + value);
                            into[2 * run.len - 2] = bias + from[run.len - 1];
                        }
                        _ => {
                            from.iter().enumerate().for_each(|(index, &value)| into[index * self.stride] = bias + value)
                        }
                    }
                }
            },
        )
    }

    /// Visits `len` narrow positions from the `start`th, which count on through samples that are staged `pitch` apart.
    /// `visit` gets how many came before a run, where its first window lies, and its length.
    #[inline(always)]
    pub fn for_runs(&self, start: usize, len: usize, pitch: usize, mut visit: impl FnMut(usize, usize, usize)) {
        let (mut sample, position) = (start / self.narrow_len * pitch, start % self.narrow_len);
        let (mut row, mut column) = (position / self.width, position % self.width);
        let mut done = 0;
        while done < len {
            let run = (self.width - column).min(len - done);
            visit(done, sample + self.rows[row] + column, run);
            (done, row, column) = (done + run, row + 1, 0);
            if row == self.rows.len() {
                (sample, row) = (sample + pitch, 0);
            }
        }
    }
}
