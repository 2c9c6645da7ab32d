//! Convolution, pooling and resampling.

use crate::prelude::*;

#[operator(avgpool2d)]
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
) -> Plan;

#[operator(convolution)]
fn aclnnConvolution(
    input: Input,
    weight: Input,
    bias: Option<Input>,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    transposed: bool,
    outputPadding: Ints,
    groups: i64,
    output: Output,
    cubeMathType: i8,
) -> Plan;

#[operator(convolution_backward)]
fn aclnnConvolutionBackward(
    gradOutput: Input,
    input: Input,
    weight: Input,
    biasSizes: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    transposed: bool,
    outputPadding: Ints,
    groups: c_int,
    outputMask: Bools,
    cubeMathType: i8,
    gradInput: Output,
    gradWeight: Output,
    gradBias: Output,
) -> Plan;

#[operator(im2col)]
fn aclnnIm2col(self_: Input, kernelSize: Ints, dilation: Ints, padding: Ints, stride: Ints, out: ConstOutput) -> Plan;

#[operator(max_pool)]
fn aclnnMaxPool(
    self_: Input,
    kernelShape: Ints,
    strides: Ints,
    autoPad: i64,
    pads: Ints,
    dilations: Ints,
    ceilMode: i64,
    out: Output,
) -> Plan;

#[operator(upsample_nearest_2d)]
fn aclnnUpsampleNearest2d(self_: Input, outputSize: Ints, out: Output) -> Plan;
