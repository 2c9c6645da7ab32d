//! Reading and writing the elements that index tensors pick.

use std::ops::Range;

use zerocopy::{FromBytes, IntoBytes};

use crate::blocks::{BLOCK, blocks};
use crate::copy::copy;
use crate::{
    DType, Error, Job, Layout, Number, Plan, Result, Tensor, TensorMut, broadcast_shapes, cpu, ensure, parallel,
    scratch, with_number,
};

pub const INDEX_TYPES: [DType; 2] = [DType::I64, DType::I32];

/// Elements of a tensor, arranged in a shape of their own. Indices may count from the end, and one that is out of
/// range fails the job.
pub struct Selection {
    /// The tensor with every picked dimension at index 0, in the shape of the picks.
    origin: Tensor,
    whole: Tensor,
    picked_dims: Vec<PickedDim>,
}

struct PickedDim {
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

impl PickedDim {
    fn new(index: Tensor, (size, stride): (usize, isize)) -> Result<Self> {
        index.expect_dtype(&INDEX_TYPES)?;
        ensure!(size > 0 || index.is_empty(), "{} picks from a dimension of size 0", index.name());
        Ok(Self { index, size, stride })
    }
}

impl Selection {
    fn new(tensor: &Tensor, dims: Vec<(usize, isize)>, picked_dims: Vec<PickedDim>) -> Self {
        Self {
            origin: tensor.with_layout(Layout::of(&dims, tensor.layout().offset())),
            whole: tensor.clone(),
            picked_dims,
        }
    }

    /// As in `gather`: the picks have `index`'s shape, and each is at its own place but for `dim`.
    pub fn along(tensor: &Tensor, dim: usize, index: &Tensor) -> Result<Self> {
        let tensor = tensor.at_least_1d();
        let index = index.at_least_1d();
        index.expect_rank(tensor.rank())?;
        let mut dims = tensor.layout().dims();
        let picked = dims[dim];
        dims[dim] = (usize::MAX, 0);
        for ((size, _), &wanted) in dims.iter_mut().zip(index.shape()) {
            let name = tensor.name();
            let shape = tensor.shape();
            ensure!(wanted <= *size, "{} {:?} is larger than {name} {shape:?}", index.name(), index.shape());
            *size = wanted;
        }
        Ok(Self::new(&tensor, dims, vec![PickedDim::new(index, picked)?]))
    }

    /// As in NumPy's `tensor[indices]`, where `None` takes a whole dimension.
    pub fn by(tensor: &Tensor, indices: &[Option<Tensor>]) -> Result<Self> {
        let count = indices.len();
        let rank = tensor.rank();
        ensure!(count <= rank, "{count} indices are too many for {} {:?}", tensor.name(), tensor.shape());
        let given: Vec<_> =
            indices.iter().enumerate().filter_map(|(dim, index)| Some((dim, index.as_ref()?))).collect();
        let common = broadcast_shapes(&given.iter().map(|(_, index)| index.shape()).collect::<Vec<_>>())?;
        let are_adjacent = given.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let place = given.first().filter(|_| are_adjacent).map_or(0, |(dim, _)| *dim);

        let all = tensor.layout().dims();
        let whole = (0..rank).filter(|&dim| given.iter().all(|(picked, _)| *picked != dim));
        let mut dims: Vec<_> = whole.map(|dim| all[dim]).collect();
        let behind = dims.len() - place;
        for &size in common.iter().rev() {
            dims.insert(place, (size, 0));
        }
        let shape: Vec<_> = dims.iter().map(|&(size, _)| size).collect();
        Layout::check_shape(&shape)?;
        let picked_dims = given.iter().map(|&(dim, index)| {
            let index = (0..behind).fold(index.clone(), |index, _| index.unsqueeze(index.rank()));
            PickedDim::new(index.broadcast_to(&shape)?, all[dim])
        });
        Ok(Self::new(tensor, dims, picked_dims.collect::<Result<_>>()?))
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

    fn indices(&self) -> impl Iterator<Item = &Tensor> {
        self.picked_dims.iter().map(|dim| &dim.index)
    }

    /// The picks in the longest runs that lie together. Only a running job can ask.
    fn runs(&self, written: &Tensor) -> Result<Runs<'_>> {
        let indices = self.indices().map(|index| index.apart_from(written)).collect::<Result<Vec<_>>>()?;
        let run =
            |tensor: &Tensor, step| Some(tensor.layout().run()).filter(|run| run.1 == step).map_or(1, |run| run.0);
        let len = indices.iter().fold(run(&self.origin, 1), |len, index| len.min(run(index, 0))).max(1);
        Ok(Runs {
            len,
            origins: self.origin.layout().every(len),
            indices: indices.iter().map(|index| index.with_layout(index.layout().every(len))).collect(),
            picked_dims: &self.picked_dims,
        })
    }

