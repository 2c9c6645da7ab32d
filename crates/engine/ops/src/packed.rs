//! Tensors whose elements strides cannot reach: int4, which shares bytes, and matrices in tiles.
//!
//! Each is a plain tensor, its carrier, and a [`Coding`]. So jobs, checks and dumps see only whole elements.

use std::borrow::Borrow;
use std::ops::Range;

use crate::copy::{copy, reading_first};
use crate::elementwise::map_as;
use crate::formulas::arithmetic::MULTIPLY;
use crate::rows::map_rows;
use crate::{DType, Error, Job, Layout, Plan, Result, Scalar, Tensor, TensorMut, ensure};

/// Tiles are this high, so a strip's rows are padded to a multiple of it.
pub const TILE_ROWS: usize = 16;

/// How a carrier stands for a tensor. The default is that it is the tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coding {
    /// The tensor's last two dimensions are swapped.
    pub is_transposed: bool,
    /// Each element holds int4 ones of a row, from its low bits up.
    pub has_nibbles: bool,
    /// The rows and columns of matrices that are cut into strips of columns, and padded. The carrier is
    /// `[..., strip, row, column]`.
    pub tiled: Option<[usize; 2]>,
}

#[derive(Clone)]
pub struct Packed<T = Tensor> {
    carrier: T,
    coding: Coding,
}

pub type PackedMut = Packed<TensorMut>;

/// Whether the columns of each matrix are dense, and follow each other.
pub fn lies_transposed(layout: &Layout) -> bool {
    let (&[.., rows, columns], &[.., 1, pitch]) = (layout.shape(), layout.strides()) else { return false };
    pitch == rows as isize && (rows, columns) != (1, 1)
}

impl<T> From<T> for Packed<T> {
    fn from(carrier: T) -> Self {
        Self { carrier, coding: Coding::default() }
    }
}

impl<T: Borrow<Tensor>> Packed<T> {
    pub fn new(carrier: T, coding: Coding) -> Self {
        Self { carrier, coding }
    }

    /// What a job declares.
    pub fn carrier(&self) -> &T {
        &self.carrier
    }

    pub fn name(&self) -> &'static str {
        self.carrier.borrow().name()
    }

    pub fn dtype(&self) -> DType {
        if self.coding.has_nibbles { DType::I4 } else { self.carrier.borrow().dtype() }
    }

    pub fn is_tiled(&self) -> bool {
        self.coding.tiled.is_some()
    }

    pub fn is_transposed(&self) -> bool {
        self.coding.is_transposed
    }

    /// How many elements one of the carrier's holds.
    fn sharers(&self) -> usize {
        self.carrier.borrow().dtype().bits() / self.dtype().bits()
    }

    pub fn rank(&self) -> usize {
        self.carrier.borrow().rank() - usize::from(self.is_tiled())
    }

    pub fn shape(&self) -> Vec<usize> {
        let mut shape = self.carrier.borrow().shape().to_vec();
        if let Some(matrix) = self.coding.tiled {
            shape.splice(shape.len() - 3.., matrix);
        }
        if let Some(columns) = shape.last_mut() {
            *columns *= self.sharers();
        }
        if let ([.., rows, columns], true) = (&mut shape[..], self.is_transposed()) {
            std::mem::swap(rows, columns);
        }
        shape
    }

    pub fn expect_shape(&self, shape: &[usize]) -> Result {
        let own = self.shape();
        ensure!(
            own == shape,
            "{} has {} elements of shape {own:?}, and must have {shape:?}",
            self.name(),
            self.dtype()
        );
        Ok(())
    }

    /// The tensor, if it needs no decoding. It may be of uint64.
    pub fn plain(&self) -> Result<&T> {
        if self.coding == Coding::default() {
            return Ok(&self.carrier);
        }
        let coding = if self.is_tiled() { "in FRACTAL_NZ" } else { "of int4" };
        Err(Error::Unsupported(format!("this operator with {} {coding}", self.name())))
    }
}

