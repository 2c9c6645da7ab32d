//! Reading and writing by indices and masks.

use crate::prelude::*;

#[operator(gather)]
fn aclnnGather(self_: Input, dim: i64, index: Input, out: Output) -> Plan;

#[operator(gather_v2)]
fn aclnnGatherV2(self_: Input, dim: i64, index: Input, out: Output) -> Plan;

#[operator(index)]
fn aclnnIndex(self_: Input, indices: Inputs, out: Output) -> Plan;

#[operator(index_put_impl)]
fn aclnnIndexPutImpl(selfRef: InOut, indices: Inputs, values: Input, accumulate: bool, r#unsafe: bool) -> Plan;

#[operator(index_select)]
fn aclnnIndexSelect(self_: Input, dim: i64, index: Input, out: Output) -> Plan;

#[operator(index_copy)]
fn aclnnInplaceIndexCopy(selfRef: InOut, dim: i64, index: Input, source: Input) -> Plan;

#[operator(index_fill_tensor)]
fn aclnnInplaceIndexFillTensor(selfRef: InOut, dim: i64, index: Ints, value: Scalar) -> Plan;

#[operator(scatter)]
fn aclnnInplaceScatter(selfRef: InOut, dim: i64, index: Input, src: Input, reduce: i64) -> Plan;

#[operator(masked_select)]
fn aclnnMaskedSelect(self_: Input, mask: Input, out: Output) -> Plan;

#[operator(nonzero)]
fn aclnnNonzero(self_: Input, out: Output) -> Plan;

#[operator(scatter)]
fn aclnnScatter(self_: Input, dim: i64, index: Input, src: Input, reduce: i64, out: Output) -> Plan;

#[operator(scatter_add)]
fn aclnnScatterAdd(self_: Input, dim: i64, index: Input, src: Input, out: Output) -> Plan;
