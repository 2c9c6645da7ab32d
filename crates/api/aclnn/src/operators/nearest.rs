//! Resizing by the nearest element. A scale that is not positive is none.

use ops::nn::resampling::Filter;

use crate::prelude::*;

/// Resizes one dimension by the element at each result's near edge.
#[operator(upsample_nearest_1d)]
#[takes(self_: FLOATS + F64 + U8)]
fn aclnnUpsampleNearest1d(self_: Input, outputSize: Ints, out: Output) -> Plan {
    Filter::Nearest.resize(&self_, outputSize, &[0.0], &out)
}

/// Resizes one dimension by the element at each result's near edge.
#[operator(upsample_nearest_1d_v2)]
#[takes(self_: FLOATS + F64 + U8)]
fn aclnnUpsampleNearest1dV2(self_: Input, outputSize: Ints, scaleL: f32, out: Output) -> Plan {
    Filter::Nearest.resize(&self_, outputSize, &[scaleL.into()], &out)
}

/// Resizes two dimensions by the element at each result's near edge.
#[operator(upsample_nearest_2d)]
#[takes(self_: FLOATS + F64 + U8)]
fn aclnnUpsampleNearest2d(self_: Input, outputSize: Ints, out: Output) -> Plan {
    Filter::Nearest.resize(&self_, outputSize, &[0.0; 2], &out)
}

/// Resizes two dimensions by the element at each result's near edge.
#[operator(upsample_nearest_2d_v2)]
#[takes(self_: FLOATS + F64 + U8)]
fn aclnnUpsampleNearest2dV2(self_: Input, outputSize: Ints, scalesH: f32, scalesW: f32, out: Output) -> Plan {
    let mut scales = [scalesH.into(), scalesW.into()];
    // A card, like PyTorch, drops the scale of a size that is kept, or doubled in a small image. Its gradient does not.
    if let (&[_, _, height, width], &[_, _, new_height, new_width]) = (self_.shape(), out.shape()) {
        let is_small = new_height.saturating_add(new_width) <= 128;
        for (scale, (old, new)) in scales.iter_mut().zip([(height, new_height), (width, new_width)]) {
            if new == old || is_small && new == old.saturating_mul(2) {
                *scale = 0.0;
            }
        }
    }
    Filter::Nearest.resize(&self_, outputSize, &scales, &out)
}

/// Resizes three dimensions by the element at each result's near edge.
#[operator(upsample_nearest_3d)]
#[takes(self_: F16 + F32 + (BF16 + F64).except(P310P) + U8.on(P350))]
fn aclnnUpsampleNearest3d(
    self_: Input,
    outputSize: Ints,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::Nearest.resize(&self_, outputSize, &[scalesD, scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleNearest1d`.
#[operator(upsample_nearest_1d_backward)]
#[takes(gradOut: F16 + BF16 + F32 + F64)]
fn aclnnUpsampleNearest1dBackward(gradOut: Input, outputSize: Ints, inputSize: Ints, scales: f64, out: Output) -> Plan {
    Filter::Nearest.resize_backward(&gradOut, outputSize, inputSize, &[scales], &out)
}

/// The gradient of `aclnnUpsampleNearest2d`.
#[operator(upsample_nearest_2d_backward)]
#[takes(gradOut: FLOATS)]
fn aclnnUpsampleNearest2dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    scalesH: f64,
    scalesW: f64,
    gradInput: Output,
) -> Plan {
    Filter::Nearest.resize_backward(&gradOut, outputSize, inputSize, &[scalesH, scalesW], &gradInput)
}

/// The gradient of `aclnnUpsampleNearest3d`.
#[operator(upsample_nearest_3d_backward)]
#[takes(gradOut: F16 + BF16 + F32 + F64)]
fn aclnnUpsampleNearest3dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    gradInput: Output,
) -> Plan {
    Filter::Nearest.resize_backward(&gradOut, outputSize, inputSize, &[scalesD, scalesH, scalesW], &gradInput)
}

/// Resizes one dimension by the element at each result's centre.
#[operator(upsample_nearest_exact1d)]
#[takes(self_: F16 + BF16 + F32 + U8.except(P350))]
fn aclnnUpsampleNearestExact1d(self_: Input, outputSize: Ints, scales: f64, out: Output) -> Plan {
    Filter::NearestExact.resize(&self_, outputSize, &[scales], &out)
}

/// Resizes two dimensions by the element at each result's centre.
#[operator(upsample_nearest_exact2d)]
#[takes(self_: F16 + BF16 + F32 + U8.except(P350))]
fn aclnnUpsampleNearestExact2d(self_: Input, outputSize: Ints, scalesH: f64, scalesW: f64, out: Output) -> Plan {
    Filter::NearestExact.resize(&self_, outputSize, &[scalesH, scalesW], &out)
}

/// Resizes three dimensions by the element at each result's centre.
#[operator(upsample_nearest_exact3d)]
#[takes(self_: F16 + F32 + BF16.except(P310P))]
fn aclnnUpsampleNearestExact3d(
    self_: Input,
    outputSize: Ints,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::NearestExact.resize(&self_, outputSize, &[scalesD, scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleNearestExact1d`.
#[operator(upsample_nearest_exact1d_backward)]
#[takes(gradOutput: F16 + BF16 + F32)]
fn aclnnUpsampleNearestExact1dBackward(
    gradOutput: Input,
    outputSize: Ints,
    inputSize: Ints,
    scales: f64,
    out: Output,
) -> Plan {
    Filter::NearestExact.resize_backward(&gradOutput, outputSize, inputSize, &[scales], &out)
}

/// The gradient of `aclnnUpsampleNearestExact2d`.
#[operator(upsample_nearest_exact2d_backward)]
#[takes(gradOutput: F16 + BF16 + F32)]
fn aclnnUpsampleNearestExact2dBackward(
    gradOutput: Input,
    outputSize: Ints,
    inputSize: Ints,
    scalesH: f64,
    scalesW: f64,
    out: Output,
) -> Plan {
    Filter::NearestExact.resize_backward(&gradOutput, outputSize, inputSize, &[scalesH, scalesW], &out)
}

/// The gradient of `aclnnUpsampleNearestExact3d`.
#[operator(upsample_nearest_exact3d_backward)]
#[takes(gradOut: F16 + BF16 + F32)]
fn aclnnUpsampleNearestExact3dBackward(
    gradOut: Input,
    outputSize: Ints,
    inputSize: Ints,
    scalesD: f64,
    scalesH: f64,
    scalesW: f64,
    gradInput: Output,
) -> Plan {
    Filter::NearestExact.resize_backward(&gradOut, outputSize, inputSize, &[scalesD, scalesH, scalesW], &gradInput)
}
