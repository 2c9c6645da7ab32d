//! Padding with a tensor's own elements. `padding` has a pair for each dimension, from the last one on.

use ops::nn::padding::Border;

use crate::prelude::*;

/// The gradient of `aclnnReflectionPad1d`.
#[operator(reflection_pad1d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReflectionPad1dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Reflect.pad_backward(&gradOutput, &self_, 1, padding, &gradInput)
}

/// Extends the last two dimensions by mirror images.
#[operator(reflection_pad2d)]
#[takes(self_, out: REALS + BOOL + COMPLEX.on(RECENT) + WIDE_UNSIGNED.on(P350) + FP8)]
fn aclnnReflectionPad2d(self_: Input, padding: Ints, out: Output) -> Plan {
    Border::Reflect.pad(&self_, 2, padding, &out)
}

/// The gradient of `aclnnReflectionPad2d`.
#[operator(pad2d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReflectionPad2dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Reflect.pad_backward(&gradOutput, &self_, 2, padding, &gradInput)
}

/// Extends the last three dimensions by mirror images.
#[operator(reflection_pad3d)]
#[takes(self_, out: REALS + BOOL + COMPLEX.on(RECENT) + WIDE_UNSIGNED.on(P350) + FP8)]
fn aclnnReflectionPad3d(self_: Input, padding: Ints, out: Output) -> Plan {
    Border::Reflect.pad(&self_, 3, padding, &out)
}

/// The gradient of `aclnnReflectionPad3d`.
#[operator(reflection_pad3d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReflectionPad3dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Reflect.pad_backward(&gradOutput, &self_, 3, padding, &gradInput)
}

/// Extends the last dimension by repeating the outermost elements.
#[operator(replication_pad1d)]
#[takes(self_, out: NUMBERS + BF16 + (WIDE_UNSIGNED + BOOL).on(P350) + FP8)]
fn aclnnReplicationPad1d(self_: Input, padding: Ints, out: Output) -> Plan {
    Border::Replicate.pad(&self_, 1, padding, &out)
}

/// The gradient of `aclnnReplicationPad1d`.
#[operator(replication_pad1d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReplicationPad1dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Replicate.pad_backward(&gradOutput, &self_, 1, padding, &gradInput)
}

/// Extends the last two dimensions by repeating the outermost elements.
#[operator(replication_pad2d)]
#[takes(self_, out: NUMBERS + BF16 + (WIDE_UNSIGNED + BOOL).on(P350) + FP8)]
fn aclnnReplicationPad2d(self_: Input, padding: Ints, out: Output) -> Plan {
    Border::Replicate.pad(&self_, 2, padding, &out)
}

/// The gradient of `aclnnReplicationPad2d`.
#[operator(pad2d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReplicationPad2dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Replicate.pad_backward(&gradOutput, &self_, 2, padding, &gradInput)
}

/// Extends the last three dimensions by repeating the outermost elements.
#[operator(replication_pad3d)]
#[takes(self_, out: NUMBERS + BF16 + (WIDE_UNSIGNED + BOOL).on(P350) + FP8)]
fn aclnnReplicationPad3d(self_: Input, padding: Ints, out: Output) -> Plan {
    Border::Replicate.pad(&self_, 3, padding, &out)
}

/// The gradient of `aclnnReplicationPad3d`.
#[operator(replication_pad3d_backward)]
#[takes(gradOutput, self_, gradInput: INEXACT + BF16)]
fn aclnnReplicationPad3dBackward(gradOutput: Input, self_: Input, padding: Ints, gradInput: Output) -> Plan {
    Border::Replicate.pad_backward(&gradOutput, &self_, 3, padding, &gradInput)
}
