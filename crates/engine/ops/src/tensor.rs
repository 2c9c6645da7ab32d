//! Tensors, and access to their elements.

use std::any::Any;
use std::borrow::Borrow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::storage::Storage;
use crate::types::promotion_rank;
use crate::{DType, Layout, Number, Result, common_type, computes_with, ensure, scratch};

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
        Self::new(Storage::absent(name, number), dtype, layout, false)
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

    /// The reverse of [`read`](Tensor::read).
    #[inline(never)]
    pub fn write<T: Number>(&self, start: usize, from: &[T]) {
        match self.dtype() {
            dtype if dtype == T::DTYPE => self.write_bits(start, from),
            dtype => self.narrowing(start, from.len(), &mut |part, bytes| T::narrow(dtype, &from[part], bytes)),
        }
    }

    pub(crate) fn write_bits<E: IntoBytes + Immutable>(&self, start: usize, from: &[E]) {
        self.write_bytes(start, from.as_bytes());
    }

    pub(crate) fn write_bytes(&self, start: usize, from: &[u8]) {
        let size = self.dtype().size();
        self.layout().for_patches(start, from.len() / size, |patch, part| {
            self.storage().scatter(patch, size, &from[part.start * size..part.end * size]);
        });
    }

    /// Has `convert` fill the bytes of each part of `len` elements from the `start`th.
    fn narrowing(&self, start: usize, len: usize, convert: &mut dyn FnMut(Range<usize>, &mut [u8])) {
        let size = self.dtype().size();
        if self.converts_in_place(len) {
            return self.layout().for_runs(start, len, |first, _, part| {
                self.storage().with_bytes_mut(first, part.len(), size, &mut |bytes| convert(part.clone(), bytes));
            });
        }
        let mut staged = vec![0; len.min(STAGED) * size];
        for done in (0..len).step_by(STAGED) {
            let part = done..len.min(done + STAGED);
            let bytes = &mut staged[..part.len() * size];
            convert(part, bytes);
            self.write_bytes(start + done, bytes);
        }
    }
}

const INTERMEDIATE: &str = "an intermediate result";
/// How many elements of short or strided runs are brought together for one conversion.
const STAGED: usize = 1 << 17;

impl Tensor {
    /// A row-major tensor of `values`, converted to `dtype`.
    pub fn of<T: Number>(dtype: DType, shape: &[usize], values: &[T]) -> Self {
        let tensor = TensorMut::zeros(dtype, shape);
        tensor.write(0, values);
        tensor.into()
    }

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

    /// Converts the elements from the `start`th in row-major order into `into`.
    #[inline(never)]
    pub fn read<T: Number>(&self, start: usize, into: &mut [T]) {
        match self.dtype() {
            dtype if dtype == T::DTYPE => self.read_bits(start, into),
            dtype => self.widening(start, into.len(), &mut |bytes, part| T::widen(dtype, bytes, &mut into[part])),
        }
    }

    /// As [`read`](Self::read), with no conversion. `E` has the size of an element.
    pub(crate) fn read_bits<E: FromBytes + IntoBytes>(&self, start: usize, into: &mut [E]) {
        self.read_bytes(start, into.as_mut_bytes());
    }

    pub(crate) fn read_bytes(&self, start: usize, into: &mut [u8]) {
        let size = self.dtype().size();
        self.layout().for_patches(start, into.len() / size, |patch, part| {
            self.storage().gather(patch, size, &mut into[part.start * size..part.end * size]);
        });
    }

    /// Copies `len` elements from the `start`th to those from the `to`th of `out`, which are of the same size and apart.
    pub(crate) fn move_to(&self, start: usize, len: usize, out: &TensorMut, to: usize) {
        let mut done = 0;
        while done < len {
            let mut source = self.layout().patch(start + done, len - done);
            let mut target = out.layout().patch(to + done, len - done);
            if source.len > target.len {
                target = out.layout().patch(to + done, source.len);
                source = source.shaped_like(target);
            } else if source.len < target.len {
                source = self.layout().patch(start + done, target.len);
                target = target.shaped_like(source);
            }
            source.rows = source.rows.min(target.rows);
            target.rows = source.rows;
            self.storage().copy_to(source, self.dtype().size(), out.storage(), target);
            done += source.count();
        }
    }

    fn converts_in_place(&self, len: usize) -> bool {
        let (run, stride) = self.layout().run();
        len <= 1 || stride == 1 && run >= len.min(64)
    }

    /// Gives `convert` the bytes of each part of `len` elements from the `start`th.
    fn widening(&self, start: usize, len: usize, convert: &mut dyn FnMut(&[u8], Range<usize>)) {
        let size = self.dtype().size();
        if self.converts_in_place(len) {
            return self.layout().for_runs(start, len, |first, _, part| {
                self.storage().with_bytes(first, part.len(), size, &mut |bytes| convert(bytes, part.clone()));
            });
        }
        let mut staged = vec![0; len.min(STAGED) * size];
        for done in (0..len).step_by(STAGED) {
            let part = done..len.min(done + STAGED);
            let bytes = &mut staged[..part.len() * size];
            self.read_bytes(start + done, bytes);
            convert(bytes, part);
        }
    }

    #[inline(never)]
    pub fn to_vec<T: Number>(&self) -> Vec<T> {
        let mut values = scratch::zeros(self.count());
        self.read(0, &mut values);
        values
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
