//! Feeds one piece of a product to the kernels.
//!
//! The rows of the left factor are read where they lie. The right one is first packed into panels, unless there are
//! too few rows to pay for that: then it streams past them once, whichever way it lies.

use std::ops::Range;

use super::factor::{Block, Factor, Stored};
use super::kernels::{Kernels, Multiplier, Term};
use super::lines::{Lines, Panels, Sums};
use super::loops::{DOT_COLUMNS, TILE_ROWS};
use crate::blocks::runs;
use crate::scratch::Buffer;

/// The most terms of a packed block. A tile's rows then stay in the first cache, and the panels in the second.
const DEPTH: usize = 256;
const STREAMED_DEPTH: usize = 1024;
/// The lines that are read side by side, few enough for the CPU's prefetcher to follow.
const STREAMS: usize = 8;
/// The rows of the left factor that are converted at a time.
const BAND: usize = 8 * TILE_ROWS;

/// Gets a row, a column, and the finished sums from there on.
pub type FinishHere<'a, T> = dyn FnMut(usize, usize, &mut [T]) + 'a;

/// How the right factor meets the rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Packed,
    RowByRow,
    ColumnByColumn,
}

impl Method {
    pub fn choose(rows: usize, terms: usize, by_columns: bool) -> Self {
        match by_columns {
            _ if terms == 0 => Self::RowByRow,
            false if rows <= 2 * TILE_ROWS => Self::RowByRow,
            // Each inner product ends with a sum across a vector, which short ones do not repay.
            true if rows <= (4 * TILE_ROWS).min(terms / 16 + 1) => Self::ColumnByColumn,
            _ => Self::Packed,
        }
    }

    /// The fewest and the most columns of a piece.
    pub fn widths(self) -> [usize; 2] {
        match self {
            Self::Packed | Self::ColumnByColumn => [64, 256],
            Self::RowByRow => [512, 1024],
        }
    }
}

/// What a thread keeps from one piece to the next.
#[derive(Default)]
pub struct Buffers<T> {
    sums: Buffer<T>,
    /// For the left one, for the panels of the right one, and for lines on their way to either.
    factors: [Buffer<T>; 3],
}

/// Some rows and columns of one product.
pub struct Piece<'a, T> {
    pub a: &'a Factor<'a, T>,
    pub b: &'a Factor<'a, T>,
    pub kernels: Kernels<T>,
    pub matrix: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub terms: usize,
    pub method: Method,
}

type Visit<'a, T> = dyn FnMut(Range<usize>, usize, Panels<T>) + 'a;
type VisitBand<'a, T> = dyn FnMut(Range<usize>, Range<usize>, Lines<T>, Panels<T>) + 'a;

