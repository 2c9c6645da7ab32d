//! Pooling over the last two dimensions.

use super::checks::{expect_floats, per_dimension};
use crate::rows::{map_rows, sum};
use crate::{Plan, Tensor, TensorMut, ensure};

pub struct AveragePool<'a> {
    pub kernel: &'a [i64],
    /// The kernel's size if empty.
    pub stride: &'a [i64],
    pub padding: &'a [i64],
    /// Whether a last window may hang over the end.
    pub rounds_up: bool,
    pub counts_padding: bool,
    pub divisor: Option<i64>,
}

impl AveragePool<'_> {
    pub fn plan(&self, x: &Tensor, out: &TensorMut) -> Plan {
        expect_floats(&[x, out])?;
        ensure!(matches!(x.rank(), 3 | 4), "{} has shape {:?}, and must have 3 or 4 dimensions", x.name(), x.shape());
        let kernel = per_dimension("kernelSize", self.kernel, 2, 1)?;
        let stride = if self.stride.is_empty() { kernel.clone() } else { per_dimension("strides", self.stride, 2, 1)? };
        let padding = per_dimension("paddings", self.padding, 2, 0)?;
        let (planes, sizes) = x.shape().split_at(x.rank() - 2);
        let mut shape = planes.to_vec();
        for dim in 0..2 {
            let size = sizes[dim];
            let kernel = kernel[dim];
            let stride = stride[dim];
            let padding = padding[dim];
            let fits = size > 0 && 2 * padding <= kernel && kernel <= size + 2 * padding;
            ensure!(fits, "a kernel of {kernel} with a padding of {padding} does not suit a size of {size}");
            let room = size + 2 * padding - kernel;
            let steps = if self.rounds_up { room.div_ceil(stride) } else { room / stride };
            shape.push(steps + usize::from(steps * stride < size + padding));
        }
        out.expect_shape(&shape)?;

        let Self { counts_padding, divisor, .. } = *self;
        let sizes = sizes.to_vec();
        let columns = shape[shape.len() - 1];
        let width = sizes[1];
        // The window's part inside the plane, and how many of its positions count.
        let window = move |dim: usize, index: usize| {
            let start = index * stride[dim];
            let padding = padding[dim];
            let end = (start + kernel[dim]).min(sizes[dim] + 2 * padding);
            let inside = start.saturating_sub(padding)..(end - padding).min(sizes[dim]);
            (if counts_padding { end - start } else { inside.len() }, inside)
        };
        Ok(map_rows::<f64>(planes.iter().product(), &[x], &[out], move |given, results| {
            for (at, result) in results[0].iter_mut().enumerate() {
                let (high, rows) = window(0, at / columns);
                let (wide, across) = window(1, at % columns);
                let total: f64 = rows.map(|row| sum(&given[0][row * width..][across.clone()])).sum();
                *result = total / divisor.map_or((high * wide) as f64, |divisor| divisor as f64);
            }
        }))
    }
}
