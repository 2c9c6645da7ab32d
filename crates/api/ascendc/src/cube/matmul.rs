//! The `Matmul` class. Its header walks the tiles; here each is multiplied straight from its operands, and stored.
//!
//! On a card the class moves tiles through L1 and L0, and orders its own pipes. So here it first waits for all that the
//! core has been handed, and works on the pipe that stores results.

use dtype::{DType, ReduceOp};
use kernel::Outcome;

use super::fixpipe::{finish, piece, scales};
use super::matrix::{Factor, Tiled, spread};
use crate::call::{Call, Table, Tensor, misuse};
use crate::chip::{BLOCK, FIX, S};
use crate::registers::Product;

pub const TABLE: Table = &[
    ("Iterate", multiply),
    ("GetTensorC", store),
    ("End", |call| {
        call.step.order(FIX, S);
        Ok(())
    }),
];

/// Numbers from `first`: whether it is in fractals, whether it is transposed, the length of a row or the height of a
/// column of fractals, and the first row and the first term of the part that is used.
fn factor(call: &mut Call, tensor: &Tensor, first: usize, is_left: bool, [count, k]: [usize; 2]) -> Outcome<Factor> {
    let [is_fractal, is_transposed, extent, index, term] = call.sizes_from(first);
    let tiled = if is_fractal != 0 { Tiled::by_columns(BLOCK, extent) } else { Tiled::by_rows(tensor.offset(extent)) };
    let is_along_k = is_left == (is_transposed == 0);
    let (corner, shape) = if is_along_k { ([index, term], [count, k]) } else { ([term, index], [k, count]) };
    Ok(Factor { values: call.load_matrix(tensor, tiled, corner, shape)?, is_along_k })
}

/// Tensors: A, B, the bias and B's sparse index. Numbers: the object, m, n, k, whether it adds to the last product, and
/// those of each [`factor`].
fn multiply(call: &mut Call) -> Outcome {
    let ([a, b, bias, index], [m, n, k, adds]) = (call.tensors(), call.sizes_from(1));
    if !a.exists() || !b.exists() {
        return Err(misuse("a matrix is missing", "call SetTensorA and SetTensorB first").into());
    }
    call.check_range("a size of the product", m.max(n).max(k), 0..=i32::MAX as usize)?;
    call.step.drain();
    call.step.on(FIX);
    let left = factor(call, &a, 5, true, [m, k])?;
    let right = if index.exists() {
        let [_, _, _, row, term, all_rows] = call.sizes_from(10);
        let dense =
            call.load_matrix(&b, Tiled::by_rows(call.number(12) as usize / 2), [row, term / 2], [n, k.div_ceil(2)])?;
        let tiled = Tiled::by_columns(BLOCK / 4, all_rows.next_multiple_of(16));
        let index = call.read_matrix(&index, tiled, [row, term / 8], [n, k.div_ceil(8)])?;
        Factor { values: spread(&dense, &index.bytes, [n, k]), is_along_k: true }
    } else {
        factor(call, &b, 10, false, [n, k])?
    };
    let last = call.registers.products.remove(&call.number(0));
    let mut product = match last.filter(|last| adds != 0 && (last.rows, last.columns) == (m, n)) {
        Some(last) => last,
        None => {
            let mut product = Product::new(m, n, a.dtype.is_float());
            if bias.exists() {
                product.add(bias.dtype, &call.step.gather(&bias.buffer, [(0, bias.bytes(n))])?);
            }
            product
        }
    };
    product.accumulate(&left, &right, k);
    *call.spare = vec![right.values.values, left.values.values];
    call.registers.products.insert(call.number(0), product);
    call.step.order(FIX, S);
    Ok(())
}

/// Tensors: C, and the scales. Numbers: the object; whether C is in fractals, its extent as for a factor, and the first
/// row and column; the multiple that rows are padded to; whether floats are split; whether it rectifies; the atomic
/// mode; whether the core waits; and how it scales, with the scalar.
fn store(call: &mut Call) -> Outcome {
    let ([to, vector], [is_fractal, extent, top, left, unit, splits, rectifies, atomic, waits]) =
        (call.tensors(), call.sizes_from(1));
    let product = call.registers.products.remove(&call.number(0));
    let product = product
        .ok_or_else(|| misuse("there is no product to get", "call Iterate first, and see that it gives true"))?;
    let operation = [ReduceOp::Sum, ReduceOp::Max, ReduceOp::Min].get(atomic.wrapping_sub(1)).map(|&it| (it, to.dtype));
    let outer = call.registers.atomic;
    call.registers.atomic = operation.or(outer);
    call.step.drain();
    call.start_delivery(FIX, &to);
    let scales = scales(call, call.number(10), call.number(11) as u64, &vector.viewed_as(DType::U64), product.columns)?;
    let mut data = finish(call, &product, to.dtype, &scales, rectifies != 0);
    let (len, padded) = (to.bytes(product.columns), to.bytes(product.columns.next_multiple_of(unit.max(1))));
    if padded != len {
        let rows = std::mem::take(&mut data);
        for (bytes, marks) in (0..product.rows).map(|row| rows.part(row * len, len)) {
            data.push(bytes, marks);
            data.push(&vec![0; padded - len], &[]);
        }
    }
    let tiled = if is_fractal != 0 {
        Tiled::by_columns(piece(&to, splits != 0), extent)
    } else {
        Tiled::by_rows(to.offset(extent))
    };
    call.deliver(&to, tiled.runs(top, product.rows, to.offset(left), padded).into_iter(), &data)?;
    call.registers.atomic = outer;
    call.registers.products.insert(call.number(0), product);
    if waits != 0 {
        call.step.order(FIX, S);
    }
    Ok(())
}
