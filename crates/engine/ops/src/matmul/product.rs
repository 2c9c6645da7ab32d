//! Cuts products into pieces that fit the caches, and feeds those to the kernels.
//!
//! The rows of the left factor are read where they lie. The right one is first packed into panels, unless there are
//! too few rows to pay for that: then it streams past them once, whichever way it lies.

use std::ops::Range;
use std::sync::Mutex;

use super::factor::{Block, Buffer, Factor};
use super::kernels::{Kernels, Term};
use super::lines::{Lines, Panels};
use super::loops::{DOT_COLUMNS, TILE_ROWS};
use crate::parallel;

/// How many multiply-adds of a product take as long as one addition of an elementwise operator.
const SPEEDUP: usize = 16;
/// Threads share the program's cores and so finish unevenly, unless each has several pieces.
const PIECES_PER_THREAD: usize = 4;
/// The fewest and the most rows of a piece. Each piece packs its columns again.
const HEIGHTS: [usize; 2] = [16 * TILE_ROWS, 64 * TILE_ROWS];
/// The terms of a packed block. A tile's rows then stay in the first cache, and the panels in the second.
const DEPTH: usize = 256;
/// The rows of the left factor that are converted at a time.
const BAND: usize = 8 * TILE_ROWS;
/// The lines that are read side by side, few enough for the CPU's prefetcher to follow.
const STREAMS: usize = 8;
/// The terms of an inner product that are taken at a time.
const DOT_DEPTH: usize = 1024;

/// `range` in runs of at most `len`.
pub(crate) fn runs(range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let run = start..range.end.min(start + len);
        start = run.end;
        (!run.is_empty()).then_some(run)
    })
}

/// `count` products `a @ b`, whose `sizes` are `[m, n, k]`: `m` rows of `n` sums of `k` terms.
pub struct Product<'a, T> {
    pub count: usize,
    pub sizes: [usize; 3],
    pub a: Factor<'a, T>,
    pub b: Factor<'a, T>,
}

/// Gets the index of a product, a row, a column, and the finished sums from there on.
type Finish<'a, T> = dyn Fn(usize, usize, usize, &mut [T]) + Sync + 'a;
type FinishHere<'a, T> = dyn FnMut(usize, usize, &mut [T]) + 'a;

/// How the right factor meets the rows.
#[derive(Clone, Copy)]
enum Method {
    Packed,
    RowByRow,
    ColumnByColumn,
}

impl Method {
    /// The fewest and the most columns of a piece.
    fn widths(self) -> [usize; 2] {
        match self {
            Self::Packed | Self::ColumnByColumn => [64, 256],
            Self::RowByRow => [512, 1024],
        }
    }
}

impl<T: Term> Product<'_, T> {
    fn method(&self) -> Method {
        let [m, _, k] = self.sizes;
        match self.b.by_columns {
            false if m <= 2 * TILE_ROWS => Method::RowByRow,
            true if m <= BAND.min(k / 16 + 1) => Method::ColumnByColumn,
            _ => Method::Packed,
        }
    }

    /// The time that `rows` rows of one product take, in elementwise additions. Reading `b` counts as a few rows.
    pub(crate) fn cost(&self, rows: usize) -> usize {
        let [_, n, k] = self.sizes;
        ((rows + 4) * n).saturating_mul(k + SPEEDUP) / SPEEDUP
    }

    /// Computes all the sums, on several threads if that pays. `finish` gets each once, and may change it.
    pub fn run(&self, finish: &Finish<T>) {
        let [m, n, _] = self.sizes;
        if self.count * m * n == 0 {
            return;
        }
        let threads = parallel::threads_for(self.cost(m).saturating_mul(self.count).min(usize::MAX / 2));
        let wanted = if threads > 1 { (PIECES_PER_THREAD * threads).div_ceil(self.count) } else { 1 };
        let width = piece_size(n, self.method().widths(), wanted.div_ceil(m.div_ceil(HEIGHTS[1])), 32);
        let across = n.div_ceil(width);
        let height = piece_size(m, HEIGHTS, wanted.div_ceil(across), TILE_ROWS);
        let pieces = across * m.div_ceil(height);
        parallel::for_ranges(self.count * pieces, self.cost(m).div_ceil(pieces), &|indices| {
            let mut worker = Worker::new(self, T::kernels());
            for index in indices {
                let (matrix, row, column) = (index / pieces, index % pieces / across * height, index % across * width);
                let finish = &mut |row, column, sums: &mut [T]| finish(matrix, row, column, sums);
                worker.compute(matrix, row..m.min(row + height), column..n.min(column + width), finish);
            }
        });
    }

    /// Computes some rows of one product, on this thread. `finish` gets a row, a column, and the sums from there on.
    pub fn run_here(&self, matrix: usize, rows: Range<usize>, finish: &mut FinishHere<T>) {
        let mut worker = Worker::new(self, T::kernels());
        for rows in runs(rows, HEIGHTS[1]) {
            for columns in runs(0..self.sizes[1], self.method().widths()[1]) {
                worker.compute(matrix, rows.clone(), columns, finish);
            }
        }
    }
}

