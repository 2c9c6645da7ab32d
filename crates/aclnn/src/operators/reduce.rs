//! Reductions.

use crate::prelude::*;

#[operator(all)]
fn aclnnAll(self_: Input, dim: Ints, keepdim: bool, out: Output) -> Plan;

#[operator(any)]
fn aclnnAny(self_: Input, dim: Ints, keepdim: bool, out: Output) -> Plan;

#[operator(argmax)]
fn aclnnArgMax(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan;

#[operator(linalg_vector_norm)]
fn aclnnLinalgVectorNorm(
    self_: Input,
    ord: Scalar,
    dims: Ints,
    keepDims: bool,
    dtype: aclDataType,
    out: Output,
) -> Plan;

#[operator(max)]
fn aclnnMax(self_: Input, out: Output) -> Plan;

#[operator(max_dim)]
fn aclnnMaxDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan;

#[operator(mean)]
fn aclnnMean(self_: Input, dim: Ints, keepDim: bool, dtype: aclDataType, out: Output) -> Plan;

#[operator(min)]
fn aclnnMin(self_: Input, out: Output) -> Plan;

#[operator(min_dim)]
fn aclnnMinDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan;

#[operator(norm)]
fn aclnnNorm(self_: Input, pScalar: Scalar, dim: Ints, keepdim: bool, out: Output) -> Plan;

#[operator(reduce_sum)]
fn aclnnReduceSum(self_: Input, dims: Ints, keepDims: bool, dtype: aclDataType, out: Output) -> Plan;

#[operator(var)]
fn aclnnVarCorrection(self_: Input, dim: Ints, correction: i64, keepdim: bool, out: Output) -> Plan;
