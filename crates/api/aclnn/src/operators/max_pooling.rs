//! Max pooling, and its reverse.

use ops::Objection;
use ops::nn::pooling::unpool;
use ops::nn::windows::{Sliding, Windows};

use crate::element_types::P350;
use crate::prelude::*;

/// The windows, and a job that objects if they are dilated on a product that cannot do that.
fn sliding(
    x: &Tensor,
    rank: usize,
    [kernel, stride, padding, dilation]: [Ints; 4],
    rounds_up: bool,
) -> Result<(Windows, Job)> {
    let windows = Sliding { kernel, stride, padding: [padding; 2], dilation, rounds_up }.over(x, rank)?;
    let mut job = Job::default();
    if dilation.iter().any(|&step| step != 1) && !is_on(P350) {
        job = job.objecting(Objection::Argument(format!("dilation is {dilation:?}, and must be 1")));
    }
    Ok((windows, job))
}

/// The maximum of each window, as in ONNX. `pads` may have the four sides: top, left, bottom and right.
/// Empty `strides` are 1. `autoPad` must be 0, and `dilations` 1.
#[operator(max_pool)]
#[takes(self_: F16 + F32.on(RECENT) + (BF16 + INTEGERS + U16).on(P350))]
fn aclnnMaxPool(
    self_: Input,
    kernelShape: Ints,
    strides: Ints,
    autoPad: i64,
    pads: Ints,
    dilations: Ints,
    ceilMode: i64,
    out: Output,
) -> Plan {
    ensure!(autoPad == 0, "autoPad is {autoPad}, and must be 0");
    ensure!(dilations.iter().all(|&step| step == 1), "dilations is {dilations:?}, and must be 1");
    let padding = match pads.len() {
        0 => [&[0][..]; 2],
        4 => [&pads[..2], &pads[2..]],
        _ => [pads; 2],
    };
    let stride = if strides.is_empty() { &[1] } else { strides };
    let sliding = Sliding { kernel: kernelShape, stride, padding, dilation: &[1], rounds_up: ceilMode != 0 };
    sliding.over(&self_, 2)?.maximum(&self_, &out, None)
}

/// The maximum of each window. `indices` is for `aclnnMaxPool2dWithMaskBackward` alone: int8, with the samples and
/// channels, the positions of the kernel, and `32 * (ceil(windows / 16) + 1)`.
#[operator(max_pool2d_with_indices)]
#[takes(self_: FLOATS.on(A2 | P910) + F32.on(P310P); indices: I8)]
fn aclnnMaxPool2dWithMask(
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    out: Output,
    indices: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 2, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum_with_mask(&self_, &out, &indices)?))
}

/// The gradient of `aclnnMaxPool2dWithMask`.
#[operator(max_pool2d_with_indices_backward)]
#[takes(self_: FLOATS.on(A2 | P910); indices: I8)]
fn aclnnMaxPool2dWithMaskBackward(
    gradOutput: Input,
    self_: Input,
    indices: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    gradInput: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 2, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum_with_mask_backward(&gradOutput, &indices, &gradInput)?))
}

/// The maximum of each window, and its index in its plane.
#[operator(max_pool2d_with_indices)]
#[takes(self_: FLOATS.on(RECENT); indices: INDICES)]
fn aclnnMaxPool2dWithIndices(
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    out: Output,
    indices: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 2, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum(&self_, &out, Some(&indices))?))
}

/// The gradient of `aclnnMaxPool2dWithIndices`.
#[operator(max_pool2d_with_indices_backward)]
#[takes(self_: F32.on(RECENT) + FLOATS.on(P350); indices: I32 + I8.except(P350) + I64.on(P350))]
fn aclnnMaxPool2dWithIndicesBackward(
    gradOutput: Input,
    self_: Input,
    indices: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    gradInput: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 2, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum_backward(&gradOutput, &indices, &gradInput)?))
}

