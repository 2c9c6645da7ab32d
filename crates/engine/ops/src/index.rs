//! Reading and writing the elements that index tensors pick.

use std::ops::Range;

use crate::copy::with_bits;
use crate::elementwise::{BLOCK, blocks};
use crate::storage::Plain;
use crate::{DType, Job, Layout, Number, Plan, Result, Tensor, broadcast_shapes, ensure, scratch, with_number};

pub const INDEX_TYPES: [DType; 2] = [DType::I64, DType::I32];

/// Elements of a tensor, arranged in a shape of their own. Indices may count from the end, and one that is out of
/// range fails the job.
pub struct Picks {
    /// The tensor with every picked dimension at index 0, in the shape of the picks.
    origin: Tensor,
    whole: Tensor,
    steps: Vec<Step>,
}

/// One picked dimension.
struct Step {
    /// In the shape of the picks.
    index: Tensor,
    size: usize,
    stride: isize,
}

/// How a value meets the element that it is written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Multiply,
}

impl Step {
    fn new(index: Tensor, (size, stride): (usize, isize)) -> Result<Self> {
        index.expect_dtype(&INDEX_TYPES)?;
        ensure!(size > 0 || index.is_empty(), "{} picks from a dimension of size 0", index.name());
        Ok(Self { index, size, stride })
    }
}

impl Picks {
    fn new(tensor: &Tensor, dims: Vec<(usize, isize)>, steps: Vec<Step>) -> Self {
        Self { origin: tensor.with_layout(Layout::of(dims, tensor.layout.offset())), whole: tensor.clone(), steps }
    }

    /// As in `gather`: the picks have `index`'s shape, and each is at its own place but for `dim`.
    pub fn along(tensor: &Tensor, dim: usize, index: &Tensor) -> Result<Self> {
        let (tensor, index) = (tensor.at_least_1d(), index.at_least_1d());
        index.expect_rank(tensor.rank())?;
        let mut dims = tensor.layout.dims();
        let picked = dims[dim];
        dims[dim] = (usize::MAX, 0);
        for ((size, _), &wanted) in dims.iter_mut().zip(index.shape()) {
            let (name, shape) = (tensor.name(), tensor.shape());
            ensure!(wanted <= *size, "{} {:?} is larger than {name} {shape:?}", index.name(), index.shape());
            *size = wanted;
        }
        Ok(Self::new(&tensor, dims, vec![Step::new(index, picked)?]))
    }

    /// As in NumPy's `tensor[indices]`, where `None` takes a whole dimension.
    pub fn by(tensor: &Tensor, indices: &[Option<Tensor>]) -> Result<Self> {
        let (count, rank) = (indices.len(), tensor.rank());
        ensure!(count <= rank, "{count} indices are too many for {} {:?}", tensor.name(), tensor.shape());
        let given: Vec<_> =
            indices.iter().enumerate().filter_map(|(dim, index)| Some((dim, index.as_ref()?))).collect();
        let common = broadcast_shapes(&given.iter().map(|(_, index)| index.shape()).collect::<Vec<_>>())?;
        let are_adjacent = given.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let place = given.first().filter(|_| are_adjacent).map_or(0, |(dim, _)| *dim);

        let all = tensor.layout.dims();
        let whole = (0..rank).filter(|&dim| given.iter().all(|(picked, _)| *picked != dim));
        let mut dims: Vec<_> = whole.map(|dim| all[dim]).collect();
        let behind = dims.len() - place;
        dims.splice(place..place, common.iter().map(|&size| (size, 0)));
        let shape: Vec<_> = dims.iter().map(|&(size, _)| size).collect();
        Layout::check_shape(&shape)?;
        let steps = given.iter().map(|&(dim, index)| {
            let index = (0..behind).fold(index.clone(), |index, _| index.unsqueeze(index.rank()));
            Step::new(index.broadcast_to(&shape)?, all[dim])
        });
        Ok(Self::new(tensor, dims, steps.collect::<Result<_>>()?))
    }

    /// As in `index_select`: `index`'s dimensions take the place of `dim`.
    pub fn select(tensor: &Tensor, dim: usize, index: &Tensor) -> Result<Self> {
        let mut indices = vec![None; dim];
        indices.push(Some(index.clone()));
        Self::by(&tensor.at_least_1d(), &indices)
    }

    pub fn shape(&self) -> &[usize] {
        self.origin.shape()
    }

