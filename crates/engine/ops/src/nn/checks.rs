//! Checks of arguments that several operators share.

use crate::{Error, Result, Tensor, ensure};

pub(super) fn expect_floats(tensors: &[&Tensor]) -> Result {
    tensors.iter().try_for_each(|tensor| tensor.expect_float())
}

/// A value of the tensor `indices`, as a position among `count`.
pub(super) fn position(indices: &Tensor, index: i64, count: usize) -> Result<usize> {
    let position = usize::try_from(index).ok().filter(|&position| position < count);
    position.ok_or_else(|| Error::Invalid(format!("{} holds {index}, which is outside 0..{count}", indices.name())))
}

/// One size for each of `rank` dimensions, from a list that has as many or one for all.
pub(super) fn per_dimension(name: &str, values: &[i64], rank: usize, least: i64) -> Result<Vec<usize>> {
    let in_range = values.iter().all(|value| (least..=i32::MAX.into()).contains(value));
    ensure!(
        in_range && [1, rank].contains(&values.len()),
        "{name} is {values:?}, and must have 1 or {rank} values from {least} to 2^31 - 1"
    );
    Ok(values.iter().cycle().take(rank).map(|&value| value as usize).collect())
}