    /// All of the storage that picks can be in, so that an element's index is its position.
    fn flat(&self) -> Tensor {
        self.whole.with_layout(Layout::contiguous(&[self.whole.layout().span().end as usize]))
    }

    /// Copies the picks to `out`.
    pub fn read_into(self, out: &TensorMut) -> Plan {
        out.expect_sizes(self.shape())?;
        out.expect_dtype(&[self.whole.dtype()])?;
        let out = out.clone();
        Ok(Job::new(&[&self.whole], &[&out]).reading(self.indices()).step(move || {
            if self.whole.overlaps(&out) {
                let result = TensorMut::zeros(out.dtype(), out.shape());
                return self.read_into(&result)?.then(copy(&result, &out)?).run();
            }
            self.gather(&out)
        }))
    }

    fn gather(&self, out: &TensorMut) -> Result {
        let (runs, flat, size) = (self.runs(out)?, self.flat(), out.dtype().size());
        parallel::try_for_ranges(runs.origins.count(), runs.len + 8, &|range| {
            let mut bytes = vec![0; if runs.len == 1 { BLOCK.min(range.len()) * size } else { 0 }];
            if runs.gather_in_rows(range.clone(), &flat, &mut bytes, out) {
                return Ok(());
            }
            runs.for_blocks(range, &mut |start, positions| {
                if runs.len == 1 {
                    let bytes = &mut bytes[..positions.len() * size];
                    assert!(flat.storage().pick(0..flat.count(), positions, size, bytes), "a pick leaves its tensor");
                    return out.write_bytes(start, bytes);
                }
                for (&position, run) in positions.iter().zip(start..) {
                    flat.move_to(position as usize, runs.len, out, run * runs.len);
                }
            })
        })
    }

    /// Writes `values`, broadcast to the picks' shape, in row-major order: of two for one element, the later stays.
    /// `target` is the tensor that was picked from.
    pub fn update(self, target: &TensorMut, values: &Tensor, combine: Combine) -> Plan {
        let values = values.broadcast_to(self.shape())?;
        let target = target.writable(self.whole.clone());
        let combined = (combine != Combine::Replace).then_some(&*target);
        Ok(Job::new(&[&values], &[&target]).reading(self.indices()).reading(combined).step(move || {
            let values = values.apart_from(&target)?;
            with_number!(target.dtype(), T => self.scatter::<T>(&target, &values, combine))
        }))
    }

    fn scatter<T: Number>(&self, target: &TensorMut, source: &Tensor, combine: Combine) -> Result {
        let (runs, flat) = (self.runs(target)?, target.writable(self.flat()));
        let [mut values, mut old] = [BLOCK.min(source.count()); 2].map(scratch::zeros::<T>);
        let mut put = |position: usize, values: &mut [T]| {
            if combine != Combine::Replace {
                flat.read(position, &mut old[..values.len()]);
                for (value, &old) in values.iter_mut().zip(&old) {
                    *value = if combine == Combine::Add { old.plus(*value) } else { old.times(*value) };
                }
            }
            flat.write(position, values);
        };
        runs.for_blocks(0..runs.origins.count(), &mut |start, positions| {
            if runs.len == 1 {
                source.read(start, &mut values[..positions.len()]);
                return positions.iter().zip(values.chunks_mut(1)).for_each(|(&at, value)| put(at as usize, value));
            }
            for (&position, run) in positions.iter().zip(start..) {
                for (done, len) in blocks(0..runs.len) {
                    source.read(run * runs.len + done, &mut values[..len]);
                    put(position as usize + done, &mut values[..len]);
                }
            }
        })
    }
}

/// Picks in runs of `len` neighbours.
struct Runs<'a> {
    len: usize,
    /// Where each run would start if every index were 0.
    origins: Layout,
    /// An index for each run, along each of the dimensions.
    indices: Vec<Tensor>,
    picked_dims: &'a [PickedDim],
}

