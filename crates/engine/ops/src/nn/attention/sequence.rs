//! Where the rows of a sequence lie.

use std::ops::Range;

use crate::Tensor;

/// Queries, and the keys that they attend to. Both are rows of one entry of the batch, unless the keys are in blocks.
pub struct Sequence {
    pub batch: usize,
    pub queries: Range<usize>,
    pub keys: Range<usize>,
}

/// Where a row of a tensor of four dimensions starts.
pub(super) fn row_start(tensor: &Tensor, [outer, head, row]: [usize; 3]) -> usize {
    let shape = tensor.shape();
    ((outer * shape[1] + head) * shape[2] + row) * shape[3]
}
