//! Tensors, and the checks of their shapes and types.

use std::any::Any;
use std::borrow::Borrow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::storage::{Loan, Storage};
use crate::types::promotion_rank;
use crate::{DType, Layout, Result, common_type, computes_with, ensure};

/// A strided view of shared bytes, to be read. Clones and views of it are the same memory.
///
/// Only a [`TensorMut`] can be written, and no `Tensor` leads to one:
///
/// ```
/// fn clear(out: &ops::TensorMut) -> ops::Plan { ops::copy::copy(&ops::Scalar::from(0), &out.flip(0)) }
/// ```
///
/// ```compile_fail
/// fn clear(out: &ops::Tensor) -> ops::Plan { ops::copy::copy(&ops::Scalar::from(0), &out.flip(0)) }
/// ```
#[derive(Clone)]
pub struct Tensor(Arc<View>);

/// Behind a pointer, so that the code that moves, clones and drops a tensor stays small.
struct View {
    storage: Arc<Storage>,
    layout: Layout,
    dtype: DType,
    /// It stands for a plain number, which has little say in the type of a result.
    is_scalar: bool,
}

/// A tensor that may also be written.
#[derive(Clone)]
pub struct TensorMut(Tensor);

impl Deref for TensorMut {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.0
    }
}

impl Borrow<Tensor> for TensorMut {
    fn borrow(&self) -> &Tensor {
        &self.0
    }
}

impl From<TensorMut> for Tensor {
    fn from(tensor: TensorMut) -> Self {
        tensor.0
    }
}

impl TensorMut {
    fn new(storage: Storage, dtype: DType, layout: Layout, is_scalar: bool) -> Self {
        assert!(computes_with(dtype) || dtype == DType::U64, "operators do not compute with {dtype}");
        Self(Tensor(Arc::new(View { storage: Arc::new(storage), layout, dtype, is_scalar })))
    }

    /// A tensor with no bytes, to plan with. Error messages call it `name`, and [jobs](crate::Job::reads) `number`.
    pub fn placeholder(name: &'static str, number: usize, dtype: DType, layout: Layout) -> Self {
        Self::new(Storage::absent(name, number, layout.span().len() * dtype.size()), dtype, layout, false)
    }

    /// Gives bytes to this very placeholder, and so to the [step](crate::Job::into_repeatable) that was planned on it.
    ///
    /// # Safety
    /// As for [`over`](Self::over), and until the loan ends, no other thread runs a job on the placeholder.
    #[allow(unsafe_code)]
    pub unsafe fn lend<O>(&self, start: *mut u8, len: usize, is_writable: bool, owner: O) -> Loan<'_, O> {
        // SAFETY: the contract above.
        unsafe { self.storage().lend(start, len, is_writable, owner) }
    }

    /// This placeholder over bytes of any alignment that something else owns. Unless `is_writable`, a write panics.
    ///
    /// # Safety
    /// `len` bytes from `start` are readable, and writable if so marked, while `owner` lives.
    #[allow(unsafe_code)]
    pub unsafe fn over(
        &self,
        start: *mut u8,
        len: usize,
        is_writable: bool,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Self {
        // SAFETY: the contract above.
        let storage = unsafe { Storage::foreign(self.name(), start, len, is_writable, owner) };
        Self::new(storage, self.dtype(), self.layout().clone(), false)
    }

    /// Row-major zeros, which take no memory until they are touched.
    pub fn zeros(dtype: DType, shape: &[usize]) -> Self {
        let layout = Layout::contiguous(shape);
        Self::new(Storage::zeroed(INTERMEDIATE, layout.count() * dtype.size()), dtype, layout, false)
    }

    pub(crate) fn scalar_zero(dtype: DType) -> Self {
        Self::new(Storage::zeroed(INTERMEDIATE, dtype.size()), dtype, Layout::contiguous(&[]), true)
    }

    /// Makes a view of this tensor writable.
    ///
    /// # Panics
    /// If it is a view of another.
    pub fn writable(&self, view: Tensor) -> Self {
        assert!(std::ptr::eq(self.storage(), view.storage()), "{} is no view of {}", view.name(), self.name());
        Self(view)
    }

    /// Says what shape a result turned out to have, when that depends on the data.
    pub fn set_final_shape(&self, shape: &[usize]) {
        _ = self.storage().final_shape.set(shape.to_vec());
    }
}

const INTERMEDIATE: &str = "an intermediate result";

impl Tensor {
    #[inline(never)]
    pub(crate) fn with_layout(&self, layout: Layout) -> Self {
        Self(Arc::new(View { storage: self.0.storage.clone(), layout, ..*self.0 }))
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub(crate) fn is_scalar(&self) -> bool {
        self.0.is_scalar
    }

    pub fn name(&self) -> &'static str {
        self.storage().name
    }

    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    pub fn shape(&self) -> &[usize] {
        self.layout().shape()
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn count(&self) -> usize {
        self.layout().count()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    pub fn final_shape(&self) -> Option<&[usize]> {
        self.storage().final_shape.get().map(Vec::as_slice)
    }

    fn address(&self, position: isize) -> usize {
        self.storage().start().addr().wrapping_add_signed(position * self.dtype().size() as isize)
    }

    fn addresses(&self) -> Range<usize> {
        let span = self.layout().span();
        self.address(span.start)..self.address(span.end)
    }

    /// Whether the two may have bytes in common. Only a running job can ask.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.is_empty() || other.is_empty() {
            return false;
        }
        let ours = self.addresses();
        let theirs = other.addresses();
        ours.start < theirs.end && theirs.start < ours.end
    }

    /// Whether each element is the other's element of the same row-major index. Only a running job can ask.
    pub(crate) fn coincides_with(&self, other: &Self) -> bool {
        self.dtype().size() == other.dtype().size()
            && self.layout().steps_like(other.layout())
            && self.address(self.layout().offset()) == other.address(other.layout().offset())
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
        ensure!(allowed.contains(&self.dtype()), "{} is {}, and must be {}", self.name(), self.dtype(), names());
        Ok(())
    }

    pub fn expect_float(&self) -> Result {
        self.expect_dtype(&[DType::F16, DType::Bf16, DType::F32, DType::F64])
    }

    /// Checks that a result of type `result` may be stored here without being asked to.
    pub fn expect_to_hold(&self, result: DType) -> Result {
        let is_held = promotion_rank(result) <= promotion_rank(self.dtype());
        ensure!(is_held, "{} is {}, which cannot hold a {result} result", self.name(), self.dtype());
        Ok(())
    }
}

/// The type that PyTorch computes in. Tensors of no dimensions, and then scalars, count only if they are of a
/// higher category (boolean, integer, float) than the rest.
pub fn promote(operands: &[&Tensor]) -> DType {
    let standing = |tensor: &Tensor| if tensor.is_scalar() { 2 } else { usize::from(tensor.rank() == 0) };
    let counted = |tensor: &Tensor| match tensor.dtype() {
        dtype if tensor.is_scalar() && dtype.is_float() => DType::F32,
        dtype if tensor.is_scalar() && dtype != DType::Bool => DType::I64,
        dtype => dtype,
    };
    let classes = (0..3).filter_map(|class| {
        operands.iter().filter(|tensor| standing(tensor) == class).map(|tensor| counted(tensor)).reduce(common_type)
    });
    classes
        .reduce(|kept, next| if promotion_rank(next) > promotion_rank(kept) { next } else { kept })
        .unwrap_or(DType::F32)
}
