//! Operators on lists of tensors.

use crate::prelude::*;

#[operator(foreach_add_list)]
fn aclnnForeachAddList(x1: Inputs, x2: Inputs, alpha: Input, out: Outputs) -> Plan;

#[operator(foreach_addcdiv_scalar)]
fn aclnnForeachAddcdivScalar(x1: Inputs, x2: Inputs, x3: Inputs, scalar: Input, out: Outputs) -> Plan;

#[operator(foreach_addcmul_scalar)]
fn aclnnForeachAddcmulScalar(x1: Inputs, x2: Inputs, x3: Inputs, scalar: Input, out: Inputs) -> Plan;

#[operator(foreach_addcmul_scalar_list)]
fn aclnnForeachAddcmulScalarList(x1: Inputs, x2: Inputs, x3: Inputs, scalars: Input, out: Inputs) -> Plan;

#[operator(foreach_maximum_scalar)]
fn aclnnForeachMaximumScalar(x: Inputs, scalar: Input, out: Inputs) -> Plan;

#[operator(foreach_minimum_scalar)]
fn aclnnForeachMinimumScalar(x: Inputs, scalar: Input, out: Inputs) -> Plan;

#[operator(foreach_pow_scalar)]
fn aclnnForeachPowScalar(x: Inputs, scalar: Input, out: Inputs) -> Plan;

#[operator(foreach_round_off_number)]
fn aclnnForeachRoundOffNumber(x: Inputs, roundMode: Input, out: Inputs) -> Plan;

#[operator(foreach_sub_list)]
fn aclnnForeachSubList(x1: Inputs, x2: Inputs, alpha: Input, out: Inputs) -> Plan;
