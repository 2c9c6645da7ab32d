//! The factors of a product, and how a block of one is read.

use std::ops::Range;

use super::lines::Lines;
use crate::scratch::{Buffer, LINE};
use crate::{DType, Number, Tensor};

/// Called with the index of a matrix, that of one of its lines, and an index along the line. It fills the slice with
/// the elements from there on.
pub type ReadLine<'a, T> = dyn Fn(usize, usize, usize, &mut [T]) + Sync + 'a;

/// Matrices that are read by *lines*: runs of their rows, or of their columns.
pub struct Factor<'a, T> {
    source: Source<'a, T>,
    pub(super) by_columns: bool,
}

enum Source<'a, T> {
    /// Its row-major order is that of matrices of `lines` lines of `len`. If `has_runs`, those are its last two
    /// dimensions, and each line is contiguous.
    Tensor {
        tensor: Tensor,
        lines: usize,
        len: usize,
        has_runs: bool,
    },
    Slice {
        values: &'a [T],
        pitch: usize,
    },
    Computed(&'a ReadLine<'a, T>),
}

impl<'a, T: Number> Factor<'a, T> {
    /// The matrices in the last two dimensions of `tensor`, which may have any type and strides.
    pub fn of(tensor: &Tensor) -> Self {
        let (rows, columns) = (tensor.rank() - 2, tensor.rank() - 1);
        let by_columns = lies_by_columns(tensor);
        let tensor = if by_columns { tensor.transpose(rows, columns) } else { tensor.clone() };
        let (lines, len) = (tensor.shape()[rows], tensor.shape()[columns]);
        let has_runs = len == 1 || tensor.layout().strides()[columns] == 1;
        Self { source: Source::Tensor { tensor, lines, len, has_runs }, by_columns }
    }

    /// The elements of `tensor` in row-major order, as matrices of `rows` by `columns`.
    pub fn reshaped(tensor: &Tensor, rows: usize, columns: usize) -> Self {
        let source = Source::Tensor { tensor: tensor.clone(), lines: rows, len: columns, has_runs: false };
        let view = tensor.reshape(&[tensor.count() / (rows * columns).max(1), rows, columns]);
        view.map_or(Self { source, by_columns: false }, |view| Self::of(&view))
    }

    /// One matrix, whose lines start `pitch` apart.
    pub fn in_slice(values: &'a [T], pitch: usize, by_columns: bool) -> Self {
        Self { source: Source::Slice { values, pitch }, by_columns }
    }

    pub fn computed(by_columns: bool, read: &'a ReadLine<'a, T>) -> Self {
        Self { source: Source::Computed(read), by_columns }
    }

    pub fn transposed(self) -> Self {
        Self { by_columns: !self.by_columns, ..self }
    }

    /// Its tensor, if that is of any type whose lines are contiguous.
    pub(super) fn stored(&self) -> Option<Stored<'_>> {
        if let Source::Tensor { tensor, has_runs: true, .. } = &self.source { Some(Stored(tensor)) } else { None }
    }

    /// A block, where it lies if possible, and otherwise in `buffer`.
    pub(super) fn block<'b>(&'b self, block: Block, buffer: &'b mut Buffer<T>) -> Lines<'b, T> {
        match (&self.source, self.stored()) {
            (_, Some(stored)) if stored.dtype() == T::DTYPE => stored.block(block),
            (Source::Slice { values, pitch }, _) => {
                let Block { lines, along, .. } = block;
                Lines::of(&values[lines.start * pitch + along.start..], *pitch, lines.len(), along.len())
            }
            _ => self.copy(block.along.len(), block, buffer),
        }
    }

    /// A block in `buffer`, with its lines made up to `len` by whatever was there.
    pub(super) fn copy<'b>(&self, len: usize, block: Block, buffer: &'b mut Buffer<T>) -> Lines<'b, T> {
        let Block { matrix, lines, along } = block;
        let (count, pitch) = (lines.len(), len.next_multiple_of(LINE / size_of::<T>()));
        let values = buffer.take(count * pitch);
        for (index, line) in lines.enumerate() {
            let into = &mut values[index * pitch..][..along.len()];
            match &self.source {
                Source::Tensor { tensor, lines, len, .. } => {
                    tensor.read((matrix * lines + line) * len + along.start, into);
                }
                Source::Slice { values, pitch } => into.copy_from_slice(&values[line * pitch..][along.clone()]),
                Source::Computed(read) => read(matrix, line, along.start, into),
            }
        }
        Lines::of(values, pitch, count, len)
    }
}

/// A tensor whose last dimension is contiguous lines.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a>(&'a Tensor);

impl<'a> Stored<'a> {
    pub fn dtype(self) -> DType {
        self.0.dtype()
    }

    /// `E` has the size of an element.
    pub fn block<E: Copy>(self, Block { mut matrix, lines, along }: Block) -> Lines<'a, E> {
        let (layout, line_dim) = (self.0.layout(), self.0.rank() - 2);
        let (shape, strides) = (layout.shape(), layout.strides());
        let mut first = layout.offset() + lines.start as isize * strides[line_dim] + along.start as isize;
        for dim in (0..line_dim).rev() {
            first += (matrix % shape[dim]) as isize * strides[dim];
            matrix /= shape[dim];
        }
        Lines::stored(self.0.storage(), first, strides[line_dim], lines.len(), along.len())
    }
}

/// Whether the elements of a column are closer together than those of a row.
pub(super) fn lies_by_columns(matrices: &Tensor) -> bool {
    let distance = |dim: usize| match (matrices.shape()[dim], matrices.layout().strides()[dim]) {
        (1, _) => usize::MAX,
        (_, 0) => usize::MAX - 1,
        (_, stride) => stride.unsigned_abs(),
    };
    distance(matrices.rank() - 2) < distance(matrices.rank() - 1)
}

/// The same part of some lines of one matrix.
pub(super) struct Block {
    pub matrix: usize,
    pub lines: Range<usize>,
    pub along: Range<usize>,
}
