//! The one function among the operators that has a single phase.

use crate::descriptors::INT_ARRAYS;
use crate::prelude::*;

/// The number of elements that a weight takes once its last two dimensions are padded to whole tiles.
#[entry(opapi)]
pub fn aclnnCalculateMatmulWeightSizeV2(
    tensorShape: *const aclIntArray,
    dataType: aclDataType,
    weightTensorSize: Out<u64>,
) -> Reply {
    let result = weightTensorSize.required()?;
    let shape = INT_ARRAYS.get_named(tensorShape, "tensorShape")?;
    let tile = [if dataType == aclDataType::ACL_INT8 { 32 } else { 16 }, 16];
    let multiples = tile.into_iter().chain(std::iter::repeat(1));
    let count = shape.iter().rev().zip(multiples).try_fold(1u64, |count, (&size, multiple)| {
        count.checked_mul(u64::try_from(size).ok().filter(|&size| size > 0)?.next_multiple_of(multiple))
    });
    let count = count.filter(|_| shape.len() >= 2);
    result.set(count.ok_or_else(|| invalid(format!("tensorShape is {shape:?}, which is not that of a matrix")))?);
    Ok(())
}
