//! Cuts products into pieces that fit the caches, and shares those among threads.

use std::ops::Range;
use std::sync::Mutex;

use super::factor::Factor;
use super::kernels::Term;
use super::loops::TILE_ROWS;
use super::piece::{Buffers, FinishHere, Method, Piece, runs};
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
        Piece { a: &self.a, b: &self.b, kernels: T::kernels(), matrix, rows, columns, terms: self.sizes[2], out: None }
    }

    /// The time that `rows` rows of one product take, in elementwise additions. Reading `b` counts as a few rows.
    fn cost(&self, rows: usize) -> usize {
        let [_, n, k] = self.sizes;
        ((rows + 4) * n).saturating_mul(k + SPEEDUP) / SPEEDUP
    }

    /// Computes all the sums, on several threads if that pays. `finish` gets each once, and may change it.
    pub fn run(&self, finish: &Finish<T>) {
        self.share(None, finish);
    }

    /// Computes all the sums as the elements of `out`, in row-major order. It must overlap neither factor.
    pub fn run_into(&self, out: &TensorMut) {
        let [m, n, _] = self.sizes;
        let in_place = (out.dtype() == T::DTYPE && out.layout().is_dense()).then_some((out, [m, n]));
        self.share(in_place, &|matrix, row, column, sums| out.write((matrix * m + row) * n + column, sums));
    }

    fn share(&self, out: Option<(&TensorMut, [usize; 2])>, finish: &Finish<T>) {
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
            let mut buffers = Buffers::default();
            for index in indices {
                let (matrix, row, column) = (index / pieces, index % pieces / across * height, index % across * width);
                let finish = &mut |row, column, sums: &mut [T]| finish(matrix, row, column, sums);
                let piece = self.piece(matrix, row..m.min(row + height), column..n.min(column + width));
                Piece { out, ..piece }.compute(self.method(), &mut buffers, finish);
            }
        });
    }

    /// Computes some rows of one product, on this thread. `finish` gets a row, a column, and the sums from there on.
    pub fn run_here(&self, matrix: usize, rows: Range<usize>, finish: &mut FinishHere<T>) {
        let mut buffers = Buffers::default();
        for rows in runs(rows, HEIGHTS[1]) {
            for columns in runs(0..self.sizes[1], self.method().widths()[1]) {
                self.piece(matrix, rows.clone(), columns).compute(self.method(), &mut buffers, finish);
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
            product.run_here(0, first..m.min(first + height), &mut |row, column, sums| {
                band[(row - first) * n + column..].iter_mut().zip(sums).for_each(|(total, sum)| *total += *sum);
            });
        }
    });
}
