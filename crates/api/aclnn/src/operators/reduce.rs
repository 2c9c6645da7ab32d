//! Reductions.

use std::cmp::Ordering;

use ops::copy::narrowed;
use ops::reduce::{self, extreme, extreme_with_index};

use crate::prelude::*;

/// Sums over `dims` as `dtype`. No dimensions mean all.
#[operator(reduce_sum)]
fn aclnnReduceSum(self_: Input, dims: Option<Ints>, keepDims: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDims;
    reduce::sum(&self_, dims.unwrap_or_default(), element_type(dtype)?, &out)
}

/// The product of all elements, as `dtype`.
#[operator(prod)]
fn aclnnProd(self_: Input, dtype: aclDataType, out: Output) -> Plan {
    reduce::product(&self_, &[], element_type(dtype)?, &out)
}

/// The product along `dim`, as `dtype`.
#[operator(prod)]
fn aclnnProdDim(self_: Input, dim: i64, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDim;
    reduce::product(&self_, &[dim], element_type(dtype)?, &out)
}

/// Averages over `dim` as `dtype`. No dimensions mean all, and no elements give NaN.
#[operator(mean)]
fn aclnnMean(self_: Input, dim: Option<Ints>, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    _ = keepDim;
    reduce::mean(&self_, dim.unwrap_or_default(), element_type(dtype)?, &out)
}

/// The squared deviations from the mean, summed and divided by their number less `correction`.
#[operator(var)]
fn aclnnVarCorrection(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    reduce::variance(&self_, dim.unwrap_or_default(), correction, &out)
}

/// The square root of what `aclnnVarCorrection` gives.
#[operator(std)]
fn aclnnStd(self_: Input, dim: Option<Ints>, correction: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    reduce::standard_deviation(&self_, dim.unwrap_or_default(), correction, &out)
}

/// The norm of order `ord` over `dims`. No dimensions mean all.
#[operator(linalg_vector_norm)]
fn aclnnLinalgVectorNorm(
    self_: Input,
    ord: Scalar,
    dims: Option<Ints>,
    keepDims: bool,
    dtype: aclDataType,
    out: Output,
) -> Plan {
    _ = keepDims;
    let (tensor, conversion) = narrowed(&self_, element_type(dtype)?)?;
    Ok(conversion.then(reduce::norm(&tensor, dims.unwrap_or_default(), ord.get(), &out)?))
}

/// The norm of order `pScalar` over `dim`. No dimensions mean all.
#[operator(norm)]
fn aclnnNorm(self_: Input, pScalar: Scalar, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    reduce::norm(&self_, dim.unwrap_or_default(), pScalar.get(), &out)
}

/// Whether no element along `dim` is 0. No dimensions mean all.
#[operator(all)]
fn aclnnAll(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    reduce::all(&self_, dim.unwrap_or_default(), &out)
}

/// Whether some element along `dim` is not 0. No dimensions mean all.
#[operator(any)]
fn aclnnAny(self_: Input, dim: Option<Ints>, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    reduce::any(&self_, dim.unwrap_or_default(), &out)
}

/// The largest element, or NaN if there is one.
#[operator(max)]
fn aclnnMax(self_: Input, out: Output) -> Plan {
    extreme(&self_, &[], Ordering::Greater, &out)
}

/// The largest element over `dim`. No dimensions mean all.
#[operator(amax)]
fn aclnnAmax(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    _ = keepDim;
    extreme(&self_, dim, Ordering::Greater, &out)
}

/// The largest element along `dim`, and its first index.
#[operator(max_dim)]
fn aclnnMaxDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    _ = keepdim;
    extreme_with_index(&self_, dim, Ordering::Greater, &out, &indices)
}

/// The smallest element, or NaN if there is one.
#[operator(min)]
fn aclnnMin(self_: Input, out: Output) -> Plan {
    extreme(&self_, &[], Ordering::Less, &out)
}

/// The smallest element over `dim`. No dimensions mean all.
#[operator(amin)]
fn aclnnAmin(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    _ = keepDim;
    extreme(&self_, dim, Ordering::Less, &out)
}

/// The smallest element along `dim`, and its first index.
#[operator(min_dim)]
fn aclnnMinDim(self_: Input, dim: i64, keepdim: bool, out: Output, indices: Output) -> Plan {
    _ = keepdim;
    extreme_with_index(&self_, dim, Ordering::Less, &out, &indices)
}

/// The first index of the largest element along `dim`.
#[operator(argmax)]
fn aclnnArgMax(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    extreme_with_index(&self_, dim, Ordering::Greater, &TensorMut::zeros(self_.dtype(), out.shape()), &out)
}

/// The first index of the smallest element along `dim`.
#[operator(argmin)]
fn aclnnArgMin(self_: Input, dim: i64, keepdim: bool, out: Output) -> Plan {
    _ = keepdim;
    extreme_with_index(&self_, dim, Ordering::Less, &TensorMut::zeros(self_.dtype(), out.shape()), &out)
}
