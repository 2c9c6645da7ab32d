//! Scans and sorts.

use crate::prelude::*;

#[operator(argsort)]
fn aclnnArgsort(self_: Input, dim: i64, descending: bool, out: Output) -> Plan;

#[operator(cumsum)]
fn aclnnCumsum(self_: Input, dim: i64, dtype: aclDataType, out: Output) -> Plan;

#[operator(sort)]
fn aclnnSort(self_: Input, stable: bool, dim: i64, descending: bool, valuesOut: Output, indicesOut: Output) -> Plan;

#[operator(topk)]
fn aclnnTopk(
    self_: Input,
    k: i64,
    dim: i64,
    largest: bool,
    sorted: bool,
    valuesOut: Output,
    indicesOut: Output,
) -> Plan;
