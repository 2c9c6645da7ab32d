//! Tensors, and access to their elements.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::storage::{Plain, Storage};
use crate::{DType, Layout, Number, Result, copy, ensure, scratch};

/// A strided view of shared bytes. Clones and views of it are the same memory.
#[derive(Clone)]
pub struct Tensor {
    pub(crate) storage: Arc<Storage>,
    pub(crate) layout: Layout,
    dtype: DType,
    /// It stands for a plain number, which has little say in the type of a result.
    pub(crate) is_scalar: bool,
}

impl Tensor {
    fn new(storage: Storage, dtype: DType, layout: Layout) -> Self {
        Self { storage: Arc::new(storage), layout, dtype, is_scalar: false }
    }

    /// A tensor with no bytes, to plan with. Error messages call it `name`.
    pub fn placeholder(name: &'static str, dtype: DType, layout: Layout) -> Self {
        Self::new(Storage::absent(name), dtype, layout)
    }

    /// A tensor over bytes of any alignment that something else owns.
    ///
    /// # Safety
    /// `len` bytes from `start` are readable and writable while `owner` lives.
    #[allow(unsafe_code)]
    pub unsafe fn over(&self, start: *mut u8, len: usize, owner: impl Any + Send + Sync) -> Self {
        // SAFETY: the contract above.
        let storage = unsafe { Storage::foreign(self.name(), start, len, Box::new(owner)) };
        Self::new(storage, self.dtype, self.layout.clone())
    }

    /// Row-major zeros, which take no memory until they are touched.
    pub fn zeros(dtype: DType, shape: &[usize]) -> Self {
        let layout = Layout::contiguous(shape);
        Self::new(Storage::zeroed("an intermediate result", layout.count() * dtype.size()), dtype, layout)
    }

    /// A row-major tensor of `values`, converted to `dtype`.
    pub fn of<T: Number>(dtype: DType, shape: &[usize], values: &[T]) -> Self {
        let tensor = Self::zeros(dtype, shape);
        tensor.write(0, values);
        tensor
    }

    pub(crate) fn with_layout(&self, layout: Layout) -> Self {
        Self { storage: self.storage.clone(), layout, ..*self }
    }

