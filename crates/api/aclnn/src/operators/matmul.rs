//! Matrix products.

use ops::matmul::{add_matmul, matmul};

use crate::prelude::*;

fn check(operands: [&Tensor; 2], ranks: [usize; 2], cube_math: i8) -> Result {
    operands.iter().zip(ranks).try_for_each(|(operand, rank)| operand.expect_rank(rank))?;
    check_cube_math(cube_math)
}

/// `out = self @ mat2`. Vectors are matrices of one row or column, and leading dimensions broadcast.
#[operator(matmul)]
fn aclnnMatmul(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan {
    check_cube_math(cubeMathType)?;
    matmul(&self_, &mat2, &out)
}

/// The product of two matrices.
#[operator(mm)]
fn aclnnMm(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan {
    check([&self_, &mat2], [2, 2], cubeMathType)?;
    matmul(&self_, &mat2, &out)
}

/// The products of two batches of matrices.
#[operator(batch_matmul)]
fn aclnnBatchMatMul(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan {
    check([&self_, &mat2], [3, 3], cubeMathType)?;
    matmul(&self_, &mat2, &out)
}

/// The product of a matrix and a vector.
#[operator(mv)]
fn aclnnMv(self_: Input, vec: Input, out: Output, cubeMathType: i8) -> Plan {
    check([&self_, &vec], [2, 1], cubeMathType)?;
    matmul(&self_, &vec, &out)
}

/// The inner product of two vectors.
#[operator(dot)]
fn aclnnDot(self_: Input, tensor: Input, out: Output) -> Plan {
    check([&self_, &tensor], [1, 1], 0)?;
    matmul(&self_, &tensor, &out)
}

/// `out = beta * self + alpha * (mat1 @ mat2)`. If `beta` is 0, `self` is not read.
#[operator(addmm)]
fn aclnnAddmm(
    self_: Input,
    mat1: Input,
    mat2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    check([&mat1, &mat2], [2, 2], cubeMathType)?;
    add_matmul(&self_, beta.get(), &mat1, &mat2, alpha.get(), &out)
}

/// `out = beta * self + alpha * (batch1 @ batch2)`. If `beta` is 0, `self` is not read.
#[operator(baddbmm)]
fn aclnnBaddbmm(
    self_: Input,
    batch1: Input,
    batch2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    check([&batch1, &batch2], [3, 3], cubeMathType)?;
    add_matmul(&self_, beta.get(), &batch1, &batch2, alpha.get(), &out)
}

/// `out = beta * self + alpha * (mat @ vec)`. If `beta` is 0, `self` is not read.
#[operator(addmv)]
fn aclnnAddmv(
    self_: Input,
    mat: Input,
    vec: Input,
    alpha: Scalar,
    beta: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan {
    check([&mat, &vec], [2, 1], cubeMathType)?;
    add_matmul(&self_, beta.get(), &mat, &vec, alpha.get(), &out)
}

#[operator(trans_matmul_weight)]
fn aclnnTransMatmulWeight(mmWeightRef: InOut) -> Plan;

#[operator(triangular_solve)]
fn aclnnTriangularSolve(
    self_: Input,
    A: Input,
    upper: bool,
    transpose: bool,
    unitriangular: bool,
    xOut: Output,
    mOut: Output,
) -> Plan;

#[operator(weight_quant_batch_matmul_v2)]
fn aclnnWeightQuantBatchMatmulV2(
    x: Input,
    weight: Input,
    antiquantScale: Input,
    antiquantOffsetOptional: Option<Input>,
    quantScaleOptional: Option<Input>,
    quantOffsetOptional: Option<Input>,
    biasOptional: Option<Input>,
    antiquantGroupSize: c_int,
    y: ConstOutput,
) -> Plan;
