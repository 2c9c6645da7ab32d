//! Optimizer steps, and operators on lists of tensors.

use crate::prelude::*;

#[operator(apply_adam_w_v2)]
fn aclnnApplyAdamWV2(
    varRef: InOut,
    mRef: InOut,
    vRef: InOut,
    maxGradNormOptionalRef: Option<InOut>,
    grad: Input,
    step: Input,
    lr: f32,
    beta1: f32,
    beta2: f32,
    weightDecay: f32,
    eps: f32,
    amsgrad: bool,
    maximize: bool,
) -> Plan;

#[operator(foreach_add_list_v2)]
fn aclnnForeachAddListV2(x1: Inputs, x2: Inputs, alpha: Scalar, out: Outputs) -> Plan;

#[operator(foreach_add_scalar_v2)]
fn aclnnForeachAddScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan;

#[operator(foreach_addcdiv_scalar_list)]
fn aclnnForeachAddcdivScalarList(x1: Inputs, x2: Inputs, x3: Inputs, scalars: Input, out: Outputs) -> Plan;

#[operator(foreach_addcmul_scalar_v2)]
fn aclnnForeachAddcmulScalarV2(x1: Inputs, x2: Inputs, x3: Inputs, scalar: Scalar, out: Outputs) -> Plan;

#[operator(foreach_copy)]
fn aclnnForeachCopy(x: Inputs, out: Outputs) -> Plan;

#[operator(foreach_div_scalar_list)]
fn aclnnForeachDivScalarList(x: Inputs, scalars: Scalars, out: ConstOutputs) -> Plan;

#[operator(foreach_lerp_scalar)]
fn aclnnForeachLerpScalar(x1: Inputs, x2: Inputs, weight: Scalar, out: Outputs) -> Plan;

#[operator(foreach_mul_list)]
fn aclnnForeachMulList(x1: Inputs, x2: Inputs, out: Outputs) -> Plan;

#[operator(foreach_mul_scalar_v2)]
fn aclnnForeachMulScalarV2(x: Inputs, scalar: Scalar, out: Outputs) -> Plan;

#[operator(foreach_norm)]
fn aclnnForeachNorm(x: Inputs, scalar: Scalar, out: ConstOutputs) -> Plan;

#[operator(foreach_sqrt)]
fn aclnnForeachSqrt(x: Inputs, out: Outputs) -> Plan;

#[operator(foreach_zero_inplace)]
fn aclnnForeachZeroInplace(x: ConstOutputs) -> Plan;
