//! Cuts products into pieces that fit the caches, and shares those among threads.

use std::ops::Range;
use std::sync::Mutex;

use super::factor::Factor;
use super::kernels::Term;
use super::lines::Sums;
use super::loops::TILE_ROWS;
use super::piece::{Buffers, FinishHere, Method, Piece};
use crate::blocks::runs;
use crate::{TensorMut, parallel};

/// How many multiply-adds of a product take as long as one addition of an elementwise operator.
const SPEEDUP: usize = 16;
/// Threads share the program's cores and so finish unevenly, unless each has several pieces.
const PIECES_PER_THREAD: usize = 4;
/// The fewest and the most rows of a piece. Each piece packs its columns again.
const HEIGHTS: [usize; 2] = [16 * TILE_ROWS, 64 * TILE_ROWS];

/// `count` products `a @ b`, whose `sizes` are `[m, n, k]`: `m` rows of `n` sums of `k` terms.
pub struct Product<'a, T> {
    pub count: usize,
    pub sizes: [usize; 3],
    pub a: Factor<'a, T>,
    pub b: Factor<'a, T>,
}

/// Gets the index of a product, a row, a column, and the finished sums from there on.
type Finish<'a, T> = dyn Fn(usize, usize, usize, &mut [T]) + Sync + 'a;

impl<T: Term> Product<'_, T> {
    fn method(&self) -> Method {
        Method::choose(self.sizes[0], self.sizes[2], self.b.by_columns)
    }

    fn piece(&self, matrix: usize, rows: Range<usize>, columns: Range<usize>) -> Piece<'_, T> {
        let Self { a, b, sizes: [_, _, terms], .. } = self;
        Piece { a, b, kernels: T::kernels(), matrix, rows, columns, terms: *terms, method: self.method() }
    }

    /// The time that `rows` rows of one product take, in elementwise additions. Reading `b` counts as a few rows.
    fn cost(&self, rows: usize) -> usize {
        let [_, n, k] = self.sizes;
        ((rows + 4) * n).saturating_mul(k + SPEEDUP) / SPEEDUP
    }

    /// Computes all the sums, on several threads if that pays. `finish` gets each once, and may change it.
    pub fn run(&self, finish: &Finish<T>) {
        self.share(&|piece, buffers| {
            piece.compute(buffers, &mut |row, column, sums| finish(piece.matrix, row, column, sums));
        });
    }

    /// Computes all the sums as the elements of `out`, in row-major order. It must overlap neither factor.
    pub fn run_into(&self, out: &TensorMut) {
        let [m, n, _] = self.sizes;
        let is_plain = out.dtype() == T::DTYPE && out.layout().is_dense();
        self.share(&|piece, buffers| {
            let index = |row, column| (piece.matrix * m + row) * n + column;
            if is_plain && piece.suits_in_place() {
                let first = out.layout().offset() + index(piece.rows.start, piece.columns.start) as isize;
                let sums = Sums::stored(out.storage(), first, n, [piece.rows.len(), piece.columns.len()]);
                piece.compute_in_place(buffers, sums);
            } else {
                piece.compute(buffers, &mut |row, column, sums| out.write(index(row, column), sums));
            }
        });
    }

    fn share(&self, compute: &(dyn Fn(&Piece<T>, &mut Buffers<T>) + Sync)) {
        let [m, n, _] = self.sizes;
        if self.count * m * n == 0 {
            return;
        }
        let threads = parallel::threads_for(self.cost(m).saturating_mul(self.count));
        let wanted = if threads > 1 { (PIECES_PER_THREAD * threads).div_ceil(self.count) } else { 1 };
        let width = piece_size(n, self.method().widths(), wanted.div_ceil(m.div_ceil(HEIGHTS[1])), 32);
        let across = n.div_ceil(width);
        let height = piece_size(m, HEIGHTS, wanted.div_ceil(across), TILE_ROWS);
        let pieces = across * m.div_ceil(height);
        parallel::for_ranges(self.count * pieces, self.cost(m).div_ceil(pieces), &|indices| {
            let mut buffers = Buffers::default();
            for index in indices {
                let (matrix, row, column) = (index / pieces, index % pieces / across * height, index % across * width);
                compute(&self.piece(matrix, row..m.min(row + height), column..n.min(column + width)), &mut buffers);
            }
        });
    }

    /// Computes some rows of one product, on this thread. `finish` gets a row, a column, and the sums from there on.
    pub fn run_here(&self, matrix: usize, rows: Range<usize>, finish: &mut FinishHere<T>) {
        self.for_pieces(matrix, rows, &mut |piece, buffers| piece.compute(buffers, finish));
    }

    fn for_pieces(&self, matrix: usize, rows: Range<usize>, compute: &mut dyn FnMut(&Piece<T>, &mut Buffers<T>)) {
        let mut buffers = Buffers::default();
        for rows in runs(rows, HEIGHTS[1]) {
            for columns in runs(0..self.sizes[1], self.method().widths()[1]) {
                compute(&self.piece(matrix, rows.clone(), columns), &mut buffers);
            }
        }
    }
}

/// A multiple of `unit` that cuts `len` evenly, into `wanted` pieces as far as the limits allow.
fn piece_size(len: usize, [least, most]: [usize; 2], wanted: usize, unit: usize) -> usize {
    len.div_ceil(wanted.clamp(len.div_ceil(most), len.div_ceil(least))).next_multiple_of(unit)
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
            product.add_here(first..m.min(first + height), &mut band, n);
        }
    });
}

impl Product<'_, f32> {
    /// Adds some rows of the first product to `totals`, on this thread. Those rows start `pitch` apart there.
    pub fn add_here(&self, rows: Range<usize>, totals: &mut [f32], pitch: usize) {
        let index = |row, column| (row - rows.start) * pitch + column;
        self.for_pieces(0, rows.clone(), &mut |piece, buffers| {
            if piece.suits_in_place() {
                let totals = &mut totals[index(piece.rows.start, piece.columns.start)..];
                return piece.compute_in_place(buffers, Sums::of(totals, pitch, piece.columns.len(), false));
            }
            piece.compute(buffers, &mut |row, column, sums| {
                totals[index(row, column)..].iter_mut().zip(sums).for_each(|(total, sum)| *total += *sum);
            });
        });
    }
}