impl Packed {
    /// Takes an int32 tensor for one of eight times as many int4, along the dimension that is dense.
    pub fn int32_as_int4(mut self) -> Self {
        if self.dtype() == DType::I32 && self.carrier.rank() > 0 {
            if self.coding == Coding::default() {
                self = self.by_stored_rows();
            }
            self.coding.has_nibbles = true;
        }
        self
    }

    /// The same, with a carrier whose rows are dense if its columns were.
    pub(crate) fn by_stored_rows(self) -> Self {
        if self.coding.has_nibbles || self.is_tiled() || !lies_transposed(self.carrier.layout()) {
            return self;
        }
        let last = self.carrier.rank() - 1;
        Self { carrier: self.carrier.transpose(last - 1, last), ..self }.transposed(true)
    }

    /// With its last two dimensions swapped, if `swaps`.
    pub fn transposed(mut self, swaps: bool) -> Self {
        self.coding.is_transposed ^= swaps;
        self
    }

    /// One of the matrices of a tensor of three dimensions.
    pub fn matrix(&self, index: usize) -> Self {
        Self { carrier: self.carrier.select(0, index), ..*self }
    }

    /// Some rows of one matrix.
    pub(crate) fn rows(&self, rows: &Range<usize>) -> Result<Self> {
        if self.is_tiled() || self.coding.has_nibbles && self.is_transposed() {
            return Err(Error::Unsupported(format!("groups that cut across the packing of {}", self.name())));
        }
        Ok(Self { carrier: self.carrier.narrow(usize::from(self.is_transposed()), rows.start, rows.len()), ..*self })
    }

    /// As [`Tensor::apart_from`].
    pub(crate) fn apart_from(&self, out: &Tensor) -> Result<Self> {
        Ok(Self { carrier: self.carrier.apart_from(out)?, ..*self })
    }

    /// Its matrices, broadcast to `batch`.
    pub(crate) fn lines(self, batch: &[usize]) -> Result<Lines> {
        let sharers = self.sharers();
        let Self { mut carrier, coding } = self.by_stored_rows();
        let first = carrier.rank() - if coding.tiled.is_some() { 3 } else { 2 };
        if coding.tiled.is_some() {
            carrier = carrier.transpose(first, first + 1);
        }
        let matrix = &carrier.shape()[first..];
        Ok(Lines {
            are_columns: coding.is_transposed,
            is_plain: sharers == 1 && coding.tiled.is_none(),
            height: matrix[0],
            pitch: matrix[1..].iter().product(),
            sharers,
            carrier: carrier.broadcast_to(&[batch, matrix].concat())?,
        })
    }
}

/// Decodes the rows of matrices, or their columns if those are what is stored.
pub(crate) struct Lines {
    pub are_columns: bool,
    is_plain: bool,
    /// In row-major order it is matrices of `height` lines of `pitch` elements, with their padding.
    carrier: Tensor,
    height: usize,
    pitch: usize,
    sharers: usize,
}

impl Lines {
    /// The matrices, if they need no decoding.
    pub fn matrices(&self) -> Option<Tensor> {
        let last = self.carrier.rank() - 1;
        self.is_plain.then(|| self.carrier.transpose(last - usize::from(self.are_columns), last))
    }

    pub fn read(&self, matrix: usize, line: usize, start: usize, into: &mut [f32]) {
        let first = (matrix * self.height + line) * self.pitch;
        match self.sharers {
            1 => self.carrier.read(first + start, into),
            2 => self.unpack::<2>(2 * first + start, into),
            _ => self.unpack::<8>(8 * first + start, into),
        }
    }

    fn unpack<const SHARERS: usize>(&self, start: usize, into: &mut [f32]) {
        const WORDS: usize = 64;
        let mut words = [0i64; WORDS];
        let mut values = [[0.0; SHARERS]; WORDS];
        let mut done = 0;
        while done < into.len() {
            let skipped = (start + done) % SHARERS;
            let len = (WORDS * SHARERS - skipped).min(into.len() - done);
            let words = &mut words[..(skipped + len).div_ceil(SHARERS)];
            self.carrier.read((start + done) / SHARERS, words);
            for (values, &word) in values.iter_mut().zip(&*words) {
                *values = std::array::from_fn(|nibble| ((word as i32) << (28 - 4 * nibble) >> 28) as f32);
            }
            into[done..done + len].copy_from_slice(&values.as_flattened()[skipped..skipped + len]);
            done += len;
        }
    }
}

