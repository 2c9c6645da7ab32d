//! Matrices in memory and as numbers, and their products.

use kernel::{CLEAN, Data, Mark, Outcome};
use ops::matmul::{Dense, accumulate_product};

use crate::call::{Call, Tensor, add_run};
use crate::chip::{BLOCK, FRACTAL};
use crate::registers::Product;
use crate::values::{Values, worst};

/// Sums of this many products of 8-bit integers are exact in a float.
const EXACT_TERMS: usize = 512;

/// Where a matrix's bytes lie. A row is cut into pieces of `piece` bytes, and rows are in groups of 16.
#[derive(Clone, Copy)]
pub struct Tiled {
    pub piece: usize,
    /// The bytes from one piece of a row to the next, from one row to the next, and from one group to the next.
    pub across: usize,
    pub down: usize,
    pub group: usize,
}

impl Tiled {
    pub fn by_rows(pitch: usize) -> Self {
        Self { piece: usize::MAX, across: 0, down: pitch, group: 16 * pitch }
    }

    /// Columns of pieces, each `height` rows from the next: NZ, and the layout of L0B and L0C.
    pub fn by_columns(piece: usize, height: usize) -> Self {
        Self { piece, across: height * piece, down: piece, group: 16 * piece }
    }

    /// Rows of `width` fractals: the layout of L0A.
    pub fn by_fractals(width: usize) -> Self {
        Self { piece: BLOCK, across: FRACTAL, down: BLOCK, group: width * FRACTAL }
    }

    /// The runs of `height` rows from `top`, each of `len` bytes from `left`.
    pub fn runs(self, top: usize, height: usize, left: usize, len: usize) -> Vec<(usize, usize)> {
        let mut runs = Vec::new();
        for row in top..top + height {
            let (first, mut at) = (row / 16 * self.group + row % 16 * self.down, left);
            while at < left + len {
                let part = (self.piece - at % self.piece).min(left + len - at);
                let offset = first + at / self.piece * self.across + at % self.piece;
                add_run(&mut runs, offset, part);
                at += part;
            }
        }
        runs
    }
}

impl Call<'_, '_, '_> {
    /// The rows of a matrix with no gaps. Rows of 4-bit elements are padded to whole bytes.
    pub fn read_matrix(
        &mut self,
        tensor: &Tensor,
        tiled: Tiled,
        [top, left]: [usize; 2],
        [height, width]: [usize; 2],
    ) -> Outcome<Data> {
        let (left, len) = (tensor.offset(left), tensor.bytes(width));
        if tiled.piece == usize::MAX || left % tiled.piece != 0 || tiled.group != 16 * tiled.down {
            return self.step.gather(&tensor.buffer, tiled.runs(top, height, left, len));
        }
        // Each column of pieces is one run.
        let mut data = Data::clean(vec![0; height * len]);
        for start in (0..len).step_by(tiled.piece).take(if height == 0 { 0 } else { usize::MAX }) {
            let (used, first) =
                (tiled.piece.min(len - start), (left + start) / tiled.piece * tiled.across + top * tiled.down);
            let (bytes, marks) = self.step.read(&tensor.buffer, first, (height - 1) * tiled.down + used)?;
            if !marks.is_empty() {
                data.marks.resize(height * len, CLEAN);
            }
            for (to, from) in [(&mut data.bytes, bytes), (&mut data.marks, marks)] {
                for (row, piece) in from.chunks(tiled.down).enumerate() {
                    to[row * len + start..][..used].copy_from_slice(&piece[..used]);
                }
            }
        }
        Ok(data)
    }

    pub fn load_matrix(
        &mut self,
        tensor: &Tensor,
        tiled: Tiled,
        corner: [usize; 2],
        [height, width]: [usize; 2],
    ) -> Outcome<Values<f32>> {
        if tiled.piece == usize::MAX && tensor.dtype.bits() >= 8 {
            let mut all = Values::clean(self.spare.pop().unwrap_or_default());
            all.values.clear();
            for row in corner[0]..corner[0] + height {
                let run = (row * tiled.down + tensor.offset(corner[1]), tensor.bytes(width));
                all.append(self.load_runs(tensor, &[run])?);
            }
            return Ok(all);
        }
        let data = self.read_matrix(tensor, tiled, corner, [height, width])?;
        let values = Values::of(tensor.dtype, (&data.bytes, &data.marks));
        let padded = tensor.bytes(width) * 8 / tensor.dtype.bits();
        Ok(if padded == width {
            values
        } else {
            values.pick((0..height * width).map(|at| at / width * padded + at % width))
        })
    }
}

