//! Padding with a tensor's own elements.

use super::checks::expect_floats;
use super::separable::{Axis, map_planes};
use super::windows::planes_and_sizes;
use crate::copy::generate;
use crate::index::Selection;
use crate::{DType, Job, Plan, Result, Tensor, TensorMut, ensure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Border {
    /// A mirror stands on the outermost element.
    Reflect,
    /// The outermost element repeats.
    Replicate,
}

impl Border {
    /// The element that a position, which is less than `size` outside, has the value of.
    fn source(self, position: i64, size: usize) -> usize {
        let last = size as i64 - 1;
        (if self == Self::Reflect { last - (last - position.abs()).abs() } else { position.clamp(0, last) }) as usize
    }

    /// The padding before each of the last `rank` dimensions. `padding` has a pair for each, from the last one on. A
    /// negative one crops.
    fn starts(self, x: &Tensor, rank: usize, padding: &[i64], padded: &Tensor) -> Result<Vec<i64>> {
        let (planes, sizes) = planes_and_sizes(x, rank)?;
        ensure!(padding.len() == 2 * rank, "padding is {padding:?}, and must have {} values", 2 * rank);
        let mut shape = planes.to_vec();
        let mut starts = Vec::new();
        for (&size, pair) in sizes.iter().zip(padding.rchunks(2)) {
            let most = if self == Self::Reflect { size as i64 - 1 } else { i32::MAX.into() };
            let fits = pair.iter().all(|pad| (i32::MIN.into()..=most).contains(pad));
            ensure!(fits && size as i64 + pair[0] + pair[1] > 0, "padding is {padding:?}, for sizes {sizes:?}");
            shape.push((size as i64 + pair[0] + pair[1]) as usize);
            starts.push(pair[0]);
        }
        padded.expect_shape(&shape)?;
        Ok(starts)
    }

    pub fn pad(self, x: &Tensor, rank: usize, padding: &[i64], out: &TensorMut) -> Plan {
        let starts = self.starts(x, rank, padding, out)?;
        let mut indices = vec![None; x.rank() - rank];
        let mut job = Job::default();
        for start in starts {
            let dim = indices.len();
            let size = x.shape()[dim];
            let mut shape = vec![1; x.rank() - dim];
            shape[0] = out.shape()[dim];
            let sources = TensorMut::zeros(DType::I64, &shape);
            job = job.then(generate(&sources, move |index| self.source(index as i64 - start, size) as i64));
            indices.push(Some(sources.into()));
        }
        Ok(job.then(Selection::by(x, &indices)?.read_into(out)?))
    }

    /// The gradient of [`pad`](Self::pad).
    pub fn pad_backward(self, grad: &Tensor, x: &Tensor, rank: usize, padding: &[i64], out: &TensorMut) -> Plan {
        expect_floats(&[grad, out])?;
        out.expect_shape(x.shape())?;
        let starts = self.starts(x, rank, padding, grad)?;
        let first = x.rank() - rank;
        let mut axes = Vec::new();
        for (dim, start) in (first..).zip(starts) {
            let sources = x.shape()[dim];
            axes.push(Axis {
                sources,
                results: grad.shape()[dim],
                taps: Box::new(move |index, tap| {
                    let source = self.source(index as i64 - start, sources);
                    tap(source..source + 1, 1.0);
                }),
            });
        }
        map_planes(axes, true, x.shape()[..first].iter().product(), grad, out)
    }
}
