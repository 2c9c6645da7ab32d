//! Matrix products whose weight may be in FRACTAL_NZ.

use ops::matmul::{add_matmul, matmul};
use ops::quantize::{Scales, Terms, scaled_matmul};

use crate::prelude::*;

pub(super) fn check_matrices(x: &Tensor, weight: &Packed, rank: usize, cube_math: i8) -> Plan {
    x.expect_rank(rank)?;
    ensure!(weight.rank() == rank, "{} has shape {:?}, and must have {rank} dimensions", weight.name(), weight.shape());
    CubeRule::MATMUL.check(cube_math, &[x, weight.carrier()])
}

fn tiled(x: &Tensor, weight: &Packed, terms: Terms, out: &TensorMut) -> Plan {
    [x, weight.carrier(), out].into_iter().try_for_each(Tensor::expect_float)?;
    let job = scaled_matmul(&x.clone().into(), weight, terms, out)?;
    let are_halves = x.dtype().bits() == 16 && weight.dtype().bits() == 16;
    Ok(if are_halves { insist_on_type(job, weight.carrier(), x) } else { job })
}

/// As [`matmul`].
pub(super) fn weighted(x: &Tensor, weight: &Packed, out: &TensorMut) -> Plan {
    if weight.is_tiled() { tiled(x, weight, Terms::default(), out) } else { matmul(x, weight.plain()?, out) }
}

/// As [`add_matmul`], for two matrices.
pub(super) fn add_weighted(
    addend: &Tensor,
    beta: f64,
    x: &Tensor,
    weight: &Packed,
    alpha: f64,
    out: &TensorMut,
) -> Plan {
    if !weight.is_tiled() {
        return add_matmul(addend, beta, x, weight.plain()?, alpha, out);
    }
    out.expect_rank(2)?;
    addend.broadcast_to(out.shape())?;
    let grid = [1, 0].map(|from_end| addend.shape().iter().rev().nth(from_end).map_or(1, |&size| size));
    let bias = Scales::of_blocks(addend, grid, [1, 1], 1, [out.shape()[0], out.shape()[1]])?.times(beta as f32);
    let x_scale = Some(Scales::of_rows(&Scalar::from(alpha), 1, 1)?);
    tiled(x, weight, Terms { x_scale, bias: (beta != 0.0).then_some(bias), ..Terms::default() }, out)
}

/// `aclnnMm` with `mat2` in FRACTAL_NZ.
#[operator(matmul)]
#[takes(self_, mat2, out: FLOATS.on(RECENT | P310P))]
#[on_card(ReadsViews)]
fn aclnnMatmulWeightNz(self_: Input, mat2: Packed, out: Output, cubeMathType: i8) -> Plan {
    let checked = check_matrices(&self_, &mat2, 2, cubeMathType)?.then(insist_on_tiles(&mat2));
    Ok(checked.then(weighted(&self_, &mat2, &out)?))
}

/// `aclnnBatchMatMul` with `mat2` in FRACTAL_NZ.
#[operator(batch_matmul)]
#[takes(self_, mat2: HALVES.on(RECENT); out: FLOATS.on(RECENT))]
#[on_card(ReadsViews)]
fn aclnnBatchMatMulWeightNz(self_: Input, mat2: Packed, out: Output, cubeMathType: i8) -> Plan {
    let checked = check_matrices(&self_, &mat2, 3, cubeMathType)?.then(insist_on_tiles(&mat2));
    Ok(checked.then(weighted(&self_, &mat2, &out)?))
}

/// `aclnnAddmm` with `mat2` in FRACTAL_NZ.
#[operator(addmm)]
#[takes(self_, out: FLOATS.on(RECENT); mat1, mat2: HALVES.on(RECENT))]
#[on_card(ReadsViews)]
fn aclnnAddmmWeightNz(
    self_: Input,
    mat1: Input,
    mat2: Packed,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    let checked = check_matrices(&mat1, &mat2, 2, cubeMathType)?.then(insist_on_tiles(&mat2));
    Ok(checked.then(add_weighted(&self_, beta.get(), &mat1, &mat2, alpha.get(), &out)?))
}