/// An operand of a product.
pub struct Factor {
    pub values: Values<f32>,
    /// Whether the terms of one sum are contiguous.
    pub is_along_k: bool,
}

impl Factor {
    /// The worst mark among the terms of each of `count` sums.
    fn marks(&self, count: usize, k: usize) -> Vec<Mark> {
        let marks = &self.values.marks;
        let of = |index: usize| match self.is_along_k {
            true => worst(&marks[index * k..][..k]),
            false => marks[index..].iter().step_by(count).copied().max().unwrap_or(CLEAN),
        };
        if marks.is_empty() { vec![CLEAN; count] } else { (0..count).map(of).collect() }
    }

    /// The part with the terms in `range`.
    fn terms(&self, count: usize, k: usize, range: std::ops::Range<usize>) -> Vec<f32> {
        match self.is_along_k {
            true => self.values.values.chunks(k).flat_map(|terms| &terms[range.clone()]).copied().collect(),
            false => self.values.values[range.start * count..range.end * count].to_vec(),
        }
    }
}

/// Spreads a matrix with 2 of every 4 elements along K. An index has 2 bits for each element that is there.
pub fn spread(dense: &Values<f32>, index: &[u8], [n, k]: [usize; 2]) -> Values<f32> {
    let (half, mut values) = (k.div_ceil(2), vec![0.0; n * k]);
    for (row, at) in (0..n).flat_map(|row| (0..half).map(move |at| (row, at))) {
        let position = at / 2 * 4 + at % 2 + usize::from(index[row * half.div_ceil(4) + at / 4] >> (at % 4 * 2) & 3);
        if position < k {
            values[row * k + position] += dense.values[row * half + at];
        }
    }
    Values { values, marks: dense.pick((0..n * k).map(|at| at / k * half + at % k / 2)).marks }
}

impl Product {
    pub fn new(rows: usize, columns: usize, is_float: bool) -> Self {
        let [floats, integers] = [is_float, !is_float].map(|is_used| if is_used { rows * columns } else { 0 });
        Self { rows, columns, floats: vec![0.0; floats], integers: vec![0; integers], marks: Vec::new() }
    }

    fn depend_on(&mut self, mark: impl Fn(usize, usize) -> Mark) {
        self.marks.resize(self.rows * self.columns, CLEAN);
        for (at, own) in self.marks.iter_mut().enumerate() {
            *own = mark(at / self.columns, at % self.columns).max(*own);
        }
    }

    /// Adds `data`, which is one row for all, or a whole matrix.
    pub fn add(&mut self, dtype: dtype::DType, data: &Data) {
        let floats = Values::<f32>::of(dtype, (&data.bytes, &data.marks));
        let integers =
            if self.integers.is_empty() { Vec::new() } else { Values::<i64>::of(dtype, (&data.bytes, &[])).values };
        let (len, columns) = (floats.values.len().max(1), self.columns);
        self.floats.chunks_mut(len).for_each(|sums| sums.iter_mut().zip(&floats.values).for_each(|(sum, x)| *sum += x));
        self.integers.chunks_mut(len).for_each(|sums| sums.iter_mut().zip(&integers).for_each(|(sum, x)| *sum += x));
        if !floats.marks.is_empty() {
            self.depend_on(|row, column| floats.mark((row * columns + column) % len));
        }
    }

    pub fn accumulate(&mut self, a: &Factor, b: &Factor, k: usize) {
        let (m, n) = (self.rows, self.columns);
        let multiply = |left: &[f32], right: &[f32], k, out: &mut [f32]| {
            let (left, right) =
                (Dense { values: left, by_columns: !a.is_along_k }, Dense { values: right, by_columns: b.is_along_k });
            accumulate_product([m, n, k], left, right, out);
        };
        if self.integers.is_empty() {
            multiply(&a.values.values, &b.values.values, k, &mut self.floats);
        }
        for start in (0..if self.integers.is_empty() { 0 } else { k }).step_by(EXACT_TERMS) {
            let (range, mut part) = (start..k.min(start + EXACT_TERMS), vec![0.0; m * n]);
            multiply(&a.terms(m, k, range.clone()), &b.terms(n, k, range.clone()), range.len(), &mut part);
            self.integers.iter_mut().zip(part).for_each(|(sum, part)| *sum += part as i64);
        }
        if !a.values.marks.is_empty() || !b.values.marks.is_empty() {
            let (of_rows, of_columns) = (a.marks(m, k), b.marks(n, k));
            self.depend_on(|row, column| of_rows[row].max(of_columns[column]));
        }
    }
}
