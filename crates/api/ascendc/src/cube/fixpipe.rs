//! Storing a product: scaled, rectified and narrowed, by rows or in fractals.

use dtype::DType;
use kernel::{Data, Outcome};

use super::matrix::Tiled;
use crate::call::{Call, Table, Tensor};
use crate::chip::{BLOCK, FIX, FRACTAL, M};
use crate::registers::Product;
use crate::values::{Lane, Values};
use crate::vector::quantize;

/// How the results are scaled.
const BY_SCALAR: i64 = 1;
const BY_VECTOR: i64 = 2;

pub const TABLE: Table = &[
    ("Fixpipe", |call| {
        let (scalar, vector) = (call.number(9) as u64, call.tensor(2));
        store(call, call.sizes_from(10), scalar, vector)
    }),
    // As `Fixpipe`, with the last numbers and the scales in registers.
    ("DataCopy.fixpipe", |call| {
        let buffer = call.registers.quant_vector.clone().unwrap_or(call.tensor(2).buffer);
        store(call, call.registers.nz_to_nd, call.registers.quant_scalar, Tensor { buffer, dtype: DType::U64 })
    }),
    ("SetFixpipeNz2ndFlag", |call| {
        call.registers.nz_to_nd = call.sizes();
        Ok(())
    }),
    ("SetFixpipePreQuantFlag", |call| {
        call.registers.quant_scalar = call.number(0) as u64;
        Ok(())
    }),
    ("SetFixPipeConfig", |call| {
        call.registers.quant_vector = Some(call.tensor(0).buffer);
        Ok(())
    }),
];

/// The word that scales each of `count` columns, or none.
pub fn scales(call: &mut Call, mode: i64, scalar: u64, vector: &Tensor, count: usize) -> Outcome<Vec<i64>> {
    match mode {
        BY_SCALAR => Ok(vec![scalar as i64; count]),
        BY_VECTOR => Ok(call.load(vector, 0, count)?.values),
        _ => Ok(Vec::new()),
    }
}

/// The rows of `product` as `dtype`.
pub fn finish(call: &mut Call, product: &Product, dtype: DType, scales: &[i64], rectifies: bool) -> Data {
    let (marks, overflow) = (product.marks.clone(), call.setting.overflow);
    if scales.is_empty() && !product.integers.is_empty() {
        let values = product.integers.iter().map(|&sum| if rectifies { sum.max(0) } else { sum }).collect();
        return call.computed(Values { values, marks }).data(dtype, overflow);
    }
    if scales.is_empty() && !rectifies && marks.is_empty() {
        let mut bytes = vec![0; product.floats.len() * dtype.size()];
        f32::encode(&product.floats, dtype, overflow, &mut bytes);
        return Data::clean(bytes);
    }
    let mut values: Vec<_> =
        product.floats.iter().copied().chain(product.integers.iter().map(|&sum| sum as f32)).collect();
    if rectifies {
        values.iter_mut().filter(|value| **value < 0.0).for_each(|value| *value = 0.0);
    }
    for (value, &word) in values.iter_mut().zip(scales.iter().cycle()) {
        *value = quantize(*value, word as u64, dtype);
    }
    call.computed(Values { values, marks }).data(dtype, overflow)
}

/// The bytes of a row in a column of fractals of `tensor`. Narrow types merge columns, and floats may be split.
pub fn piece(tensor: &Tensor, splits: bool) -> usize {
    if splits { BLOCK } else { tensor.bytes(16).max(BLOCK) }
}

/// Tensors: the target, L0C, and the scales. Numbers: the columns and rows, the two strides, whether it goes by rows,
/// whether floats are split, whether it rectifies, `unitFlag`, how it scales, the scalar; and the count of matrices
/// with their two strides.
fn store(call: &mut Call, [count, from_matrix, to_matrix]: [usize; 3], scalar: u64, vector: Tensor) -> Outcome {
    let [n, m, from_stride, to_stride, by_rows, splits, rectifies, unit_flag] = call.sizes();
    call.check_range("nSize", n, 0..=4095)?;
    call.check_range("mSize", m, 0..=8192)?;
    if unit_flag != 0 {
        call.step.order(M, FIX);
    }
    if call.number(8) == BY_VECTOR {
        // The call itself waits for the scales to be loaded.
        call.step.order(crate::chip::MTE2, FIX);
    }
    let [to, from] = call.start_copy()?;
    let scales = scales(call, call.number(8), scalar, &vector, n)?;
    let piece = piece(&to, splits != 0);
    let tiled = match by_rows {
        0 => Tiled { across: to_stride * BLOCK, ..Tiled::by_columns(piece, 0) },
        _ => Tiled::by_rows(to.offset(to_stride)),
    };
    for matrix in 0..if by_rows == 0 { 1 } else { count } {
        let source = from.at(matrix * from_matrix * FRACTAL / 2);
        let mut product = Product::new(m, n, from.dtype.is_float());
        product.add(from.dtype, &call.read_matrix(&source, Tiled::by_columns(2 * BLOCK, from_stride), [0; 2], [m, n])?);
        let data = finish(call, &product, to.dtype, &scales, rectifies != 0);
        call.deliver(&to.at(matrix * to_matrix), tiled.runs(0, m, 0, to.bytes(n)).into_iter(), &data)?;
    }
    Ok(())
}
