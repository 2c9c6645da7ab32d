//! Scaled dot-product attention and its gradients, in fp32, one head at a time.

use super::random::{Generator, dropout_scale, expect_mask, mask_bits};
use super::softmax::{exponentiate, peak};
use crate::copy::copy;
use crate::matmul::{add_matmul, matmul};
use crate::rows::sum;
use crate::{DType, Job, Layout, Number, Objection, Plan, Result, Tensor, TensorMut, ensure, scratch};

/// How often each row's statistic is repeated.
const REPEATS: usize = 8;

/// Which keys a query does not see.
pub enum HiddenKeys {
    /// True hides.
    Mask(Tensor),
    Band(Band),
}

/// The rows and columns of a [`Band`]'s mask.
pub const TRIANGLE: usize = 2048;

/// A query sees the keys from `before` its position to `after` it, provided that the mask is true just above its
/// diagonal and beyond. A device has no other test for an edge than to read the mask there.
pub struct Band {
    pub triangle: Tensor,
    pub before: Option<i64>,
    pub after: i64,
    /// Whether the last query's position is the last key's. Otherwise the first's is the first's.
    pub aligns_ends: bool,
}

impl Band {
    /// What the mask has as far from its diagonal as `key` is from `edge`, at that very place if it is large enough.
    fn is_past(&self, edge: i64, key: i64) -> bool {
        let last = TRIANGLE as i64 - 1;
        let distance = key.saturating_sub(edge).clamp(-last, last);
        let row = edge.clamp((-distance).max(0), last.min(last - distance));
        // There is nothing to read in a mask of another size, to which the job has objected.
        if !self.triangle.shape().ends_with(&[TRIANGLE; 2]) || self.triangle.is_empty() {
            return distance > 0;
        }
        let mut value = [0u8];
        self.triangle.read_bits(row as usize * TRIANGLE + (row + distance) as usize, &mut value);
        value[0] != 0
    }

    /// The full mask that it stands for.
    fn expand(&self, queries: usize, keys: usize) -> Tensor {
        let mask = TensorMut::zeros(DType::Bool, &[queries, keys]);
        let mut row = scratch::zeros::<u8>(keys);
        let first = if self.aligns_ends { keys as i64 - queries as i64 } else { 0 };
        for (query, position) in (0..queries).zip(first..) {
            let lower_edge = self.before.map(|before| position.saturating_sub(before).saturating_sub(1));
            for (hides, key) in row.iter_mut().zip(0..) {
                let is_early = lower_edge.is_some_and(|edge| !self.is_past(edge, key));
                *hides = u8::from(is_early || self.is_past(position.saturating_add(self.after), key));
            }
            mask.write_bits(query * keys, &row);
        }
        mask.into()
    }
}

/// Which probabilities dropout keeps.
pub enum DropoutMask {
    Given(Tensor),
    Drawn(Generator),
}

/// Tensors are `[batch, heads, sequence, size]`. `key` and `value` may have fewer heads, which the queries share.
pub struct Attention {
    pub query: Tensor,
    pub key: Tensor,
    pub value: Tensor,
    pub scale: f64,
    /// Added to the scaled scores, times the factor.
    pub bias: Option<(Tensor, f64)>,
    pub hidden: Option<HiddenKeys>,
    /// With the probability of a drop.
    pub dropout: Option<(DropoutMask, f64)>,
}

/// What the forward pass writes, and the backward pass reads.
pub struct AttentionOutputs<T> {
    pub out: T,
    /// Each row's largest score.
    pub peaks: T,
    /// Each row's sum of the exponentials of the scores' distances from the peak.
    pub totals: T,
}

#[derive(Clone, Copy)]
struct Head {
    batch: usize,
    index: usize,
}

impl Head {
    fn of(self, tensor: &Tensor) -> Tensor {
        tensor.select(0, self.batch).select(0, self.index)
    }

    fn of_mut(self, tensor: &TensorMut) -> TensorMut {
        tensor.writable(self.of(tensor))
    }
}

