//! What the versions of fused attention have in common: the meaning of their layouts, modes and masks.

use ops::nn::attention::{Attention, AttentionOutputs, Band, DropoutMask, HiddenKeys};
use ops::nn::random::Generator;

use crate::prelude::*;

pub(super) struct AttentionRequest<'a> {
    pub layout: Str<'a>,
    pub heads: i64,
    pub scale: f64,
    pub bias: Option<Input<'a>>,
    /// 0 adds the bias after scaling, and 1 before.
    pub bias_type: i64,
    pub mask: Option<Input<'a>>,
    pub sparse_mode: i64,
    pub band: [i64; 2],
    pub keep: f64,
    pub drop_mask: Option<Input<'a>>,
    pub generator: Option<Generator>,
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error::Unsupported(format!("attention with {what}")))
}

/// Refuses the extensions of the later versions.
pub(super) fn refuse_any(tensors: [Option<Input>; 6], sequences: [Option<Ints>; 4]) -> Result {
    if sequences.iter().flatten().copied().flatten().any(|&position| position != 0) {
        return unsupported("packed or split sequences");
    }
    tensors.into_iter().find_map(present).map_or(Ok(()), |tensor| unsupported(tensor.name()))
}

impl AttentionRequest<'_> {
    /// As `[batch, heads, sequence, size]`. Where heads and size are one dimension, `heads` says how to split it.
    fn view(&self, tensor: &Tensor, heads: usize) -> Result<Tensor> {
        let order = match self.layout {
            "BNSD" => [0, 1, 2, 3],
            "BSND" | "BSH" => [0, 2, 1, 3],
            "SBH" => [1, 2, 0, 3],
            other => return unsupported(format!("the layout {other:?}")),
        };
        tensor.expect_rank(self.layout.len())?;
        let &[_, _, width] = tensor.shape() else { return Ok(tensor.permute(&order)) };
        ensure!(
            heads > 0 && width % heads == 0,
            "{} has shape {:?}, so not {heads} heads",
            tensor.name(),
            tensor.shape()
        );
        Ok(tensor.split(2, heads, width / heads).permute(&order))
    }

    /// Views the query, key and value, or their gradients.
    fn views(&self, [query, key, value]: [&Tensor; 3]) -> Result<[Tensor; 3]> {
        let query = self.view(query, self.heads.max(0) as usize)?;
        ensure!(
            query.shape()[1] as i64 == self.heads,
            "headNum is {}, and the query has {}",
            self.heads,
            query.shape()[1]
        );
        let shared = key.shape().last().and_then(|width| width.checked_div(query.shape()[3])).unwrap_or(0);
        Ok([query, self.view(key, shared)?, self.view(value, shared)?])
    }

    fn hidden(&self) -> Result<Option<HiddenKeys>> {
        let Some(mask) = present(self.mask.as_deref()) else { return Ok(None) };
        let is_band = self.sparse_mode == 4;
        let before = is_band.then_some(self.band[0]);
        let after = if is_band { self.band[1] } else { 0 };
        match self.sparse_mode {
            0 | 1 => Ok(Some(HiddenKeys::Mask(mask))),
            2..=4 => {
                Ok(Some(HiddenKeys::Band(Band { triangle: mask, before, after, aligns_ends: self.sparse_mode > 2 })))
            }
            other => unsupported(format!("sparseMode {other}")),
        }
    }

    /// Also views the output.
    fn attention(self, inputs: [&Tensor; 3], out: &Tensor) -> Result<(Attention, Tensor)> {
        let [query, key, value] = self.views(inputs)?;
        let out = self.view(out, query.shape()[1])?;
        let hidden = self.hidden()?;
        let bias = match (present(self.bias), self.bias_type) {
            (bias, 0) => bias.map(|bias| (bias, 1.0)),
            (bias, 1) => bias.map(|bias| (bias, self.scale)),
            (_, other) => return unsupported(format!("pseType {other}")),
        };
        let kept = present(self.drop_mask).map(DropoutMask::Given).or(self.generator.map(DropoutMask::Drawn));
        ensure!(self.keep == 1.0 || kept.is_some(), "keepProb is {}, and there is no dropout mask", self.keep);
        let dropout = kept.filter(|_| self.keep != 1.0).map(|kept| (kept, 1.0 - self.keep));
        Ok((Attention { query, key, value, scale: self.scale, bias, hidden, dropout }, out))
    }

    /// The results are the output, and the softmax's maxima and sums.
    pub fn forward(self, inputs: [&Tensor; 3], [out, peaks, totals]: [&TensorMut; 3]) -> Plan {
        let (attention, view) = self.attention(inputs, out)?;
        attention.forward(AttentionOutputs { out: out.writable(view), peaks: peaks.clone(), totals: totals.clone() })
    }

    pub fn backward(
        self,
        inputs: [&Tensor; 3],
        results: [Option<Input>; 3],
        grad: &Tensor,
        [query_grad, key_grad, value_grad]: [&TensorMut; 3],
        bias_grad: Option<Output>,
    ) -> Plan {
        let [Some(out), Some(peaks), Some(totals)] = results.map(present) else {
            return unsupported("a backward pass that lacks the forward pass's output, maxima or sums");
        };
        let [query, key, value] = self.views([query_grad, key_grad, value_grad])?;
        let grad = self.view(grad, query.shape()[1])?;
        let outs = [query_grad.writable(query), key_grad.writable(key), value_grad.writable(value)];
        let (attention, out) = self.attention(inputs, &out)?;
        attention.backward(AttentionOutputs { out, peaks, totals }, grad, outs, present(bias_grad))
    }
}
