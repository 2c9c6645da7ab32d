//! Activation functions.

use crate::prelude::*;

#[operator(elu)]
fn aclnnElu(self_: Input, alpha: Scalar, scale: Scalar, inputScale: Scalar, out: Output) -> Plan;

#[operator(geglu)]
fn aclnnGeGluV3(self_: Input, dim: i64, approximate: i64, activateLeft: bool, out: Output, outGelu: Output) -> Plan;

#[operator(gelu)]
fn aclnnGelu(self_: Input, out: Output) -> Plan;

#[operator(gelu_v2)]
fn aclnnGeluV2(x: Input, approximate: i64, y: Output) -> Plan;

#[operator(hardsigmoid)]
fn aclnnHardsigmoid(self_: Input, out: Output) -> Plan;

#[operator(hardswish)]
fn aclnnHardswish(self_: Input, out: ConstOutput) -> Plan;

#[operator(relu)]
fn aclnnInplaceRelu(selfRef: InOut) -> Plan;

#[operator(threshold)]
fn aclnnInplaceThreshold(selfRef: InOut, threshold: Scalar, value: Scalar) -> Plan;

#[operator(leaky_relu)]
fn aclnnLeakyRelu(self_: Input, negativeSlope: Scalar, out: Output) -> Plan;

#[operator(relu)]
fn aclnnRelu(self_: Input, out: ConstOutput) -> Plan;

#[operator(sigmoid)]
fn aclnnSigmoid(self_: Input, out: Output) -> Plan;

#[operator(silu)]
fn aclnnSilu(self_: Input, out: Output) -> Plan;

#[operator(softplus)]
fn aclnnSoftplus(self_: Input, beta: Scalar, threshold: Scalar, out: Output) -> Plan;

#[operator(swi_glu)]
fn aclnnSwiGlu(x: Input, dim: i64, out: ConstOutput) -> Plan;
