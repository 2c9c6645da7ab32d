//! Reductions with two results, and the less common ones.

use std::cmp::Ordering;

use ops::copy::reading_first;
use ops::formulas::arithmetic::ADD;
use ops::order::{Place, order_statistic};
use ops::statistics::{log_sum_exp, sum_without_nan};
use ops::{broadcast_shapes, reduce};

use super::linalg::of_one_type;
use super::reduce::shaped;
use crate::prelude::*;

/// As `aclnnReduceSum`, with NaN taken for 0.
#[operator(reduce_nansum)]
#[takes(self_, out: FLOATS.on(RECENT) + (INTEGERS + BOOL).on(A2))]
fn aclnnReduceNansum(self_: Input, dim: Option<Ints>, keepDim: bool, dtype: aclDataType, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    shaped(sum_without_nan(&self_, dim, element_type(dtype)?, &out)?, &self_, dim, keepDim, &[&out])
}

/// The sum of the tensors, which broadcast.
#[operator(sum)]
#[takes(tensors, out: F16 + F32 + I8 + U8 + I32)]
fn aclnnSum(tensors: Inputs, out: Output) -> Plan {
    ensure!(!tensors.is_empty(), "tensors is empty");
    let shape = broadcast_shapes(&tensors.iter().map(|tensor| tensor.shape()).collect::<Vec<_>>())?;
    let total = TensorMut::zeros(if out.dtype().is_float() { DType::F32 } else { DType::I64 }, &shape);
    out.expect_sizes(&shape)?;
    let sums: Plan = tensors.iter().map(|tensor| map(ADD, [&total, tensor], &total)).collect();
    Ok(sums?.then(copy(&total, &out)?).insisting_on(&out, &shape))
}

/// As `aclnnMean`. With `noopWithEmptyAxes`, no dimensions mean a copy.
#[operator(mean)]
#[takes(self_, out: NUMBERS)]
fn aclnnMeanV2(self_: Input, dim: Option<Ints>, keepDim: bool, noopWithEmptyAxes: bool, out: Output) -> Plan {
    let dim = dim.unwrap_or_default();
    let job = if dim.is_empty() && noopWithEmptyAxes {
        out.expect_shape(self_.shape())?;
        copy(&self_, &out)?
    } else {
        let dtype = if self_.dtype().is_float() { self_.dtype() } else { DType::F64 };
        shaped(reduce::mean(&self_, dim, dtype, &out)?, &self_, dim, keepDim, &[&out])?
    };
    of_one_type(job, &self_, &[&out])
}

/// The logarithm of the sum of the exponentials over `dim`. No dimensions mean all.
#[operator(logsumexp)]
#[takes(self_: FLOATS + INTEGERS + BOOL; out: FLOATS)]
fn aclnnLogSumExp(self_: Input, dim: Ints, keepDim: bool, out: Output) -> Plan {
    shaped(log_sum_exp(&self_, dim, &out)?, &self_, dim, keepDim, &[&out])
}

/// A reduction of a tensor over some dimensions, with a variance's correction.
type Reduction = fn(&Tensor, &[i64], i64, &TensorMut) -> Plan;

const MEAN: Reduction = |x, dims, _, out| reduce::mean(x, dims, x.dtype(), out);

/// Two reductions of `x`, which the first result may lie in.
fn both(
    reductions: [Reduction; 2],
    x: &Tensor,
    dims: &[i64],
    correction: i64,
    keeps_dims: bool,
    [first, second]: [&TensorMut; 2],
) -> Plan {
    let (owned_dims, other) = (dims.to_vec(), second.clone());
    let job = reading_first(vec![x.clone()], first, move |x, first| {
        let outs = [first, &other];
        reductions.iter().zip(outs).map(|(reduction, out)| reduction(&x[0], &owned_dims, correction, out)).collect()
    });
    shaped(job?.needing_all(true), x, dims, keeps_dims, &[first, second])
}

/// What `aclnnVarCorrection` and `aclnnMean` give.
#[operator(var_mean)]
#[takes(self_, varOut, meanOut: F16 + F32 + BF16.on(P350))]
fn aclnnVarMean(
    self_: Input,
    dim: Option<Ints>,
    correction: i64,
    keepdim: bool,
    varOut: Output,
    meanOut: Output,
) -> Plan {
    both([reduce::variance, MEAN], &self_, dim.unwrap_or_default(), correction, keepdim, [&varOut, &meanOut])
}

