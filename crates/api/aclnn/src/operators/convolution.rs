//! Convolution, pooling and resampling.

use ops::nn::convolution::{Convolution, ConvolutionSettings};
use ops::nn::pooling::AveragePool;

use crate::prelude::*;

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
    let pool = AveragePool {
        kernel: kernelSize,
        stride: strides,
        padding: paddings,
        rounds_up: ceilMode,
        counts_padding: countIncludePad,
        divisor: (divisorOverride != 0).then_some(divisorOverride),
    };
    Ok(checked.then(pool.plan(&self_, &out)?))
}

/// A convolution in one to three dimensions, with channels first.
#[operator(convolution)]
#[takes(input, weight, output: FLOATS + BF16.on(P310B) + FP8)]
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
) -> Plan {
    let checked = CubeRule::GENERAL.check(cubeMathType, &[&input, &weight])?;
    let transposed = transposed.then_some(outputPadding);
    let settings = ConvolutionSettings { stride, padding, dilation, transposed, groups };
    let convolution = Convolution::new(&input, &weight, &output, &settings)?;
    Ok(checked.then(convolution.forward(input.clone(), present(bias), output.clone())?))
}

/// The gradients of `aclnnConvolution` that `outputMask` asks for.
#[operator(convolution_backward)]
#[takes(gradOutput, input, weight: FLOATS + BF16.on(P310B) + FP8)]
fn aclnnConvolutionBackward(
    gradOutput: Input,
    input: Input,
    weight: Input,
    biasSizes: Option<Ints>,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    transposed: bool,
    outputPadding: Ints,
    groups: c_int,
    outputMask: Bools,
    cubeMathType: i8,
    gradInput: Option<Output>,
    gradWeight: Option<Output>,
    gradBias: Option<Output>,
) -> Plan {
    _ = biasSizes;
    let checked = CubeRule::GENERAL.check(cubeMathType, &[&gradOutput, &input, &weight])?;
    let transposed = transposed.then_some(outputPadding);
    let settings = ConvolutionSettings { stride, padding, dilation, transposed, groups: groups.into() };
    let outs = wanted(outputMask, [gradInput, gradWeight, gradBias])?;
    let convolution = Convolution::new(&input, &weight, &gradOutput, &settings)?;
    Ok(checked.then(convolution.backward(input.clone(), gradOutput.clone(), outs)?))
}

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
