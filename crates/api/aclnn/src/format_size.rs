//! What the result of `aclnnNpuFormatCast` must be described with.

use crate::base::tensor::hand_out;
use crate::codes::ACLNN_ERR_RUNTIME_ERROR;
use crate::descriptors::TENSORS;
use crate::element_types::{Card, P350, RECENT};
use crate::packing::{PLAIN_FORMATS, SIZED_TILES, TILE_BYTES, is_nz, tiled_shape};
use crate::prelude::*;

/// The `storageDims` and the format of `srcTensor` once it is in `dstFormat`, which is ND or FRACTAL_NZ. A tile is as
/// wide as 32 bytes of `additionalDtype`, where -1 is the tensor's own type. Release `dstShape` with `delete[]`.
#[entry(opapi)]
pub fn aclnnNpuFormatCastCalculateSizeAndFormat(
    srcTensor: *const aclTensor,
    dstFormat: c_int,
    additionalDtype: c_int,
    dstShape: Out<*mut i64>,
    dstShapeSize: Out<u64>,
    actualFormat: Out<c_int>,
) -> Reply {
    let actual = actualFormat.required()?;
    let source = TENSORS.get_named(srcTensor, "srcTensor")?;
    let card = Card::current()?;
    if !card.is_among(RECENT) {
        return Err(Rejection::new(ACLNN_ERR_RUNTIME_ERROR, format!("{} has no aclnnNpuFormatCast", card.title)));
    }
    let mut format = aclFormat(dstFormat as _);
    let shape = if format == aclFormat::ACL_FORMAT_ND && is_nz(source.format) {
        source.shape
    } else if format == aclFormat::ACL_FORMAT_FRACTAL_NZ && PLAIN_FORMATS.contains(&source.format) {
        let partner = if additionalDtype == -1 { source.dtype } else { aclDataType(additionalDtype as _) };
        element_type(source.dtype).map_err(refusal)?;
        let width = TILE_BYTES / element_type(partner).map_err(refusal)?.size();
        if card.is_among(P350) && partner != source.dtype {
            format = SIZED_TILES.iter().find(|sized| sized.1 == width).map_or(format, |sized| sized.0);
        }
        if source.shape.contains(&0) {
            return Err(invalid(format!("srcTensor has shape {:?}, and must not be empty", source.shape)));
        }
        tiled_shape(&source.shape, width).map_err(refusal)?
    } else if PLAIN_FORMATS.contains(&format) && PLAIN_FORMATS.contains(&source.format) {
        // torch_npu asks, and then copies in another way.
        return Err(Rejection::new(ACLNN_ERR_RUNTIME_ERROR, "neither format is tiled").quiet());
    } else {
        return Err(refusal(Error::Unsupported(format!("casts from {:?} to {format:?}", source.format))));
    };
    hand_out(&shape, dstShape, dstShapeSize)?;
    actual.set(format.0 as c_int);
    Ok(())
}