    pub fn name(&self) -> &'static str {
        self.storage.name
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn count(&self) -> usize {
        self.layout.count()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Whether anything else, such as a job, holds a view of these bytes.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.storage) > 1
    }

    /// Says what shape a result turned out to have, when that depends on the data.
    pub fn set_final_shape(&self, shape: &[usize]) {
        _ = self.storage.final_shape.set(shape.to_vec());
    }

    pub fn final_shape(&self) -> Option<&[usize]> {
        self.storage.final_shape.get().map(Vec::as_slice)
    }

    /// Converts the elements from the `start`th in row-major order into `into`.
    pub fn read<T: Number>(&self, start: usize, into: &mut [T]) {
        self.layout.for_runs(start, into.len(), |first, stride, run| T::load(self, first, stride, &mut into[run]));
    }

    /// The reverse of [`read`](Self::read).
    pub fn write<T: Number>(&self, start: usize, from: &[T]) {
        self.layout.for_runs(start, from.len(), |first, stride, run| T::store(self, first, stride, &from[run]));
    }

    /// As [`read`](Self::read), with no conversion. `E` has the size of an element.
    pub(crate) fn read_bits<E: Plain>(&self, start: usize, into: &mut [E]) {
        let same = |element: E| element;
        self.layout
            .for_runs(start, into.len(), |first, stride, run| self.storage.load(first, stride, &mut into[run], same));
    }

    pub(crate) fn write_bits<E: Plain>(&self, start: usize, from: &[E]) {
        let same = |element: E| element;
        self.layout
            .for_runs(start, from.len(), |first, stride, run| self.storage.store(first, stride, &from[run], same));
    }

    pub fn to_vec<T: Number>(&self) -> Vec<T> {
        let mut values = scratch::zeros(self.count());
        self.read(0, &mut values);
        values
    }

    fn address(&self, position: isize) -> usize {
        self.storage.start().addr().wrapping_add_signed(position * self.dtype.size() as isize)
    }

    fn addresses(&self) -> Range<usize> {
        let span = self.layout.span();
        self.address(span.start)..self.address(span.end)
    }

    /// Whether the two may have bytes in common. Only a running job can ask.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.is_empty() || other.is_empty() {
            return false;
        }
        let (ours, theirs) = (self.addresses(), other.addresses());
        ours.start < theirs.end && theirs.start < ours.end
    }

    /// Whether each element is the other's element of the same row-major index. Only a running job can ask.
    pub(crate) fn coincides_with(&self, other: &Self) -> bool {
        self.dtype.size() == other.dtype.size()
            && self.layout.steps_like(&other.layout)
            && self.address(self.layout.offset()) == other.address(other.layout.offset())
    }

    /// A row-major copy as `dtype`, made now.
    pub fn snapshot(&self, dtype: DType) -> Result<Self> {
        let snapshot = Self::zeros(dtype, self.shape());
        copy::copy(self, &snapshot)?.run()?;
        Ok(snapshot)
    }

    /// This tensor, or a copy if writing `out` could change it. Only a running job can ask.
    pub fn apart_from(&self, out: &Self) -> Result<Self> {
        if self.overlaps(out) { self.snapshot(self.dtype) } else { Ok(self.clone()) }
    }

    pub fn expect_shape(&self, shape: &[usize]) -> Result {
        ensure!(self.shape() == shape, "{} has shape {:?}, and must have {shape:?}", self.name(), self.shape());
        Ok(())
    }

    /// As [`expect_shape`](Self::expect_shape), but dimensions of size 1 may be added or left out.
    pub fn expect_sizes(&self, shape: &[usize]) -> Result {
        let matter = |size: &&usize| **size != 1;
        if self.shape().iter().filter(matter).eq(shape.iter().filter(matter)) {
            Ok(())
        } else {
            self.expect_shape(shape)
        }
    }

    pub fn expect_rank(&self, rank: usize) -> Result {
        ensure!(self.rank() == rank, "{} has shape {:?}, and must have {rank} dimensions", self.name(), self.shape());
        Ok(())
    }

    pub fn expect_dtype(&self, allowed: &[DType]) -> Result {
        let names = || allowed.iter().map(DType::to_string).collect::<Vec<_>>().join(" or ");
        ensure!(allowed.contains(&self.dtype), "{} is {}, and must be {}", self.name(), self.dtype, names());
        Ok(())
    }

    pub fn expect_float(&self) -> Result {
        self.expect_dtype(&[DType::F16, DType::Bf16, DType::F32, DType::F64])
    }

    /// Checks that a result of type `result` may be stored here.
    pub fn expect_to_hold(&self, result: DType) -> Result {
        ensure!(result.casts_to(self.dtype), "{} is {}, which cannot hold a {result} result", self.name(), self.dtype);
        Ok(())
    }
}

/// The type that PyTorch computes in. Tensors of no dimensions, and then scalars, count only if they are of a
/// higher category (boolean, integer, float) than the rest.
pub fn promote(operands: &[&Tensor]) -> DType {
    let standing = |tensor: &Tensor| if tensor.is_scalar { 2 } else { usize::from(tensor.rank() == 0) };
    let counted = |tensor: &Tensor| match tensor.dtype {
        dtype if tensor.is_scalar && dtype.is_float() => DType::F32,
        dtype if tensor.is_scalar && dtype != DType::Bool => DType::I64,
        dtype => dtype,
    };
    let classes = (0..3).filter_map(|class| {
        operands.iter().filter(|tensor| standing(tensor) == class).map(|tensor| counted(tensor)).reduce(DType::promote)
    });
    classes.reduce(|kept, next| if next.category() > kept.category() { next } else { kept }).unwrap_or(DType::F32)
}
