//! Sampling at the points of a grid.

use ops::nn::grid::{GridSampler, affine_grid};

use crate::prelude::*;

fn gradients(mask: Bools, input: Option<Output>, grid: Option<Output>) -> Result<[Option<TensorMut>; 2]> {
    ensure!(mask.len() == 2, "outputMask has {} entries, and must have 2", mask.len());
    let [input, grid, _] = wanted(&[mask[0], mask[1], false], [input, grid, None])?;
    Ok([input, grid])
}

/// The values of each plane at the points of `grid`. `interpolationMode` is 0 (linear), 1 (nearest) or 2 (cubic).
/// `paddingMode` is 0 (zeros), 1 (border) or 2 (reflection).
#[operator(grid_sampler2d)]
#[takes(input: FLOATS + BF16.except(P310P) + F64)]
fn aclnnGridSampler2D(
    input: Input,
    grid: Input,
    interpolationMode: i64,
    paddingMode: i64,
    alignCorners: bool,
    out: Output,
) -> Plan {
    GridSampler::new(&input, &grid, 2, [interpolationMode, paddingMode], alignCorners)?.forward(&out)
}

/// The gradients of `aclnnGridSampler2D` that `outputMask` asks for.
#[operator(grid_sampler2d_backward)]
#[takes(input: FLOATS + F64)]
fn aclnnGridSampler2DBackward(
    gradOutput: Input,
    input: Input,
    grid: Input,
    interpolationMode: i64,
    paddingMode: i64,
    alignCorners: bool,
    outputMask: Bools,
    inputGrad: Option<Output>,
    gridGrad: Option<Output>,
) -> Plan {
    let outs = gradients(outputMask, inputGrad, gridGrad)?;
    GridSampler::new(&input, &grid, 2, [interpolationMode, paddingMode], alignCorners)?.backward(&gradOutput, outs)
}

/// The values of each volume at the points of `grid`. `interpolationMode` is 0 (linear) or 1 (nearest).
/// `paddingMode` is 0 (zeros), 1 (border) or 2 (reflection).
#[operator(grid_sampler3d)]
#[takes(input: FLOATS + F64)]
fn aclnnGridSampler3D(
    input: Input,
    grid: Input,
    interpolationMode: i64,
    paddingMode: i64,
    alignCorners: bool,
    out: Output,
) -> Plan {
    GridSampler::new(&input, &grid, 3, [interpolationMode, paddingMode], alignCorners)?.forward(&out)
}

/// The gradients of `aclnnGridSampler3D` that `outputMask` asks for.
#[operator(grid_sampler3d_backward)]
#[takes(input: F16 + BF16 + F32 + F64)]
fn aclnnGridSampler3DBackward(
    gradOutput: Input,
    input: Input,
    grid: Input,
    interpolationMode: i64,
    paddingMode: i64,
    alignCorners: bool,
    outputMask: Bools,
    inputGrad: Option<Output>,
    gridGrad: Option<Output>,
) -> Plan {
    let outs = gradients(outputMask, inputGrad, gridGrad)?;
    GridSampler::new(&input, &grid, 3, [interpolationMode, paddingMode], alignCorners)?.backward(&gradOutput, outs)
}

/// The grid of an affine map of planes or volumes of `size`, which also has their samples and channels.
#[operator(affine_grid)]
#[takes(theta: FLOATS)]
fn aclnnAffineGrid(theta: Input, size: Ints, alignCorners: bool, out: Output) -> Plan {
    affine_grid(&theta, &sizes(size)?, alignCorners, &out)
}
