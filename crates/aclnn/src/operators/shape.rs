//! Operators that only move elements.

use crate::prelude::*;

#[operator(cat)]
fn aclnnCat(tensors: Inputs, dim: i64, out: Output) -> Plan;

#[operator(constant_pad_nd)]
fn aclnnConstantPadNd(self_: Input, pad: Ints, value: Scalar, out: Output) -> Plan;

#[operator(flip)]
fn aclnnFlip(self_: Input, dims: Ints, out: Output) -> Plan;

#[operator(triu)]
fn aclnnInplaceTriu(selfRef: InOut, diagonal: i64) -> Plan;

#[operator(permute)]
fn aclnnPermute(self_: Input, dims: Ints, out: Output) -> Plan;

#[operator(reflection_pad1d)]
fn aclnnReflectionPad1d(self_: Input, padding: Ints, out: Output) -> Plan;

#[operator(repeat)]
fn aclnnRepeat(self_: Input, repeats: Ints, out: Output) -> Plan;

#[operator(repeat_interleave)]
fn aclnnRepeatInterleaveIntWithDim(self_: Input, repeats: i64, dim: i64, outputSize: i64, out: Output) -> Plan;

#[operator(roll)]
fn aclnnRoll(x: Input, shifts: Ints, dims: Ints, out: Output) -> Plan;

#[operator(slice)]
fn aclnnSlice(self_: Input, dim: i64, start: i64, end: i64, step: i64, out: Output) -> Plan;

#[operator(stack)]
fn aclnnStack(tensors: Inputs, dim: i64, out: Output) -> Plan;

#[operator(tril)]
fn aclnnTril(self_: Input, diagonal: i64, out: Output) -> Plan;

#[operator(triu)]
fn aclnnTriu(self_: Input, diagonal: i64, out: Output) -> Plan;
