//! Functions of one element.

use crate::prelude::*;

#[operator(abs)]
fn aclnnAbs(self_: Input, out: Output) -> Plan;

#[operator(ceil)]
fn aclnnCeil(self_: Input, out: Output) -> Plan;

#[operator(cos)]
fn aclnnCos(input: Input, out: Output) -> Plan;

#[operator(exp)]
fn aclnnExp(self_: Input, out: Output) -> Plan;

#[operator(cos)]
fn aclnnInplaceCos(inputRef: InOut) -> Plan;

#[operator(exp)]
fn aclnnInplaceExp(selfRef: InOut) -> Plan;

#[operator(sin)]
fn aclnnInplaceSin(selfRef: InOut) -> Plan;

#[operator(log)]
fn aclnnLog(self_: Input, out: Output) -> Plan;

#[operator(neg)]
fn aclnnNeg(self_: Input, out: Output) -> Plan;

#[operator(reciprocal)]
fn aclnnReciprocal(self_: Input, out: Output) -> Plan;

#[operator(rsqrt)]
fn aclnnRsqrt(self_: Input, out: Output) -> Plan;

#[operator(sign)]
fn aclnnSign(self_: Input, result: Output) -> Plan;

#[operator(sin)]
fn aclnnSin(self_: Input, out: Output) -> Plan;

#[operator(sqrt)]
fn aclnnSqrt(self_: Input, out: Output) -> Plan;

#[operator(tanh)]
fn aclnnTanh(self_: Input, out: Output) -> Plan;
