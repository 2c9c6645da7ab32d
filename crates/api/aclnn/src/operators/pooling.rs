//! Average pooling, and the unfolding of windows.

use ops::nn::pooling::Divisor;
use ops::nn::windows::{Sliding, Windows};

use crate::prelude::*;

fn sliding<'a>(kernel: Ints<'a>, stride: Ints<'a>, padding: Ints<'a>, rounds_up: bool) -> Sliding<'a> {
    Sliding { kernel, stride, padding: [padding; 2], dilation: &[1], rounds_up }
}

fn divisor(counts_padding: bool, fixed: i64) -> Divisor {
    match fixed {
        0 if counts_padding => Divisor::ElementsAndPadding,
        0 => Divisor::Elements,
        _ => Divisor::Fixed(fixed),
    }
}

/// The mean of each window. A `divisorOverride` of 0 is none.
#[operator(avgpool2d)]
#[takes(self_, out: FLOATS + BF16.on(P310B))]
fn aclnnAvgPool2d(
    self_: Input,
    kernelSize: Ints,
    strides: Ints,
    paddings: Ints,
    ceilMode: bool,
    countIncludePad: bool,
    divisorOverride: i64,
    cubeMathType: i8,
    out: Output,
) -> Plan {
    let checked = CubeRule::GENERAL.check(cubeMathType, &[&self_])?;
    let windows = sliding(kernelSize, strides, paddings, ceilMode).over(&self_, 2)?;
    Ok(checked.then(windows.average(divisor(countIncludePad, divisorOverride), &self_, &out)?))
}

/// The gradient of `aclnnAvgPool2d`.
#[operator(avgpool2d_backward)]
#[takes(gradOutput, self_, gradInput: FLOATS)]
fn aclnnAvgPool2dBackward(
    gradOutput: Input,
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    ceilMode: bool,
    countIncludePad: bool,
    divisorOverride: i64,
    cubeMathType: i8,
    gradInput: Output,
) -> Plan {
    let checked = CubeRule::GENERAL.check(cubeMathType, &[&gradOutput])?;
    let windows = sliding(kernelSize, stride, padding, ceilMode).over(&self_, 2)?;
    Ok(checked.then(windows.average_backward(divisor(countIncludePad, divisorOverride), &gradOutput, &gradInput)?))
}

/// The mean of each window of a volume. A `divisorOverride` of 0 is none.
#[operator(avgpool3d)]
#[takes(self_: FLOATS)]
fn aclnnAvgPool3d(
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    ceilMode: bool,
    countIncludePad: bool,
    divisorOverride: i64,
    out: Output,
) -> Plan {
    let windows = sliding(kernelSize, stride, padding, ceilMode).over(&self_, 3)?;
    windows.average(divisor(countIncludePad, divisorOverride), &self_, &out)
}

/// The gradient of `aclnnAvgPool3d`.
#[operator(avgpool3d_backward)]
#[takes(gradOutput, self_, output: FLOATS.on(RECENT))]
fn aclnnAvgPool3dBackward(
    gradOutput: Input,
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    ceilMode: bool,
    countIncludePad: bool,
    divisorOverride: i64,
    output: Output,
) -> Plan {
    let windows = sliding(kernelSize, stride, padding, ceilMode).over(&self_, 3)?;
    windows.average_backward(divisor(countIncludePad, divisorOverride), &gradOutput, &output)
}

/// The means of `outputSize` windows that share out each plane.
#[operator(adaptive_avg_pool2d)]
#[takes(self_, out: FLOATS)]
fn aclnnAdaptiveAvgPool2d(self_: Input, outputSize: Ints, out: Output) -> Plan {
    Windows::adaptive(&self_, 2, outputSize)?.average(Divisor::Elements, &self_, &out)
}

/// The gradient of `aclnnAdaptiveAvgPool2d`.
#[operator(adaptive_avg_pool2d_backward)]
#[takes(gradOutput, self_: FLOATS)]
fn aclnnAdaptiveAvgPool2dBackward(gradOutput: Input, self_: Input, out: Output) -> Plan {
    Windows::adapted_to(&self_, 2, &gradOutput)?.average_backward(Divisor::Elements, &gradOutput, &out)
}

/// The means of `outputSize` windows that share out each volume.
#[operator(adaptive_avg_pool3d)]
#[takes(self_, out: FLOATS)]
fn aclnnAdaptiveAvgPool3d(self_: Input, outputSize: Ints, out: Output) -> Plan {
    Windows::adaptive(&self_, 3, outputSize)?.average(Divisor::Elements, &self_, &out)
}

/// The gradient of `aclnnAdaptiveAvgPool3d`.
#[operator(adaptive_avg_pool3d_backward)]
#[takes(gradOutput, self_: FLOATS + F64)]
fn aclnnAdaptiveAvgPool3dBackward(gradOutput: Input, self_: Input, out: Output) -> Plan {
    Windows::adapted_to(&self_, 3, &gradOutput)?.average_backward(Divisor::Elements, &gradOutput, &out)
}

/// Makes a column of each window, with the elements of all channels.
#[operator(im2col)]
#[takes(self_: F16 + BF16 + F32 + (EVERY - C128 + C32).on(P350))]
fn aclnnIm2col(self_: Input, kernelSize: Ints, dilation: Ints, padding: Ints, stride: Ints, out: ConstOutput) -> Plan {
    Sliding { dilation, ..sliding(kernelSize, stride, padding, false) }.over(&self_, 2)?.unfold(&self_, &out)
}

/// Adds up the columns of `aclnnIm2col`, in planes of `inputSize`.
#[operator(im2col_backward)]
#[takes(gradOutput, out: FLOATS)]
fn aclnnIm2colBackward(
    gradOutput: Input,
    inputSize: Ints,
    kernelSize: Ints,
    dilation: Ints,
    padding: Ints,
    stride: Ints,
    out: Output,
) -> Plan {
    let windows = Sliding { dilation, ..sliding(kernelSize, stride, padding, false) }.over(&out, 2)?;
    out.expect_shape(&[&out.shape()[..out.rank() - 2], &sizes(inputSize)?].concat())?;
    windows.fold(&gradOutput, &out)
}