/// The maximum of each window, and its index in its volume.
#[operator(max_pool3d_with_argmax)]
#[takes(self_: FLOATS.on(RECENT); indices: I32 + I64.on(P350))]
fn aclnnMaxPool3dWithArgmax(
    self_: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    out: Output,
    indices: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 3, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum(&self_, &out, Some(&indices))?))
}

/// The gradient of `aclnnMaxPool3dWithArgmax`.
#[operator(max_pool3d_with_argmax_backward)]
#[takes(self_: FLOATS.on(RECENT); indices: I32 + I64.on(P350))]
fn aclnnMaxPool3dWithArgmaxBackward(
    gradOutput: Input,
    self_: Input,
    indices: Input,
    kernelSize: Ints,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    ceilMode: bool,
    gradInput: Output,
) -> Plan {
    let (windows, checked) = sliding(&self_, 3, [kernelSize, stride, padding, dilation], ceilMode)?;
    Ok(checked.then(windows.maximum_backward(&gradOutput, &indices, &gradInput)?))
}

/// The maxima of `outputSize` windows that share out each plane, and their indices in it.
#[operator(adaptive_max_pool2d)]
#[takes(self_, outputOut: FLOATS + F64; indicesOut: I64)]
fn aclnnAdaptiveMaxPool2d(self_: Input, outputSize: Ints, outputOut: Output, indicesOut: Output) -> Plan {
    Windows::adaptive(&self_, 2, outputSize)?.maximum(&self_, &outputOut, Some(&indicesOut))
}

/// The gradient of `aclnnAdaptiveMaxPool2d`.
#[operator(adaptive_max_pool2d_backward)]
#[takes(self_: UNKNOWN)]
fn aclnnAdaptiveMaxPool2dBackward(gradOutput: Input, self_: Input, indices: Input, gradInput: Output) -> Plan {
    Windows::adapted_to(&self_, 2, &gradOutput)?.maximum_backward(&gradOutput, &indices, &gradInput)
}

/// The maxima of `outputSize` windows that share out each volume, and their indices in it.
#[operator(adaptive_max_pool3d)]
#[takes(self_: FLOATS.on(RECENT); indicesOut: I32 + I64.on(P350))]
fn aclnnAdaptiveMaxPool3d(self_: Input, outputSize: Ints, outputOut: Output, indicesOut: Output) -> Plan {
    Windows::adaptive(&self_, 3, outputSize)?.maximum(&self_, &outputOut, Some(&indicesOut))
}

/// The gradient of `aclnnAdaptiveMaxPool3d`.
#[operator(adaptive_max_pool3d_backward)]
#[takes(indices: I32 + I64.on(P350))]
fn aclnnAdaptiveMaxPool3dBackward(gradOutput: Input, self_: Input, indices: Input, gradInput: Output) -> Plan {
    Windows::adapted_to(&self_, 3, &gradOutput)?.maximum_backward(&gradOutput, &indices, &gradInput)
}

/// Puts each element where `indices` says in a plane of `outputSize`, among zeros.
#[operator(max_unpool2d)]
#[takes(self_: INTEGERS + F16 + F32 + F64; indices: INDICES)]
fn aclnnMaxUnpool2d(self_: Input, indices: Input, outputSize: Ints, out: Output) -> Plan {
    ensure!(outputSize.len() == 2, "outputSize is {outputSize:?}, and must have 2 values");
    unpool(&self_, &indices, &sizes(outputSize)?, &out)
}

/// Puts each element where `indices` says in a volume of `outputSize`, among zeros.
#[operator(max_unpool3d)]
#[takes(self_: INTEGERS + F16 + F32 + F64; indices: INDICES)]
fn aclnnMaxUnpool3d(
    self_: Input,
    indices: Input,
    outputSize: Ints,
    stride: Ints,
    padding: Ints,
    outRef: Output,
) -> Plan {
    _ = (stride, padding);
    ensure!(outputSize.len() == 3, "outputSize is {outputSize:?}, and must have 3 values");
    unpool(&self_, &indices, &sizes(outputSize)?, &outRef)
}