impl<T: Term> Piece<'_, T> {
    /// The columns, made up to whole panels.
    fn pitch(&self) -> usize {
        self.columns.len().next_multiple_of(self.kernels.plain.width)
    }

    /// Whether it needs no room for sums but its own rows and columns.
    pub fn suits_in_place(&self) -> bool {
        self.method == Method::Packed && self.pitch() == self.columns.len()
    }

    pub fn compute_in_place(&self, buffers: &mut Buffers<T>, sums: Sums<T>) {
        self.for_bands(&mut buffers.factors, &mut |band, terms, a, b| {
            self.kernels.plain.multiply(a, b, &sums.below(band.start - self.rows.start, terms.start == 0));
        });
    }

    #[inline(never)]
    pub fn compute(&self, buffers: &mut Buffers<T>, finish: &mut FinishHere<T>) {
        let pitch = self.pitch();
        let mut finish = |band: Range<usize>, sums: &mut [T]| {
            for (index, row) in band.enumerate() {
                finish(row, self.columns.start, &mut sums[index * pitch..][..self.columns.len()]);
            }
        };
        if self.method != Method::Packed {
            let [rows, block_sums, spare] = &mut buffers.factors;
            let stream = if self.method == Method::RowByRow { Self::row_by_row } else { Self::column_by_column };
            let sums = buffers.sums.take(self.rows.len() * pitch);
            sums.fill(T::ZERO);
            for terms in runs(0..self.terms, STREAMED_DEPTH) {
                let a = self.left(self.rows.clone(), terms.clone(), rows, spare);
                if terms.start == 0 || self.method == Method::ColumnByColumn {
                    stream(self, a, terms, spare, sums, pitch);
                    continue;
                }
                // Added a few at a time to a long sum, terms would lose their low bits.
                let block_sums = block_sums.take(sums.len());
                block_sums.fill(T::ZERO);
                stream(self, a, terms, spare, block_sums, pitch);
                sums.iter_mut().zip(block_sums).for_each(|(sum, block)| *sum += *block);
            }
            return finish(self.rows.clone(), sums);
        }
        // A band that is finished at once leaves its place, in the cache, to the next.
        let kept = if self.terms > DEPTH { self.rows.len() } else { self.rows.len().min(BAND) };
        let sums = buffers.sums.take(kept * pitch);
        self.for_bands(&mut buffers.factors, &mut |band, terms, a, b| {
            let sums = &mut sums[(band.start - self.rows.start) % kept * pitch..];
            self.kernels.plain.multiply(a, b, &Sums::of(sums, pitch, pitch, terms.start == 0));
            if terms.end == self.terms {
                finish(band, sums);
            }
        });
    }

    /// Packs the right factor block by block. `visit` gets some rows, some terms, and both factors' parts for them.
    #[inline(never)]
    fn for_bands(&self, [rows, panels, spare]: &mut [Buffer<T>; 3], visit: &mut VisitBand<T>) {
        for terms in runs(0..self.terms, self.terms.div_ceil(self.terms.div_ceil(DEPTH))) {
            let b = self.pack(terms.clone(), panels.take(terms.len() * self.pitch()), spare);
            for band in runs(self.rows.clone(), BAND) {
                visit(band.clone(), terms.clone(), self.left(band, terms.clone(), rows, spare), b);
            }
        }
    }

    fn block(&self, lines: Range<usize>, along: Range<usize>) -> Block {
        Block { matrix: self.matrix, lines, along }
    }

    /// The right factor and its kernels, if it has 16 bits and need not be widened first.
    fn halves(&self) -> Option<(Stored<'_>, Multiplier<T, u16>)> {
        let stored = self.b.stored()?;
        Some((stored, (self.kernels.halves)(stored.dtype())?))
    }

    #[inline(never)]
    fn column_by_column(&self, a: Lines<T>, terms: Range<usize>, spare: &mut Buffer<T>, sums: &mut [T], pitch: usize) {
        let halves = self.halves();
        for few in runs(self.columns.clone(), DOT_COLUMNS) {
            let (sums, block) = (&mut sums[few.start - self.columns.start..], self.block(few, terms.clone()));
            match &halves {
                Some((b, kernels)) => kernels.dots(a, b.block(block), sums, pitch),
                None => self.kernels.plain.dots(a, self.b.block(block, spare), sums, pitch),
            }
        }
    }

    #[inline(never)]
    fn row_by_row(&self, a: Lines<T>, terms: Range<usize>, spare: &mut Buffer<T>, sums: &mut [T], pitch: usize) {
        let (mut rest, width) = (self.columns.clone(), self.kernels.plain.width);
        if let Some((b, kernels)) = self.halves().filter(|_| rest.len() >= width) {
            rest.start += rest.len() / width * width;
            for few in runs(terms.clone(), STREAMS) {
                let a = a.along(few.start - terms.start..few.end - terms.start);
                let rows = b.block(self.block(few, self.columns.start..rest.start));
                kernels.multiply(a, Panels::across(rows, kernels.width), &Sums::of(sums, pitch, pitch, false));
            }
        }
        self.stream_rows(terms, rest, spare, &mut |terms, column, b| {
            let sums = Sums::of(&mut sums[column..], pitch, pitch - column, false);
            self.kernels.plain.multiply(a.along(terms), b, &sums);
        });
    }

    /// A block of the left factor whose lines are rows.
    #[inline(never)]
    fn left<'b>(
        &'b self,
        rows: Range<usize>,
        terms: Range<usize>,
        buffer: &'b mut Buffer<T>,
        spare: &mut Buffer<T>,
    ) -> Lines<'b, T> {
        let a = self.a;
        if !a.by_columns {
            return a.block(self.block(rows, terms), buffer);
        }
        // With a power of two, the rows would compete for one set of the cache.
        let pitch = terms.len().next_multiple_of(STREAMS) + STREAMS;
        let values = buffer.take(rows.len() * pitch);
        for few in runs(terms.clone(), STREAMS) {
            let into = &mut values[few.start - terms.start..];
            self.kernels.transpose(a.block(self.block(few, rows.clone()), spare), into, pitch);
        }
        Lines::of(values, pitch, rows.len(), terms.len())
    }

    /// Visits a right factor that lies by rows, a few at a time. `visit` gets which of `terms` they are, and the
    /// column of the piece where the panels start.
    #[inline(never)]
    fn stream_rows(&self, terms: Range<usize>, columns: Range<usize>, spare: &mut Buffer<T>, visit: &mut Visit<T>) {
        let width = self.kernels.plain.width;
        let edge = columns.end - columns.len() % width;
        for few in runs(terms.clone(), STREAMS) {
            let which = few.start - terms.start..few.end - terms.start;
            if columns.start < edge {
                let rows = self.b.block(self.block(few.clone(), columns.start..edge), spare);
                visit(which.clone(), columns.start - self.columns.start, Panels::across(rows, width));
            }
            if edge < columns.end {
                let rows = self.b.copy(width, self.block(few, edge..columns.end), spare);
                visit(which, edge - self.columns.start, Panels::across(rows, width));
            }
        }
    }

    #[inline(never)]
    fn pack<'b>(&self, terms: Range<usize>, into: &'b mut [T], spare: &mut Buffer<T>) -> Panels<'b, T> {
        let (b, depth, width) = (self.b, terms.len(), self.kernels.plain.width);
        if b.by_columns {
            for few in runs(self.columns.clone(), STREAMS) {
                let column = few.start - self.columns.start;
                let columns = b.block(self.block(few, terms.clone()), spare);
                self.kernels.transpose(columns, &mut into[column / width * width * depth + column % width..], width);
            }
        } else {
            self.stream_rows(terms, self.columns.clone(), spare, &mut |terms, column, panels| {
                self.kernels.pack(panels, &mut into[column * depth + terms.start * width..], depth * width);
            });
        }
        Panels::packed(into, depth, width)
    }
}
