//! How much room a weight needs for `aclnnTransMatmulWeight`.

use crate::descriptors::INT_ARRAYS;
use crate::packing::tiled_shape;
use crate::prelude::*;

/// The number of elements that a weight takes once its last two dimensions are padded to whole tiles.
#[entry(opapi)]
pub fn aclnnCalculateMatmulWeightSizeV2(
    tensorShape: *const aclIntArray,
    dataType: aclDataType,
    weightTensorSize: Out<u64>,
) -> Reply {
    let width = if matches!(dataType, aclDataType::ACL_FLOAT16 | aclDataType::ACL_BF16) { 16 } else { 32 };
    padded_count(tensorShape, width, weightTensorSize)
}

/// `aclnnCalculateMatmulWeightSizeV2` for fp16.
#[entry(opapi)]
pub fn aclnnCalculateMatmulWeightSize(tensorShape: *const aclIntArray, weightTensorSize: Out<u64>) -> Reply {
    padded_count(tensorShape, 16, weightTensorSize)
}

fn padded_count(shape: *const aclIntArray, width: usize, result: Out<u64>) -> Reply {
    let result = result.required()?;
    let shape = INT_ARRAYS.get_named(shape, "tensorShape")?;
    let tiled = tiled_shape(&shape, width).ok();
    let count = tiled.and_then(|tiled| tiled.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64)));
    let refusal = || invalid(format!("tensorShape is {shape:?}, and must have 2 to 6 sizes that are positive"));
    result.set(count.filter(|&count| count > 0).ok_or_else(refusal)?);
    Ok(())
}
