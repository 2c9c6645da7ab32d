//! The mean, the maximum or all the elements of each window, and their gradients.

use std::sync::OnceLock;

use super::checks::{expect_floats, position};
use super::separable::{Axis, expect_exact_in_f64, map_planes};
use super::windows::{Slide, Window, WindowAxis, Windows, planes_and_sizes};
use crate::copy::copy;
use crate::index::INDEX_TYPES;
use crate::rows::map_rows;
use crate::{DType, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, ensure, scratch, with_exact};

/// What the sum of a window is divided by.
#[derive(Clone, Copy)]
pub enum Divisor {
    Elements,
    ElementsAndPadding,
    Fixed(i64),
}

impl Windows {
    fn averaging(&self, divisor: Divisor) -> Vec<Axis> {
        let axis = |(dim, &axis): (usize, &WindowAxis)| Axis {
            sources: axis.size,
            results: axis.count,
            taps: Box::new(move |index, tap| {
                // No window of several elements that is averaged is dilated.
                let Window { first, len, padded_len, .. } = axis.window(index);
                let divisor = match divisor {
                    Divisor::Elements => len as f64,
                    Divisor::ElementsAndPadding => padded_len as f64,
                    Divisor::Fixed(divisor) if dim == 0 => divisor as f64,
                    Divisor::Fixed(_) => 1.0,
                };
                if len > 0 {
                    tap(first..first + len, 1.0 / divisor);
                }
            }),
        };
        self.axes.iter().enumerate().map(axis).collect()
    }

    pub fn average(&self, divisor: Divisor, x: &Tensor, out: &TensorMut) -> Plan {
        expect_floats(&[x, out])?;
        self.expect_pooling(x, out)?;
        map_planes(self.averaging(divisor), false, self.plane_count(), x, out)
    }

    pub fn average_backward(&self, divisor: Divisor, grad: &Tensor, out: &TensorMut) -> Plan {
        expect_floats(&[grad, out])?;
        self.expect_pooling(out, grad)?;
        map_planes(self.averaging(divisor), true, self.plane_count(), grad, out)
    }

    /// Also writes where in its plane each maximum first is. NaN beats every number, and the last NaN is taken.
    pub fn maximum(&self, x: &Tensor, out: &TensorMut, indices: Option<&TensorMut>) -> Plan {
        expect_exact_in_f64(x)?;
        out.expect_dtype(&[x.dtype()])?;
        self.expect_pooling(x, out)?;
        if let Some(indices) = indices {
            indices.expect_dtype(&INDEX_TYPES)?;
            indices.expect_shape(out.shape())?;
        }
        let mut axes = [WindowAxis { size: 1, count: 1, slide: None }; 3];
        axes[3 - self.axes.len()..].copy_from_slice(&self.axes);
        let windows = OnceLock::new();
        let outputs: Vec<_> = [out].into_iter().chain(indices).collect();
        let job = map_rows::<f64>(self.plane_count(), &[x], &outputs, move |given, results| {
            let windows = windows.get_or_init(|| {
                axes.map(|axis| scratch::collect(axis.count, (0..axis.count).map(|at| axis.window(at))))
            });
            let mut at = 0;
            for deep in &windows[0] {
                for high in &windows[1] {
                    for wide in &windows[2] {
                        let (value, index) = largest(&given[0], [axes[1].size, axes[2].size], [deep, high, wide]);
                        results[0][at] = value;
                        if let Some(indices) = results.get_mut(1) {
                            indices[at] = index as f64;
                        }
                        at += 1;
                    }
                }
            }
        });
        Ok(job.needing_all(false))
    }

    /// Adds each element of `grad` to the element of its plane that `indices` names.
    pub fn maximum_backward(&self, grad: &Tensor, indices: &Tensor, out: &TensorMut) -> Plan {
        expect_floats(&[grad, out])?;
        self.expect_pooling(out, grad)?;
        scatter(self.plane_count(), grad, indices, true, out)
    }

    fn kernel_count(&self) -> usize {
        self.axes.iter().filter_map(|axis| axis.slide).fold(1, |count, slide| count.saturating_mul(slide.kernel))
    }