    /// Calls `visit` with each block's first pick, and the storage positions of its picks.
    fn for_blocks(&self, written: &Tensor, visit: &mut dyn FnMut(usize, &[isize])) -> Result {
        let indices = self.steps.iter().map(|step| step.index.apart_from(written)).collect::<Result<Vec<_>>>()?;
        let count = self.origin.count();
        let (mut positions, mut values) = (vec![0; BLOCK.min(count)], vec![0i64; BLOCK.min(count)]);
        for (start, len) in blocks(0..count) {
            let (positions, values) = (&mut positions[..len], &mut values[..len]);
            self.origin.layout.for_runs(start, len, |first, stride, run| {
                positions[run].iter_mut().zip(0..).for_each(|(position, step)| *position = first + step * stride);
            });
            for (step, index) in self.steps.iter().zip(&indices) {
                index.read(start, values);
                let (size, name) = (step.size as i64, step.index.name());
                for (position, &value) in positions.iter_mut().zip(&*values) {
                    ensure!((-size..size).contains(&value), "{name} holds {value}, for a dimension of size {size}");
                    *position += (if value < 0 { value + size } else { value }) as isize * step.stride;
                }
            }
            visit(start, positions);
        }
        Ok(())
    }

    /// Copies the picks to `out`.
    pub fn read_into(self, out: &Tensor) -> Plan {
        out.expect_sizes(self.shape())?;
        out.expect_dtype(&[self.whole.dtype()])?;
        let out = out.clone();
        Ok(Job::new(move || {
            if self.whole.overlaps(&out) {
                let result = Tensor::zeros(out.dtype(), out.shape());
                return self.read_into(&result)?.then(crate::copy::copy(&result, &out)?).run();
            }
            with_bits!(out.dtype(), E => self.gather::<E>(&out))
        }))
    }

    fn gather<E: Plain>(&self, out: &Tensor) -> Result {
        let mut values = [E::default(); BLOCK];
        self.for_blocks(out, &mut |start, positions| {
            for (first, run) in runs(positions) {
                self.origin.storage.load(first, 1, &mut values[run], |element: E| element);
            }
            out.write_bits(start, &values[..positions.len()]);
        })
    }

    /// Writes `values`, broadcast to the picks' shape, in row-major order: of two for one element, the later stays.
    pub fn update(self, values: &Tensor, combine: Combine) -> Plan {
        let values = values.broadcast_to(self.shape())?;
        Ok(Job::new(move || {
            let values = values.apart_from(&self.whole)?;
            with_number!(self.whole.dtype(), T => self.scatter::<T>(&values, combine))
        }))
    }

    fn scatter<T: Number>(&self, source: &Tensor, combine: Combine) -> Result {
        let (mut values, mut old) = ([T::ZERO; BLOCK], [T::ZERO; BLOCK]);
        let merge = if combine == Combine::Add { T::plus } else { T::times };
        self.for_blocks(&self.whole, &mut |start, positions| {
            source.read(start, &mut values[..positions.len()]);
            for (first, run) in runs(positions) {
                let (values, old) = (&mut values[run.clone()], &mut old[run]);
                if combine != Combine::Replace {
                    T::load(&self.origin, first, 1, old);
                    values.iter_mut().zip(old).for_each(|(value, old)| *value = merge(*old, *value));
                }
                T::store(&self.origin, first, 1, values);
            }
        })
    }
}

/// The stretches of consecutive positions: the first of each, and where it is in `positions`.
fn runs(positions: &[isize]) -> impl Iterator<Item = (isize, Range<usize>)> {
    positions.chunk_by(|a, b| a + 1 == *b).scan(0, |done, run| {
        *done += run.len();
        Some((run[0], *done - run.len()..*done))
    })
}

/// The indices of the elements that are not zero, a row for each. Only a running job can ask.
pub fn nonzero(tensor: &Tensor) -> Tensor {
    let (mut values, mut indices, mut found) = ([0.0f64; BLOCK], Vec::new(), 0);
    for (start, len) in blocks(0..tensor.count()) {
        tensor.read(start, &mut values[..len]);
        for mut flat in (start..start + len).filter(|flat| values[flat - start].is_true()) {
            found += 1;
            scratch::reserve(&mut indices, tensor.rank());
            indices.resize(found * tensor.rank(), 0);
            for (index, size) in indices.iter_mut().rev().zip(tensor.shape().iter().rev()) {
                (*index, flat) = ((flat % size) as i64, flat / size);
            }
        }
    }
    Tensor::of(DType::I64, &[found, tensor.rank()], &indices)
}

/// One index tensor for each of `mask`'s dimensions, which together pick what it does. Only a running job can ask.
pub fn mask_indices(mask: &Tensor) -> Vec<Option<Tensor>> {
    let found = nonzero(mask);
    (0..mask.rank()).map(|dim| Some(found.select(1, dim))).collect()
}
