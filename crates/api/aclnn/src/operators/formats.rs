//! Conversions between plain memory and the tiles of FRACTAL_NZ.

use ops::Objection;
use ops::packed::{tile, untile};

use crate::prelude::*;

/// Puts a weight in FRACTAL_NZ, in place. The memory must hold as many elements as `aclnnCalculateMatmulWeightSizeV2`
/// says. The first phase changes the descriptor's format and `storageDims`.
#[operator(trans_matmul_weight)]
#[takes(mmWeightRef: F16 + (BF16 + U8).on(RECENT) + I8.on(RECENT | P310P) + FP8 - E8M0)]
#[on_card(SetsUp)]
fn aclnnTransMatmulWeight(mmWeightRef: Retiled) -> Plan {
    let Retiled { plain, tiled } = mmWeightRef;
    Ok(tile(&plain, &tiled)?.with_temporary(tiled.carrier().count(), tiled.dtype()))
}

/// Copies a row-major tensor to one in FRACTAL_NZ, or the reverse.
#[operator(npu_format_cast)]
#[takes(srcTensor, dstTensor: (FLOATS + I8 + U8 + I32).on(RECENT) + U32.on(A2) + FP8 - E8M0 + FP4)]
fn aclnnNpuFormatCast(srcTensor: Packed, dstTensor: PackedOutput) -> Plan {
    ensure!(srcTensor.is_tiled() != dstTensor.is_tiled(), "just one of srcTensor and dstTensor must be in FRACTAL_NZ");
    let job = if dstTensor.is_tiled() {
        tile(srcTensor.plain()?, &dstTensor)?
    } else {
        untile(&srcTensor, dstTensor.plain()?)?
    };
    let are_dense = srcTensor.carrier().layout().is_dense() && dstTensor.carrier().layout().is_dense();
    Ok(if are_dense { job } else { job.objecting(Objection::Argument("both tensors must be row-major".to_owned())) })
}