    /// A mask has room for two bytes for each position of each window.
    fn expect_mask(&self, mask: &Tensor) -> Result {
        let windows = self.axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.count));
        mask.expect_dtype(&[DType::I8])?;
        let sizes = [self.kernel_count(), (windows.div_ceil(16) + 1).saturating_mul(32)];
        mask.expect_shape(&[&self.planes[..], &sizes].concat())
    }

    /// As [`maximum`](Self::maximum), with the indices as int32 in the first bytes of `mask`. Those of windows of one
    /// element would not fit, and are not needed.
    pub fn maximum_with_mask(&self, x: &Tensor, out: &TensorMut, mask: &TensorMut) -> Plan {
        let indices = (self.kernel_count() > 1).then(|| TensorMut::zeros(DType::I32, out.shape()));
        let job = self.maximum(x, out, indices.as_ref())?;
        self.expect_mask(mask)?;
        let mask = mask.clone();
        Ok(job.then(copy(&Scalar::from(0), &mask)?).step(move || {
            if let Some(indices) = indices {
                let mut words = scratch::zeros::<[u8; 4]>(indices.count());
                indices.read_bits(0, &mut words);
                mask.write_bits(0, words.as_flattened());
            }
            Ok(())
        }))
    }

    pub fn maximum_with_mask_backward(&self, grad: &Tensor, mask: &Tensor, out: &TensorMut) -> Plan {
        self.expect_mask(mask)?;
        if self.kernel_count() == 1 {
            return Ok(self.average_backward(Divisor::Elements, grad, out)?.reading([mask]));
        }
        let indices = TensorMut::zeros(DType::I32, grad.shape());
        let scattering = self.maximum_backward(grad, &indices, out)?;
        let mask = mask.clone();
        let unpacking = Job::new(&[&mask], &[]).step(move || {
            let mut words = scratch::zeros::<[u8; 4]>(indices.count());
            mask.read_bits(0, words.as_flattened_mut());
            indices.write_bits(0, &words);
            Ok(())
        });
        Ok(unpacking.then(scattering))
    }

    /// The view of `columns` in which each of two dimensions has its kernel positions and then its windows, and the map
    /// of a plane to that.
    fn unfolding(&self, columns: &Tensor) -> Result<(Tensor, Vec<Axis>)> {
        let [high, wide] = [self.axes[0], self.axes[1]];
        let slides = [high, wide].map(|axis| axis.slide.expect("only sliding windows are unfolded"));
        let last = self.planes.len() - 1;
        let channels = self.planes[last];
        ensure!(channels > 0, "there are no channels to make columns of");
        let sizes = [channels.saturating_mul(self.kernel_count()), high.count.saturating_mul(wide.count)];
        columns.expect_shape(&[&self.planes[..last], &sizes].concat())?;
        let view = columns.split(last + 1, high.count, wide.count).split(last, channels, self.kernel_count());
        let view = view.split(last + 1, slides[0].kernel, slides[1].kernel).transpose(last + 2, last + 3);
        let axis = |axis: WindowAxis, Slide { kernel, stride, before, dilation, .. }| Axis {
            sources: axis.size,
            results: kernel.saturating_mul(axis.count),
            taps: Box::new(move |index, tap| {
                let padded = index / axis.count * dilation + index % axis.count * stride;
                if (before..before + axis.size).contains(&padded) {
                    tap(padded - before..padded - before + 1, 1.0);
                }
            }),
        };
        Ok((view, vec![axis(high, slides[0]), axis(wide, slides[1])]))
    }

    /// Makes a column of each sliding window over two dimensions, with the elements of all channels.
    pub fn unfold(&self, x: &Tensor, out: &TensorMut) -> Plan {
        let (view, axes) = self.unfolding(out)?;
        map_planes(axes, false, self.plane_count(), x, &out.writable(view))
    }

    /// Adds up what [`unfold`](Self::unfold) spreads out. The windows are those of `out`.
    pub fn fold(&self, columns: &Tensor, out: &TensorMut) -> Plan {
        let (view, axes) = self.unfolding(columns)?;
        map_planes(axes, true, self.plane_count(), &view, out)
    }
}

fn largest(plane: &[f64], [height, width]: [usize; 2], [deep, high, wide]: [&Window; 3]) -> (f64, usize) {
    let mut best = f64::NEG_INFINITY;
    let mut place = (deep.first * height + high.first) * width + wide.first;
    for layer in 0..deep.len {
        for row in 0..high.len {
            let start = ((deep.first + layer * deep.step) * height + high.first + row * high.step) * width + wide.first;
            for column in 0..wide.len {
                let at = start + column * wide.step;
                let wins = (plane[at] > best) | plane[at].is_nan();
                (best, place) = std::hint::select_unpredictable(wins, (plane[at], at), (best, place));
            }
        }
    }
    (best, place)
}

/// Puts each element of `x` where `indices` says in its plane of `out`, whose last dimensions have `sizes`.
pub fn unpool(x: &Tensor, indices: &Tensor, sizes: &[usize], out: &TensorMut) -> Plan {
    let (planes, _) = planes_and_sizes(x, sizes.len())?;
    out.expect_shape(&[planes, sizes].concat())?;
    out.expect_dtype(&[x.dtype()])?;
    ensure!(!sizes.contains(&0), "outputSize is {sizes:?}, and may not hold 0");
    scatter(planes.iter().product(), x, indices, false, out)
}

fn scatter(planes: usize, x: &Tensor, indices: &Tensor, adds: bool, out: &TensorMut) -> Plan {
    indices.expect_dtype(&INDEX_TYPES)?;
    indices.expect_shape(x.shape())?;
    let (x, indices, out) = (x.clone(), indices.clone(), out.clone());
    Ok(Job::new(&[&x, &indices], &[&out]).step(move || {
        let (x, indices) = (x.apart_from(&out)?, indices.apart_from(&out)?);
        let [len, plane_len] = [x.count(), out.count()].map(|count| count / planes.max(1));
        let mut places = scratch::zeros::<i64>(len);
        with_exact!(x.dtype(), T => {
            let [mut values, mut plane] = [len, plane_len].map(scratch::zeros::<T>);
            for number in 0..planes {
                x.read(number * len, &mut values);
                indices.read(number * len, &mut places);
                plane.fill(T::ZERO);
                for (&place, &value) in places.iter().zip(&values) {
                    let slot = &mut plane[position(&indices, place, plane_len)?];
                    *slot = if adds { slot.plus(value) } else { value };
                }
                out.write(number * plane_len, &plane);
            }
        });
        Ok(())
    }))
}
