//! A call of `aclnnFlashAttentionScore`, of its gradient, or of another version of them.

use ops::Objection;
use ops::nn::attention::{Attention, DropoutMask, Saved, Statistics, Stored, TRIANGLE};
use ops::nn::random::Generator;

use super::conventions::{packed_sequences, spans, sparse_mask, unsupported, view, whole_sequences, wrong_mask_shape};
use crate::prelude::*;

#[derive(Default)]
pub struct Training<'a> {
    pub layout: Str<'a>,
    pub heads: i64,
    pub scale: f64,
    pub bias: Option<Input<'a>>,
    pub mask: Option<Input<'a>>,
    pub sparse_mode: i64,
    pub band: [i64; 2],
    pub keep: f64,
    pub drop_mask: Option<Input<'a>>,
    /// The running totals of the queries and of the keys, for TND.
    pub totals: [Option<Ints<'a>>; 2],
    /// 0 adds the bias after scaling. 1, and `None`, add it before.
    pub bias_type: Option<i64>,
    pub generator: Option<Generator>,
    pub softmax_layout: Option<Str<'a>>,
}

impl Training<'_> {
    /// Views the query, key and value, or their gradients.
    fn views(&self, [query, key, value]: [&Tensor; 3]) -> Result<[Tensor; 3]> {
        if !["BNSD", "BSND", "BSH", "SBH", "TND"].contains(&self.layout) {
            return unsupported(format!("the layout {:?}", self.layout));
        }
        let query = view(self.layout, query, self.heads.max(0) as usize)?;
        let (heads, size) = (query.shape()[1], query.shape()[3]);
        ensure!(heads as i64 == self.heads, "headNum is {}, and the query has {heads}", self.heads);
        let shared = key.shape().last().and_then(|width| width.checked_div(size)).unwrap_or(0);
        Ok([query, view(self.layout, key, shared)?, view(self.layout, value, shared)?])
    }

    /// Views the softmax's maxima or sums, unless they are [by sequence](Saved::is_by_sequence).
    fn saved<T>(&self, statistics: [&Tensor; 2], keep: impl Fn(usize, Tensor) -> T) -> Result<Saved<T>> {
        let is_packed = self.layout == "TND";
        let is_by_sequence = is_packed && self.softmax_layout != Some("same_as_input");
        let [peaks, totals] =
            statistics.map(|it| if is_packed && !is_by_sequence { view("TND", it, 0) } else { Ok(it.clone()) });
        Ok(Saved { peaks: keep(0, peaks?), totals: keep(1, totals?), is_by_sequence })
    }

    /// With a job that holds a card's objection, if it has one.
    fn attention(&self, inputs: [&Tensor; 3]) -> Result<(Attention, Job)> {
        let [query, key, value] = self.views(inputs)?;
        let bias = present(self.bias.as_deref());
        let sequences = if self.layout == "TND" {
            if bias.is_some() {
                return unsupported("a bias in the layout TND");
            }
            packed_sequences(
                spans("actualSeqQLenOptional", self.totals[0])?,
                spans("actualSeqKvLenOptional", self.totals[1])?,
            )?
        } else {
            let is_packed = self.totals.iter().flatten().copied().flatten().any(|&total| total != 0);
            ensure!(
                !is_packed,
                "the lengths of sequences are given, so inputLayout must be TND and not {}",
                self.layout
            );
            ensure!(key.shape()[2] > 0, "{} has no keys", key.name());
            whole_sequences(&query, key.shape()[2])
        };
        let mut attention =
            Attention::new(query, Stored::new(vec![key])?, Stored::new(vec![value])?, sequences, self.scale);
        let (batch, heads, [queries, keys]) = (attention.sequences.len(), self.heads as usize, attention.longest);
        let factor = match self.bias_type.unwrap_or(1) {
            0 => 1.0,
            1 => self.scale,
            other => return unsupported(format!("pseType {other}")),
        };
        let kept =
            present(self.drop_mask.as_deref()).map(DropoutMask::Given).or(self.generator.map(DropoutMask::Drawn));
        ensure!(self.keep == 1.0 || kept.is_some(), "keepProb is {}, and there is no dropout mask", self.keep);
        attention.dropout = kept.filter(|_| self.keep != 1.0).map(|kept| (kept, 1.0 - self.keep));
        let mut job = Job::default();
        if batch == 0 {
            return Ok((attention, job));
        }
        if let Some(bias) = bias {
            bias.broadcast_to(&[batch, heads, queries, keys])?;
            attention.bias = Some((bias, factor));
        }
        if let Some(tensor) = present(self.mask.as_deref()) {
            let mask = sparse_mask(tensor, self.sparse_mode, self.band)?;
            // A device broadcasts a mask only over whole heads.
            let wrong = match mask.is_triangle {
                true => wrong_mask_shape(&mask.tensor, &[&[]], [TRIANGLE; 2]),
                false => wrong_mask_shape(&mask.tensor, &[&[], &[1, 1], &[batch, 1], &[batch, heads]], [queries, keys]),
            };
            job = wrong.map(Objection::Kernel).into_iter().fold(job, Job::objecting);
            attention.mask = Some(mask);
        }
        Ok((attention, job))
    }

    /// The results are the output, and the softmax's maxima and sums.
    pub fn forward(self, inputs: [&Tensor; 3], [out, peaks, totals]: [&TensorMut; 3]) -> Plan {
        let (attention, job) = self.attention(inputs)?;
        let out = out.writable(view(self.layout, out, self.heads as usize)?);
        let saved = self.saved([peaks, totals], |index, view| [peaks, totals][index].writable(view))?;
        Ok(job.then(attention.forward(out, Statistics::Saved(saved))?))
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
        let (attention, job) = self.attention(inputs)?;
        let [query, key, value] = self.views([query_grad, key_grad, value_grad])?;
        let outs = [query_grad.writable(query), key_grad.writable(key), value_grad.writable(value)];
        let [out, grad] = [&out, grad].map(|tensor| view(self.layout, tensor, self.heads as usize));
        let saved = self.saved([&peaks, &totals], |_, view| view)?;
        Ok(job.then(attention.backward([out?, grad?], saved, outs, present(bias_grad))?))
    }
}