/// A multiple of `unit` that cuts `len` evenly, into `wanted` pieces as far as the limits allow.
fn piece_size(len: usize, [least, most]: [usize; 2], wanted: usize, unit: usize) -> usize {
    len.div_ceil(wanted.clamp(len.div_ceil(most), len.div_ceil(least))).next_multiple_of(unit)
}

/// What one thread needs.
struct Worker<'a, T> {
    product: &'a Product<'a, T>,
    kernels: Kernels<T>,
    sums: Buffer<T>,
    rows: Buffer<T>,
    panels: Buffer<T>,
    lines: Buffer<T>,
}

impl<'a, T: Term> Worker<'a, T> {
    fn new(product: &'a Product<'a, T>, kernels: Kernels<T>) -> Self {
        let new = Buffer::default;
        Self { product, kernels, sums: new(), rows: new(), panels: new(), lines: new() }
    }

    #[inline(never)]
    fn compute(&mut self, matrix: usize, rows: Range<usize>, columns: Range<usize>, finish: &mut FinishHere<T>) {
        let Self { product, kernels, lines, .. } = self;
        let reader = Reader { product, kernels, matrix, columns: columns.clone() };
        let pitch = columns.len().next_multiple_of(kernels.width);
        let sums = self.sums.take(rows.len() * pitch);
        sums.fill(T::ZERO);
        let method = product.method();
        let depth = if matches!(method, Method::ColumnByColumn) { DOT_DEPTH } else { DEPTH };
        for terms in runs(0..product.sizes[2], depth) {
            match method {
                Method::Packed => {
                    let b = reader.pack(terms.clone(), self.panels.take(terms.len() * pitch), lines);
                    for band in runs(rows.clone(), BAND) {
                        let sums = &mut sums[(band.start - rows.start) * pitch..];
                        kernels.multiply(reader.rows(band, terms.clone(), &mut self.rows, lines), b, sums, pitch);
                    }
                }
                Method::RowByRow => {
                    let a = reader.rows(rows.clone(), terms.clone(), &mut self.rows, lines);
                    reader.stream_rows(terms, lines, &mut |terms, column, b| {
                        kernels.multiply(a.along(terms), b, &mut sums[column..], pitch);
                    });
                }
                Method::ColumnByColumn => {
                    let a = reader.rows(rows.clone(), terms.clone(), &mut self.rows, lines);
                    for few in runs(columns.clone(), DOT_COLUMNS) {
                        let sums = &mut sums[few.start - columns.start..];
                        let b = product.b.block(Block { matrix, lines: few, along: terms.clone() }, lines);
                        kernels.dots(a, b, sums, pitch);
                    }
                }
            }
        }
        for (index, row) in rows.enumerate() {
            finish(row, columns.start, &mut sums[index * pitch..][..columns.len()]);
        }
    }
}

/// Reads the factors of one piece in the forms that kernels take.
struct Reader<'a, T> {
    product: &'a Product<'a, T>,
    kernels: &'a Kernels<T>,
    matrix: usize,
    columns: Range<usize>,
}

type VisitPanels<'a, T> = dyn FnMut(Range<usize>, usize, Panels<T>) + 'a;

