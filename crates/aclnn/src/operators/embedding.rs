//! Embeddings.

use crate::prelude::*;

#[operator(embedding)]
fn aclnnEmbedding(weight: Input, indices: Input, out: ConstOutput) -> Plan;

#[operator(embedding_dense_backward)]
fn aclnnEmbeddingDenseBackward(
    grad: Input,
    indices: Input,
    numWeights: u64,
    paddingIdx: u64,
    scaleGradByFreq: bool,
    out: ConstOutput,
) -> Plan;

#[operator(rotary_position_embedding)]
fn aclnnRotaryPositionEmbedding(x: Input, cos: Input, sin: Input, mode: i64, out: Output) -> Plan;