fn product(a: &Tensor, b: &Tensor) -> Result<Vec<f32>> {
    let product = TensorMut::zeros(DType::F32, &[a.shape()[0], b.shape()[1]]);
    matmul(a, b, &product)?.run()?;
    Ok(product.to_vec())
}

impl Attention {
    /// The batch, heads, queries and keys.
    fn sizes(&self) -> [usize; 4] {
        let query = self.query.shape();
        [query[0], query[1], query[2], self.key.shape()[2]]
    }

    fn inputs(&mut self) -> impl Iterator<Item = &mut Tensor> {
        let bias = self.bias.as_mut().map(|(bias, _)| bias);
        let hidden =
            self.hidden.as_mut().map(|(HiddenKeys::Mask(mask) | HiddenKeys::Band(Band { triangle: mask, .. }))| mask);
        let kept = if let Some((DropoutMask::Given(mask), _)) = &mut self.dropout { Some(mask) } else { None };
        [&mut self.query, &mut self.key, &mut self.value].into_iter().chain(bias).chain(hidden).chain(kept)
    }

    fn check(&self, [out, peaks, totals]: [&Tensor; 3]) -> Result {
        let Self { query, key, value, .. } = self;
        query.expect_dtype(&[DType::F16, DType::Bf16, DType::F32])?;
        [key, value, out].iter().try_for_each(|tensor| tensor.expect_dtype(&[query.dtype()]))?;
        let [batch, heads, queries, keys] = self.sizes();
        let shared = key.shape()[1];
        ensure!(shared > 0 && heads % shared == 0, "{heads} heads of queries cannot share {shared} of keys");
        ensure!(keys > 0, "{} has no keys", key.name());
        key.expect_shape(&[batch, shared, keys, query.shape()[3]])?;
        value.expect_shape(&[batch, shared, keys, value.shape()[3]])?;
        out.expect_shape(&[batch, heads, queries, value.shape()[3]])?;
        for statistic in [peaks, totals] {
            statistic.expect_dtype(&[DType::F32])?;
            statistic.expect_shape(&[batch, heads, queries, REPEATS])?;
        }
        let count = Layout::new(&self.sizes(), None)?.count();
        if let Some((bias, _)) = &self.bias {
            bias.broadcast_to(&self.sizes())?.expect_float()?;
        }
        match &self.hidden {
            Some(HiddenKeys::Mask(mask)) => {
                mask.broadcast_to(&self.sizes())?.expect_dtype(&[DType::Bool, DType::U8])?
            }
            Some(HiddenKeys::Band(band)) => band.triangle.expect_dtype(&[DType::Bool, DType::U8])?,
            None => {}
        }
        match &self.dropout {
            Some((DropoutMask::Given(mask), dropped)) => dropout_scale(*dropped).and(expect_mask(mask, count)),
            Some((DropoutMask::Drawn(_), dropped)) => dropout_scale(*dropped).map(drop),
            None => Ok(()),
        }
    }

    /// A job that reads the inputs. A device keeps a head's scores, and broadcasts a mask only over whole heads.
    fn job(&mut self) -> Job {
        let [batch, heads, queries, keys] = self.sizes();
        let job = Job::default().reading(self.inputs().map(|input| &*input));
        let job = job.with_temporary(queries * keys, DType::F32);
        let (mask, allowed) = match &self.hidden {
            None => return job,
            Some(HiddenKeys::Mask(mask)) => (mask, [queries, keys]),
            Some(HiddenKeys::Band(band)) => (&band.triangle, [TRIANGLE; 2]),
        };
        let leading: [&[usize]; 4] = [&[], &[1, 1], &[batch, 1], &[batch, heads]];
        let leading = if allowed == [queries, keys] { &leading[..] } else { &leading[..1] };
        if mask.shape().strip_suffix(&allowed).is_some_and(|given| leading.contains(&given)) {
            return job;
        }
        let shapes: Vec<_> = leading.iter().map(|leading| format!("{:?}", [leading, &allowed[..]].concat())).collect();
        let reason = format!("{} has shape {:?}, and must have {}", mask.name(), mask.shape(), shapes.join(" or "));
        job.objecting(Objection::Kernel(reason))
    }