/// Fills `words` with the low four bits of each value, which is as many times longer as one word holds.
pub(crate) fn pack(values: impl ExactSizeIterator<Item = i64>, words: &mut [i64]) {
    let sharers = values.len() / words.len().max(1);
    words.fill(0);
    for (index, value) in values.enumerate() {
        words[index / sharers] |= (value & 0xf) << (4 * (index % sharers));
    }
}

impl PackedMut {
    /// Takes an int32 tensor for one with eight times as many int4 in a row.
    pub fn int32_as_int4(mut self) -> Self {
        self.coding.has_nibbles |= self.dtype() == DType::I32 && self.carrier.rank() > 0;
        self
    }

    /// The carrier, if each of its rows holds one of the tensor's.
    pub(crate) fn by_rows(&self) -> Result<&TensorMut> {
        if self.is_tiled() || self.is_transposed() { self.plain() } else { Ok(&self.carrier) }
    }
}

/// Converts the elements of `source`, which may be of uint64. int4 keeps the low bits.
pub fn convert(source: &Tensor, out: &PackedMut) -> Plan {
    let carrier = out.by_rows()?;
    if out.dtype() == DType::I4 {
        out.expect_shape(source.shape())?;
        let rows = source.count() / source.shape().last().map_or(1, |&columns| columns.max(1));
        return Ok(map_rows::<i64>(rows, &[source], &[carrier], |given, words| {
            pack(given[0].iter().copied(), &mut words[0]);
        })
        .needing_all(false));
    }
    if source.dtype() == DType::U64 && out.dtype().is_float() {
        return Ok(map_as(DType::F64, MULTIPLY, [source, &Scalar::from(1.0)], carrier)?.needing_all(false));
    }
    copy(source, carrier)
}

/// The same elements of plain matrices and of their carrier in tiles: the whole strips, and then the last part of one.
fn strips(plain: &Tensor, tiled: &Packed) -> Result<[[Tensor; 2]; 2]> {
    let (Some([height, columns]), &[.., width]) = (tiled.coding.tiled, tiled.carrier.shape()) else {
        return Err(Error::Invalid(format!("{} must be in tiles", tiled.name())));
    };
    tiled.expect_shape(plain.shape())?;
    plain.expect_dtype(&[tiled.dtype()])?;
    let rows = plain.rank() - 2;
    let plain = if tiled.is_transposed() { plain.transpose(rows, rows + 1) } else { plain.clone() };
    let whole = columns / width;
    let rest = columns % width;
    Ok([(0, whole, width), (whole, rest.min(1), rest)].map(|(first, count, used)| {
        let part = plain.narrow(rows + 1, first * width, count * used).split(rows + 1, count, used);
        let tiles = tiled.carrier.narrow(rows, first, count).narrow(rows + 1, 0, height).narrow(rows + 2, 0, used);
        [part.transpose(rows, rows + 1), tiles]
    }))
}

/// Puts matrices in tiles, whose padding is zero.
pub fn tile(source: &Tensor, out: &PackedMut) -> Plan {
    let coding = out.coding;
    reading_first(vec![source.clone()], &out.carrier, move |sources, out| {
        let parts = strips(&sources[0], &Packed::new(out.clone().into(), coding))?;
        let mut job = if out.count() > sources[0].count() { copy(&Scalar::from(0), out)? } else { Job::default() };
        for [part, tiles] in parts {
            job = job.then(copy(&part, &out.writable(tiles))?);
        }
        Ok(job)
    })
}

/// The reverse of [`tile`].
pub fn untile(source: &Packed, out: &TensorMut) -> Plan {
    let coding = source.coding;
    reading_first(vec![source.carrier.clone()], out, move |sources, out| {
        let parts = strips(out, &Packed::new(sources[0].clone(), coding))?;
        parts.into_iter().map(|[part, tiles]| copy(&tiles, &out.writable(part))).collect()
    })
}
