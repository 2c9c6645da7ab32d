//! Softmax and its gradients.

use crate::prelude::*;

#[operator(logsoftmax)]
fn aclnnLogSoftmax(self_: Input, dim: i64, out: Output) -> Plan;

#[operator(logsoftmax_backward)]
fn aclnnLogSoftmaxBackward(gradOutput: Input, output: Input, dim: i64, out: Output) -> Plan;

#[operator(softmax)]
fn aclnnSoftmax(self_: Input, dim: i64, out: Output) -> Plan;

#[operator(softmax_backward)]
fn aclnnSoftmaxBackward(gradOutput: Input, output: Input, dim: i64, out: Output) -> Plan;