    /// Reads a band's mask once for all heads. Only a running job can.
    fn expand_band(&mut self) {
        if let Some(HiddenKeys::Band(band)) = &self.hidden
            && !self.query.shape()[..3].contains(&0)
        {
            let [.., queries, keys] = self.sizes();
            self.hidden = Some(HiddenKeys::Mask(band.expand(queries, keys)));
        }
    }

    /// Each head of the queries, with the head of the keys and values that it uses.
    fn heads(&self) -> impl Iterator<Item = (Head, Head)> + use<> {
        let [batch, heads, ..] = self.sizes();
        let group = heads / self.key.shape()[1];
        let pair = move |batch, index| (Head { batch, index }, Head { batch, index: index / group });
        (0..batch).flat_map(move |batch| (0..heads).map(move |index| pair(batch, index)))
    }

    /// Row-major, and minus infinity where hidden.
    fn scores(&self, head: Head, shared: Head) -> Result<Vec<f32>> {
        let of_head =
            |tensor: &Tensor| -> Result<Vec<f32>> { Ok(head.of(&tensor.broadcast_to(&self.sizes())?).to_vec::<f32>()) };
        let mut scores = product(&head.of(&self.query), &shared.of(&self.key).transpose(0, 1))?;
        scores.iter_mut().for_each(|score| *score *= self.scale as f32);
        if let Some((bias, factor)) = &self.bias {
            scores.iter_mut().zip(of_head(bias)?).for_each(|(score, bias)| *score += bias * *factor as f32);
        }
        if let Some(HiddenKeys::Mask(mask)) = &self.hidden {
            let hidden = scores.iter_mut().zip(of_head(mask)?).filter(|(_, hides)| hides.is_true());
            hidden.for_each(|(score, _)| *score = f32::NEG_INFINITY);
        }
        Ok(scores)
    }

    fn drop_out(&self, head: Head, values: &mut [f32]) -> Result {
        let Some((kept, dropped)) = &self.dropout else { return Ok(()) };
        let start = (head.batch * self.sizes()[1] + head.index) * values.len();
        let len = values.len();
        let scale = dropout_scale(*dropped)? as f32;
        let apply = |(value, keeps): (&mut f32, bool)| *value *= f32::truth(keeps) * scale;
        match kept {
            DropoutMask::Given(mask) => values.iter_mut().zip(mask_bits(mask, start, len)).for_each(apply),
            DropoutMask::Drawn(generator) => {
                values.iter_mut().zip((start..).map(|at| generator.keeps(at, *dropped))).for_each(apply)
            }
        }
        Ok(())
    }

    fn matrix(&self, values: &[f32]) -> Tensor {
        Tensor::of(DType::F32, &self.sizes()[2..], values)
    }

    /// A query that sees no key gets zeros.
    pub fn forward(mut self, results: AttentionOutputs<TensorMut>) -> Plan {
        self.check([&results.out, &results.peaks, &results.totals])?;
        Ok(self.job().writing([&results.out, &results.peaks, &results.totals]).step(move || {
            self.expand_band();
            for input in self.inputs() {
                for output in [&results.out, &results.peaks, &results.totals] {
                    *input = input.apart_from(output)?;
                }
            }
            for (head, shared) in self.heads() {
                let mut scores = self.scores(head, shared)?;
                let peaks = head.of_mut(&results.peaks);
                let totals = head.of_mut(&results.totals);
                for (query, row) in scores.chunks_mut(self.sizes()[3]).enumerate() {
                    let peak = peak(row).max(f32::MIN);
                    let total = exponentiate(row, peak);
                    divide(row, total);
                    peaks.write(query * REPEATS, &[peak; REPEATS]);
                    totals.write(query * REPEATS, &[total; REPEATS]);
                }
                self.drop_out(head, &mut scores)?;
                matmul(&self.matrix(&scores), &shared.of(&self.value), &head.of_mut(&results.out))?.run()?;
            }
            Ok(())
        }))
    }

