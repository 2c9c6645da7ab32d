//! Reductions.

use std::cmp::Ordering;

use ops::copy::narrowed;
use ops::reduce::{self, extreme, extreme_with_index};

use crate::prelude::*;

/// Holds the outputs to what `keeps_dims` says. A card does not look at them when there is nothing to reduce.
pub(super) fn shaped(job: Job, x: &Tensor, dims: &[i64], keeps_dims: bool, outs: &[&Tensor]) -> Plan {
    let shape = reduce::result_shape(x, dims, keeps_dims)?;
    Ok(outs.iter().filter(|_| !x.is_empty()).fold(job, |job, out| job.insisting_on(out, &shape)))
}

/// Sums over `dims` as `dtype`. No dimensions mean all.
#[operator(reduce_sum)]
#[takes(self_, out: ORDINARY)]
fn aclnnReduceSum(self_: Input, dims: Option<Ints>, keepDims: bool, dtype: aclDataType, out: Output) -> Plan {
    let dims = dims.unwrap_or_default();
    let job = reduce::sum(&self_, dims, element_type(dtype)?, &out)?;
    shaped(job, &self_, dims, keepDims, &[&out])
}

/// The product of all elements, as `dtype`.
#[operator(prod)]
#[takes(self_: ORDINARY)]
fn aclnnProd(self_: Input, dtype: aclDataType, out: Output) -> Plan {
    reduce::product(&self_, &[], element_type(dtype)?, &out)
}

/// The product along `dim`, as `dtype`.
#[operator(prod)]
#[takes(self_: ORDINARY)]
fn aclnnProdDim(self_: Input, dim: i64, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    let job = reduce::product(&self_, &[dim], element_type(dtype)?, &out)?;
    shaped(job, &self_, &[dim], keepDim, &[&out])
}

/// Averages over `dim` as `dtype`. No dimensions mean all, and no elements give NaN.
#[operator(mean)]
#[takes(self_, out: NUMBERS)]
fn aclnnMean(self_: Input, dim: Option<Ints>, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::mean(&self_, dim, element_type(dtype)?, &out)?;
    shaped(job, &self_, dim, keepDim, &[&out])
}

/// The squared deviations from the mean, summed and divided by their number less `correction`.
#[operator(var)]
#[takes(self_, out: FLOATS)]
fn aclnnVarCorrection(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::variance(&self_, dim, correction, &out)?;
    shaped(job, &self_, dim, keepdim, &[&out])
}

/// The square root of what `aclnnVarCorrection` gives.
#[operator(std)]
#[takes(self_, out: FLOATS)]
fn aclnnStd(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::standard_deviation(&self_, dim, correction, &out)?;
    shaped(job, &self_, dim, keepdim, &[&out])
}

/// The norm of order `ord` over `dims`. No dimensions mean all.
#[operator(linalg_vector_norm)]
#[takes(self_, out: FLOATS)]
fn aclnnLinalgVectorNorm(
    self_: Input,
    ord: Scalar,
    dims: Option<Ints>,
    keepDims: bool,
    dtype: aclDataType,
    out: Output,
) -> Plan {
    let dims = dims.unwrap_or_default();
    let (tensor, conversion) = narrowed(&self_, element_type(dtype)?)?;
    let job = conversion.then(reduce::norm(&tensor, dims, ord.get(), &out)?);
    shaped(job, &self_, dims, keepDims, &[&out])
}

/// The norm of order `pScalar` over `dim`. No dimensions mean all.
#[operator(norm)]
#[takes(self_, out: FLOATS + (INTEGERS + BOOL + WIDE_UNSIGNED + F64 + COMPLEX).on(OLDER | A2) + BF16.on(OLDER))]
fn aclnnNorm(self_: Input, pScalar: Scalar, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::norm(&self_, dim, pScalar.get(), &out)?;
    shaped(job, &self_, dim, keepdim, &[&out])
}

/// Whether no element along `dim` is 0. No dimensions mean all.
#[operator(all)]
#[takes(self_: REALS + BOOL; out: BOOL + U8)]
fn aclnnAll(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::all(&self_, dim, &out)?;
    shaped(job, &self_, dim, keepdim, &[&out])
}

/// Whether some element along `dim` is not 0. No dimensions mean all.
#[operator(any)]
#[takes(self_: REALS + BOOL; out: BOOL + U8)]
fn aclnnAny(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = reduce::any(&self_, dim, &out)?;
    shaped(job, &self_, dim, keepdim, &[&out])
}

/// The largest element, or NaN if there is one.
#[operator(max)]
#[takes(self_, out: REALS + BOOL)]
fn aclnnMax(self_: Input, out: Output) -> Plan {
    extreme(&self_, &[], Ordering::Greater, &out)
}

/// The largest element over `dim`. No dimensions mean all.
#[operator(amax)]
#[takes(self_: REALS + BOOL)]
fn aclnnAmax(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    let job = extreme(&self_, dim, Ordering::Greater, &out)?;
    shaped(job, &self_, dim, keepDim, &[&out])
}

/// The largest element along `dim`, and its first index.
#[operator(max_dim)]
#[takes(self_: FLOATS + BOOL + I64 + I32.on(P350))]
fn aclnnMaxDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    let job = extreme_with_index(&self_, dim, Ordering::Greater, &out, &indices)?;
    shaped(job, &self_, &[dim], keepdim, &[&out, &indices])
}

/// The smallest element, or NaN if there is one.
#[operator(min)]
#[takes(self_, out: REALS + BOOL)]
fn aclnnMin(self_: Input, out: Output) -> Plan {
    extreme(&self_, &[], Ordering::Less, &out)
}

/// The smallest element over `dim`. No dimensions mean all.
#[operator(amin)]
#[takes(self_: REALS + BOOL)]
fn aclnnAmin(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    let job = extreme(&self_, dim, Ordering::Less, &out)?;
    shaped(job, &self_, dim, keepDim, &[&out])
}

/// The smallest element along `dim`, and its first index.
#[operator(min_dim)]
#[takes(self_: FLOATS + BOOL + I64 + I32.on(P350))]
fn aclnnMinDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    let job = extreme_with_index(&self_, dim, Ordering::Less, &out, &indices)?;
    shaped(job, &self_, &[dim], keepdim, &[&out, &indices])
}

/// The first index of the largest element along `dim`.
#[operator(argmax)]
#[takes(self_: REALS + U16.on(P350) + BF16.on(P310B))]
fn aclnnArgMax(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    let job = extreme_with_index(&self_, dim, Ordering::Greater, &TensorMut::zeros(self_.dtype(), out.shape()), &out)?;
    shaped(job, &self_, &[dim], keepdim, &[&out])
}

/// The first index of the smallest element along `dim`.
#[operator(argmin)]
#[takes(self_: REALS + BF16.on(P310B); out: INDICES)]
fn aclnnArgMin(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    let job = extreme_with_index(&self_, dim, Ordering::Less, &TensorMut::zeros(self_.dtype(), out.shape()), &out)?;
    shaped(job, &self_, &[dim], keepdim, &[&out])
}