/// What `aclnnStd` and `aclnnMean` give.
#[operator(std_mean_correction)]
#[takes(self_, stdOut, meanOut: FLOATS)]
fn aclnnStdMeanCorrection(
    self_: Input,
    dim: Option<Ints>,
    correction: i64,
    keepdim: bool,
    stdOut: Output,
    meanOut: Output,
) -> Plan {
    both([reduce::standard_deviation, MEAN], &self_, dim.unwrap_or_default(), correction, keepdim, [&stdOut, &meanOut])
}

fn both_extremes(x: &Tensor, dims: &[i64], keeps_dims: bool, smallest: &TensorMut, largest: &TensorMut) -> Plan {
    const SMALLEST: Reduction = |x, dims, _, out| reduce::extreme(x, dims, Ordering::Less, out);
    const LARGEST: Reduction = |x, dims, _, out| reduce::extreme(x, dims, Ordering::Greater, out);
    of_one_type(both([SMALLEST, LARGEST], x, dims, 0, keeps_dims, [smallest, largest])?, x, &[smallest, largest])
}

/// What `aclnnAmin` and `aclnnAmax` give.
#[operator(aminmax)]
#[takes(self_: REALS + BOOL)]
fn aclnnAminmax(self_: Input, dim: Ints, keepDim: bool, minOut: Output, maxOut: Output) -> Plan {
    both_extremes(&self_, dim, keepDim, &minOut, &maxOut)
}

/// `aclnnAminmax` along one dimension.
#[operator(aminmax_dim)]
#[takes(self_: REALS + BOOL)]
fn aclnnAminmaxDim(self_: Input, dim: i64, keepDim: bool, minOut: Output, maxOut: Output) -> Plan {
    both_extremes(&self_, &[dim], keepDim, &minOut, &maxOut)
}

/// `aclnnAminmax` of all elements.
#[operator(aminmax_all)]
#[takes(self_: REALS + BOOL)]
fn aclnnAminmaxAll(self_: Input, minOut: Output, maxOut: Output) -> Plan {
    both_extremes(&self_, &[], false, &minOut, &maxOut)
}

fn along(x: &Tensor, dim: i64, keeps_dim: bool, place: Place, values: &TensorMut, indices: &TensorMut) -> Plan {
    let job = order_statistic(x, Some(dim), place, values, indices)?;
    of_one_type(shaped(job, x, &[dim], keeps_dim, &[values, indices])?, x, &[values])
}

fn of_all(x: &Tensor, place: Place, out: &TensorMut) -> Plan {
    of_one_type(order_statistic(x, None, place, out, &TensorMut::zeros(DType::I64, &[]))?, x, &[out])
}

/// The `k`th smallest element along `dim`, counted from 1, and its index.
#[operator(kthvalue)]
#[takes(self_: FLOATS + INTEGERS + WIDE_UNSIGNED.on(P350); indicesOut: I64)]
fn aclnnKthvalue(self_: Input, k: i64, dim: i64, keepdim: bool, valuesOut: Output, indicesOut: Output) -> Plan {
    along(&self_, dim, keepdim, Place::Nth(k), &valuesOut, &indicesOut)
}

/// The middle element, or the smaller of two. It is NaN if any is.
#[operator(median)]
#[takes(self_, valuesOut: FLOATS + INTEGERS)]
fn aclnnMedian(self_: Input, valuesOut: Output) -> Plan {
    of_all(&self_, Place::Median, &valuesOut)
}

/// `aclnnMedian` along `dim`, and its index.
#[operator(median)]
#[takes(self_, valuesOut: FLOATS + INTEGERS; indicesOut: I64)]
fn aclnnMedianDim(self_: Input, dim: i64, keepDim: bool, valuesOut: Output, indicesOut: Output) -> Plan {
    along(&self_, dim, keepDim, Place::Median, &valuesOut, &indicesOut)
}

/// `aclnnMedian` of the elements that are not NaN.
#[operator(median)]
#[takes(self_, out: FLOATS + INTEGERS)]
fn aclnnNanMedian(self_: Input, out: Output) -> Plan {
    of_all(&self_, Place::MedianOfNumbers, &out)
}

/// `aclnnNanMedian` along `dim`, and its index.
#[operator(median)]
#[takes(self_, valuesOut: FLOATS + INTEGERS; indicesOut: I64)]
fn aclnnNanMedianDim(self_: Input, dim: i64, keepDim: bool, valuesOut: Output, indicesOut: Output) -> Plan {
    along(&self_, dim, keepDim, Place::MedianOfNumbers, &valuesOut, &indicesOut)
}