    /// `outs` are the gradients of the query, key and value.
    pub fn backward(
        mut self,
        results: AttentionOutputs<Tensor>,
        grad: Tensor,
        outs: [TensorMut; 3],
        bias_out: Option<TensorMut>,
    ) -> Plan {
        self.check([&results.out, &results.peaks, &results.totals])?;
        grad.expect_float()?;
        grad.expect_shape(results.out.shape())?;
        let inputs = [&self.query, &self.key, &self.value].into_iter().chain(self.bias.iter().map(|(bias, _)| bias));
        let mut sums: Vec<TensorMut> = Vec::new();
        let mut store = Job::default();
        for (input, out) in inputs.zip(outs.iter().chain(&bias_out)) {
            out.expect_float()?;
            out.expect_shape(input.shape())?;
            sums.push(TensorMut::zeros(DType::F32, out.shape()));
            store = store.then(copy(&sums[sums.len() - 1], out)?);
        }
        let job = self.job().reading([&grad, &results.out, &results.peaks, &results.totals]);
        let add = move || {
            self.expand_band();
            self.heads().try_for_each(|heads| self.add_gradients(heads, &results, &grad, &sums))
        };
        Ok(job.step(add).then(store))
    }

    fn add_gradients(
        &self,
        (head, shared): (Head, Head),
        results: &AttentionOutputs<Tensor>,
        grad: &Tensor,
        sums: &[TensorMut],
    ) -> Result {
        let keys = self.sizes()[3];
        let grad = head.of(grad);
        let [peaks, totals] = [&results.peaks, &results.totals].map(|all| head.of(all).select(1, 0).to_vec::<f32>());
        let mut probabilities = self.scores(head, shared)?;
        let mut score_grads = product(&grad, &shared.of(&self.value).transpose(0, 1))?;
        self.drop_out(head, &mut score_grads)?;
        for (query, (probabilities, score_grads)) in
            probabilities.chunks_mut(keys).zip(score_grads.chunks_mut(keys)).enumerate()
        {
            exponentiate(probabilities, peaks[query]);
            divide(probabilities, totals[query]);
            // The two agree, but the output has been rounded. Ring attention needs it, having only some keys here.
            let mean = if (sum(probabilities) - 1.0).abs() < 1e-5 {
                dot(probabilities, score_grads)
            } else {
                dot(&grad.select(0, query).to_vec(), &head.of(&results.out).select(0, query).to_vec())
            };
            score_grads
                .iter_mut()
                .zip(probabilities)
                .for_each(|(score_grad, probability)| *score_grad = (*score_grad - mean) * *probability);
        }
        self.drop_out(head, &mut probabilities)?;
        let probabilities = self.matrix(&probabilities);
        let score_grads = self.matrix(&score_grads);
        let add = |sum: TensorMut, a: &Tensor, b: &Tensor, factor| add_matmul(&sum, 1.0, a, b, factor, &sum)?.run();
        add(head.of_mut(&sums[0]), &score_grads, &shared.of(&self.key), self.scale)?;
        add(shared.of_mut(&sums[1]), &score_grads.transpose(0, 1), &head.of(&self.query), self.scale)?;
        add(shared.of_mut(&sums[2]), &probabilities.transpose(0, 1), &grad, 1.0)?;
        if let (Some(sum), Some((_, factor))) = (sums.get(3), &self.bias) {
            // One by one, since elements of a broadcast bias coincide.
            let sum = sum.writable(head.of(&sum.broadcast_to(&self.sizes())?));
            let mut value = [0.0];
            for (at, score_grad) in score_grads.to_vec::<f64>().into_iter().enumerate() {
                sum.read(at, &mut value);
                sum.write(at, &[value[0] + score_grad * factor]);
            }
        }
        Ok(())
    }
}

fn divide(row: &mut [f32], total: f32) {
    if total != 0.0 {
        row.iter_mut().for_each(|value| *value /= total);
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32
}
