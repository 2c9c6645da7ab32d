//! Scales, offsets and biases: one number for each block of a matrix, be that an element, a row, a column or all of it.

use std::ops::Range;

use crate::rows::map_rows;
use crate::{DType, Error, Number, Plan, Result, Tensor, TensorMut, ensure, scratch};

/// The matrix unit takes a scale and an offset in 64 bits. It keeps these bits of the scale, an `f32`.
const SCALE_BITS: u32 = 0xffff_e000;
/// The offset is a signed number of 9 bits.
const OFFSET_SHIFT: u32 = 37;
const SIGNED_RESULT: i64 = 1 << 46;

/// Packs each scale with its offset. One of the two may be a single number.
pub fn pack_scales(scales: &Tensor, offsets: &Tensor, out: &TensorMut) -> Plan {
    out.expect_dtype(&[DType::I64, DType::U64])?;
    let given = [scales.broadcast_to(out.shape())?, offsets.broadcast_to(out.shape())?];
    Ok(map_rows::<f64>(1, &[&given[0], &given[1]], &[out], |given, packed| {
        for (index, packed) in packed[0].iter_mut().enumerate() {
            let scale = (given[0][index] as f32).to_bits() & SCALE_BITS;
            let offset = given[1][index].round_ties_even().clamp(-256.0, 255.0) as i64 & 0x1ff;
            // 47 bits are exact in an `f64`.
            *packed = (i64::from(scale) | offset << OFFSET_SHIFT | SIGNED_RESULT) as f64;
        }
    }))
}

#[derive(Clone)]
pub struct Scales {
    pub(super) values: Tensor,
    /// The part of `values`, in row-major order, that is used. It has a `grid` for each matrix, or one for all.
    part: Range<usize>,
    grid: [usize; 2],
    block: [usize; 2],
    factor: f32,
    /// Of packed values, it means the offsets.
    is_offset: bool,
}

impl Scales {
    /// For `matrices` of `shape`. A size of 0 in `block` is whatever divides `shape` into `grid`.
    pub fn of_blocks(
        values: &Tensor,
        grid: [usize; 2],
        mut block: [usize; 2],
        matrices: usize,
        shape: [usize; 2],
    ) -> Result<Self> {
        let name = values.name();
        for axis in 0..2 {
            let inferred = (shape[axis] / grid[axis].max(1)).max(1);
            block[axis] =
                if grid[axis] == 1 { usize::MAX } else { if block[axis] == 0 { inferred } else { block[axis] } };
            let wanted = shape[axis].div_ceil(block[axis]);
            ensure!(
                grid[axis] == 1 || grid[axis] == wanted,
                "{name} has shape {:?}, and {} elements in groups of {} need {wanted} numbers",
                values.shape(),
                shape[axis],
                block[axis]
            );
        }
        let each = grid[0] * grid[1];
        ensure!(
            values.count() == each || values.count() == each.saturating_mul(matrices),
            "{name} has shape {:?}, and must hold {each} numbers, or so many for each of {matrices} matrices",
            values.shape()
        );
        Ok(Self { values: values.clone(), part: 0..values.count(), grid, block, factor: 1.0, is_offset: false })
    }

    /// One number for each of `columns`, or one for all.
    pub fn of_columns(values: &Tensor, matrices: usize, columns: usize) -> Result<Self> {
        let is_whole = values.shape().last() != Some(&columns) && [1, matrices].contains(&values.count());
        Self::of_blocks(values, [1, if is_whole { 1 } else { columns }], [0, 1], matrices, [1, columns])
    }

    /// One number for each of `rows`, or one for all.
    pub fn of_rows(values: &Tensor, matrices: usize, rows: usize) -> Result<Self> {
        Self::of_blocks(values, [if values.count() == 1 { 1 } else { rows }, 1], [1, 0], matrices, [rows, 1])
    }

