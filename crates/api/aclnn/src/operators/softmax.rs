//! Softmax and its gradients.

use ops::nn::softmax::{SoftmaxForm, backward, softmax};

use crate::prelude::*;

/// The logarithm of the softmax along `dim`.
#[operator(logsoftmax)]
#[takes(self_, out: FLOATS + F64)]
fn aclnnLogSoftmax(self_: Input, dim: i64, out: Output) -> Plan {
    softmax(SoftmaxForm::Log, &self_, dim, &out)
}

/// The gradient of `aclnnLogSoftmax`, from its `output`.
#[operator(logsoftmax_backward)]
#[takes(gradOutput, output: FLOATS)]
fn aclnnLogSoftmaxBackward(gradOutput: Input, output: Input, dim: i64, out: Output) -> Plan {
    backward(SoftmaxForm::Log, &gradOutput, &output, dim, &out)
}

/// Exponentials that sum to 1 along `dim`.
#[operator(softmax)]
#[takes(self_, out: FLOATS + F64)]
fn aclnnSoftmax(self_: Input, dim: i64, out: Output) -> Plan {
    softmax(SoftmaxForm::Plain, &self_, dim, &out)
}

/// The gradient of `aclnnSoftmax`, from its `output`.
#[operator(softmax_backward)]
#[takes(gradOutput: FLOATS; output: FLOATS + BF16.on(OLDER))]
fn aclnnSoftmaxBackward(gradOutput: Input, output: Input, dim: i64, out: Output) -> Plan {
    backward(SoftmaxForm::Plain, &gradOutput, &output, dim, &out)
}
