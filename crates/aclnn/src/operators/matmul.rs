//! Matrix products.

use crate::prelude::*;

#[operator(addmm)]
fn aclnnAddmm(
    self_: Input,
    mat1: Input,
    mat2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan;

#[operator(addmv)]
fn aclnnAddmv(self_: Input, mat: Input, vec: Input, alpha: Scalar, beta: Scalar, out: Output, cubeMathType: i8)
-> Plan;

#[operator(baddbmm)]
fn aclnnBaddbmm(
    self_: Input,
    batch1: Input,
    batch2: Input,
    beta: Scalar,
    alpha: Scalar,
    out: Output,
    cubeMathType: i8,
) -> Plan;

#[operator(batch_matmul)]
fn aclnnBatchMatMul(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan;

#[operator(dot)]
fn aclnnDot(self_: Input, tensor: Input, out: Output) -> Plan;

/// `out = self @ mat2`. Vectors are matrices of one row or column, and leading dimensions broadcast.
#[operator(matmul)]
fn aclnnMatmul(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan {
    check_cube_math(cubeMathType)?;
    ops::matmul::matmul(&self_, &mat2, &out)
}

#[operator(mm)]
fn aclnnMm(self_: Input, mat2: Input, out: Output, cubeMathType: i8) -> Plan;

#[operator(mv)]
fn aclnnMv(self_: Input, vec: Input, out: Output, cubeMathType: i8) -> Plan;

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
