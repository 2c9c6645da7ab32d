//! Reading and writing a tensor's elements, in row-major order.

use std::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::{DType, Number, Tensor, TensorMut, scratch};

/// How many elements of short or strided runs are brought together for one conversion.
const STAGED: usize = 1 << 17;

impl Tensor {
    /// A row-major tensor of `values`, converted to `dtype`.
    pub fn of<T: Number>(dtype: DType, shape: &[usize], values: &[T]) -> Self {
        let tensor = TensorMut::zeros(dtype, shape);
        tensor.write(0, values);
        tensor.into()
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

    /// Copies `len` elements from the `start`th to those from the `to`th of `out`, which are apart and of one size.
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
}

impl TensorMut {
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
