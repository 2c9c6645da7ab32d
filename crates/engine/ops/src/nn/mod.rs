//! The operators of neural networks that are more than one formula.

pub mod attention;
pub mod convolution;
pub mod embedding;
pub mod loss;
pub mod normalization;
pub mod optimizer;
pub mod pooling;
pub mod random;
pub mod softmax;

use crate::{Error, Result, Tensor};

fn expect_floats(tensors: &[&Tensor]) -> Result {
    tensors.iter().try_for_each(|tensor| tensor.expect_float())
}

/// A value of the tensor `indices`, as a position among `count`.
fn position(indices: &Tensor, index: i64, count: usize) -> Result<usize> {
    let position = usize::try_from(index).ok().filter(|&position| position < count);
    position.ok_or_else(|| Error::Invalid(format!("{} holds {index}, which is outside 0..{count}", indices.name())))
}

/// One size for each of `rank` dimensions, from a list that has as many or one for all.
fn per_dimension(name: &str, values: &[i64], rank: usize, least: i64) -> Result<Vec<usize>> {
    let in_range = values.iter().all(|value| (least..=i32::MAX.into()).contains(value));
    crate::ensure!(
        in_range && [1, rank].contains(&values.len()),
        "{name} is {values:?}, and must have 1 or {rank} values from {least} to 2^31 - 1"
    );
    Ok(values.iter().cycle().take(rank).map(|&value| value as usize).collect())
}
