//! Matrix products.

use ops::Objection;
use ops::matmul::{add_matmul, matmul};
use ops::reduce::integer_dot;

use super::tiled_matmul::{add_weighted, check_matrices, weighted};
use crate::prelude::*;

/// Of each factor of `aclnnMatmul`.
const MAX_RANK: usize = 6;

fn check(operands: [&Tensor; 2], ranks: [usize; 2], cube_math: i8) -> Plan {
    operands.iter().zip(ranks).try_for_each(|(operand, rank)| operand.expect_rank(rank))?;
    let rule = if ranks[1] == 1 { CubeRule::GENERAL } else { CubeRule::MATMUL };
    rule.check(cube_math, &operands)
}

/// `out = self @ mat2`. Vectors are matrices of one row or column, and leading dimensions broadcast. `mat2` may be in
/// FRACTAL_NZ.
#[operator(matmul)]
#[takes(self_, mat2, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnMatmul(self_: Input, mat2: Packed, out: Output, cubeMathType: i8) -> Plan {
    let mut job = CubeRule::MATMUL.check(cubeMathType, &[&self_, mat2.carrier()])?;
    let ranks = [(self_.name(), self_.rank()), (mat2.name(), mat2.rank())];
    if let Some((name, rank)) = ranks.into_iter().find(|&(_, rank)| rank > MAX_RANK) {
        let reason = format!("{name} has {rank} dimensions, and may have {MAX_RANK}");
        job = job.objecting(Objection::Argument(reason));
    }
    Ok(job.then(weighted(&self_, &mat2, &out)?))
}

/// The product of two matrices. `mat2` may be in FRACTAL_NZ.
#[operator(mm)]
#[takes(self_, mat2, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnMm(self_: Input, mat2: Packed, out: Output, cubeMathType: i8) -> Plan {
    let checked = check_matrices(&self_, &mat2, 2, cubeMathType)?;
    Ok(checked.then(weighted(&self_, &mat2, &out)?))
}

/// The products of two batches of matrices. `mat2` may be in FRACTAL_NZ.
#[operator(batch_matmul)]
#[takes(self_, mat2, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnBatchMatMul(self_: Input, mat2: Packed, out: Output, cubeMathType: i8) -> Plan {
    let checked = check_matrices(&self_, &mat2, 3, cubeMathType)?;
    Ok(checked.then(weighted(&self_, &mat2, &out)?))
}

/// The product of a matrix and a vector.
#[operator(mv)]
#[takes(self_, vec, out: FLOATS + BF16.on(P310B))]
fn aclnnMv(self_: Input, vec: Input, out: Output, cubeMathType: i8) -> Plan {
    let checked = check([&self_, &vec], [2, 1], cubeMathType)?;
    Ok(checked.then(matmul(&self_, &vec, &out)?))
}

/// The inner product of two vectors.
#[operator(dot)]
#[takes(self_: FLOATS + I8 + U8 + I32)]
fn aclnnDot(self_: Input, tensor: Input, out: Output) -> Plan {
    self_.expect_rank(1)?;
    tensor.expect_rank(1)?;
    let job = if self_.dtype().is_float() { matmul(&self_, &tensor, &out) } else { integer_dot(&self_, &tensor, &out) };
    Ok(insist_on_type(insist_on_type(job?, &tensor, &self_), &out, &self_))
}

/// `out = beta * self + alpha * (mat1 @ mat2)`. If `beta` is 0, `self` is not read. `mat2` may be in FRACTAL_NZ.
#[operator(addmm)]
#[takes(self_, mat1, mat2, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnAddmm(
    self_: Input,
    mat1: Input,
    mat2: Packed,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    let checked = check_matrices(&mat1, &mat2, 2, cubeMathType)?;
    Ok(checked.then(add_weighted(&self_, beta.get(), &mat1, &mat2, alpha.get(), &out)?))
}

/// `out = beta * self + alpha * (batch1 @ batch2)`. If `beta` is 0, `self` is not read.
#[operator(baddbmm)]
#[takes(self_, batch1, batch2, out: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnBaddbmm(
    self_: Input,
    batch1: Input,
    batch2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    let checked = check([&batch1, &batch2], [3, 3], cubeMathType)?;
    Ok(checked.then(add_matmul(&self_, beta.get(), &batch1, &batch2, alpha.get(), &out)?))
}

/// `out = beta * self + alpha * (mat @ vec)`. If `beta` is 0, `self` is not read.
#[operator(addmv)]
#[takes(self_, mat, vec, out: REALS + BOOL + BF16.on(OLDER))]
fn aclnnAddmv(
    self_: Input,
    mat: Input,
    vec: Input,
    alpha: Scalar,
    beta: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    let checked = check([&mat, &vec], [2, 1], cubeMathType)?;
    Ok(checked.then(add_matmul(&self_, beta.get(), &mat, &vec, alpha.get(), &out)?))
}

/// `aclnnAddmm` in place.
#[operator(addmm)]
#[takes(selfRef, mat1, mat2: FLOATS)]
#[on_card(ReadsViews)]
fn aclnnInplaceAddmm(
    selfRef: ConstInOut,
    mat1: Input,
    mat2: Input,
    beta: Scalar,
    alpha: Scalar,
    cubeMathType: i8,
) -> Plan {
    let checked = check([&mat1, &mat2], [2, 2], cubeMathType)?;
    Ok(checked.then(add_matmul(&selfRef, beta.get(), &mat1, &mat2, alpha.get(), &selfRef)?))
}
