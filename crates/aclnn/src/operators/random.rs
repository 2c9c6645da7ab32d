//! Random numbers and dropout.

use crate::prelude::*;

#[operator(dropout_do_mask)]
fn aclnnDropoutDoMask(self_: Input, mask: Input, prob: f64, out: Output) -> Plan;

#[operator(dropout_gen_mask)]
fn aclnnDropoutGenMaskV2(
    shape: Ints,
    prob: f64,
    seed: i64,
    offset: i64,
    probDataType: aclDataType,
    out: Output,
) -> Plan;

#[operator(dropout_v3)]
fn aclnnDropoutV3(
    input: Input,
    optionalNoiseShape: Option<Input>,
    p: f64,
    seed: i64,
    offset: i64,
    out: Output,
    maskOut: Output,
) -> Plan;

#[operator(dropout_v3_grad)]
fn aclnnDropoutV3Grad(gradY: Input, mask: Input, scale: f64, gradX: Output) -> Plan;

#[operator(bernoulli)]
fn aclnnInplaceBernoulli(selfRef: ConstOutput, prob: Scalar, seed: i64, offset: i64) -> Plan;

#[operator(normal)]
fn aclnnInplaceNormal(selfRef: ConstOutput, mean: f32, std: f32, seed: i64, offset: i64) -> Plan;

#[operator(random)]
fn aclnnInplaceRandom(selfRef: ConstOutput, from: i64, to: i64, seed: i64, offset: i64) -> Plan;

#[operator(random)]
fn aclnnInplaceRandomWithoutFromTo(selfRef: ConstOutput, seed: i64, offset: i64) -> Plan;

#[operator(uniform)]
fn aclnnInplaceUniform(selfRef: ConstOutput, from: f64, to: f64, seed: u64, offset: u64) -> Plan;

#[operator(multinomial)]
fn aclnnMultinomial(self_: Input, numsamples: i64, replacement: bool, seed: i64, offset: i64, out: Output) -> Plan;

#[operator(randperm)]
fn aclnnRandperm(n: i64, seed: i64, offset: i64, out: Output) -> Plan;