    pub fn times(self, factor: f32) -> Self {
        Self { factor, ..self }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.values.dtype(), DType::I64 | DType::U64)
    }

    /// The offsets that are packed with these scales.
    pub fn packed_offsets(&self) -> Option<Self> {
        self.is_packed().then(|| Self { is_offset: true, ..self.clone() })
    }

    /// Whether the numbers change along an axis.
    pub fn varies_along(&self, axis: usize) -> bool {
        self.grid[axis] > 1
    }

    /// Those of one matrix.
    pub fn of_matrix(&self, matrix: usize) -> Self {
        let each = self.grid[0] * self.grid[1];
        let start = self.part.start + if self.part.len() > each { matrix * each } else { 0 };
        Self { part: start..start + each, ..self.clone() }
    }

    /// Those of some rows of the one matrix.
    pub(super) fn of_some_rows(&self, rows: &Range<usize>) -> Result<Self> {
        let [height, width] = self.grid;
        match (height, self.block[0]) {
            (1, _) => Ok(self.clone()),
            (_, 1) => {
                let part = self.part.start + rows.start * width..self.part.start + rows.end * width;
                Ok(Self { part, grid: [rows.len(), width], ..self.clone() })
            }
            _ => Err(Error::Unsupported(format!("groups of rows that share a {}", self.values.name()))),
        }
    }

    fn raw<T: Number>(&self) -> Table<T> {
        let mut values = scratch::zeros(self.part.len());
        self.values.read(self.part.start, &mut values);
        Table { values, grid: self.grid, block: self.block }
    }

    /// Only a running job can ask.
    pub(super) fn integers(&self) -> Table<i64> {
        self.raw()
    }

    /// Only a running job can ask.
    pub(super) fn table(&self) -> Table<f32> {
        if !self.is_packed() {
            let mut table = self.raw::<f32>();
            table.values.iter_mut().for_each(|value| *value *= self.factor);
            return table;
        }
        let unpack = |&word: &i64| {
            let offset = word << (64 - 9 - OFFSET_SHIFT) >> (64 - 9);
            if self.is_offset { offset as f32 } else { f32::from_bits(word as u32 & SCALE_BITS) }
        };
        let values = scratch::collect(self.part.len(), self.integers().values.iter().map(unpack));
        Table { values, grid: self.grid, block: self.block }
    }
}

/// A run of a row of a matrix, or of a column.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub matrix: usize,
    pub line: usize,
    pub start: usize,
    pub is_column: bool,
}

impl Run {
    pub fn in_row(matrix: usize, line: usize, start: usize) -> Self {
        Self { matrix, line, start, is_column: false }
    }
}

/// [`Scales`] that have been read.
pub(super) struct Table<T> {
    values: Vec<T>,
    grid: [usize; 2],
    block: [usize; 2],
}

impl<T: Number> Table<T> {
    /// Replaces each of a run's `values` with what `combine` makes of it and its number.
    #[inline(always)]
    fn apply(&self, run: Run, mut values: &mut [T], combine: impl Fn(T, T) -> T) {
        if self.values.is_empty() {
            return;
        }
        let along = usize::from(!run.is_column);
        let steps = [self.grid[1], 1];
        let block = self.block[along];
        let matrix = run.matrix * self.grid[0] * self.grid[1] % self.values.len();
        let line = run.line / self.block[1 - along] * steps[1 - along];
        let numbers = &self.values[matrix + line + run.start / block * steps[along]..];
        if block == 1 && steps[along] == 1 {
            return values.iter_mut().zip(numbers).for_each(|(value, &number)| *value = combine(*value, number));
        }
        let mut len = block - run.start % block;
        let mut index = 0;
        while !values.is_empty() {
            let (part, rest) = values.split_at_mut(len.min(values.len()));
            let number = numbers[index];
            part.iter_mut().for_each(|value| *value = combine(*value, number));
            values = rest;
            len = block;
            index += steps[along];
        }
    }

    #[inline(never)]
    pub fn add_to(&self, run: Run, values: &mut [T]) {
        self.apply(run, values, T::plus);
    }
}

impl Table<f32> {
    pub fn multiply(&self, run: Run, values: &mut [f32]) {
        self.apply(run, values, |value, number| value * number);
    }

    pub fn divide(&self, run: Run, values: &mut [f32]) {
        self.apply(run, values, |value, number| value / number);
    }
}

/// What is done to values with a table, if there is one.
pub(super) struct Step(Option<Table<f32>>, Operation);

type Operation = fn(&Table<f32>, Run, &mut [f32]);

impl Step {
    /// Only a running job can make one.
    pub fn new(scales: Option<&Scales>, operation: Operation) -> Self {
        Self(scales.map(Scales::table), operation)
    }

    pub fn adding(scales: Option<&Scales>) -> Self {
        Self::new(scales, Table::add_to)
    }

    pub fn multiplying(scales: Option<&Scales>) -> Self {
        Self::new(scales, Table::multiply)
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    pub fn apply(&self, run: Run, values: &mut [f32]) {
        if let Some(table) = &self.0 {
            self.1(table, run, values);
        }
    }
}
