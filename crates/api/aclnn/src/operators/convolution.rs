//! Convolution.

use ops::nn::convolution::{Convolution, ConvolutionSettings};

use crate::prelude::*;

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
