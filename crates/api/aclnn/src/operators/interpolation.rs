//! Resizing by interpolation. A scale that is not positive is none.

use ops::nn::resampling::Filter;

use crate::prelude::*;

/// Resizes one dimension by linear interpolation.
#[operator(upsample_linear_1d)]
#[takes(self_: F16 + BF16 + F32)]
fn aclnnUpsampleLinear1d(self_: Input, outputSize: Ints, alignCorners: bool, scale: f64, out: Output) -> Plan {
    Filter::Linear(alignCorners).resize(&self_, outputSize, &[scale], &out)
}

/// Resizes two dimensions by linear interpolation.
#[operator(upsample_bilinear_2d)]
#[takes(self_: F16 + BF16 + F32 + F64)]
fn aclnnUpsampleBilinear2d(
    self_: Input,
    outputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize(&self_, outputSize, &[scalesH, scalesW], &out)
}

/// Resizes three dimensions by linear interpolation.
#[operator(upsample_trilinear_3d)]
#[takes(self_: F16 + F32 + BF16.except(P310P | P310B) + F64.on(A2 | P910))]
fn aclnnUpsampleTrilinear3d(
    self_: Input,
    outputSize: Ints,
    alignCorners: bool,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize(&self_, outputSize, &[scalesD, scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleLinear1d`.
#[operator(upsample_linear_1d_backward)]
#[takes(gradOut: (F16 + BF16 + F32).except(P310P | P310B))]
fn aclnnUpsampleLinear1dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scales: f64,
    out: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize_backward(&gradOut, outputSize, inputSize, &[scales], &out)
}

/// The gradient of `aclnnUpsampleBilinear2d`.
#[operator(upsample_bilinear_2d_backward)]
#[takes(gradOut: F16 + F32 + BF16.on(P350))]
fn aclnnUpsampleBilinear2dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize_backward(&gradOut, outputSize, inputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleBilinear2d`.
#[operator(upsample_bilinear_2d_backward_v2)]
#[takes(gradOut: F16 + F32 + BF16.except(P310P))]
fn aclnnUpsampleBilinear2dBackwardV2(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize_backward(&gradOut, outputSize, inputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleTrilinear3d`.
#[operator(upsample_trilinear_3d_backward)]
#[takes(gradOut: F16 + BF16 + F32 + F64)]
fn aclnnUpsampleTrilinear3dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    gradInput: Output,
) -> Plan {
    Filter::Linear(alignCorners).resize_backward(
        &gradOut,
        outputSize,
        inputSize,
        &[scalesD, scalesH, scalesW],
        &gradInput,
    )
}

/// Resizes two dimensions by cubic interpolation.
#[operator(upsample_bicubic_2d)]
#[takes(self_: FLOATS)]
fn aclnnUpsampleBicubic2d(
    self_: Input,
    outputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Cubic(alignCorners).resize(&self_, outputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleBicubic2d`.
#[operator(upsample_bicubic_2d_backward)]
#[takes(gradOut: FLOATS)]
fn aclnnUpsampleBicubic2dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    gradInput: Output,
) -> Plan {
    Filter::Cubic(alignCorners).resize_backward(&gradOut, outputSize, inputSize, &[scalesH, scalesW], &gradInput)
}

/// Resizes two dimensions by linear interpolation with antialiasing.
#[operator(upsample_bilinear2d_aa)]
#[takes(input: F16 + BF16 + F32)]
fn aclnnUpsampleBilinear2dAA(
    input: Input,
    outputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::LinearAntialiased(alignCorners).resize(&input, outputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleBilinear2dAA`.
#[operator(upsample_bilinear2d_aa_backward)]
#[takes(gradOutput: F16 + BF16 + F32)]
fn aclnnUpsampleBilinear2dAABackward(
    gradOutput: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::LinearAntialiased(alignCorners).resize_backward(
        &gradOutput,
        outputSize,
        inputSize,
        &[scalesH, scalesW],
        &out,
    )
}

/// Resizes two dimensions by cubic interpolation with antialiasing.
#[operator(upsample_bicubic2d_aa)]
#[takes(x: F16 + BF16 + F32)]
fn aclnnUpsampleBicubic2dAA(
    x: Input,
    outputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::CubicAntialiased(alignCorners).resize(&x, outputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleBicubic2dAA`.
#[operator(upsample_bicubic2d_aa_grad)]
#[takes(gradOutput: F16 + BF16 + F32)]
fn aclnnUpsampleBicubic2dAAGrad(
    gradOutput: Input,
    outputSize: Ints,
    inputSize: Ints,
    alignCorners: bool,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::CubicAntialiased(alignCorners).resize_backward(
        &gradOutput,
        outputSize,
        inputSize,
        &[scalesH, scalesW],
        &out,
    )
}

/// Resizes the last two of four dimensions to the sizes of `out`. `mode` is "nearest" or "bilinear".
#[operator(resize)]
#[takes(self_: F16 + F32 + BF16.except(P310B))]
fn aclnnResize(self_: Input, scales: Floats, mode: Str, out: Output) -> Plan {
    let is_nearest = mode.starts_with("nearest");
    ensure!(is_nearest || mode.starts_with("bilinear"), "mode is {mode:?}, and must be nearest or bilinear");
    ensure!(scales.len() == 4, "scales has {} values, and must have 4", scales.len());
    out.expect_rank(4)?;
    let sizes = [out.shape()[2] as i64, out.shape()[3] as i64];
    let job =
        if is_nearest { Filter::Nearest } else { Filter::Linear(false) }.resize(&self_, &sizes, &[0.0; 2], &out)?;
    for dim in 2..4 {
        let scaled = |slack: f64| (self_.shape()[dim] as f64 * (f64::from(scales[dim]) + slack)) as usize;
        let agrees = (scaled(-1e-5)..=scaled(1e-5)).contains(&out.shape()[dim]);
        ensure!(agrees, "scales is {scales:?}, which does not make {:?} of {:?}", out.shape(), self_.shape());
    }
    Ok(job)
}
