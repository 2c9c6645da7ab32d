//! Scans and sorts.

use ops::order::{cumulative_sum, sort};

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
    sort(&self_, dim, Some(k), largest, &valuesOut, &indicesOut)
}

/// The running sums along `dim`, as `dtype`.
#[operator(cumsum)]
#[takes(out: NUMBERS)]
fn aclnnCumsum(self_: Input, dim: i64, dtype: aclDataType, out: Output) -> Plan {
    cumulative_sum(&self_, self_.dim(dim)?, element_type(dtype)?, &out)
}
