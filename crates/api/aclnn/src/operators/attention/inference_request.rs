//! A call of `aclnnFusedInferAttentionScore`, in any version, or of its older halves.

use ops::nn::attention::{Attention, Mask, Sequence, Statistics, Stored, TRIANGLE};

use super::conventions::{packed_sequences, spans, sparse_mask, unsupported, view, whole_sequences};
use super::inference_rules;
use crate::prelude::*;

/// In `A_B`, A is the layout of the inputs, and B that of the output.
const LAYOUTS: [&str; 14] = [
    "BSH",
    "BSND",
    "BNSD",
    "NSD",
    "TND",
    "NTD",
    "BNSD_BSND",
    "BSH_BNSD",
    "BSND_BNSD",
    "NTD_TND",
    "TND_NTD",
    "BSH_NBSD",
    "BSND_NBSD",
    "BNSD_NBSD",
];

/// The scale and the offset of int8 keys or values, and the mode that says what each of their elements serves.
#[derive(Default)]
pub struct Dequantization<'a>(pub [Option<Input<'a>>; 2], pub i64);

#[derive(Default)]
pub struct Inference<'a> {
    pub key: Inputs<'a>,
    pub value: Inputs<'a>,
    pub bias: Option<Input<'a>>,
    pub mask: Option<Input<'a>>,
    /// Of the queries and of the keys.
    pub lengths: [Option<Ints<'a>>; 2],
    pub block_table: Option<Input<'a>>,
    pub block_size: i64,
    /// Of the query and of the key.
    pub ropes: [Option<Input<'a>>; 2],
    pub sinks: Option<Input<'a>>,
    /// For the keys and the values, stacked.
    pub both_dequantized: Dequantization<'a>,
    /// For each of them. These come first.
    pub dequantized: [Dequantization<'a>; 2],
    /// Of the queries, and of the keys or 0 for as many.
    pub heads: [i64; 2],
    pub scale: f64,
    pub layout: Str<'a>,
    pub sparse_mode: i64,
    pub band: [i64; 2],
}

/// One length serves all of the batch.
fn lengths(name: &str, given: Option<Ints>, batch: usize) -> Result<Option<Vec<usize>>> {
    let Some(given) = given.filter(|given| !given.is_empty()) else { return Ok(None) };
    ensure!(given.len() == 1 || given.len() >= batch, "{name} has {} entries, for a batch of {batch}", given.len());
    ensure!(given.iter().all(|&length| length >= 0), "{name} has a negative length");
    Ok(Some(given.iter().cycle().take(batch).map(|&length| length as usize).collect()))
}

/// A scale or an offset, as it broadcasts to `[sequences, heads, keys, size]`.
fn factor(tensor: &Tensor, mode: i64, stored: &Stored) -> Result<Tensor> {
    let shape = match (mode, tensor.shape()) {
        (0, _) if tensor.count() == 1 => [1; 4],
        (0, _) => [1, stored.heads(), 1, stored.size()],
        (1, &[.., batch, keys]) => [batch, 1, keys, 1],
        (2, _) => [1, stored.heads(), 1, 1],
        (3, &[.., batch, heads, keys]) => [batch, heads, keys, 1],
        (1 | 3, _) => [0; 4],
        _ => return unsupported(format!("the antiquant mode {mode}")),
    };
    let name = tensor.name();
    ensure!(
        tensor.count() == shape.iter().product::<usize>(),
        "{name} has shape {:?}, which does not suit mode {mode}",
        tensor.shape()
    );
    tensor.reshape(&shape).map_or_else(|| unsupported(format!("a strided {name}")), Ok)
}

impl Inference<'_> {
    fn is_paged(&self) -> bool {
        present(self.block_table.as_deref()).is_some()
    }

    fn stored(&self, layout: &str, tensors: &[Input]) -> Result<Stored> {
        let heads = if self.heads[1] == 0 { self.heads[0] } else { self.heads[1] };
        let mut views = Vec::new();
        for tensor in tensors {
            if !matches!(tensor.dtype(), DType::F16 | DType::Bf16 | DType::F32 | DType::I8) {
                return unsupported(format!("{} in {}", tensor.name(), tensor.dtype()));
            }
            let view = match (self.is_paged(), tensor.rank()) {
                (false, _) => view(layout, tensor, heads.max(0) as usize)?,
                (true, 4) => Tensor::clone(tensor),
                // A block of a head is in strips of columns.
                (true, 5) => tensor.transpose(2, 3),
                (true, _) => view("BSH", tensor, heads.max(0) as usize)?,
            };
            let (name, shape) = (tensor.name(), tensor.shape());
            let hint = if self.is_paged() {
                "; a cache is [blocks, blockSize, N * D] or [blocks, N, blockSize, D]"
            } else {
                ""
            };
            ensure!(view.shape()[1] as i64 == heads, "{name} has shape {shape:?}, so not {heads} heads{hint}");
            let is_size_right = !self.is_paged() || view.shape()[2] as i64 == self.block_size;
            ensure!(is_size_right, "blockSize is {}, and {name} has shape {shape:?}{hint}", self.block_size);
            views.push(view);
        }
        Stored::new(views)
    }

    /// `side` is 0 for the keys, and 1 for the values.
    fn dequantize(&self, side: usize, mut stored: Stored) -> Result<Stored> {
        let is_own = present(self.dequantized[side].0[0].as_deref()).is_some();
        let Dequantization(factors, mode) = if is_own { &self.dequantized[side] } else { &self.both_dequantized };
        let mut views = [None, None];
        for (tensor, view) in factors.iter().zip(&mut views) {
            let Some(tensor) = present::<Tensor>(tensor.as_deref()) else { continue };
            let is_stacked = tensor.shape().first() == Some(&2);
            ensure!(is_own || is_stacked, "{} has shape {:?}, which must start with 2", tensor.name(), tensor.shape());
            *view = Some(factor(&if is_own { tensor } else { tensor.select(0, side) }, *mode, &stored)?);
        }
        [stored.scale, stored.offset] = views;
        let is_quantized = stored.first().dtype() == DType::I8 || stored.offset.is_some();
        ensure!(
            stored.scale.is_some() || !is_quantized,
            "{} is quantized, and has no antiquant scale",
            stored.first().name()
        );
        Ok(stored)
    }

    fn sequences(&self, layout: &str, query: &Tensor, key: &Stored) -> Result<Vec<Sequence>> {
        const NAMES: [&str; 2] = ["actualSeqLengths", "actualSeqLengthsKv"];
        let is_packed = layout.contains('T');
        let mut sequences = match (is_packed, self.is_paged()) {
            (true, false) => {
                return packed_sequences(spans(NAMES[0], self.lengths[0])?, spans(NAMES[1], self.lengths[1])?);
            }
            (true, true) => {
                let queries = spans(NAMES[0], self.lengths[0])?;
                packed_sequences(queries.clone(), queries)?
            }
            (false, _) => whole_sequences(query, 0),
        };
        let keys = lengths(NAMES[1], self.lengths[1], sequences.len())?;
        ensure!(keys.is_some() || !self.is_paged(), "{} is left out, and a block table needs it", NAMES[1]);
        let has_lengths = !is_packed && query.shape()[2] > 1;
        let queries = lengths(NAMES[0], self.lengths[0].filter(|_| has_lengths), sequences.len())?;
        for (number, sequence) in sequences.iter_mut().enumerate() {
            sequence.keys = 0..keys.as_ref().map_or(key.rows(number), |keys| keys[number]);
            if let Some(queries) = &queries {
                sequence.queries = 0..queries[number];
            }
        }
        Ok(sequences)
    }

    /// `rows` is the number of the query's.
    fn mask(&self, rows: usize) -> Result<Option<Mask>> {
        let Some(tensor) = present::<Tensor>(self.mask.as_deref()) else { return Ok(None) };
        if tensor.dtype().is_float() {
            return unsupported(format!("a mask in {}", tensor.dtype()));
        }
        // For one query the mode and the band do not count, and a mask of two dimensions has a row for each sequence.
        let is_triangle = self.sparse_mode > 1 && tensor.shape().ends_with(&[TRIANGLE; 2]);
        let mode = if rows == 1 && !is_triangle { 1 } else { self.sparse_mode };
        let tensor = match (mode, tensor.rank()) {
            (0 | 1, 2) if rows == 1 => tensor.unsqueeze(1).unsqueeze(1),
            (0 | 1, 3) => tensor.unsqueeze(1),
            _ => tensor,
        };
        sparse_mask(tensor, mode, self.band).map(Some)
    }

    /// `logarithms` is `softmaxLse`, and counts only if it `is_wanted`.
    pub fn plan(self, query: &Tensor, out: &TensorMut, (is_wanted, logarithms): (bool, Option<Output>)) -> Plan {
        ensure!(LAYOUTS.contains(&self.layout), "inputLayout is {:?}, and must be one of {LAYOUTS:?}", self.layout);
        if let Some(tensor) =
            [query, out].into_iter().find(|tensor| !tensor.dtype().is_float() || tensor.dtype().size() == 1)
        {
            return unsupported(format!("{} in {}", tensor.name(), tensor.dtype()));
        }
        if query.is_empty() {
            return Ok(Job::default());
        }
        let (layout, out_layout) = self.layout.split_once('_').unwrap_or((self.layout, self.layout));
        let heads = self.heads[0].max(0) as usize;
        let query = view(layout, query, heads)?;
        ensure!(query.shape()[1] == heads, "numHeads is {}, and the query has {}", self.heads[0], query.shape()[1]);
        let key = self.dequantize(0, self.stored(layout, &self.key)?)?;
        let value = self.dequantize(1, self.stored(layout, &self.value)?)?;
        let sequences = self.sequences(layout, &query, &key)?;
        let mask = self.mask(query.shape()[2])?;
        let mut attention = Attention { mask, ..Attention::new(query, key, value, sequences, self.scale) };
        attention.block_table = present(self.block_table.as_deref());
        attention.bias = present(self.bias.as_deref()).map(|bias| (bias, 1.0));
        attention.sinks = present(self.sinks.as_deref());
        attention.rope = match self.ropes.each_ref().map(|rope| present::<Tensor>(rope.as_deref())) {
            [None, None] => None,
            [Some(query), Some(_)] => {
                Some((view(layout, &query, heads)?, self.stored(layout, self.ropes[1].as_slice())?))
            }
            _ => return Err(Error::Invalid("only one of queryRopeOptional and keyRopeOptional is given".to_owned())),
        };
        let statistics = match present(logarithms).filter(|_| is_wanted) {
            Some(all) => Statistics::LogSumExp(all.writable(view(
                if layout.contains('T') { "TND" } else { "BNSD" },
                &all,
                heads,
            )?)),
            None if is_wanted => {
                return Err(Error::Invalid("softmaxLseFlag is set, and softmaxLse is left out".to_owned()));
            }
            None => Statistics::Nothing,
        };
        let rules = inference_rules::check(&attention, layout.contains('T'), self.sparse_mode);
        attention.forward(out.writable(view(out_layout, out, heads)?), statistics).under(rules)
    }
}
