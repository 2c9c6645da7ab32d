//! Sorts, searches and scans.

use ops::order::{cumulative_extreme, cumulative_product, cumulative_sum, search, sort};

use crate::prelude::*;

/// Sorts along `dim`. Equal elements always keep their order, and NaN is the largest.
#[operator(sort)]
#[takes(self_: FLOATS + INTEGERS + BOOL + BF16.on(OLDER) + WIDE_UNSIGNED.on(P350))]
#[takes(valuesOut: FLOATS + INTEGERS + BOOL + F64.on(OLDER | A2) + BF16.on(OLDER) + WIDE_UNSIGNED.on(P350))]
#[takes(indicesOut: I64)]
fn aclnnSort(self_: Input, stable: bool, dim: i64, descending: bool, valuesOut: Output, indicesOut: Output) -> Plan {
    _ = stable;
    sort(&self_, dim, None, descending, &valuesOut, &indicesOut)
}

/// The indices that `aclnnSort` gives.
#[operator(argsort)]
#[takes(self_: FLOATS + INTEGERS + WIDE_UNSIGNED.on(P350); out: I64)]
fn aclnnArgsort(self_: Input, dim: i64, descending: bool, out: Output) -> Plan {
    sort(&self_, dim, None, descending, &TensorMut::zeros(self_.dtype(), self_.shape()), &out)
}

/// The `k` largest or smallest elements along `dim`, always sorted, and their indices.
#[operator(topk)]
#[takes(self_: REALS + WIDE_UNSIGNED.on(P350); indicesOut: I64)]
fn aclnnTopk(
    self_: Input,
    k: i64,
    dim: i64,
    largest: bool,
    sorted: bool,
    valuesOut: Output,
    indicesOut: Output,
) -> Plan {
    _ = sorted;
    // A card finds int32 indices, and then widens them.
    Ok(sort(&self_, dim, Some(k), largest, &valuesOut, &indicesOut)?.with_temporary(indicesOut.count(), DType::I32))
}

/// The running sums along `dim`, as `dtype`.
#[operator(cumsum)]
#[takes(out: NUMBERS)]
fn aclnnCumsum(self_: Input, dim: i64, dtype: aclDataType, out: Output) -> Plan {
    cumulative_sum(&self_, self_.dim(dim)?, element_type(dtype)?, &out)
}

/// The running products along `dim`, as `dtype`.
#[operator(cumprod)]
#[takes(input, out: REALS + BF16 + WIDE_UNSIGNED)]
fn aclnnCumprod(input: Input, dim: Scalar, dtype: aclDataType, out: Output) -> Plan {
    dim.expect_dtype(&[DType::I32, DType::I64])?;
    let dtype = if dtype == aclDataType::ACL_DT_UNDEFINED { input.dtype() } else { element_type(dtype)? };
    cumulative_product(&input, input.dim(dim.get())?, dtype, &out)
}

/// The largest element so far along `dim`, and its last index.
#[operator(cummax)]
#[takes(self_, valuesOut: REALS + BOOL; indicesOut: INDICES)]
fn aclnnCummax(self_: Input, dim: i64, valuesOut: Output, indicesOut: Output) -> Plan {
    cumulative_extreme(&self_, dim, true, &valuesOut, &indicesOut)
}

/// The smallest element so far along `dim`, and its last index.
#[operator(cummin)]
#[takes(self_, valuesOut: REALS + BOOL + BF16; indicesOut: INDICES)]
fn aclnnCummin(self_: Input, dim: i64, valuesOut: Output, indicesOut: Output) -> Plan {
    cumulative_extreme(&self_, dim, false, &valuesOut, &indicesOut)
}

fn find(sorted: &Tensor, sorter: Option<Input>, values: &Tensor, is_32: bool, right: bool, out: &TensorMut) -> Plan {
    out.expect_dtype(&[if is_32 { DType::I32 } else { DType::I64 }])?;
    search(sorted, present(sorter).as_ref(), values, right, out)
}

/// Where each element belongs in its row of `sortedSequence`: before the equal ones, or with `right` after them.
/// `sorter` may hold the indices that sort the rows.
#[operator(searchsorted)]
#[takes(sortedSequence, self_: REALS - BF16; sorter: I64)]
fn aclnnSearchSorted(
    sortedSequence: Input,
    self_: Input,
    outInt32: bool,
    right: bool,
    sorter: Option<Input>,
    out: Output,
) -> Plan {
    find(&sortedSequence, sorter, &self_, outInt32, right, &out)
}

/// `aclnnSearchSorted` of one value.
#[operator(searchsorted)]
#[takes(sortedSequence: REALS - BF16; sorter: I64)]
fn aclnnSearchSorteds(
    sortedSequence: Input,
    self_: Scalar,
    outInt32: bool,
    right: bool,
    sorter: Option<Input>,
    out: Output,
) -> Plan {
    find(&sortedSequence, sorter, &self_, outInt32, right, &out)
}

/// `aclnnSearchSorted` in one row of `boundaries`.
#[operator(bucketize)]
#[takes(self_, boundaries: FLOATS.on(P350) + INTEGERS.on(P350))]
fn aclnnBucketize(self_: Input, boundaries: Input, outInt32: bool, right: bool, out: Output) -> Plan {
    boundaries.expect_rank(1)?;
    find(&boundaries, None, &self_, outInt32, right, &out)
}