impl<T: Term> Reader<'_, T> {
    /// A block of the left factor whose lines are rows.
    #[inline(never)]
    fn rows<'b>(
        &'b self,
        rows: Range<usize>,
        terms: Range<usize>,
        buffer: &'b mut Buffer<T>,
        spare: &mut Buffer<T>,
    ) -> Lines<'b, T> {
        let (a, matrix) = (&self.product.a, self.matrix);
        if !a.by_columns {
            return a.block(Block { matrix, lines: rows, along: terms }, buffer);
        }
        // With a power of two, the rows would compete for one set of the cache.
        let pitch = terms.len().next_multiple_of(STREAMS) + STREAMS;
        let values = buffer.take(rows.len() * pitch);
        for few in runs(terms.clone(), STREAMS) {
            let into = &mut values[few.start - terms.start..];
            self.kernels.transpose(a.block(Block { matrix, lines: few, along: rows.clone() }, spare), into, pitch);
        }
        Lines::of(values, pitch, rows.len(), terms.len())
    }

    /// Visits a right factor that lies by rows, a few at a time. `visit` gets which of `terms` they are, and the
    /// column of the piece where the panels start.
    #[inline(never)]
    fn stream_rows(&self, terms: Range<usize>, spare: &mut Buffer<T>, visit: &mut VisitPanels<T>) {
        let (b, matrix, width) = (&self.product.b, self.matrix, self.kernels.width);
        let whole = self.columns.len() / width * width;
        let edge = self.columns.start + whole;
        for few in runs(terms.clone(), STREAMS) {
            let which = few.start - terms.start..few.end - terms.start;
            if whole > 0 {
                let rows = b.block(Block { matrix, lines: few.clone(), along: self.columns.start..edge }, spare);
                visit(which.clone(), 0, Panels::across(rows, width));
            }
            if edge < self.columns.end {
                let rows = b.copy(width, Block { matrix, lines: few, along: edge..self.columns.end }, spare);
                visit(which, whole, Panels::across(rows, width));
            }
        }
    }

    #[inline(never)]
    fn pack<'b>(&self, terms: Range<usize>, into: &'b mut [T], spare: &mut Buffer<T>) -> Panels<'b, T> {
        let (b, depth, width) = (&self.product.b, terms.len(), self.kernels.width);
        if b.by_columns {
            for few in runs(self.columns.clone(), STREAMS) {
                let column = few.start - self.columns.start;
                let columns = b.block(Block { matrix: self.matrix, lines: few, along: terms.clone() }, spare);
                self.kernels.transpose(columns, &mut into[column / width * width * depth + column % width..], width);
            }
        } else {
            self.stream_rows(terms, spare, &mut |terms, column, panels| {
                self.kernels.pack(panels, &mut into[column * depth + terms.start * width..], depth * width);
            });
        }
        Panels::packed(into, depth, width)
    }
}

/// A matrix with no gaps, for [`accumulate_product`].
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub values: &'a [f32],
    /// Whether each column is contiguous, and not each row.
    pub by_columns: bool,
}

impl<'a> Dense<'a> {
    fn factor(self, rows: usize, columns: usize) -> Factor<'a, f32> {
        Factor::in_slice(self.values, if self.by_columns { rows } else { columns }, self.by_columns)
    }
}

/// `out += a @ b`, where `out` has `m` rows of `n`, and the sums have `k` terms.
pub fn accumulate_product([m, n, k]: [usize; 3], a: Dense, b: Dense, out: &mut [f32]) {
    if m * n * k == 0 {
        return;
    }
    let product = Product { count: 1, sizes: [m, n, k], a: a.factor(m, k), b: b.factor(k, n) };
    let height = piece_size(m, HEIGHTS, parallel::threads_for(product.cost(m)), TILE_ROWS);
    let bands: Vec<_> = out[..m * n].chunks_mut(height * n).map(Mutex::new).collect();
    parallel::for_ranges(bands.len(), product.cost(height), &|indices| {
        for index in indices {
            let Ok(mut band) = bands[index].lock() else { continue };
            let first = index * height;
            product.run_here(0, first..m.min(first + height), &mut |row, column, sums| {
                band[(row - first) * n + column..].iter_mut().zip(sums).for_each(|(total, sum)| *total += *sum);
            });
        }
    });
}
