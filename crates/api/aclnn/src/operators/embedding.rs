//! Embeddings.

use ops::nn::embedding::{backward, look_up};

use crate::prelude::*;

/// The rows of `weight` that `indices` names.
#[operator(embedding)]
#[takes(weight: ORDINARY + C32; indices: INDICES)]
fn aclnnEmbedding(weight: Input, indices: Input, out: ConstOutput) -> Plan {
    let job = look_up(weight.clone(), indices.clone(), out.clone())?;
    Ok(job.insisting_on(&out, &[indices.shape(), &weight.shape()[1..]].concat()))
}

/// The gradient of `aclnnEmbedding`'s weight. A `paddingIdx` of -1 is none.
#[operator(embedding_dense_backward)]
#[takes(grad, out: FLOATS; indices: INTEGERS + BOOL + F16 + F32 + F64)]
fn aclnnEmbeddingDenseBackward(
    grad: Input,
    indices: Input,
    numWeights: u64,
    paddingIdx: u64,
    scaleGradByFreq: bool,
    out: ConstOutput,
) -> Plan {
    ensure!(out.shape().first() == Some(&(numWeights as usize)), "out must have numWeights = {numWeights} rows");
    backward(grad.clone(), indices.clone(), paddingIdx as i64, scaleGradByFreq, out.clone())
}
