//! Embeddings that pool or change their rows.

use ops::nn::bags::{Bags, Pooling, limit_norms};

use crate::prelude::*;

/// Pools the rows that each run of `indices` names. `mode` is 0 (sum), 1 (mean) or any other (maximum). A negative
/// `paddingIdx` is none.
#[operator(embedding_bag)]
#[takes(weight: FLOATS + BF16.on(P310B); indices, offsets: INTEGERS; offset2bag, bagSize, maxIndices: INDICES)]
fn aclnnEmbeddingBag(
    weight: Input,
    indices: Input,
    offsets: Input,
    scaleGradByFreq: bool,
    mode: i64,
    sparse: bool,
    perSampleWeights: Option<Input>,
    includeLastOffset: bool,
    paddingIdx: i64,
    output: Output,
    offset2bag: Output,
    bagSize: Output,
    maxIndices: Output,
) -> Plan {
    // These two shape only the gradient.
    _ = (scaleGradByFreq, sparse);
    let bags = Bags {
        table: weight.clone(),
        indices: indices.clone(),
        offsets: offsets.clone(),
        has_end: includeLastOffset,
        weights: present(perSampleWeights),
        padding: paddingIdx,
        pooling: match mode {
            0 => Pooling::Sum,
            1 => Pooling::Mean,
            _ => Pooling::Max,
        },
    };
    bags.pool(&output, [&offset2bag, &bagSize, &maxIndices])
}

/// Scales the rows that `indices` names down to a norm of at most `maxNorm`.
#[operator(embedding_renorm)]
#[takes(selfRef: FLOATS; indices: INDICES)]
fn aclnnEmbeddingRenorm(selfRef: InOut, indices: Input, maxNorm: f64, normType: f64) -> Plan {
    limit_norms(&selfRef, &indices, maxNorm, normType)
}