impl Runs<'_> {
    /// The usual case, in one pass: many picks from each dense row. False for any other, or a negative or wrong index.
    fn gather_in_rows(&self, picks: Range<usize>, flat: &Tensor, bytes: &mut [u8], out: &TensorMut) -> bool {
        let (1, [PickedDim { size: width, stride: 1, .. }], (8.., 0)) =
            (self.len, self.picked_dims, self.origins.run())
        else {
            return false;
        };
        let (size, mut values) = (out.dtype().size(), vec![0i64; BLOCK.min(picks.len())]);
        blocks(picks).all(|(start, len)| {
            self.indices[0].read(start, &mut values[..len]);
            let positions = <[isize]>::ref_from_bytes(values.as_bytes()).expect("both have 64 bits");
            let mut are_inside = true;
            self.origins.for_runs(start, len, |first, _, run| {
                let (row, into) =
                    (first as usize..first as usize + width, &mut bytes[run.start * size..run.end * size]);
                are_inside &= flat.storage().pick(row, &positions[run], size, into);
            });
            if are_inside {
                out.write_bytes(start, &bytes[..len * size]);
            }
            are_inside
        })
    }

    /// Calls `visit` with each block's first run, and the storage positions at which its runs start.
    fn for_blocks(&self, runs: Range<usize>, visit: &mut dyn FnMut(usize, &[isize])) -> Result {
        let mut positions = vec![0; BLOCK.min(runs.len())];
        let mut values = vec![0i64; positions.len()];
        for (start, len) in blocks(runs) {
            let positions = &mut positions[..len];
            let values = &mut values[..len];
            self.origins.for_runs(start, len, |first, stride, run| {
                let mut next = first;
                for position in &mut positions[run] {
                    *position = next;
                    next += stride;
                }
            });
            for (dim, index) in self.picked_dims.iter().zip(&self.indices) {
                index.read(start, values);
                let (size, stride) = (dim.size as i64, dim.stride);
                let counted = move |value: i64| value.wrapping_add(value >> 63 & size);
                let is_outside = move |value: i64| counted(value) as u64 >= size as u64;
                // With no early exit, the loop is vectorized.
                let has_fault = cpu::vectorized(
                    #[inline(always)]
                    || {
                        positions.iter_mut().zip(&*values).fold(false, |has_fault, (position, &value)| {
                            *position = position.wrapping_add((counted(value) as isize).wrapping_mul(stride));
                            has_fault | is_outside(value)
                        })
                    },
                );
                if let Some(value) = has_fault.then(|| values.iter().find(|&&value| is_outside(value))).flatten() {
                    let name = dim.index.name();
                    return Err(Error::Invalid(format!("{name} holds {value}, for a dimension of size {size}")));
                }
            }
            visit(start, positions);
        }
        Ok(())
    }
}

/// The indices of the elements that are not zero, a row for each. Only a running job can ask.
pub fn nonzero(tensor: &Tensor) -> Tensor {
    let mut values = [0.0f64; BLOCK];
    let mut indices = Vec::new();
    let mut found = 0;
    for (start, len) in blocks(0..tensor.count()) {
        tensor.read(start, &mut values[..len]);
        for mut flat in (start..start + len).filter(|flat| values[flat - start].is_true()) {
            found += 1;
            scratch::reserve(&mut indices, tensor.rank());
            indices.resize(found * tensor.rank(), 0);
            for (index, size) in indices.iter_mut().rev().zip(tensor.shape().iter().rev()) {
                *index = (flat % size) as i64;
                flat /= size;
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
