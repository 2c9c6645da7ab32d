//! The cube's own instruction: L0C gets the product of L0A and L0B.

use dtype::DType;
use kernel::{Buffer, Outcome};

use super::matrix::{Factor, Tiled, spread};
use crate::call::{Call, Table, Tensor, misuse};
use crate::chip::{self, BIAS_TABLE, BLOCK, FIX, L0A, L0B, L0C, M, SPARSE_INDEX};
use crate::registers::Product;
use crate::values::Values;

pub const TABLE: Table = &[("Mmad", |call| multiply(call, false)), ("MmadWithSparse", |call| multiply(call, true))];

/// Tensors: C, A, B and perhaps the bias. Numbers: m, n, k, `unitFlag`, whether C starts as the bias, whether it starts
/// as zero, and `kDirectionAlign`.
fn multiply(call: &mut Call, is_sparse: bool) -> Outcome {
    let ([c, a, b, bias], [m, n, k, unit_flag, from_bias, from_zero, aligns_k]) = (call.aligned()?, call.sizes());
    for (name, tensor, wanted) in [("the result", &c, L0C), ("the left matrix", &a, L0A), ("the right matrix", &b, L0B)]
    {
        if tensor.space() != wanted {
            let message =
                format!("{name} is in {}, not {}", chip::memory(tensor.space()).name, chip::memory(wanted).name);
            return Err(misuse(message, "use the positions CO1, A2 and B2").into());
        }
    }
    call.check_range("m, n or k", m.max(n).max(k), 0..=4095)?;
    if m * n * k == 0 {
        return Ok(());
    }
    if unit_flag != 0 {
        call.step.order(FIX, M);
    }
    call.step.on(M);
    let wide = n.next_multiple_of(16);
    let fractals = if aligns_k != 0 { k.next_multiple_of(16) } else { k }.div_ceil(a.per_block());
    let left =
        call.load_matrix(&a, if m == 1 { Tiled::by_rows(0) } else { Tiled::by_fractals(fractals) }, [0; 2], [m, k])?;
    let mut right = call.load_matrix(
        &b,
        Tiled::by_columns(BLOCK, wide),
        [0; 2],
        [wide, if is_sparse { k.div_ceil(2) } else { k }],
    )?;
    if is_sparse {
        let index = Tensor { buffer: Buffer::at(SPARSE_INDEX, b.buffer.address / 4), dtype: DType::U8 };
        let index = call.read_matrix(&index, Tiled::by_columns(BLOCK / 4, wide), [0; 2], [wide, k.div_ceil(8)])?;
        right = spread(&right, &index.bytes, [wide, k]);
    }
    let tiled = Tiled::by_columns(2 * BLOCK, m.next_multiple_of(16));
    let mut product = Product::new(m, wide, c.dtype.is_float());
    if bias.space() == L0C {
        product.add(c.dtype, &call.read_matrix(&bias.viewed_as(c.dtype), tiled, [0; 2], [m, wide])?);
    } else if bias.exists() || from_bias != 0 && from_zero == 0 {
        let table = if bias.exists() { bias.buffer } else { Buffer::at(BIAS_TABLE, 0) };
        product.add(c.dtype, &call.step.gather(&table, [(0, c.bytes(wide))])?);
    } else if from_zero == 0 {
        product.add(c.dtype, &call.read_matrix(&c, tiled, [0; 2], [m, wide])?);
    }
    product.accumulate(&Factor { values: left, is_along_k: true }, &Factor { values: right, is_along_k: true }, k);
    let (Product { floats, integers, marks, .. }, overflow) = (product, call.setting.overflow);
    let data = match c.dtype.is_float() {
        true => call.computed(Values { values: floats, marks }).data(c.dtype, overflow),
        false => call.computed(Values { values: integers, marks }).data(c.dtype, overflow),
    };
    for column in 0..wide / 16 {
        let mut part = kernel::Data::default();
        for row in 0..m {
            let (bytes, marks) = data.part(c.offset(row * wide + 16 * column), tiled.piece);
            part.push(bytes, marks);
        }
        call.step.scatter(&c.buffer, [(column * tiled.across, m * tiled.piece)], &part)?;
    }
    Ok(())
}
